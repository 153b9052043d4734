#include "ui/pages/fractal/fractal_view.h"

#include "ui/plots/plot_export.h"

#include <QApplication>
#include <QPainter>
#include <QWheelEvent>

namespace tessera::ui {
namespace {

constexpr double markerRadius = 6;

} // namespace

FractalView::FractalView(QPointF centre, double span) : home_{centre, span}, centre_(centre), span_(span)
{
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setMinimumSize(160, 160);
}

bool FractalView::atHome() const
{
    return Viewport{centre_, span_} == home_;
}

QPointF FractalView::pointAt(QPointF position) const
{
    return viewport().pointAt(position * devicePixelRatioF());
}

QPointF FractalView::positionOf(QPointF point) const
{
    return viewport().positionOf(point) / devicePixelRatioF();
}

void FractalView::setFrame(const std::shared_ptr<const FractalFrame>& frame)
{
    latest_ = {frame, frame->picture(*map_)};
    if (frame->coarseness == 1)
        sharp_ = latest_;
    else if (sharp_.frame && (sharp_.frame->request.settings != frame->request.settings ||
                              sharp_.frame->request.julia != frame->request.julia))
        sharp_ = {};
    update();
}

void FractalView::setColourMap(const ColourMap& map)
{
    map_ = &map;
    for (Layer* layer : {&latest_, &sharp_})
        if (layer->frame)
            layer->picture = layer->frame->picture(map);
    update();
}

PlotData FractalView::plot() const
{
    if (!latest_.frame)
        throw InputError("there is no picture to export");
    return latest_.frame->plot(*map_);
}

Figure FractalView::figure() const
{
    const PlotData named = style_.named(plot());
    return figureOf(named, named.bounds());
}

void FractalView::setMarker(QPointF point)
{
    marker_ = point;
    update();
}

void FractalView::setNotice(const QString& notice)
{
    notice_ = notice;
    setAccessibleDescription(notice);
    update();
}

void FractalView::moveTo(QPointF centre, double span)
{
    constexpr double farthest = 100;
    centre_ = {std::clamp(centre.x(), -farthest, farthest), std::clamp(centre.y(), -farthest, farthest)};
    span_ = span;
    update();
    emit viewChanged();
}

// The point at `position` stays there.
void FractalView::zoom(double factor, QPointF position)
{
    const double span = std::clamp(span_ / factor, 1e-14, 100.0);
    const QPointF offset = Viewport{{}, span_, size()}.pointAt(position);
    moveTo(centre_ + offset * (1 - span / span_), span);
}

// In the widget's units of length.
double FractalView::sampleSize(const Layer& layer) const
{
    return layer.frame->coarseness * layer.frame->request.viewport.pixelSize() / viewport().pixelSize() /
           devicePixelRatioF();
}

void FractalView::paintLayer(QPainter& painter, const Layer& layer) const
{
    // By way of the centres, whose difference is exact however deep the zoom.
    const Viewport& taken = layer.frame->request.viewport;
    const double side = sampleSize(layer);
    const QPointF corner = positionOf(taken.centre) - QPointF(taken.pixels.width(), taken.pixels.height()) *
                                                          side / 2 / layer.frame->coarseness;
    const QRectF seen = QRectF(corner, QSizeF(layer.picture.size()) * side) & rect();
    if (!seen.isEmpty())
        painter.drawImage(seen, layer.picture, QRectF((seen.topLeft() - corner) / side, seen.size() / side));
}

void FractalView::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.fillRect(rect(), map_->colours.front());
    if (latest_.frame)
        paintLayer(painter, latest_);
    if (sharp_.frame && sampleSize(sharp_) < sampleSize(latest_))
        paintLayer(painter, sharp_);

    painter.setRenderHint(QPainter::Antialiasing);
    if (marker_ && QRectF(rect()).contains(positionOf(*marker_)))
        for (const QPen& pen : {QPen(Qt::black, 4), QPen(Qt::white, 2)}) {
            painter.setPen(pen);
            painter.drawEllipse(positionOf(*marker_), markerRadius, markerRadius);
        }
    if (!notice_.isEmpty()) {
        const QMargins padding(8, 6, 8, 6);
        const QRect text = painter.boundingRect(rect() - padding, Qt::TextWordWrap, notice_);
        painter.fillRect(0, 0, width(), (text + padding).height(), QColor(255, 226, 160));
        painter.setPen(Qt::black);
        painter.drawText(rect() - padding, Qt::TextWordWrap, notice_);
    }
    if (hasFocus()) {
        painter.setPen(QPen(palette().highlight(), 2));
        painter.drawRect(rect());
    }
}

void FractalView::resizeEvent(QResizeEvent*)
{
    emit viewChanged();
}

bool FractalView::onMarker(QPointF position) const
{
    return marker_ && QLineF(position, positionOf(*marker_)).length() < 2 * markerRadius;
}

void FractalView::mousePressEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton)
        return;
    pressedAt_ = event->position();
    gesture_ = onMarker(pressedAt_) ? Gesture::Pick : Gesture::Click;
}

void FractalView::mouseMoveEvent(QMouseEvent* event)
{
    const QPointF position = event->position();
    if (gesture_ == Gesture::Click &&
        (position - pressedAt_).manhattanLength() >= QApplication::startDragDistance() / 2.0)
        gesture_ = Gesture::Pan;
    if (gesture_ == Gesture::Pan) {
        const Viewport offsets{{}, span_, size()};
        moveTo(centre_ + (offsets.pointAt(std::exchange(pressedAt_, position)) - offsets.pointAt(position)),
               span_);
    } else if (gesture_ == Gesture::Pick) {
        emit picked(pointAt(position));
    }
    setCursor(gesture_ == Gesture::Pan ? Qt::ClosedHandCursor
              : onMarker(position)     ? Qt::SizeAllCursor
                                       : Qt::CrossCursor);
    emit hovered(pointAt(position));
}

void FractalView::mouseReleaseEvent(QMouseEvent* event)
{
    const Gesture ended = std::exchange(gesture_, Gesture::None);
    setCursor(Qt::CrossCursor);
    if (marker_ && (ended == Gesture::Click || ended == Gesture::Pick))
        emit picked(pointAt(event->position()));
}

void FractalView::wheelEvent(QWheelEvent* event)
{
    zoom(std::pow(1.5, event->angleDelta().y() / 120.0), event->position());
    emit hovered(pointAt(event->position()));
}

void FractalView::keyPressEvent(QKeyEvent* event)
{
    const auto step = [&](QPointF direction) {
        if (marker_ && event->modifiers().testFlag(Qt::ShiftModifier))
            emit picked(*marker_ + direction * span_ / 200);
        else
            moveTo(centre_ + direction * span_ / 10, span_);
    };
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoom(2, QRectF(rect()).center());
    case Qt::Key_Minus: return zoom(0.5, QRectF(rect()).center());
    case Qt::Key_Left: return step({-1, 0});
    case Qt::Key_Right: return step({1, 0});
    case Qt::Key_Up: return step({0, 1});
    case Qt::Key_Down: return step({0, -1});
    case Qt::Key_Home: return resetView();
    default: return QWidget::keyPressEvent(event);
    }
}

void FractalView::leaveEvent(QEvent*)
{
    emit unhovered();
}

} // namespace tessera::ui
