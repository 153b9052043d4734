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

QList<QList<QPointF>> thinByColumns(const QList<QPointF>& points, const QRectF& view, QSizeF pixels)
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

// Leaves out a point that lies within half a pixel of the last one kept.
QList<QList<QPointF>> thinAlongCurve(const QList<QPointF>& points, const QRectF& view, QSizeF pixels)
{
    const QPointF near(view.width() / pixels.width() / 2, view.height() / pixels.height() / 2);
    QList<QList<QPointF>> runs(1);
    for (qsizetype k = 0; k < points.size(); ++k) {
        QList<QPointF>& run = runs.last();
        if (!isFinite(points[k])) {
            if (!run.isEmpty())
                runs.emplaceBack();
        } else if (run.isEmpty() || k + 1 == points.size() || !isFinite(points[k + 1]) ||
                   std::fabs(points[k].x() - run.last().x()) > near.x() ||
                   std::fabs(points[k].y() - run.last().y()) > near.y()) {
            run.append(points[k]);
        }
    }
    return runs;
}

// With one limit past the other end, the range keeps its length.
std::pair<double, double> withLimits(std::pair<double, double> range, const Limits& limits, bool logarithmic)
{
    const auto placed = [&](std::optional<double> limit) {
        const double at = logarithmic ? std::log10(limit.value_or(NAN)) : limit.value_or(NAN);
        return std::isfinite(at) ? std::clamp(at, -1e300, 1e300) : NAN;
    };
    const double from = placed(limits.reversed() ? limits.to : limits.from);
    const double to = placed(limits.reversed() ? limits.from : limits.to);
    const double length = range.second - range.first;
    double low = std::isnan(from) ? range.first : from;
    double high = std::isnan(to) ? range.second : to;
    if (low >= high && std::isnan(from))
        low = high - length;
    else if (low >= high && std::isnan(to))
        high = low + length;
    return high - low > std::max(1e-14 * std::fabs(low), 1e-300) ? std::pair(low, high)
                                                                 : withMargin(low, low);
}

QRectF boundsOfSeries(const std::vector<PlotSeries>& series, bool logY)
{
    bool bars = false;
    QPointF low(INFINITY, INFINITY);
    QPointF high(-INFINITY, -INFINITY);
    for (const PlotSeries& one : series) {
        if (!one.framed)
            continue;
        bars |= one.style == PlotSeries::Style::Bars && !logY;
        const double half = one.barWidth / 2;
        for (const QPointF point : one.points)
            if (isFinite(point)) {
                low = {std::min(low.x(), point.x() - half), std::min(low.y(), point.y())};
                high = {std::max(high.x(), point.x() + half), std::max(high.y(), point.y())};
            }
        for (const double edge : one.edges)
            if (std::isfinite(edge)) {
                low.setX(std::min(low.x(), edge));
                high.setX(std::max(high.x(), edge));
            }
        for (const auto& [bottom, top] : one.spans)
            if (isFinite({bottom, top})) {
                low.setY(std::min(low.y(), bottom));
                high.setY(std::max(high.y(), top));
            }
    }
    const bool grounded = bars && low.y() >= 0;
    const auto [left, right] = withMargin(low.x(), high.x());
    const auto [bottom, top] = withMargin(grounded ? 0 : low.y(), high.y());
    return {QPointF(left, grounded ? 0 : bottom), QPointF(right, top)};
}

// Writes a table a piece at a time.
class CsvFile {
public:
    CsvFile(const std::filesystem::path& path, const Progress& progress) : file_(path), progress_(progress) {}

    static std::string cell(const QString& text) { return io::csvCell(text.toStdString()); }

    void add(const std::string& line, double done)
    {
        constexpr std::size_t chunk = 1 << 20;
        text_ += line + "\n";
        if (text_.size() > chunk) {
            progress_.report(done);
            file_.write(std::exchange(text_, {}));
        }
    }

    void commit()
    {
        file_.write(text_);
        file_.commit();
    }

private:
    AtomicFile file_;
    const Progress& progress_;
    std::string text_;
};

// What the axes say of a point.
std::string pointCells(const PlotData& plot, QPointF point)
{
    return io::formatNumber(plot.logX ? std::pow(10, point.x()) : point.x()) + "," +
           io::formatNumber(plot.logY ? std::pow(10, point.y()) : point.y());
}

} // namespace

