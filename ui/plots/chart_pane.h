#pragma once

#include "ui/plots/chart.h"
#include "ui/plots/plot_pane.h"

namespace tessera::ui {

/// A flat plot. The wheel or + and - zoom, and dragging or the arrow keys pan; over an axis the mouse moves
/// that axis alone. Hovering gives a point's value.
class ChartPane : public PlotPane {
    Q_OBJECT

public:
    ChartPane();

    void setData(PlotData plot) override;
    QList<double> zoom() const override;
    void setZoom(const QList<double>& numbers) override;
    QString hint() const override;
    Figure::Paint portrait() const override;
    std::vector<LabelPlace> labels() const override { return chart().labels(); }

    /// In the data's coordinates; top() is the lowest y.
    QRectF view() const { return chosen_.value_or(whole_); }
    Placement placement() const { return chart().placement(); }

signals:
    /// What lies under the pointer; empty for nothing.
    void hovered(const QString& text);

    /// In the values that the axes show.
    void handleMoved(QPointF place);

protected:
    void paintPlot(QPainter& painter, const Paper& paper) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    Chart chart() const { return {data_, view(), whole_, rect(), font()}; }
    bool isUsable(const QRectF& view) const;
    void moveView(const QRectF& view);
    void zoomBy(double factor, QPointF centre, Qt::Orientations axes);
    bool onHandle(QPointF position, const Placement& place) const;
    QString describeNear(QPointF position, const Placement& place) const;

    QRectF whole_{0, 0, 1, 1};
    std::optional<QRectF> chosen_;
    qsizetype leftOut_ = 0;
    QPointF dragFrom_;
    Qt::Orientations dragged_; // none while the handle is
};

} // namespace tessera::ui
