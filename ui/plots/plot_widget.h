#pragma once

#include "ui/common/plot_data.h"
#include "ui/plots/figure.h"

#include <QWidget>

class QChartView;

namespace tessera::ui {

class Chart;
class ViewBar;

/// The plot that all pages share. The wheel or + and - zoom, dragging or the arrow keys pan, a double
/// click or Home resets, and hovering shows a point's value.
class PlotWidget : public QWidget, public FigureSource {
    Q_OBJECT

public:
    explicit PlotWidget(QWidget* parent = nullptr);

    /// A view that the user has chosen stays, if `keepView`.
    void setData(PlotData plot, bool keepView = false);
    const PlotData& plotData() const { return data_; }

    /// In the data's coordinates; top() is the lowest y.
    QRectF view() const { return view_; }
    void resetView();

    /// The widget that takes the mouse, and where a point lies in it.
    QWidget* canvas() const;
    QPointF positionOf(QPointF value) const;

    Figure figure() const override;

signals:
    /// If nothing is connected to this, the page exports this plot.
    void exportRequested();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QPointF valueAt(QPointF position) const;
    void moveView(const QRectF& view);
    void zoom(double factor, QPointF centre);
    bool handleKey(int key);
    bool handleMouse(const QMouseEvent& event);
    QString describeNear(QPointF position) const;
    void hover(QPointF position);
    void showHint();
    void redraw();
    void requestExport();

    PlotData data_;
    QRectF whole_; // the view of everything
    QRectF view_;
    bool viewChosen_ = false;
    qsizetype leftOut_ = 0;
    QPointF dragFrom_;
    Chart* chart_;
    QChartView* chartView_;
    ViewBar* bar_;
};

} // namespace tessera::ui
