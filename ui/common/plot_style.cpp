#include "ui/common/plot_style.h"

#include "ui/common/workspace.h"

namespace tessera::ui {
namespace {

QStringList storedLineNames()
{
    return {"solid", "dashed", "dotted", "dashdot", "markers", "solid-markers", "hidden"};
}

QStringList storedLegendNames()
{
    return {"above", "beside", "upper-left", "upper-right", "lower-left", "lower-right", "none"};
}

template <class T>
std::optional<T> optionalFrom(const QJsonValue& stored)
{
    return stored.type() == QJsonValue(T()).type() ? std::optional(stored.toVariant().value<T>())
                                                   : std::nullopt;
}

template <class Choice>
std::optional<Choice> choiceFrom(const QJsonValue& stored, const QStringList& names)
{
    const int found = storedChoice(stored, names, -1);
    return found < 0 ? std::nullopt : std::optional(static_cast<Choice>(found));
}

template <class T>
void putIfSet(QJsonObject& object, const char* name, const std::optional<T>& value)
{
    if (value)
        object[name] = *value;
}

void putIfFilled(QJsonObject& object, const QString& name, const QJsonObject& members)
{
    if (!members.isEmpty())
        object[name] = members;
}

PlotStyle::Axis axisFrom(const QJsonValue& stored)
{
    return {optionalFrom<QString>(stored["label"]),
            optionalFrom<bool>(stored["log"]),
            {optionalFrom<double>(stored["from"]), optionalFrom<double>(stored["to"])}};
}

QJsonObject storedAxis(const PlotStyle::Axis& axis)
{
    QJsonObject stored;
    putIfSet(stored, "label", axis.label);
    putIfSet(stored, "log", axis.logarithmic);
    putIfSet(stored, "from", axis.limits.from);
    putIfSet(stored, "to", axis.limits.to);
    return stored;
}

Limits overlaid(const Limits& under, const Limits& over)
{
    return {over.from ? over.from : under.from, over.to ? over.to : under.to};
}

// Takes the logarithm of one coordinate of everything, or undoes that.
void rescale(PlotData& plot, bool alongX, bool toLogs)
{
    const auto change = [toLogs](double& value) { value = toLogs ? std::log10(value) : std::pow(10, value); };
    const auto changePoint = [&](QPointF& point) { change(alongX ? point.rx() : point.ry()); };
    for (PlotSeries& series : plot.series) {
        if (alongX && series.barWidth > 0 && !series.points.isEmpty()) {
            series.edges = {series.points.first().x() - series.barWidth / 2};
            for (const QPointF point : std::as_const(series.points))
                series.edges.append(point.x() + series.barWidth / 2);
            series.barWidth = 0;
        }
        std::ranges::for_each(series.points, changePoint);
        if (alongX)
            std::ranges::for_each(series.edges, change);
        else
            for (auto& [low, high] : series.spans) {
                change(low);
                change(high);
            }
    }
    if (plot.handle)
        changePoint(*plot.handle);
    if (alongX)
        for (Strip& strip : plot.strips) {
            strip.from = std::max<double>(strip.from, toLogs ? 0 : -INFINITY);
            change(strip.from);
            change(strip.to);
        }
    plot.frame.reset();
    (alongX ? plot.logX : plot.logY) = toLogs;
    if (toLogs && plot.leftOutAs == PlotData().leftOutAs)
        plot.leftOutAs = QObject::tr("not above zero, or not finite");
}

void restyle(PlotSeries& series, const PlotStyle::Series& style)
{
    using Line = PlotStyle::Line;
    series.ink = style.colour ? style.colour : series.ink;
    series.weight = style.weight.value_or(series.weight);
    if (style.colour)
        series.inks.clear();
    if (style.line == Line::Hidden) {
        series = {.name = {}, .listed = false};
    } else if (style.line == Line::Markers && series.style != PlotSeries::Style::Bars) {
        series.style = PlotSeries::Style::Circles;
    } else if (style.line && series.style != PlotSeries::Style::Bars) {
        constexpr Qt::PenStyle pens[] = {Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine};
        series.parametric |= !series.isLine();
        series.style = PlotSeries::Style::Line;
        series.pen = *style.line <= Line::DashDot ? pens[static_cast<int>(*style.line)] : Qt::SolidLine;
        series.marker = style.line == Line::SolidWithMarkers ? u'o' : QChar();
    }
}

} // namespace

PlotStyle PlotStyle::fromJson(const QJsonObject& stored)
{
    PlotStyle style{.title = optionalFrom<QString>(stored["title"]),
                    .x = axisFrom(stored["x"]),
                    .y = axisFrom(stored["y"]),
                    .values = axisFrom(stored["values"]).limits,
                    .legend = choiceFrom<Legend>(stored["legend"], storedLegendNames()),
                    .grid = optionalFrom<bool>(stored["grid"])};
    const QJsonObject all = stored["series"].toObject();
    for (const QString& key : all.keys()) {
        const QJsonValue one = all[key];
        Series& series = style.series[key];
        series.name = optionalFrom<QString>(one["name"]);
        series.line = choiceFrom<Line>(one["line"], storedLineNames());
        if (const QColor colour = QColor::fromString(one["colour"].toString()); colour.isValid())
            series.colour = colour;
        if (one["weight"].isDouble())
            series.weight = storedNumber(one["weight"], 0.1, 10, 1);
    }
    return style;
}

QJsonObject PlotStyle::toJson() const
{
    QJsonObject all;
    for (const auto& [key, style] : series.asKeyValueRange()) {
        QJsonObject one;
        putIfSet(one, "name", style.name);
        putIfSet(one, "weight", style.weight);
        if (style.line)
            one["line"] = storedLineNames()[static_cast<int>(*style.line)];
        if (style.colour)
            one["colour"] = style.colour->name();
        putIfFilled(all, key, one);
    }
    QJsonObject stored;
    putIfSet(stored, "title", title);
    putIfSet(stored, "grid", grid);
    if (legend)
        stored["legend"] = storedLegendNames()[static_cast<int>(*legend)];
    putIfFilled(stored, "x", storedAxis(x));
    putIfFilled(stored, "y", storedAxis(y));
    putIfFilled(stored, "values", storedAxis({.limits = values}));
    putIfFilled(stored, "series", all);
    return stored;
}

QString PlotStyle::keyOf(const PlotData& plot, std::size_t index)
{
    const QString& name = plot.series[index].name;
    return name.isEmpty() ? QStringLiteral("#%1").arg(index + 1) : name;
}

PlotData PlotStyle::named(PlotData plot) const
{
    plot.title = title.value_or(plot.title);
    plot.xTitle = x.label.value_or(plot.xTitle);
    plot.yTitle = y.label.value_or(plot.yTitle);
    for (std::size_t k = 0; k < plot.series.size(); ++k)
        if (const std::optional<QString> name = series.value(keyOf(plot, k)).name) {
            plot.series[k].name = *name;
            plot.series[k].label.clear();
            plot.series[k].listed = true;
        }
    return plot;
}

PlotData PlotStyle::applied(PlotData plot) const
{
    std::vector<Series> looks;
    looks.reserve(plot.series.size());
    for (std::size_t k = 0; k < plot.series.size(); ++k)
        looks.push_back(series.value(keyOf(plot, k)));
    plot = named(std::move(plot));
    for (std::size_t k = 0; k < looks.size(); ++k)
        restyle(plot.series[k], looks[k]);
    plot.legend = legend.value_or(plot.legend);
    plot.grid = grid ? grid : plot.grid;

    const auto applyAxis = [&](const Axis& axis, bool alongX, Limits& limits, bool inLogs, bool wantsLogs) {
        const bool possible = !plot.raster && !(alongX && !plot.categories.isEmpty());
        const bool logs = possible && axis.logarithmic.value_or(inLogs || wantsLogs);
        if (logs != inLogs)
            rescale(plot, alongX, logs);
        if (logs && std::min(limits.from.value_or(1), limits.to.value_or(1)) <= 0)
            limits = {}; // they were meant for a plain axis
        limits = overlaid(limits, axis.limits);
    };
    applyAxis(x, true, plot.xLimits, plot.logX, plot.wantsLogX);
    applyAxis(y, false, plot.yLimits, plot.logY, plot.wantsLogY);

    ColourScale* scale = plot.raster && !plot.raster->entries ? &plot.raster->scale : nullptr;
    if (scale && values != Limits()) {
        const auto end = [&](std::optional<double> limit, double own) {
            const double at = scale->logarithmic ? std::log10(limit.value_or(NAN)) : limit.value_or(NAN);
            return std::isfinite(at) ? at : own;
        };
        const double from = end(values.from, scale->low);
        const double to = end(values.to, scale->high);
        std::tie(scale->low, scale->high) = std::minmax(from, to);
    }
    return plot;
}

} // namespace tessera::ui
