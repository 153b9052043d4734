#pragma once

#include "ui/common/job_runner.h"

#include <QWidget>

#include <map>

class QBoxLayout;

namespace tessera::array {
struct Slider;
}

namespace tessera::ui {

class ScriptEditor;
class SliderPanel;

/// An array script being written: the editor, a line of help, a place for messages, and its sliders.
class ScriptPanel : public QWidget {
    Q_OBJECT

public:
    /// `buttons` go beside the heading, and `messages` under the editor. A playing slider waits while `busy`.
    ScriptPanel(std::initializer_list<QWidget*> buttons, QWidget* messages, std::function<bool()> busy);

    /// In front of the others.
    void addButton(QWidget* button);

    ScriptEditor& editor() const { return *editor_; }
    SliderPanel& sliders() const { return *sliders_; }
    QString script() const;

    /// Names besides the built-in ones that completion offers.
    void setKnownNames(const QStringList& names);

    std::map<std::string, double> sliderValues() const;

    /// After a run that succeeded, and one that failed.
    void showSuccess(const std::vector<array::Slider>& sliders);
    void showFailure(const Failure& failure);

signals:
    void edited();
    void sliderMoved();

private:
    QBoxLayout* top_;
    ScriptEditor* editor_;
    SliderPanel* sliders_;
};

} // namespace tessera::ui
