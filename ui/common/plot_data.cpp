#include "ui/common/plot_data.h"

#include "core/io/array/arrays.h"
#include "core/io/matrix/matrices.h"
#include "core/io/table/csv_writer.h"
#include "ui/common/sparse_picture.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tessera::ui {
namespace {

std::pair<double, double> withMargin(double low, double high)
{
    if (low > high)
        return {0, 1};
    constexpr double farthest = 1e307; // so that the view's size is finite
    low = std::clamp(low, -farthest, farthest);
    high = std::clamp(high, -farthest, farthest);
    const double margin = low < high ? std::max({0.05 * (high - low), 1e-14 * std::fabs(low), 1e-300})
                                     : std::max(1.0, 0.05 * std::fabs(low));
    return {low - margin, high + margin};
}

QList<QList<QPointF>> thinMarkers(const QList<QPointF>& points, const QRectF& view, QSizeF patches)
{
    const QSize grid = patches.toSize().expandedTo({1, 1});
    const QPointF density(grid.width() / view.width(), grid.height() / view.height());
    std::vector<char> taken(static_cast<std::size_t>(grid.width() + 1) * (grid.height() + 1));
    QList<QPointF> kept;
    for (const QPointF point : points) {
        const double column = (point.x() - view.left()) * density.x();
        const double row = (point.y() - view.top()) * density.y();
        if (column >= 0 && column <= grid.width() && row >= 0 && row <= grid.height() &&
            !std::exchange(taken[static_cast<int>(row) * (grid.width() + 1) + static_cast<int>(column)], 1))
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
        const double edge =
            column > pixels.width() ? INFINITY : view.left() + (column + 1) / pixels.width() * view.width();
        double lowest = first->y();
        double highest = lowest;
        for (auto point = first + 1; point != points.end(); ++point) {
            if (!isFinite(*point))
                continue;
            if (point->x() >= edge)
                break;
            picks[3] = point;
            if (point->y() < lowest)
                std::tie(picks[1], lowest) = std::pair(point, point->y());
            if (point->y() > highest)
                std::tie(picks[2], highest) = std::pair(point, point->y());
        }
        first = nextFinite(picks[3] + 1);
        std::sort(picks.begin(), picks.end());
        std::for_each(picks.begin(), std::unique(picks.begin(), picks.end()),
                      [&](auto pick) { runs.last().append(*pick); });
    }
    return runs;
}

} // namespace

QRectF PlotData::bounds() const
{
    if (raster)
        return raster->extent();
    if (frame)
        return *frame;
    bool bars = false;
    QPointF low(INFINITY, INFINITY);
    QPointF high(-INFINITY, -INFINITY);
    for (const PlotSeries& one : series) {
        bars |= one.style == PlotSeries::Style::Bars;
        const double half = one.barWidth / 2;
        for (const QPointF point : one.points)
            if (isFinite(point)) {
                low = {std::min(low.x(), point.x() - half), std::min(low.y(), point.y())};
                high = {std::max(high.x(), point.x() + half), std::max(high.y(), point.y())};
            }
        for (const auto& [bottom, top] : one.spans)
            if (isFinite({bottom, top})) {
                low.setY(std::min(low.y(), bottom));
                high.setY(std::max(high.y(), top));
            }
    }
    const auto [left, right] = withMargin(low.x(), high.x());
    const auto [bottom, top] = withMargin(bars ? 0 : low.y(), high.y());
    return {QPointF(left, bars ? 0 : bottom), QPointF(right, top)};
}

qsizetype PlotData::leftOut() const
{
    qsizetype count = 0;
    for (const PlotSeries& one : series)
        count += one.points.size() - std::ranges::count_if(one.points, [](QPointF p) { return isFinite(p); });
    return count;
}

void PlotData::saveAsCsv(const std::filesystem::path& path, const Progress& progress) const
{
    if (raster && raster->entries)
        return io::writeMatrix(path, raster->entries->matrix(), progress);
    if (raster) {
        io::writeArray(path, raster->values, progress);
        return;
    }
    if (csv)
        return writeFile(path, csv());
    constexpr std::size_t chunk = 1 << 20;
    const auto cell = [](const QString& text) { return io::csvCell(text.toStdString()); };
    AtomicFile file(path);
    std::string text = "series," + cell(xTitle) + "," + cell(yTitle) + ",description\n";
    for (std::size_t done = 0; done < series.size(); ++done) {
        const PlotSeries& one = series[done];
        const std::string name = cell(one.name);
        for (qsizetype k = 0; k < one.points.size(); ++k) {
            text += name + "," + io::formatNumber(one.points[k].x()) + "," +
                    io::formatNumber(one.points[k].y()) + "," + (one.describe ? cell(one.describe(k)) : "") +
                    "\n";
            if (text.size() > chunk) {
                progress.report((done + static_cast<double>(k) / one.points.size()) / series.size());
                file.write(std::exchange(text, {}));
            }
        }
    }
    file.write(text);
    file.commit();
}

QList<QList<QPointF>> thin(const PlotSeries& series, const QRectF& view, QSizeF pixels)
{
    if (series.isLine())
        return thinLine(series.points, view, pixels);
    const double patch = series.style == PlotSeries::Style::Dots ? 1 : 4;
    return thinMarkers(series.points, view, pixels / patch);
}

} // namespace tessera::ui
