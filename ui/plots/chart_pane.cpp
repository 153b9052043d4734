#include "ui/plots/chart_pane.h"

#include <QPainter>
#include <QToolTip>
#include <QWheelEvent>

namespace tessera::ui {
namespace {

constexpr Qt::Orientations bothAxes = Qt::Horizontal | Qt::Vertical;

Qt::Orientations axesUnder(QPointF position, const QRectF& area)
{
    if (position.y() > area.bottom() && position.x() >= area.left())
        return Qt::Horizontal;
    return position.x() < area.left() && position.y() <= area.bottom() ? Qt::Vertical : bothAxes;
}

QPointF shownValue(const PlotData& plot, QPointF point)
{
    return {plot.logX ? std::pow(10, point.x()) : point.x(), plot.logY ? std::pow(10, point.y()) : point.y()};
}

} // namespace

ChartPane::ChartPane()
{
    setMouseTracking(true);
}

void ChartPane::setData(PlotData plot)
{
    if (plot.logX != data_.logX || plot.logY != data_.logY)
        chosen_.reset();
    data_ = std::move(plot);
    whole_ = data_.bounds();
    leftOut_ = data_.leftOut();
    setAccessibleName(data_.title.isEmpty() ? tr("Plot") : tr("Plot: %1").arg(data_.title));
    update();
}

QList<double> ChartPane::zoom() const
{
    return chosen_ ? QList{chosen_->left(), chosen_->top(), chosen_->width(), chosen_->height()}
                   : QList<double>();
}

void ChartPane::setZoom(const QList<double>& numbers)
{
    const QRectF wanted(numbers.value(0), numbers.value(1), numbers.value(2), numbers.value(3));
    chosen_ = isUsable(wanted) ? std::optional(wanted) : std::nullopt;
    update();
}

QString ChartPane::hint() const
{
    if (leftOut_ > 0)
        return tr("%1 left out as %2")
            .arg(leftOut_ == 1 ? tr("1 point") : tr("%1 points").arg(leftOut_), data_.leftOutAs);
    return data_.handle ? tr("Drag the point; scroll to zoom, also on one axis")
                        : tr("Scroll to zoom, also on one axis; double-click a label");
}

Figure::Paint ChartPane::portrait() const
{
    return [data = data_, shown = view(), whole = whole_](QPainter& painter, const QRectF& area) {
        Chart(data, shown, whole, area, painter.font()).paint(painter, {});
    };
}

void ChartPane::paintPlot(QPainter& painter, const Paper& paper)
{
    chart().paint(painter, paper);
}

// Ticks need a few digits to tell apart.
bool ChartPane::isUsable(const QRectF& view) const
{
    const auto usable = [](double start, double length, double whole) {
        return length > std::max({1e-10 * whole, 1e-14 * std::fabs(start), 1e-300}) &&
               std::fabs(start) + length < 1e300;
    };
    return usable(view.left(), view.width(), whole_.width()) &&
           usable(view.top(), view.height(), whole_.height());
}

void ChartPane::moveView(const QRectF& view)
{
    if (!isUsable(view))
        return;
    chosen_ = view;
    update();
    emit zoomed();
}

void ChartPane::zoomBy(double factor, QPointF centre, Qt::Orientations axes)
{
    const double across = axes.testFlag(Qt::Horizontal) ? 1 / factor : 1;
    const double up = axes.testFlag(Qt::Vertical) ? 1 / factor : 1;
    const QRectF now = view();
    moveView({std::lerp(centre.x(), now.left(), across), std::lerp(centre.y(), now.top(), up),
              now.width() * across, now.height() * up});
}

void ChartPane::wheelEvent(QWheelEvent* event)
{
    const Placement place = placement();
    const Qt::Orientations axes = event->modifiers().testFlag(Qt::ShiftModifier) ? Qt::Horizontal
                                  : event->modifiers().testFlag(Qt::ControlModifier)
                                      ? Qt::Vertical
                                      : axesUnder(event->position(), place.area);
    zoomBy(std::pow(1.25, event->angleDelta().y() / 120.0), place.valueAt(event->position()), axes);
}

void ChartPane::keyPressEvent(QKeyEvent* event)
{
    constexpr double stride = 0.1;
    const QRectF now = view();
    const double right = (data_.xRunsLeft() ? -stride : stride) * now.width();
    const double up = (data_.yRunsDown() ? -stride : stride) * now.height();
    const double alone = event->modifiers().testFlag(Qt::ShiftModifier) ? 0.8 : 1.25;
    if (event->modifiers().testFlag(Qt::ControlModifier))
        return PlotPane::keyPressEvent(event);
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoomBy(1.25, now.center(), bothAxes);
    case Qt::Key_Minus: return zoomBy(0.8, now.center(), bothAxes);
    case Qt::Key_X: return zoomBy(alone, now.center(), Qt::Horizontal);
    case Qt::Key_Y: return zoomBy(alone, now.center(), Qt::Vertical);
    case Qt::Key_Left: return moveView(now.translated(-right, 0));
    case Qt::Key_Right: return moveView(now.translated(right, 0));
    case Qt::Key_Down: return moveView(now.translated(0, -up));
    case Qt::Key_Up: return moveView(now.translated(0, up));
    case Qt::Key_Home: return emit resetRequested();
    default: return PlotPane::keyPressEvent(event);
    }
}

