#pragma once

#include "ui/pages/fractal/fractal_model.h"
#include "ui/pages/script_page.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace tessera::ui {

class ColourMapChooser;
class DeviceChooser;
class FractalView;
class PrecisionChooser;
class StylePanel;
class ViewBar;

/// The Mandelbrot set beside the Julia set of one of its points, both from one array script.
class FractalPage : public ScriptPage {
    Q_OBJECT

public:
    enum Set { Mandelbrot, Julia };

    FractalPage(const PageContext& context, const QString& file);

    /// Takes a script.
    void open(const QString& file) override;
    void openWithDialog() override;
    void compute() override;

    /// Chooses the Set that exports show.
    void chooseView(int view) override;
    QJsonObject state(const QDir& folder) const override;
    void restore(const QJsonObject& state, const QDir& folder) override;
    QStringList command() const override;
    Figure figure() const override;

    /// With "zoom", from the whole of the chosen set to its present view.
    std::vector<Sweep> sweeps() const override;

    /// Computes the chosen set's view anew at any size, and saves it in the background.
    void exportPicture(const QString& path, QSize pixels);

    const FractalModel& model(Set set) const { return panes_[set].model; }
    FractalView& view(Set set) const { return *panes_[set].view; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Pane {
        FractalModel model;
        FractalView* view;
        QLabel* title = nullptr;
        QLineEdit* centre = nullptr;
        QLineEdit* zoom = nullptr;
    };

    QWidget* createControls();
    QWidget* createIterationRow();
    QLayout* createResults();
    QWidget* createPane(Set set, const QString& title);
    FractalSettings settingsShown() const;
    FractalRequest requestFor(Set set) const;
    void start() override;
    void request(bool afresh = false);
    bool complete() const;
    void pick(QPointF point);
    QList<QWidget*> stageParts() override;
    std::optional<QPointF> pairIn(QLineEdit& field);
    void readPlace(Set set);
    void showStyles();
    void openStylePanel();
    void readPoint();
    void showPlaces();
    QString describePoint(Set set, QPointF point) const;
    void showFrame(Set set);
    void exportPictureWithDialog();

    DeviceRegistry& devices_;
    std::array<Pane, 2> panes_;
    std::optional<FractalSettings> settings_; // what the controls said after the last pause in typing
    QPointF point_;
    QSpinBox* iterations_;
    QLineEdit* pointText_;
    ColourMapChooser* colours_;
    DeviceChooser* device_;
    PrecisionChooser* precision_;
    QComboBox* exported_;
    ViewBar* bar_;
    QSplitter* pair_ = nullptr;
    QWidget* iterationRow_ = nullptr;
    StylePanel* stylePanel_ = nullptr;
};

} // namespace tessera::ui
