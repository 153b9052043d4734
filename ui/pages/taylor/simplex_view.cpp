#include "ui/pages/taylor/simplex_view.h"

#include "ui/common/ticks.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>

namespace tessera::ui {
namespace {

QColor faded(QColor colour, int alpha)
{
    colour.setAlpha(alpha);
    return colour;
}

// What a simplex with these corners covers: all the triangles from its first corner.
QPainterPath shadowOf(const QPolygonF& corners)
{
    QPainterPath path;
    path.setFillRule(Qt::WindingFill);
    for (qsizetype i = 1; i < corners.size(); ++i)
        for (qsizetype j = 1; j < i; ++j) {
            const QPointF a = corners[i] - corners[0];
            const QPointF b = corners[j] - corners[0];
            const bool left = a.x() * b.y() > a.y() * b.x();
            path.addPolygon(
                QPolygonF({corners[0], corners[left ? i : j], corners[left ? j : i], corners[0]}));
        }
    return path;
}

void paintShadow(QPainter& painter, const QPolygonF& corners, const QPen& pen, const QColor& fill)
{
    painter.fillPath(shadowOf(corners), fill);
    painter.setPen(pen);
    for (qsizetype i = 0; i < corners.size(); ++i)
        for (qsizetype j = 0; j < i; ++j)
            painter.drawLine(corners[i], corners[j]);
}

} // namespace

SimplexView::SimplexView()
{
    setObjectName("simplex");
    setAccessibleName(tr("Simplex"));
    setAccessibleDescription(tr("Drag a vertex, or choose one with Space and move it with the arrow keys"));
    setToolTip(accessibleDescription());
    setFrameShape(QFrame::StyledPanel);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
}

QSize SimplexView::sizeHint() const
{
    return QSize(17, 13) * fontMetrics().height();
}

QSize SimplexView::minimumSizeHint() const
{
    return QSize(8, 6) * fontMetrics().height();
}

void SimplexView::setSimplices(std::shared_ptr<const SimplexSet> simplices, const Moves& moves)
{
    simplices_ = std::move(simplices);
    moves_ = moves;
    if (simplices_ && selected_ >= simplices_->size())
        selected_ = 0;
    vertex_ = 0;
    grip_.reset();
    fit();
}

void SimplexView::setMoves(const Moves& moves)
{
    if (std::exchange(moves_, moves) == moves)
        return;
    grip_.reset();
    update();
    for (int vertex = 0; simplices_ && vertex < simplices_->shape.vertices; ++vertex)
        fitIfOutOfSight(vertex);
}

void SimplexView::select(std::size_t index)
{
    if (!simplices_ || index >= simplices_->size() || index == selected_)
        return;
    selected_ = index;
    fit();
}

void SimplexView::setPlane(std::pair<int, int> axes)
{
    axes_ = axes;
    fit();
}

std::span<const double> SimplexView::coordinatesOf(std::size_t index) const
{
    const std::size_t each = simplices_->shape.coordinates();
    const auto found = moves_.find(index);
    return found != moves_.end() && found->second.size() == each
               ? std::span(found->second)
               : std::span(simplices_->coordinates).subspan(index * each, each);
}

QPointF SimplexView::pointOf(std::size_t index, int vertex) const
{
    const int dimension = simplices_->shape.dimension;
    const auto along = [&](int axis) {
        return axis < dimension ? coordinatesOf(index)[vertex * dimension + axis] : 0;
    };
    return {along(axes_.first), along(axes_.second)};
}

QPolygonF SimplexView::outlineOf(std::size_t index) const
{
    QPolygonF corners;
    for (int vertex = 0; vertex < simplices_->shape.vertices; ++vertex)
        corners.append(place(pointOf(index, vertex)));
    return corners;
}

std::size_t SimplexView::othersShown() const
{
    constexpr std::size_t most = 24;
    return simplices_->size() <= most && simplices_->shape.vertices <= 4 ? simplices_->size() : 0;
}

double SimplexView::scale() const
{
    return std::min(width(), height()) / 2.0 / reach_;
}

QPointF SimplexView::place(QPointF point) const
{
    constexpr double farthest = 1e6; // that a painter takes
    const QPointF offset = (point - centre_) * scale();
    return QRectF(rect()).center() +
           QPointF(std::clamp(offset.x(), -farthest, farthest), -std::clamp(offset.y(), -farthest, farthest));
}

QPointF SimplexView::pointAt(QPointF position) const
{
    const QPointF offset = position - QRectF(rect()).center();
    return centre_ + QPointF(offset.x() / scale(), -offset.y() / scale());
}

void SimplexView::fit()
{
    constexpr double room = 1.6;
    update();
    if (!simplices_)
        return;
    // In halves, since the extent may overflow.
    QPointF low(INFINITY, INFINITY);
    QPointF high = -low;
    for (int vertex = 0; vertex < simplices_->shape.vertices; ++vertex) {
        const QPointF half = pointOf(selected_, vertex) / 2;
        low = {std::min(low.x(), half.x()), std::min(low.y(), half.y())};
        high = {std::max(high.x(), half.x()), std::max(high.y(), half.y())};
    }
    centre_ = low + high;
    const double size = std::max(high.x() - low.x(), high.y() - low.y());
    reach_ =
        std::clamp(std::max(size > 0 ? room * size : 1, 1e-12 * centre_.manhattanLength()), 1e-300, 1e300);
}

void SimplexView::fitIfOutOfSight(int vertex)
{
    const int margin = fontMetrics().height();
    if (!QRectF(rect()).adjusted(margin, margin, -margin, -margin).contains(vertexPosition(vertex)))
        fit();
}

void SimplexView::paintGrid(QPainter& painter) const
{
    const QFontMetricsF metrics(font());
    const QPointF first = pointAt(QPointF(0, height()));
    const QPointF last = pointAt(QPointF(width(), 0));
    const QColor lines = faded(palette().color(QPalette::Text), 30);
    const QColor labels = palette().color(QPalette::PlaceholderText);
    const double gap = metrics.height() / 4;
    const double spacing = 4 * metrics.height();
    double taken = 2 * metrics.height(); // labels go from here on
    for (const Tick& tick : ticksBetween(first.x(), last.x(), width() / spacing)) {
        const double x = place({tick.value, 0}).x();
        painter.setPen(lines);
        painter.drawLine(QPointF(x, 0), QPointF(x, height()));
        if (const double end = x + gap + metrics.horizontalAdvance(tick.label);
            x > taken && end < width() - gap) {
            painter.setPen(labels);
            painter.drawText(QPointF(x + gap, height() - gap), tick.label);
            taken = end;
        }
    }
    if (simplices_->shape.dimension == 1)
        return;
    for (const Tick& tick : ticksBetween(first.y(), last.y(), height() / spacing)) {
        const double y = place({0, tick.value}).y();
        painter.setPen(lines);
        painter.drawLine(QPointF(0, y), QPointF(width(), y));
        painter.setPen(labels);
        if (y > metrics.height() + gap && y < height() - metrics.height())
            painter.drawText(QPointF(gap, y - gap), tick.label);
    }
}

void SimplexView::paintSelected(QPainter& painter) const
{
    const double line = fontMetrics().height();
    const QColor accent = palette().color(QPalette::Active, QPalette::Highlight);
    const QPolygonF corners = outlineOf(selected_);
    paintShadow(painter, corners, QPen(accent, line / 8), faded(accent, 50));
    for (int vertex = 0; vertex < corners.size(); ++vertex) {
        const bool current = vertex == vertex_ && hasFocus();
        painter.setPen(QPen(palette().color(current ? QPalette::Text : QPalette::Base), line / 8));
        painter.setBrush(accent);
        painter.drawEllipse(corners[vertex], 0.4 * line, 0.4 * line);

        QString text = QStringLiteral("v[%1]").arg(vertex);
        const QPointF point = pointOf(selected_, vertex);
        if (current)
            text += simplices_->shape.dimension == 1
                        ? QStringLiteral(" = %1").arg(point.x())
                        : QStringLiteral(" = (%1, %2)").arg(point.x()).arg(point.y());
        QRectF box(0, 0, fontMetrics().horizontalAdvance(text) + line / 2, line);
        const bool below = corners[vertex].y() > corners.boundingRect().center().y();
        box.moveCenter(corners[vertex] + QPointF(0, below ? line : -line));
        box.moveLeft(std::max(0.0, std::min(box.left(), width() - box.width())));
        painter.setPen(palette().color(QPalette::Text));
        painter.drawText(box, Qt::AlignCenter, text);
    }
}

void SimplexView::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    if (simplices_) {
        painter.save();
        paintGrid(painter);
        painter.setRenderHint(QPainter::Antialiasing);
        const QColor text = palette().color(QPalette::Text);
        for (std::size_t index = 0; index < othersShown(); ++index)
            if (index != selected_)
                paintShadow(painter, outlineOf(index), QPen(faded(text, 40), 0), faded(text, 8));
        paintSelected(painter);
        painter.restore();
    }
    drawFrame(&painter);
}

