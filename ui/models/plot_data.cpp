#include "ui/models/plot_data.h"

#include "core/io/csv_writer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_set>

namespace tessera::ui {
namespace {

std::pair<double, double> withMargin(double low, double high)
{
    if (low > high)
        return {0, 1};
    const double margin = low < high ? 0.05 * high - 0.05 * low : std::max(1.0, 0.05 * std::fabs(low));
    return {low - margin, high + margin};
}

QList<QList<QPointF>> thinMarkers(const QList<QPointF>& points, const QRectF& view, QSizeF pixels)
{
    constexpr double patch = 4;
    std::unordered_set<std::int64_t> taken;
    QList<QPointF> kept;
    for (const QPointF point : points) {
        if (!isFinite(point) || !view.contains(point))
            continue;
        const auto column =
            static_cast<std::int64_t>((point.x() - view.left()) / view.width() * pixels.width() / patch);
        const auto row =
            static_cast<std::int64_t>((point.y() - view.top()) / view.height() * pixels.height() / patch);
        if (taken.insert(column << 32 | row).second)
            kept.append(point);
    }
    return {kept};
}

QList<QList<QPointF>> thinLine(const QList<QPointF>& points, const QRectF& view, QSizeF pixels)
{
    // All that lies to one side of the view is one column, whose inner end the line comes in from.
    const auto columnOf = [&](QPointF point) {
        return std::floor(
            std::clamp((point.x() - view.left()) / view.width() * pixels.width(), -1.0, pixels.width() + 1));
    };
    QList<QList<QPointF>> runs(1);
    const auto nextFinite = [&](auto from) { return std::find_if(from, points.end(), isFinite); };
    for (auto first = nextFinite(points.begin()); first != points.end();) {
        const double column = columnOf(*first);
        // A gap narrower than a pixel cannot be seen, so it does not end the run.
        if (!runs.last().isEmpty() && !isFinite(first[-1]) && column > columnOf(runs.last().last()) + 1)
            runs.emplaceBack();
        std::array picks{first, first, first, first}; // first, lowest, highest, last
        for (auto point = first; point != points.end() && (!isFinite(*point) || columnOf(*point) == column);
             ++point)
            if (isFinite(*point))
                picks = {first, point->y() < picks[1]->y() ? point : picks[1],
                         point->y() > picks[2]->y() ? point : picks[2], point};
        first = nextFinite(picks[3] + 1);
        std::sort(picks.begin(), picks.end());
        std::for_each(picks.begin(), std::unique(picks.begin(), picks.end()),
                      [&](auto pick) { runs.last().append(*pick); });
    }
    return runs;
}

} // namespace

bool isFinite(QPointF point)
{
    return std::isfinite(point.x()) && std::isfinite(point.y());
}

QRectF PlotData::bounds() const
{
    QPointF low(INFINITY, INFINITY);
    QPointF high(-INFINITY, -INFINITY);
    for (const PlotSeries& one : series)
        for (const QPointF point : one.points)
            if (isFinite(point)) {
                low = {std::min(low.x(), point.x()), std::min(low.y(), point.y())};
                high = {std::max(high.x(), point.x()), std::max(high.y(), point.y())};
            }
    const auto [left, right] = withMargin(low.x(), high.x());
    const auto [bottom, top] = withMargin(low.y(), high.y());
    return {QPointF(left, bottom), QPointF(right, top)};
}

qsizetype PlotData::leftOut() const
{
    qsizetype count = 0;
    for (const PlotSeries& one : series)
        count += one.points.size() - std::count_if(one.points.begin(), one.points.end(), isFinite);
    return count;
}

std::string PlotData::toCsv() const
{
    const auto cell = [](const QString& text) { return io::csvCell(text.toStdString()); };
    std::string text = "series," + cell(xTitle) + "," + cell(yTitle) + ",description\n";
    for (const PlotSeries& one : series) {
        const std::string name = cell(one.name);
        for (qsizetype k = 0; k < one.points.size(); ++k)
            text += name + "," + io::formatNumber(one.points[k].x()) + "," +
                    io::formatNumber(one.points[k].y()) + "," + (one.describe ? cell(one.describe(k)) : "") +
                    "\n";
    }
    return text;
}

QList<QList<QPointF>> thin(const PlotSeries& series, const QRectF& view, QSizeF pixels)
{
    return series.isLine() ? thinLine(series.points, view, pixels) : thinMarkers(series.points, view, pixels);
}

} // namespace tessera::ui
