#pragma once

#include "ui/common/job_runner.h"
#include "ui/plots/plot_export.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QSpinBox;

namespace tessera::ui {

/// Asks for the size of a figure and of its type, beside a preview, and for a slider to animate.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    struct Choice {
        QString label;
        int frames; // that suit it
    };

    ExportDialog(QWidget* parent, Figure figure, const FigureFormat& format,
                 const std::vector<Choice>& sliders);

    const FigureFormat& format() const { return format_; }

    /// A position in the sliders, or -1 for a still picture.
    int animated() const;
    void setAnimated(int slider);
    int frames() const;

    /// Whether the preview is still being painted.
    bool busy() const { return painter_.busy(); }

private:
    QLayout* createForm(const std::vector<Choice>& sliders);
    void setFormat(const FigureFormat& format);
    void readFields();
    void showPreview();

    Figure figure_;
    FigureFormat format_;
    QComboBox* preset_;
    QLineEdit* width_;
    QLineEdit* height_;
    QComboBox* unit_;
    QLineEdit* font_;
    QComboBox* slider_;
    QSpinBox* frames_;
    QLabel* preview_;
    QLabel* remark_;
    QPushButton* save_;
    JobRunner painter_;
};

/// The pixels of an animation's frames: those of a size in pixels, or else 96 to an inch but at least 640
/// across.
QSize moviePixels(const FigureFormat& format);

} // namespace tessera::ui
