#include "ui/common/script_plots.h"

#include "ui/common/contours.h"
#include "ui/common/ticks.h"

#include <QHash>

#include <numeric>

namespace tessera::ui {
namespace {

using array::Mark;

constexpr double usualLineWidth = 1.5; // matplotlib's, in points
constexpr double usualMarkerArea = 36;

QColor colourNamed(const std::string& text)
{
    static const QHash<QString, QString> letters{{"b", "blue"},    {"g", "green"},   {"r", "red"},
                                                 {"c", "#00bfbf"}, {"m", "#bf00bf"}, {"y", "#bfbf00"},
                                                 {"k", "black"},   {"w", "white"}};
    const QString name = QString::fromStdString(text).remove("tab:");
    if (name.size() == 2 && name[0] == u'C' && name[1].isDigit())
        return seriesColour(name[1].digitValue());
    const QColor colour = QColor::fromString(letters.value(name, name));
    if (!colour.isValid() || (name.startsWith(u'#') && name.size() > 7))
        throw InputError("unknown colour or format " + quote(text),
                         R"(Write a colour such as "red", "C1" or "#0072b2", or a format such as "r--".)");
    return colour;
}

// matplotlib's common names stand for the nearest of ours.
const ColourMap* colourMapNamed(const std::string& text)
{
    static const QHash<QString, QString> kin{
        {"", "lagoon"},         {"viridis", "lagoon"},       {"cividis", "lagoon"},
        {"inferno", "ember"},   {"magma", "ember"},          {"plasma", "ember"},
        {"hot", "ember"},       {"blues_r", "glacier"},      {"gray", "grey"},
        {"bwr", "blue to red"}, {"coolwarm", "blue to red"}, {"rdbu_r", "blue to red"}};
    const QString name = QString::fromStdString(text).toLower();
    for (const ColourMap& map : colourMaps())
        if (map.name.toLower() == kin.value(name, name))
            return &map;
    throw InputError("unknown colour map " + quote(text),
                     "The maps are viridis, inferno, gray, coolwarm, and those of the window's list.");
}

ColourScale scaleFor(const Mark& mark)
{
    double low = INFINITY;
    double high = -INFINITY;
    withDType(mark.values.dtype(), [&]<class T>(T) {
        for (const T element : mark.values.elements<const T>())
            if (const auto x = static_cast<double>(std::real(element)); std::isfinite(x)) {
                low = std::min(low, x);
                high = std::max(high, x);
            }
    });
    if (low > high)
        std::tie(low, high) = std::pair(0.0, 1.0);
    const auto end = [](std::optional<double> given, double own) {
        return given && std::isfinite(*given) ? *given : own;
    };
    return {.map = colourMapNamed(mark.colourMap),
            .low = end(mark.low, low),
            .high = end(mark.high, high),
            .whole = !isInexact(mark.values.dtype())};
}

class PanelDrawer {
public:
    explicit PanelDrawer(const array::Panel& panel)
        : plot_{.title = QString::fromStdString(panel.title),
                .xTitle = QString::fromStdString(panel.x.label),
                .yTitle = QString::fromStdString(panel.y.label),
                .wantsLogX = panel.x.logarithmic,
                .wantsLogY = panel.y.logarithmic,
                .xLimits = {panel.x.from, panel.x.to},
                .yLimits = {panel.y.from, panel.y.to},
                .grid = panel.grid,
                .equalUnits = panel.equalUnits}
    {
        const QStringList corners{"upper left", "upper right", "lower left", "lower right"};
        if (const qsizetype corner = corners.indexOf(QString::fromStdString(panel.legend)); corner >= 0)
            plot_.legend = static_cast<Legend>(static_cast<int>(Legend::UpperLeft) + corner);
        const int row = panel.index / panel.columns;
        plot_.cell = {1.0 * (panel.index % panel.columns) / panel.columns, 1.0 * row / panel.rows,
                      1.0 / panel.columns, 1.0 / panel.rows};
    }

    void add(const Mark& mark)
    {
        switch (mark.kind) {
        case Mark::Kind::Curve: return addCurve(mark);
        case Mark::Kind::Points: return addPoints(mark);
        case Mark::Kind::Bars: return addBars(mark);
        case Mark::Kind::Image: return addImage(mark);
        case Mark::Kind::Contours: return addContours(mark);
        }
    }

    PlotData take() { return std::move(plot_); }

private:
    // A mark without a colour takes the next of the cycle.
    PlotSeries& addSeries(const Mark& mark, PlotSeries::Style style)
    {
        static const QHash<QString, Qt::PenStyle> pens{
            {"--", Qt::DashLine}, {":", Qt::DotLine}, {"-.", Qt::DashDotLine}};
        PlotSeries& series = plot_.series.emplace_back(PlotSeries{QString::fromStdString(mark.label), style});
        series.ink = mark.colour.empty() ? seriesColour(cycle_++) : colourNamed(mark.colour);
        series.pen = pens.value(QString::fromStdString(mark.line), Qt::SolidLine);
        series.weight = mark.width > 0 ? std::min(mark.width / usualLineWidth, 10.0) : 1;
        series.opacity = mark.opacity >= 0 ? std::min(mark.opacity, 1.0) : 0;
        series.marker = mark.marker.empty() ? QChar() : QChar(mark.marker[0]);
        return series;
    }

    static QList<QPointF> pointsOf(const Mark& mark)
    {
        const std::span<const double> x = mark.x.elements<const double>();
        const std::span<const double> y = mark.y.elements<const double>();
        QList<QPointF> points(std::ssize(y));
        std::ranges::transform(x, y, points.begin(), [](double a, double b) { return QPointF(a, b); });
        return points;
    }

    void addCurve(const Mark& mark)
    {
        PlotSeries& series =
            addSeries(mark, mark.line.empty() ? PlotSeries::Style::Dots : PlotSeries::Style::Line);
        series.points = pointsOf(mark);
        const auto turnsBack = [](QPointF a, QPointF b) { return !(a.x() < b.x()); };
        series.parametric =
            series.isLine() && std::ranges::adjacent_find(series.points, turnsBack) != series.points.end();
    }

    void addPoints(const Mark& mark)
    {
        PlotSeries& series = addSeries(mark, PlotSeries::Style::Dots);
        series.points = pointsOf(mark);
        for (const double area : mark.sizes.elements<const double>())
            series.weights.append(area > 0 ? std::min(std::sqrt(area / usualMarkerArea), 20.0) : 0);
        if (mark.values.size() == 0)
            return;
        plot_.scale = scaleFor(mark);
        for (const double value : mark.values.elements<const double>())
            series.inks.append(plot_.scale->colour(value));
    }

    void addBars(const Mark& mark)
    {
        PlotSeries& series = addSeries(mark, PlotSeries::Style::Bars);
        const std::span<const double> edges = mark.x.elements<const double>();
        series.edges = {edges.begin(), edges.end()};
        for (std::int64_t k = 0; k < mark.y.size(); ++k)
            series.points.append({std::midpoint(edges[k], edges[k + 1]), mark.y.at(k).real()});
    }

    void addImage(const Mark& mark)
    {
        Raster raster{mark.values, scaleFor(mark)};
        if (raster.inColour())
            raster.scale = {
                .high = isInexact(mark.values.dtype()) || mark.values.dtype() == DType::Bool ? 1.0 : 255.0};
        const double right = raster.columns() - 0.5;
        const double last = raster.rows() - 0.5;
        std::vector<double> extent = mark.extent;
        if (extent.empty())
            extent = mark.firstRowBelow ? std::vector{-0.5, right, -0.5, last}
                                        : std::vector{-0.5, right, last, -0.5};
        const double firstRow = extent[mark.firstRowBelow ? 2 : 3];
        const double lastRow = extent[mark.firstRowBelow ? 3 : 2];
        raster.corner = {extent[0], firstRow};
        raster.cell = {(extent[1] - extent[0]) / raster.columns(), (lastRow - firstRow) / raster.rows()};
        plot_.xLimits = {plot_.xLimits.from.value_or(extent[0]), plot_.xLimits.to.value_or(extent[1])};
        plot_.yLimits = {plot_.yLimits.from.value_or(extent[2]), plot_.yLimits.to.value_or(extent[3])};
        plot_.wholeX = mark.extent.empty();
        plot_.raster = std::move(raster);
    }

    // In one colour they are one series, and else each level is.
    void addContours(const Mark& mark)
    {
        ColourScale scale = scaleFor(mark);
        scale.map = mark.colourMap.empty() ? &markColours() : scale.map;
        std::vector<double> levels = mark.levels;
        if (levels.empty())
            for (const Tick& tick : ticksBetween(scale.low, scale.high, 1.5 * mark.levelCount))
                levels.push_back(tick.value);
        const QList<QPointF> places = pointsOf(mark);
        const bool plain = !mark.colour.empty();
        for (std::size_t k = 0; k < levels.size(); ++k) {
            PlotSeries& series =
                k > 0 && plain ? plot_.series.back() : addSeries(mark, PlotSeries::Style::Line);
            series.parametric = true;
            series.points += contourLines(mark.values.elements<const double>(), mark.values.shape()[1],
                                          levels[k], [&](std::int64_t index) { return places[index]; });
            if (plain)
                continue;
            series.name = (series.name + u' ' + QString::number(levels[k])).trimmed();
            series.listed = !mark.label.empty();
            series.ink = QColor(scale.colour(levels[k]));
        }
        if (!plain)
            plot_.scale = scale;
        if (plot_.raster)
            return;
        const auto [left, right] = std::ranges::minmax(mark.x.elements<const double>());
        const auto [bottom, top] = std::ranges::minmax(mark.y.elements<const double>());
        plot_.xLimits = {plot_.xLimits.from.value_or(left), plot_.xLimits.to.value_or(right)};
        plot_.yLimits = {plot_.yLimits.from.value_or(bottom), plot_.yLimits.to.value_or(top)};
    }

    PlotData plot_;
    std::size_t cycle_ = 0;
};

} // namespace

std::vector<PlotData> plotsOf(const std::vector<array::Panel>& panels, const Progress& progress)
{
    std::vector<PlotData> plots;
    for (const array::Panel& panel : panels) {
        PanelDrawer drawer(panel);
        for (const Mark& mark : panel.marks) {
            progress.check();
            drawer.add(mark);
        }
        plots.push_back(drawer.take());
    }
    return plots;
}

} // namespace tessera::ui
