#pragma once

#include "ui/pages/sparse/sparse_model.h"
#include "ui/plots/figure.h"

#include <QWidget>

class QButtonGroup;
class QLabel;
class QStackedWidget;

namespace tessera::ui {

class FactorNumbers;
class PhaseChart;
class PlotWidget;

/// The Sparse page's results, one view at a time, under a row of buttons that choose it.
class SparseViews : public QWidget {
    Q_OBJECT

public:
    SparseViews();

    void display(const SparseModel::Results& results, SparseView view);

    /// Throws InputError if the view has nothing to show.
    Figure figure() const;

    /// The plot of a view that has one. A run has that of its times, and under it that of its errors. The
    /// orderings have the solver's, and beside it the natural one.
    PlotWidget& plot() const;
    PlotWidget& naturalPlot() const { return *naturalPlot_; }
    PlotWidget& errorPlot() const { return *errorPlot_; }

signals:
    void chosen(tessera::ui::SparseView view);
    void exportRequested();

private:
    QLayout* createButtons();
    QWidget* createPanes();
    QWidget* withExportBar(QWidget* pane, const QString& hint);

    /// Why the view has nothing to show; empty if it has.
    QString obstacle() const;
    Figure figureOfOrderings() const;
    void showPlot(const PlotData& next);

    SparseModel::Results results_;
    SparseView view_ = SparseView::Matrix;
    std::weak_ptr<const void> displayed_; // the result in the view's pane
    QButtonGroup* buttons_;
    QStackedWidget* stack_;
    QLabel* words_;
    PlotWidget* plot_;
    PlotWidget* naturalPlot_;
    PlotWidget* chosenPlot_;
    PlotWidget* timePlot_;
    PlotWidget* errorPlot_;
    FactorNumbers* numbers_;
    PhaseChart* phases_;
};

} // namespace tessera::ui
