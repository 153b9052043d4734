#pragma once

#include "ui/plots/plot_pane.h"
#include "ui/plots/surface_renderer.h"

namespace tessera::ui {

/// A raster as a surface. Dragging or the arrow keys turn it, the wheel or + and - zoom, and a double
/// click or Home resets.
class SurfaceView : public PlotPane {
    Q_OBJECT

public:
    /// Without OpenGL, or if that fails, it paints a coarser surface with QPainter.
    explicit SurfaceView(bool tryOpenGl);

    /// The plot must have a raster of at least two rows and two columns.
    void setData(PlotData plot) override;
    QList<double> zoom() const override;
    void setZoom(const QList<double>& numbers) override;
    Figure::Paint portrait() const override;
    std::vector<LabelPlace> labels() const override { return labels_; }

    const Camera& camera() const { return camera_; }
    bool usesOpenGl() const { return renderer_ && renderer_->works(); }

    /// Says whether rows or columns are left out, and how to turn it.
    QString hint() const override;

protected:
    void paintPlot(QPainter& painter, const Paper& paper) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void turn(QPointF degrees, double factor = 1);

    bool tryOpenGl_;
    std::vector<LabelPlace> labels_; // as last painted
    std::optional<Surface> surface_;
    std::optional<SurfaceRenderer> renderer_;
    Camera camera_;
    QPointF dragFrom_;
};

} // namespace tessera::ui
