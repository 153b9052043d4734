#include "ui/pages/taylor/taylor_result.h"

#include "core/io/row_file.h"
#include "core/io/table/csv_writer.h"
#include "core/series/monomials.h"

#include <cmath>

namespace tessera::ui {
namespace {

QString numberText(const TaylorResult& result, double x)
{
    return QString::fromStdString(io::formatNumber(x, result.table.type()));
}

// Coefficients span too many decades for a logarithmic axis, so the logarithm is what is plotted.
PlotSeries markers(const SharedResult& result, std::size_t row, bool negative)
{
    PlotSeries series{negative ? QStringLiteral("Negative") : QStringLiteral("Positive"),
                      negative ? PlotSeries::Style::Squares : PlotSeries::Style::Circles};
    constexpr std::size_t mostMarkers = 500; // that a chart draws without a pause
    if (result->table.columns().size() > mostMarkers)
        series.style = PlotSeries::Style::Dots;
    const int variables = result->simplices->shape.dimension;
    std::vector<int> columns;
    for (int degree = 0, column = 0; degree <= result->job.expansion.order; ++degree)
        for (; column < series::seriesSize(variables, degree); ++column)
            if (const double c = result->table.at(row, column); (c < 0) == negative) {
                series.points.append(QPointF(degree, std::log10(std::fabs(c))));
                columns.push_back(column);
            }
    series.describe = [result, row, columns](qsizetype k) {
        return QString::fromStdString(result->table.columns()[columns[k]]) + " = " +
               numberText(*result, result->table.at(row, columns[k]));
    };
    return series;
}

PlotSeries envelope(const SharedResult& result)
{
    PlotSeries series{QStringLiteral("Largest in the batch"), PlotSeries::Style::DashedLine};
    std::vector<int> degrees;
    for (int degree = 0; degree < std::ssize(result->largestByDegree); ++degree)
        if (result->largestByDegree[degree] > 0) {
            series.points.append(QPointF(degree, std::log10(result->largestByDegree[degree])));
            degrees.push_back(degree);
        }
    series.describe = [result, degrees](qsizetype k) {
        return QStringLiteral("largest of degree %1 = %2")
            .arg(degrees[k])
            .arg(numberText(*result, result->largestByDegree[degrees[k]]));
    };
    return series;
}

} // namespace

QString plotTitle(const TaylorResult& result, std::optional<std::size_t> row)
{
    constexpr int longestFormula = 50;
    QString formula =
        QString::fromStdString(result.job.expansion.formula.text).trimmed().section('\n', -1).simplified();
    if (formula.size() > longestFormula)
        formula = formula.left(longestFormula) + QStringLiteral("…");
    if (row)
        formula += result.job.sum
                       ? QStringLiteral(", summed")
                       : ", simplex " + QString::fromStdString(result.label(*row)).left(longestFormula);
    return result.isPreview() ? formula + " (first results)" : formula;
}

PlotData sizeByDegree(const SharedResult& result, std::size_t row)
{
    PlotData data{plotTitle(*result, row), QStringLiteral("Total degree"),
                  result->job.expansion.derivatives ? QStringLiteral("log10 |derivative|")
                                                    : QStringLiteral("log10 |coefficient|")};
    data.series = {markers(result, row, false), markers(result, row, true)};
    if (result->table.rows() > 1 && !result->isPreview())
        data.series.push_back(envelope(result));
    data.wholeX = true;
    data.leftOutAs = QStringLiteral("zero or not finite");
    return data;
}

void saveTable(const TaylorResult& result, const std::filesystem::path& path, const Progress& progress)
{
    io::RowFile::checkExtension(path, result.job.sum);
    io::RowFile file(path, *result.simplices, 0, 0, progress);
    result.table.copyTo(file.sink(),
                        {.labelColumn = "simplex",
                         .columns = {},
                         .label = [&](std::size_t row) { return result.label(row); }},
                        progress);
    progress.check();
    file.commit();
}

} // namespace tessera::ui
