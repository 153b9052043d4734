#include "ui/pages/taylor/taylor_pictures.h"

#include "core/io/table/csv_writer.h"
#include "core/series/monomials.h"
#include "core/taylor/direction.h"
#include "core/taylor/formula.h"
#include "core/taylor/preview.h"
#include "ui/common/monomial_text.h"
#include "ui/common/number_text.h"
#include "ui/common/strings.h"
#include "ui/pages/arrays/presentation.h"

namespace tessera::ui {
namespace {

QString digitsOf(double x, Type type = Type::F64)
{
    return QString::fromStdString(io::formatNumber(x, type));
}

QString columnOfBatch(const TaylorResult& result, std::size_t column)
{
    if (result.job.sum)
        throw InputError("the rows have been added into one", "Switch off “Sum over the simplices”.");
    return QString::fromStdString(result.table.columns().at(column));
}

QString titleOfBatch(const TaylorResult& result, std::size_t row, std::size_t column)
{
    const QString component = result.componentName(row);
    return result.describeColumn(column) + " of " + plotTitle(result, {}) +
           (component.isEmpty() ? "" : ", " + component);
}

// A diverging series would flatten the formula's curve, so what lies outside `range` is only described.
PlotSeries curveAlong(const QString& name, PlotSeries::Style style, const std::vector<double>& t,
                      const std::vector<double>& y, std::pair<double, double> range)
{
    PlotSeries series{name, style};
    for (std::size_t k = 0; k < t.size(); ++k)
        series.points.append({t[k], y[k] >= range.first && y[k] <= range.second ? y[k] : NAN});
    series.describe = [name, t, y](qsizetype k) {
        return QStringLiteral("%1 at t = %2: %3").arg(name, QString::number(t[k]), digitsOf(y[k]));
    };
    return series;
}

std::pair<double, double> rangeAround(const std::vector<double>& values)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (const double y : values)
        if (std::isfinite(y)) {
            low = std::min(low, y);
            high = std::max(high, y);
        }
    const double room = std::max(high - low, 1e-5 * std::fabs(high));
    return low < high ? std::pair(low - room, high + room) : std::pair<double, double>(-INFINITY, INFINITY);
}

PlotSeries errorCurve(const std::vector<double>& errors, double reach)
{
    PlotSeries series{QStringLiteral("|t| ≤ %1").arg(reach)};
    for (int order = 0; order < std::ssize(errors); ++order)
        series.points.append(QPointF(order, errors[order]));
    series.describe = [errors](qsizetype k) {
        return QStringLiteral("error of order %1 = %2").arg(k).arg(digitsOf(errors[k]));
    };
    return series;
}

} // namespace

PlotData exponentMap(const SharedResult& result, std::size_t row, std::pair<int, int> variables,
                     bool withSigns)
{
    const int dimension = result->simplices->shape.dimension;
    const int order = result->job.expansion.order;
    const auto [down, across] = dimension == 1                 ? std::pair(-1, 0)
                                : variables.second < dimension ? variables
                                                               : std::pair(0, 1);
    const std::int64_t side = order + 1;
    Raster raster{HostArray(DType::F64, {down < 0 ? 1 : side, side}), {.low = INFINITY, .high = -INFINITY}};
    const std::span<double> cells = raster.values.elements<double>();
    std::ranges::fill(cells, NAN);
    std::size_t column = 0;
    for (const std::vector<int>& powers : series::exponents(dimension, order)) {
        double& cell = cells[(down < 0 ? 0 : powers[down]) * side + powers[across]];
        if (const double c = result->table.at(row, column++);
            std::isfinite(c) && !(std::fabs(cell) >= std::fabs(c)))
            cell = c;
    }
    for (double& cell : cells) {
        if (!withSigns)
            cell = cell == 0 ? NAN : std::log10(std::fabs(cell));
        raster.scale.low = std::fmin(raster.scale.low, cell);
        raster.scale.high = std::fmax(raster.scale.high, cell);
    }
    raster.scale.logarithmic = !withSigns;
    if (raster.scale.low > raster.scale.high)
        throw InputError("every coefficient in this row is zero or not finite");
    if (withSigns && raster.scale.low < 0 && raster.scale.high > 0)
        raster.scale.map = &*std::ranges::find_if(colourMaps(), &ColourMap::diverging);

    const QString shown = QString(dimension > 2 ? "largest " : "") + (withSigns ? "c" : "|c|");
    const auto power = [&](int variable) {
        return QStringLiteral("Power of u[%1] (%2)").arg(variable).arg(variableText(variable, dimension));
    };
    return {.title = plotTitle(*result, row),
            .xTitle = power(across) + "; colour: " + shown,
            .yTitle = down < 0 ? QString() : power(down),
            .raster = std::move(raster),
            .wholeX = true};
}

