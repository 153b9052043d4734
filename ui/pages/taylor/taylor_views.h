#pragma once

#include "ui/common/paced_runner.h"
#include "ui/pages/taylor/taylor_result.h"
#include "ui/plots/figure.h"

#include <QWidget>

class QButtonGroup;
class QCheckBox;
class QComboBox;
class QJsonObject;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QStackedWidget;

namespace tessera::ui {

class PlaneChooser;
class PlotWidget;

enum class TaylorView { Degrees, HeatMap, Batch, Direction, Kernel };

/// What --view takes, in the order of TaylorView.
QStringList taylorViewNames();

/// A Taylor result in one of its views, with the controls that choose and adjust the view.
class TaylorViews : public QWidget {
    Q_OBJECT

public:
    explicit TaylorViews(DeviceRegistry& devices);

    /// The row and the column are those selected in the whole table.
    void display(const SharedResult& result, std::size_t row, std::size_t column);

    TaylorView view() const;
    void chooseView(TaylorView view);

    /// What --emit takes.
    QString dialect() const;

    QJsonObject state() const;
    void restore(const QJsonObject& state);

    /// Throws InputError if the view has no plot.
    Figure figure() const;

    PlotWidget& plot() const { return *plot_; }
    PlotWidget& errorPlot() const { return *errors_; }
    JobRunner& runner() { return drawer_; }

signals:
    void exportRequested();
    void saveKernelRequested();

private:
    QWidget* createOptions();
    QWidget* createPanes();
    void connectOptions();
    void redraw(bool keepView);
    JobRunner::Job drawing(bool keepView);
    void showPlot(PlotData plot, bool keepView);
    void showKernel(const QString& text);
    void showObstacle(const QString& words);

    DeviceRegistry& devices_;
    SharedResult result_;
    std::size_t row_ = 0;
    std::size_t column_ = 0;
    int wantedPlane_ = -1; // restored before the dimension is known
    std::optional<TaylorView> drawn_;
    QButtonGroup* buttons_;
    QStackedWidget* options_;
    PlaneChooser* variables_;
    QCheckBox* signs_;
    QCheckBox* histogram_;
    QLineEdit* direction_;
    QLineEdit* distance_;
    QComboBox* dialect_;
    QStackedWidget* panes_;
    QLabel* words_;
    PlotWidget* plot_;
    PlotWidget* errors_;
    PlotWidget* exported_; // the plot whose button asked
    QPlainTextEdit* kernel_;
    PacedRunner drawer_;
};

} // namespace tessera::ui
