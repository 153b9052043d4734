#include "ui/plots/marks.h"

#include <QPaintEngine>
#include <QPainter>
#include <QPainterPath>

namespace tessera::ui {
namespace {

using MarkStyle = PlotSeries::Style;

bool paintsPixels(const QPainter& painter)
{
    return painter.paintEngine()->type() == QPaintEngine::Raster;
}

// The part of a segment inside a box, after Liang and Barsky. Each end is worked out from the nearer end of
// the segment, since the other may be astronomically far off.
std::optional<QLineF> clipped(QPointF from, QPointF to, const QRectF& box)
{
    for (const auto& [alongX, edge, side] : {std::tuple(true, box.left(), 1),
                                             {true, box.right(), -1},
                                             {false, box.top(), 1},
                                             {false, box.bottom(), -1}}) {
        const double a = side * ((alongX ? from.x() : from.y()) - edge); // negative outside
        const double b = side * ((alongX ? to.x() : to.y()) - edge);
        if (a < 0 && b < 0)
            return std::nullopt;
        if (a >= 0 && b >= 0)
            continue;
        QPointF cut = std::fabs(a) < std::fabs(b) ? from + (to - from) * (a / (a - b))
                                                  : to + (from - to) * (b / (b - a));
        (alongX ? cut.rx() : cut.ry()) = edge;
        (a < 0 ? from : to) = cut;
    }
    return QLineF(from, to);
}

QColor withOpacity(QColor colour, double opacity)
{
    colour.setAlphaF(static_cast<float>(colour.alphaF() * opacity));
    return colour;
}

} // namespace

QColor Paper::tint(double share) const
{
    const auto mix = [share](int from, int to) { return qRound(from + share * (to - from)); };
    return {mix(ground.red(), text.red()), mix(ground.green(), text.green()),
            mix(ground.blue(), text.blue())};
}

QPointF Placement::positionOf(QPointF value) const
{
    constexpr double farthest = 1e100; // so that differences stay finite
    const double across = std::clamp((value.x() - view.left()) / view.width(), -farthest, farthest);
    const double up = std::clamp((value.y() - view.top()) / view.height(), -farthest, farthest);
    return {area.left() + (xRunsLeft ? 1 - across : across) * area.width(),
            area.top() + (yRunsDown ? up : 1 - up) * area.height()};
}

QPointF Placement::valueAt(QPointF position) const
{
    const double across = (position.x() - area.left()) / area.width();
    const double down = (position.y() - area.top()) / area.height();
    return {view.left() + (xRunsLeft ? 1 - across : across) * view.width(),
            view.top() + (yRunsDown ? down : 1 - down) * view.height()};
}

Marks::Marks(QPainter& painter, const PlotData& data, const Placement& placement, const Paper& paper,
             double em)
    : painter_(painter), data_(data), placement_(placement), paper_(paper), unit_(em / 12),
      sharpness_(painter.deviceTransform().m11() * (paintsPixels(painter) ? 1 : 3))
{
    constexpr double mostPixels = 6000; // along an image
    sharpness_ = std::min(sharpness_, mostPixels / std::max(placement.area.width(), placement.area.height()));
}

// Black would vanish in a dark theme.
QColor Marks::inkOf(std::size_t series) const
{
    const QColor own = data_.colourOf(series);
    return withOpacity(own == Qt::black ? paper_.text : own, data_.series[series].opacity);
}

QPen Marks::penOf(std::size_t series) const
{
    const PlotSeries& one = data_.series[series];
    const Qt::PenStyle style = one.pen.value_or(one.style == MarkStyle::Line ? Qt::SolidLine : Qt::DashLine);
    return {inkOf(series), 1.8 * unit_ * one.weight, style, Qt::FlatCap, Qt::BevelJoin};
}

void Marks::paintRaster()
{
    const QSize pixels = (placement_.area.size() * sharpness_).toSize();
    if (!data_.raster || pixels.isEmpty())
        return;
    const bool firstRowBelow = (data_.raster->cell.height() > 0) != placement_.yRunsDown;
    painter_.drawImage(
        placement_.area,
        data_.raster->render(placement_.view, pixels).mirrored(placement_.xRunsLeft, firstRowBelow));
}

void Marks::paintStrips()
{
    const QRectF& view = placement_.view;
    for (const Strip& strip : data_.strips) {
        const double from = std::max(strip.from, view.left());
        const double to = std::min(strip.to, view.right());
        if (from < to)
            paintSample(strip, QRectF(placement_.positionOf({from, view.top()}),
                                      placement_.positionOf({to, view.bottom()}))
                                   .normalized());
    }
}

void Marks::paintSample(const Strip& strip, const QRectF& box)
{
    painter_.fillRect(box, withOpacity(seriesColour(strip.colour), 0.12));
}

void Marks::paintSeries()
{
    for (std::size_t k = 0; k < data_.series.size(); ++k) {
        const PlotSeries& series = data_.series[k];
        if (series.style == MarkStyle::Bars) {
            paintBars(k);
            continue;
        }
        if (series.isLine()) {
            paintBand(k);
            paintLine(k);
        }
        if (!series.isLine() || !series.marker.isNull() || !series.spans.isEmpty() ||
            series.points.size() == 1)
            paintMarkers(k);
    }
}

// A whole curve is one path, however often it leaves the axes.
void Marks::paintLine(std::size_t index)
{
    const QRectF& area = placement_.area;
    const PlotSeries& series = data_.series[index];
    QPainterPath path;
    double length = 0;
    QList<QPointF> lone;
    for (const QList<QPointF>& run :
         thinLine(series, placement_.view, area.size() * std::min(sharpness_, 4.0))) {
        if (run.size() == 1)
            lone.append(placement_.positionOf(run.first()));
        for (qsizetype k = 1; k < run.size(); ++k)
            if (const auto piece =
                    clipped(placement_.positionOf(run[k - 1]), placement_.positionOf(run[k]), area)) {
                if (path.elementCount() == 0 || path.currentPosition() != piece->p1())
                    path.moveTo(piece->p1());
                path.lineTo(piece->p2());
                length += piece->length();
            }
    }
    QPen pen = penOf(index);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(pen.color());
    for (const QPointF point : lone)
        if (area.contains(point))
            painter_.drawEllipse(point, pen.widthF(), pen.widthF());
    if (path.isEmpty())
        return;
    // A wide pen takes ten times as long: seconds over a scribble, and too long over contours that follow a
    // drag.
    const bool oneOfMany = data_.scale && pen.widthF() * sharpness_ < 2.5;
    if (paintsPixels(painter_) && (oneOfMany || length > 25 * (area.width() + area.height())))
        pen.setWidth(0);
    painter_.setPen(pen);
    painter_.setBrush(Qt::NoBrush);
    painter_.drawPath(path);
}

void Marks::paintBand(std::size_t index)
{
    const PlotSeries& series = data_.series[index];
    QPolygonF band;
    for (qsizetype k = 0; k < series.spans.size(); ++k)
        if (const auto [low, high] = series.spans[k]; isFinite({low, high}) && isFinite(series.points[k])) {
            band.append(placement_.positionOf({series.points[k].x(), low}));
            band.prepend(placement_.positionOf({series.points[k].x(), high}));
        }
    if (band.isEmpty())
        return;
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(withOpacity(inkOf(index), 0.11));
    painter_.drawPolygon(band.intersected(placement_.area));
}

void Marks::paintBars(std::size_t index)
{
    const PlotSeries& series = data_.series[index];
    const QRectF& view = placement_.view;
    const auto inside = [&](double x, double y) {
        return placement_.positionOf(
            {std::clamp(x, view.left(), view.right()), std::clamp(y, view.top(), view.bottom())});
    };
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(inkOf(index));
    for (qsizetype k = 0; k < series.points.size(); ++k) {
        const QPointF top = series.points[k];
        const double foot = k < series.spans.size() ? series.spans[k].first : data_.logY ? -INFINITY : 0;
        const double left = series.edges.value(k, top.x() - series.barWidth / 2);
        const double right = series.edges.value(k + 1, top.x() + series.barWidth / 2);
        if (!std::isfinite(top.y()) || std::isnan(left + right + foot) || top.y() == foot)
            continue;
        QRectF bar = QRectF(inside(left, top.y()), inside(right, foot)).normalized();
        if (bar.isEmpty())
            continue;
        const double inset = bar.width() > 4 ? 0.5 : -0.25; // thin bars overlap, so that no seams show
        bar.adjust(inset, bar.height() < 1 ? -1 : 0, -inset, 0);
        painter_.drawRect(bar & placement_.area);
    }
}

void Marks::paintMarkers(std::size_t index)
{
    constexpr qsizetype mostShapes = 4000;
    const PlotSeries& series = data_.series[index];
    const bool small = series.style == MarkStyle::Dots;
    const QList<qsizetype> kept =
        thinMarkers(series.points, placement_.view, placement_.area.size() / (small ? 1 : 4));
    if (kept.size() > mostShapes)
        return paintSpecks(index, kept);
    const double usual = series.marker == u'.'                           ? 2
                         : series.isLine()                               ? 3
                         : !small                                        ? 4.6
                         : kept.size() > 300 && series.weights.isEmpty() ? 2
                                                                         : 3.5;
    for (const qsizetype k : kept)
        paintMarker(series, placement_.positionOf(series.points[k]),
                    usual * unit_ * series.weights.value(k, series.isLine() ? 1 : series.weight),
                    k < series.inks.size() ? withOpacity(QColor::fromRgba(series.inks[k]), series.opacity)
                                           : inkOf(index));
}

// Markers that are too many to paint one by one become an image.
void Marks::paintSpecks(std::size_t index, const QList<qsizetype>& kept)
{
    const PlotSeries& series = data_.series[index];
    const QRectF& area = placement_.area;
    QImage image((area.size() * sharpness_).toSize(), QImage::Format_ARGB32_Premultiplied);
    image.fill(Qt::transparent);
    const int side =
        std::max(1, qRound((series.style == MarkStyle::Dots ? 2 : 5) * unit_ * series.weight * sharpness_));
    const QRgb usual = inkOf(index).rgb();
    for (const qsizetype k : kept) {
        const QPointF centre = (placement_.positionOf(series.points[k]) - area.topLeft()) * sharpness_;
        const QRect patch =
            QRect((centre - QPointF(side, side) / 2).toPoint(), QSize(side, side)) & image.rect();
        for (int y = patch.top(); y <= patch.bottom(); ++y)
            std::fill_n(reinterpret_cast<QRgb*>(image.scanLine(y)) + patch.left(), patch.width(),
                        series.inks.value(k, usual));
    }
    painter_.setOpacity(series.opacity);
    painter_.drawImage(area, image);
    painter_.setOpacity(1);
}

void Marks::paintMarker(const PlotSeries& series, QPointF at, double radius, const QColor& ink)
{
    const char16_t shape = !series.marker.isNull()              ? series.marker.unicode()
                           : series.style == MarkStyle::Squares ? u's'
                                                                : u'o';
    const auto corners = [&](std::initializer_list<QPointF> offsets) {
        QPolygonF points;
        for (const QPointF offset : offsets)
            points.append(at + radius * offset);
        return points;
    };
    if (shape == u'x' || shape == u'+' || shape == u'*') {
        painter_.setPen(QPen(ink, 1.3 * unit_));
        if (shape != u'x')
            painter_.drawLines(corners({{-1, 0}, {1, 0}, {0, -1}, {0, 1}}));
        if (shape != u'+')
            painter_.drawLines(corners({{-0.8, -0.8}, {0.8, 0.8}, {-0.8, 0.8}, {0.8, -0.8}}));
        return;
    }
    const bool rimmed = series.style == MarkStyle::Circles || series.style == MarkStyle::Squares;
    painter_.setPen(rimmed ? QPen(paper_.ground, 0.8) : QPen(Qt::NoPen));
    painter_.setBrush(ink);
    switch (shape) {
    case u's':
        return painter_.drawPolygon(corners({{-0.85, -0.85}, {0.85, -0.85}, {0.85, 0.85}, {-0.85, 0.85}}));
    case u'^': return painter_.drawPolygon(corners({{0, -1.2}, {1.1, 0.8}, {-1.1, 0.8}}));
    case u'v': return painter_.drawPolygon(corners({{0, 1.2}, {1.1, -0.8}, {-1.1, -0.8}}));
    case u'd':
    case u'D': return painter_.drawPolygon(corners({{0, -1.2}, {1.2, 0}, {0, 1.2}, {-1.2, 0}}));
    default: return painter_.drawEllipse(at, radius, radius);
    }
}

void Marks::paintHandle()
{
    if (!data_.handle || !isFinite(*data_.handle) || !placement_.view.contains(*data_.handle))
        return;
    const QPointF at = placement_.positionOf(*data_.handle);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(withOpacity(paper_.text, 0.16));
    painter_.drawEllipse(at, 10 * unit_, 10 * unit_);
    painter_.setPen(QPen(paper_.ground, 1.2 * unit_));
    painter_.setBrush(paper_.text);
    painter_.drawEllipse(at, 4.5 * unit_, 4.5 * unit_);
}

void Marks::paintSample(std::size_t series, const QRectF& box)
{
    const PlotSeries& one = data_.series[series];
    if (one.style == MarkStyle::Bars)
        return painter_.fillRect(box, inkOf(series));
    if (one.isLine()) {
        painter_.setPen(penOf(series));
        painter_.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()));
    }
    if (!one.isLine() || !one.marker.isNull())
        paintMarker(one, box.center(), (one.isLine() ? 3 : 4.2) * unit_, inkOf(series));
}

} // namespace tessera::ui