int SimplexView::vertexNear(QPointF position) const
{
    int nearest = -1;
    double least = fontMetrics().height();
    for (int vertex = 0; simplices_ && vertex < simplices_->shape.vertices; ++vertex)
        if (const double distance = QLineF(position, vertexPosition(vertex)).length(); distance < least)
            std::tie(nearest, least) = std::pair(vertex, distance);
    return nearest;
}

// To a multiple of the grain, so that the coordinates have few digits.
void SimplexView::moveVertex(QPointF to, double grain)
{
    constexpr int digits = 15;
    const int dimension = simplices_->shape.dimension;
    const QPointF from = pointOf(selected_, vertex_);
    const std::span<const double> before = coordinatesOf(selected_);
    std::vector<double> after(before.begin(), before.end());
    for (const auto& [axis, old, wanted] :
         {std::tuple(axes_.first, from.x(), to.x()), {axes_.second, from.y(), to.y()}})
        if (const double x = std::round(wanted / grain) * grain + 0.0;
            axis < dimension && wanted != old && std::isfinite(x))
            after[vertex_ * dimension + axis] = QString::number(x, 'g', digits).toDouble();
    if (std::ranges::equal(before, after))
        return;
    moves_[selected_] = std::move(after);
    update();
    emit moved();
}

void SimplexView::mousePressEvent(QMouseEvent* event)
{
    if (!simplices_ || event->button() != Qt::LeftButton)
        return;
    if (const int vertex = vertexNear(event->position()); vertex >= 0) {
        vertex_ = vertex;
        grip_ = vertexPosition(vertex) - event->position();
        return update();
    }
    if (shadowOf(outlineOf(selected_)).contains(event->position()))
        return;
    for (std::size_t index = 0; index < othersShown(); ++index)
        if (shadowOf(outlineOf(index)).contains(event->position())) {
            emit picked(index);
            return;
        }
}

