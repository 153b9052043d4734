#pragma once

#include "core/script/script.h"
#include "ui/common/job_runner.h"

#include <QWidget>

class QComboBox;
class QPlainTextEdit;
class QTreeWidget;

namespace tessera::ui {

/// The kernels and library routines that a script became, their times, and a kernel's text in any dialect.
class KernelPanel : public QWidget {
    Q_OBJECT

public:
    explicit KernelPanel(DeviceRegistry& devices);

    void setSteps(const std::vector<array::Step>& steps);

    /// Whether text is being written, which happens only while the panel is in sight.
    bool busy() const { return writer_.busy(); }

protected:
    void showEvent(QShowEvent* event) override;

private:
    void showText();
    void setText(const QString& text);

    DeviceRegistry& devices_;
    std::vector<array::Step> steps_;
    QTreeWidget* list_;
    QComboBox* dialects_;
    QPlainTextEdit* text_;
    JobRunner writer_;
};

} // namespace tessera::ui