PlotData acrossBatch(const SharedResult& result, std::size_t row, std::size_t column)
{
    constexpr std::size_t mostCircles = 300;
    constexpr std::size_t mostNamedGroups = 12;
    const QString name = columnOfBatch(*result, column);
    const std::size_t each = result->rowsEach();
    const std::size_t items = result->table.rows() / each;
    const auto describe = [result, column, each, component = row % each](qsizetype item) {
        const std::size_t own = item * each + component;
        return QStringLiteral("%1: %2 = %3")
            .arg(result->describeRow(own), result->describeColumn(column),
                 digitsOf(result->table.at(own, column), result->table.type()));
    };
    PlotSeries all{QStringLiteral("The batch"),
                   items > mostCircles ? PlotSeries::Style::Dots : PlotSeries::Style::Circles,
                   {},
                   describe};
    all.points.reserve(static_cast<qsizetype>(items));
    for (std::size_t item = 0; item < items; ++item)
        all.points.append({static_cast<double>(item), result->table.at(item * each + row % each, column)});
    const auto selected = static_cast<qsizetype>(row / each);
    const QPointF marked = all.points[selected];
    PlotData plot{titleOfBatch(*result, row, column), QStringLiteral("Simplex"), name, {std::move(all)}};
    if (isFinite(marked))
        plot.series.push_back({QStringLiteral("Selected"),
                               PlotSeries::Style::Squares,
                               {marked},
                               [describe, selected](qsizetype) { return describe(selected); }});
    if (result->addsRows()) {
        const bool named = items <= mostNamedGroups;
        plot.xTitle = QString::fromStdString(result->job.group) + (named ? "" : ", by position");
        plot.categories = named ? toStringList(result->report.groups) : QStringList();
    }
    plot.wholeX = true;
    return plot;
}

PlotData batchHistogram(const SharedResult& result, std::size_t row, std::size_t column,
                        DeviceRegistry& devices, const Progress& progress)
{
    const QString name = columnOfBatch(*result, column);
    const std::size_t each = result->rowsEach();
    const HostArray values(DType::F64, {static_cast<std::int64_t>(result->table.rows() / each)});
    for (std::size_t item = 0; double& x : values.elements<double>())
        x = result->table.at(item++ * each + row % each, column);
    Presentation shown =
        present(values, titleOfBatch(*result, row, column), {.view = View::Histogram}, devices, progress);
    if (!shown.obstacle.isEmpty())
        throw InputError("no value of " + name.toStdString() + " is finite");
    shown.plot.xTitle = name;
    return std::move(shown.plot);
}

DirectionPlots alongDirection(const SharedResult& result, std::size_t row, const QString& direction,
                              const QString& distance, DeviceRegistry& devices, const Progress& progress)
{
    constexpr int samples = 100; // to either side
    const taylor::Expansion& expansion = result->job.expansion;
    const int dimension = result->simplices->shape.dimension;
    const std::vector<double> unit = taylor::unitDirection(
        direction.trimmed().isEmpty() ? std::vector<double>(dimension, 1) : numbersFrom(direction),
        dimension);
    const double reach = numberFrom(distance);
    if (reach <= 0)
        throw InputError(quote(distance.toStdString()) + " is not a distance",
                         "Write a number above 0, such as 0.5.");
    std::vector<double> t(2 * samples + 1);
    for (int k = 0; k < std::ssize(t); ++k)
        t[k] = reach * (1.0 * (k - samples) / samples);

    const std::size_t item = row / result->rowsEach();
    const SimplexSet some = result->job.group.empty()
                                ? taylor::someOf(*result->simplices, item, 1)
                                : taylor::membersOfGroup(*result->simplices, result->report, item);
    const std::vector<double> values =
        taylor::valuesAlong(expansion, result->job.sum ? *result->simplices : some, unit, t, devices,
                            progress, row % result->rowsEach());
    const std::vector<double> series = taylor::seriesAlong(expansion, result->table.row(row), unit);

    QStringList coordinates;
    for (const double x : unit)
        coordinates.append(QString::number(x, 'g', 3));
    DirectionPlots plots{
        {plotTitle(*result, row),
         dimension > 3 ? QStringLiteral("Distance t") : "Distance t along (" + coordinates.join(", ") + ")",
         QStringLiteral("Value")},
        {QStringLiteral("Error of each order"), QStringLiteral("Order"), QStringLiteral("Largest error")},
        taylor::errorsByOrder(series, t, values, reach).back()};
    const auto range = rangeAround(values);
    plots.curves.series = {curveAlong(QStringLiteral("Formula"), PlotSeries::Style::Line, t, values, range),
                           curveAlong(QStringLiteral("Series to order %1").arg(expansion.order),
                                      PlotSeries::Style::DashedLine, t,
                                      taylor::partialSums(series, expansion.order, t), range)};
    plots.curves.leftOutAs = QStringLiteral("undefined or far off");
    for (const double share : {1.0, 0.5, 0.25})
        plots.errors.series.push_back(
            errorCurve(taylor::errorsByOrder(series, t, values, share * reach), share * reach));
    plots.errors.wholeX = plots.errors.wantsLogY = true;
    plots.errors.leftOutAs = QStringLiteral("zero or not finite");
    return plots;
}

std::string kernelText(const TaylorResult& result, const std::string& dialect, DeviceRegistry& devices,
                       const Progress& progress)
{
    return devices.source(
        taylor::makePlan(result.job.expansion, *result.simplices, DeviceRegistry::budgetOf(dialect), progress)
            .kernel,
        dialect);
}

} // namespace tessera::ui