QColor seriesColour(std::size_t index)
{
    constexpr QRgb colours[] = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9};
    return colours[index % std::size(colours)];
}

const ColourScale* PlotData::colourBar() const
{
    if (raster && !raster->inColour())
        return &raster->scale;
    return scale ? &*scale : nullptr;
}

QColor PlotData::colourOf(std::size_t index) const
{
    return series[index].ink.value_or(seriesColour(series[index].colour.value_or(index)));
}

QRectF PlotData::bounds() const
{
    const QRectF all = frame ? *frame : raster ? raster->extent() : boundsOfSeries(series, logY);
    if (xLimits == Limits() && yLimits == Limits())
        return all;
    const auto [left, right] = withLimits({all.left(), all.right()}, xLimits, logX);
    const auto [bottom, top] = withLimits({all.top(), all.bottom()}, yLimits, logY);
    return {QPointF(left, bottom), QPointF(right, top)};
}

qsizetype PlotData::leftOut() const
{
    qsizetype count = 0;
    for (const PlotSeries& one : series)
        if (!one.parametric)
            count +=
                one.points.size() - std::ranges::count_if(one.points, [](QPointF p) { return isFinite(p); });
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
    CsvFile file(path, progress);
    file.add("series," + CsvFile::cell(xTitle.isEmpty() ? "x" : xTitle) + "," +
                 CsvFile::cell(yTitle.isEmpty() ? "y" : yTitle) + ",description",
             0);
    for (std::size_t done = 0; done < series.size(); ++done) {
        const PlotSeries& one = series[done];
        const std::string name = CsvFile::cell(one.name);
        for (qsizetype k = 0; k < one.points.size(); ++k)
            file.add(name + "," + pointCells(*this, one.points[k]) + "," +
                         (one.describe ? CsvFile::cell(one.describe(k)) : ""),
                     (done + static_cast<double>(k) / one.points.size()) / series.size());
    }
    file.commit();
}

void savePanelsAsCsv(const std::vector<PlotData>& panels, const std::filesystem::path& path,
                     const Progress& progress)
{
    CsvFile file(path, progress);
    file.add("panel,series,x,y,value", 0);
    for (std::size_t index = 0; index < panels.size(); ++index) {
        const PlotData& plot = panels[index];
        const std::string panel =
            plot.title.isEmpty() ? std::to_string(index + 1) : CsvFile::cell(plot.title);
        const double done = static_cast<double>(index) / panels.size();
        for (const PlotSeries& one : plot.series)
            for (const std::string start = panel + "," + CsvFile::cell(one.name) + ",";
                 const QPointF point : one.points)
                file.add(start + pointCells(plot, point) + ",", done);
        if (!plot.raster || plot.raster->entries)
            continue;
        const Raster& raster = *plot.raster;
        const std::int64_t depth = raster.inColour() ? raster.values.shape().back() : 1;
        for (std::int64_t k = 0; k < raster.values.size(); ++k)
            file.add(panel + "," + (depth > 1 ? std::string(1, "rgba"[k % depth]) : "") + "," +
                         pointCells(plot, raster.centreOf(k / depth / raster.columns(),
                                                          k / depth % raster.columns())) +
                         "," + io::formatNumber(raster.values.at(k).real()),
                     done);
    }
    file.commit();
}

QList<QList<QPointF>> thinLine(const PlotSeries& series, const QRectF& view, QSizeF pixels)
{
    return (series.parametric ? thinAlongCurve : thinByColumns)(series.points, view, pixels);
}

QList<qsizetype> thinMarkers(const QList<QPointF>& points, const QRectF& view, QSizeF patches)
{
    const QSize grid = patches.toSize().expandedTo({1, 1});
    const QPointF density(grid.width() / view.width(), grid.height() / view.height());
    std::vector<char> taken(static_cast<std::size_t>(grid.width() + 1) * (grid.height() + 1));
    QList<qsizetype> kept;
    for (qsizetype k = 0; k < points.size(); ++k) {
        const QPointF point = points[k];
        const double column = (point.x() - view.left()) * density.x();
        const double row = (point.y() - view.top()) * density.y();
        if (column >= 0 && column <= grid.width() && row >= 0 && row <= grid.height() &&
            !std::exchange(taken[static_cast<int>(row) * (grid.width() + 1) + static_cast<int>(column)], 1))
            kept.append(k);
    }
    return kept;
}

} // namespace tessera::ui