void SimplexView::mouseMoveEvent(QMouseEvent* event)
{
    if (grip_)
        moveVertex(pointAt(event->position() + *grip_),
                   tickStep(-reach_, reach_, std::min(width(), height())));
    setCursor(grip_                                ? Qt::ClosedHandCursor
              : vertexNear(event->position()) >= 0 ? Qt::OpenHandCursor
                                                   : Qt::ArrowCursor);
}

void SimplexView::mouseReleaseEvent(QMouseEvent*)
{
    if (std::exchange(grip_, std::nullopt))
        fitIfOutOfSight(vertex_);
}

void SimplexView::keyPressEvent(QKeyEvent* event)
{
    constexpr int strides = 80; // at most, across the view
    if (!simplices_)
        return event->ignore();
    const double stride = tickStep(-reach_, reach_, strides);
    const auto nudge = [&](double right, double up) {
        moveVertex(pointOf(selected_, vertex_) + stride * QPointF(right, up), stride);
        fitIfOutOfSight(vertex_);
    };
    switch (event->key()) {
    case Qt::Key_Left: return nudge(-1, 0);
    case Qt::Key_Right: return nudge(1, 0);
    case Qt::Key_Down: return nudge(0, -1);
    case Qt::Key_Up: return nudge(0, 1);
    case Qt::Key_Home: return fit();
    case Qt::Key_Space: vertex_ = (vertex_ + 1) % simplices_->shape.vertices; return update();
    case Qt::Key_PageDown: emit picked(std::min(selected_ + 1, simplices_->size() - 1)); return;
    case Qt::Key_PageUp: emit picked(selected_ - (selected_ > 0)); return;
    default: event->ignore();
    }
}

} // namespace tessera::ui
