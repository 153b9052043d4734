#include "ui/plots/surface_view.h"

#include <QPainter>
#include <QWheelEvent>

namespace tessera::ui {
namespace {

// Rows, and columns.
constexpr int mostWithOpenGl = 400;
constexpr int mostAsPolygons = 100;

} // namespace

SurfaceView::SurfaceView(bool tryOpenGl) : tryOpenGl_(tryOpenGl)
{
    setCursor(Qt::OpenHandCursor);
    setAccessibleName(tr("Surface"));
}

void SurfaceView::setData(PlotData plot)
{
    if (tryOpenGl_ && !renderer_)
        renderer_.emplace();
    data_ = std::move(plot);
    surface_.emplace(data_, usesOpenGl() ? mostWithOpenGl : mostAsPolygons);
    if (renderer_)
        renderer_->setSurface(*surface_);
    update();
}

QString SurfaceView::hint() const
{
    QString text = tr("Drag to turn, scroll to zoom");
    if (surface_ && (surface_->rows < data_.raster->rows() || surface_->columns < data_.raster->columns()))
        text += tr("  ·  %1 × %2 of the points").arg(surface_->rows).arg(surface_->columns);
    return usesOpenGl() ? text : text + tr("  ·  without OpenGL");
}

QList<double> SurfaceView::zoom() const
{
    return camera_ == Camera() ? QList<double>() : QList<double>{camera_.yaw, camera_.pitch, camera_.zoom};
}

void SurfaceView::setZoom(const QList<double>& numbers)
{
    camera_ = numbers.size() != 3 ? Camera()
                                  : Camera{static_cast<float>(std::remainder(numbers[0], 360)),
                                           static_cast<float>(std::clamp(numbers[1], 0.0, 90.0)),
                                           static_cast<float>(std::clamp(numbers[2], 0.3, 20.0))};
    update();
}

Figure::Paint SurfaceView::portrait() const
{
    return [plot = data_, camera = camera_](QPainter& painter, const QRectF& area) {
        const bool drawing = painter.device()->devType() != QInternal::Image;
        SurfaceChart(plot, camera, area, painter.font())
            .paint(painter, {plot, drawing ? mostAsPolygons : mostWithOpenGl}, {}, {});
    };
}

void SurfaceView::paintPlot(QPainter& painter, const Paper& paper)
{
    if (!surface_)
        return;
    const SurfaceChart chart(data_, camera_, rect(), font());
    const double em = scalableFont(font()).pixelSize();
    const QImage picture =
        renderer_ ? renderer_->render(camera_, chart.inner().size(), em, devicePixelRatioF()) : QImage();
    labels_ = chart.paint(painter, *surface_, paper, picture);
}

void SurfaceView::turn(QPointF degrees, double factor)
{
    setZoom({camera_.yaw + degrees.x(), camera_.pitch + degrees.y(), camera_.zoom * factor});
    emit zoomed();
}

void SurfaceView::mousePressEvent(QMouseEvent* event)
{
    dragFrom_ = event->position();
}

void SurfaceView::mouseMoveEvent(QMouseEvent* event)
{
    constexpr double degreesPerPixel = 0.5;
    turn((event->position() - std::exchange(dragFrom_, event->position())) * degreesPerPixel);
}

void SurfaceView::wheelEvent(QWheelEvent* event)
{
    turn({}, std::pow(1.25, event->angleDelta().y() / 120.0));
}

void SurfaceView::keyPressEvent(QKeyEvent* event)
{
    constexpr double stride = 10;
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: return turn({}, 1.25);
    case Qt::Key_Minus: return turn({}, 0.8);
    case Qt::Key_Left: return turn({-stride, 0});
    case Qt::Key_Right: return turn({stride, 0});
    case Qt::Key_Up: return turn({0, -stride});
    case Qt::Key_Down: return turn({0, stride});
    case Qt::Key_Home: return emit resetRequested();
    default: return PlotPane::keyPressEvent(event);
    }
}

} // namespace tessera::ui
