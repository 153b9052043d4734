#pragma once

#include "ui/common/paced_runner.h"
#include "ui/pages/functions/function_plots.h"
#include "ui/pages/page.h"

class QButtonGroup;
class QCheckBox;
class QComboBox;

namespace tessera::ui {

class DialPanel;
class MathsLabel;
class PlotWidget;
class ScriptEditor;

/// Functions of x, or of x and y, beside their Taylor polynomials, which follow the point as it is dragged.
class FunctionsPage : public Page {
    Q_OBJECT

public:
    FunctionsPage(const PageContext& context, const QString& file);

    /// Takes a text with a function on each line.
    void open(const QString& file) override;
    void openWithDialog() override;
    void compute() override { start(); }
    void chooseView(int view) override;
    QJsonObject state(const QDir& folder) const override;
    void restore(const QJsonObject& state, const QDir& folder) override;
    QStringList command() const override { return inputs_.command(); }
    Figure figure() const override;

    PlotWidget& plot() const { return *plot_; }

signals:
    /// A new result is in the plot.
    void plotted();

private:
    QWidget* createControls();
    QLayout* createResults();
    void connectControls();
    QList<QWidget*> stageParts() override;
    void setInputs(const FunctionInputs& inputs);
    void replaceInputs(const FunctionInputs& inputs);
    FunctionWindow windowWanted() const;
    void start() override;
    void adjust();
    void request(bool atOnce);
    void movePoint(QPointF place);
    void showDials();
    void showResult(const FunctionRequest& answered, FunctionPlot result, double seconds);

    DeviceRegistry& devices_;
    FunctionInputs inputs_;
    std::optional<FunctionPlot> shown_; // without its plot
    QRectF home_;                       // which stays while sliders move
    QString compiled_;                  // what the thorough kernels exist for
    ScriptEditor* editor_;
    DialPanel* dials_;
    QCheckBox* series_;
    QCheckBox* lowerOrders_;
    QButtonGroup* views_;
    QComboBox* chosen_;
    PlotWidget* plot_;
    MathsLabel* polynomials_;
    PacedRunner runner_;
};

} // namespace tessera::ui
