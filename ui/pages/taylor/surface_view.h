#pragma once

#include "ui/pages/taylor/surface_renderer.h"
#include "ui/plots/figure.h"

#include <QFrame>

namespace tessera::ui {

/// A raster as a surface. Dragging or the arrow keys turn it, the wheel or + and - zoom, and a double
/// click or Home resets.
class SurfaceView : public QFrame, public FigureSource {
    Q_OBJECT

public:
    /// Without OpenGL, or if that fails, it paints a coarser surface with QPainter.
    explicit SurfaceView(bool tryOpenGl);

    /// The plot must have a raster of at least two rows and two columns.
    void setData(const PlotData& plot);

    const Camera& camera() const { return camera_; }
    void resetView() { moveCamera({}); }
    bool usesOpenGl() const { return renderer_ && renderer_->works(); }

    /// Says whether rows or columns are left out, and how to turn it.
    QString hint() const;

    Figure figure() const override;

signals:
    void cameraMoved();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void moveCamera(const Camera& camera);
    void turn(QPointF degrees, double zoom = 1);

    bool tryOpenGl_;
    PlotData plot_;
    std::optional<Surface> surface_;
    std::optional<SurfaceRenderer> renderer_;
    Camera camera_;
    QPointF dragFrom_;
};

} // namespace tessera::ui
