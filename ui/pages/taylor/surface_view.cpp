#include "ui/pages/taylor/surface_view.h"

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
    setFrameShape(StyledPanel);
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::OpenHandCursor);
    setMinimumSize(320, 200);
    setAccessibleName(tr("Surface"));
}

void SurfaceView::setData(const PlotData& plot)
{
    if (tryOpenGl_ && !renderer_)
        renderer_.emplace();
    plot_ = plot;
    surface_.emplace(*plot_.raster, usesOpenGl() ? mostWithOpenGl : mostAsPolygons);
    if (renderer_)
        renderer_->setSurface(*surface_);
    update();
}

QString SurfaceView::hint() const
{
    QString text = tr("Drag to turn, scroll to zoom");
    if (surface_ && (surface_->rows < plot_.raster->rows() || surface_->columns < plot_.raster->columns()))
        text += tr("  ·  %1 × %2 of the points").arg(surface_->rows).arg(surface_->columns);
    return usesOpenGl() ? text : text + tr("  ·  without OpenGL");
}

Figure SurfaceView::figure() const
{
    return {plot_.title,
            [plot = plot_, camera = camera_, font = font()](QPainter& painter, const QRectF& area) {
                const bool drawing = painter.device()->devType() != QInternal::Image;
                painter.setFont(font);
                paintSurface(painter, area, plot, {*plot.raster, drawing ? mostAsPolygons : mostWithOpenGl},
                             camera, Qt::black, {});
            },
            [plot = plot_](const std::filesystem::path& path, const Progress& progress) {
                plot.saveAsCsv(path, progress);
            }};
}

void SurfaceView::paintEvent(QPaintEvent*)
{
    const QImage picture =
        renderer_ ? renderer_->render(camera_, surfaceArea(rect()).size(), devicePixelRatioF()) : QImage();
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    drawFrame(&painter);
    painter.setRenderHint(QPainter::Antialiasing);
    if (surface_)
        paintSurface(painter, rect(), plot_, *surface_, camera_, palette().color(QPalette::Text), picture);
    if (hasFocus()) {
        painter.setPen(QPen(palette().highlight(), 2));
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(rect());
    }
}

void SurfaceView::moveCamera(const Camera& camera)
{
    camera_ = camera;
    update();
    emit cameraMoved();
}

void SurfaceView::turn(QPointF degrees, double zoom)
{
    moveCamera({static_cast<float>(std::remainder(camera_.yaw + degrees.x(), 360)),
                static_cast<float>(std::clamp(camera_.pitch + degrees.y(), 0.0, 90.0)),
                static_cast<float>(std::clamp(camera_.zoom * zoom, 0.3, 20.0))});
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

void SurfaceView::mouseDoubleClickEvent(QMouseEvent* event)
{
    dragFrom_ = event->position();
    resetView();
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
    case Qt::Key_Home: return resetView();
    default: return QFrame::keyPressEvent(event);
    }
}

} // namespace tessera::ui