bool ChartPane::onHandle(QPointF position, const Placement& place) const
{
    return data_.handle &&
           QLineF(position, place.positionOf(*data_.handle)).length() < fontMetrics().height();
}

void ChartPane::mousePressEvent(QMouseEvent* event)
{
    const Placement place = placement();
    dragFrom_ = event->position();
    dragged_ = onHandle(dragFrom_, place) ? Qt::Orientations() : axesUnder(dragFrom_, place.area);
}

void ChartPane::mouseReleaseEvent(QMouseEvent*)
{
    unsetCursor();
}

void ChartPane::mouseMoveEvent(QMouseEvent* event)
{
    const Placement place = placement();
    const QPointF position = event->position();
    if (!event->buttons().testFlag(Qt::LeftButton)) {
        setCursor(onHandle(position, place) ? Qt::SizeAllCursor : Qt::ArrowCursor);
        const QString text = describeNear(position, place);
        QToolTip::showText(event->globalPosition().toPoint(),
                           text.isEmpty() ? text : "<nobr>" + text.toHtmlEscaped() + "</nobr>", this);
        return emit hovered(text);
    }
    if (!dragged_) {
        QToolTip::hideText();
        return emit handleMoved(shownValue(data_, place.valueAt(position)));
    }
    setCursor(Qt::ClosedHandCursor);
    const QPointF shift = place.valueAt(std::exchange(dragFrom_, position)) - place.valueAt(position);
    moveView(view().translated(dragged_.testFlag(Qt::Horizontal) ? shift.x() : 0,
                               dragged_.testFlag(Qt::Vertical) ? shift.y() : 0));
}

void ChartPane::leaveEvent(QEvent*)
{
    QToolTip::hideText();
    emit hovered({});
}

QString ChartPane::describeNear(QPointF position, const Placement& place) const
{
    constexpr double reach = 12; // pixels
    if (!place.area.adjusted(-reach, -reach, reach, reach).contains(position))
        return {};
    const QPointF target = place.valueAt(position);
    const QPointF unit = place.valueAt(position + QPointF(reach, reach)) - target;
    if (data_.raster)
        return view().contains(target) ? data_.raster->describe(target, QSizeF(unit.x(), unit.y()) / 3)
                                       : QString();
    double nearest = 1;
    const PlotSeries* series = nullptr;
    qsizetype index = 0;
    for (const PlotSeries& candidate : data_.series) {
        const bool bars = candidate.style == PlotSeries::Style::Bars;
        for (qsizetype k = 0; k < candidate.points.size(); ++k) {
            // A bar answers anywhere above or below its top.
            const QPointF offset = candidate.points[k] - target;
            const double width =
                candidate.edges.isEmpty() ? candidate.barWidth : candidate.edges[k + 1] - candidate.edges[k];
            const QPointF scaled = bars ? QPointF(2 * offset.x() / width, 0)
                                        : QPointF(offset.x() / unit.x(), offset.y() / unit.y());
            if (const double distance = QPointF::dotProduct(scaled, scaled); distance < nearest) {
                nearest = distance;
                series = &candidate;
                index = k;
            }
        }
    }
    if (!series)
        return {};
    if (series->describe)
        return series->describe(index);
    constexpr int digits = 9;
    const QPointF point = shownValue(data_, series->points[index]);
    return (series->name.isEmpty() ? QString() : series->name + ": ") +
           QStringLiteral("(%1, %2)").arg(point.x(), 0, 'g', digits).arg(point.y(), 0, 'g', digits);
}

} // namespace tessera::ui
