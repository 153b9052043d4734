#include "ui/pages/taylor/taylor_result.h"

#include "core/io/row_file.h"
#include "core/io/table/csv_writer.h"
#include "core/series/monomials.h"
#include "ui/common/monomial_text.h"

#include <cmath>

namespace tessera::ui {
namespace {

QString numberText(const TaylorResult& result, double x)
{
    return QString::fromStdString(io::formatNumber(x, result.table.type()));
}

// The size of each coefficient of one sign.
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
                series.points.append(QPointF(degree, std::fabs(c)));
                columns.push_back(column);
            }
    series.describe = [result, row, columns](qsizetype k) {
        return result->describeColumn(columns[k]) + " = " +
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
            series.points.append(QPointF(degree, result->largestByDegree[degree]));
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

std::size_t TaylorResult::rowsEach() const
{
    return std::accumulate(report.components.begin(), report.components.end(), std::size_t{1},
                           std::multiplies());
}

std::size_t TaylorResult::itemOf(std::size_t simplex) const
{
    if (!addsRows())
        return simplex;
    return simplex < report.groupOf.size() ? report.groupOf[simplex] : 0;
}

std::string TaylorResult::label(std::size_t row) const
{
    return addsRows() ? report.groups[row / rowsEach()] : simplices->label(row / rowsEach());
}

// The formula's own axes come first, and then the two of v if the gradient is in that.
QString TaylorResult::componentName(std::size_t row) const
{
    QStringList indices;
    for (std::size_t axis = report.components.size(); axis-- > 0;) {
        indices.prepend(QString::number(row % report.components[axis]));
        row /= report.components[axis];
    }
    const auto inBrackets = [](const QStringList& some) {
        return some.isEmpty() ? QString() : "[" + some.join(", ") + "]";
    };
    const QString gradient = QString::fromStdString(job.expansion.gradient);
    const qsizetype own = std::max<qsizetype>(0, indices.size() - (gradient == "v" ? 2 : 0));
    const QString value = own > 0 ? "f" + inBrackets(indices.first(own)) : QString();
    return gradient.isEmpty() ? value : "∂" + value + "/∂" + gradient + inBrackets(indices.sliced(own));
}

QString TaylorResult::describeRow(std::size_t row) const
{
    constexpr int longestName = 50;
    const QString name = QString::fromStdString(label(row)).left(longestName);
    const QString item = job.sum      ? QStringLiteral("summed")
                         : addsRows() ? QString::fromStdString(job.group).left(longestName) + " = " + name
                                      : "simplex " + name;
    const QString component = componentName(row);
    return component.isEmpty() ? item : item + ", " + component;
}

bool TaylorResult::wasRedone(std::size_t row) const
{
    const std::size_t item = row / rowsEach();
    return addsRows() ? redoneSums[item] : std::ranges::binary_search(report.redoneSimplices, item);
}

QString TaylorResult::describeColumn(std::size_t column) const
{
    return withMonomial(QString::fromStdString(columns().at(column)), job.expansion.derivatives);
}

QString plotTitle(const TaylorResult& result, std::optional<std::size_t> row)
{
    constexpr int longestFormula = 50;
    QString formula =
        QString::fromStdString(result.job.expansion.formula.text).trimmed().section('\n', -1).simplified();
    if (formula.size() > longestFormula)
        formula = formula.left(longestFormula) + QStringLiteral("…");
    if (row)
        formula += ", " + result.describeRow(*row);
    return result.isPreview() ? formula + " (first results)" : formula;
}

PlotData sizeByDegree(const SharedResult& result, std::size_t row)
{
    PlotData data{plotTitle(*result, row), QStringLiteral("Total degree"),
                  result->job.expansion.derivatives ? QStringLiteral("|derivative|")
                                                    : QStringLiteral("|coefficient|")};
    data.series = {markers(result, row, false), markers(result, row, true)};
    if (result->table.rows() > 1 && !result->isPreview())
        data.series.push_back(envelope(result));
    data.wholeX = data.wantsLogY = true;
    data.leftOutAs = QStringLiteral("zero or not finite");
    return data;
}

void saveTable(const TaylorResult& result, const std::filesystem::path& path, const Progress& progress)
{
    io::RowFile::checkExtension(path, result.addsRows());
    io::RowFile file(path, *result.simplices, 0, 0, progress);
    result.table.copyTo(file.sink(),
                        {.labelColumn = result.job.group.empty() ? "simplex" : result.job.group,
                         .columns = {},
                         .label = [&](std::size_t row) { return result.label(row); },
                         .components = result.report.components},
                        progress);
    progress.check();
    file.commit();
}

} // namespace tessera::ui
