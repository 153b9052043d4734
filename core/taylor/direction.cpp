#include "core/taylor/direction.h"

#include "core/base/text.h"
#include "core/series/monomials.h"
#include "core/taylor/formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tessera::taylor {
namespace {

// The points become per-simplex parameters, under names that the formula does not hold.
std::vector<std::string> pointColumns(const Expansion& expansion, int dimension)
{
    std::string stem = "point_";
    const auto taken = [&](const auto& parameter) { return parameter.first.starts_with(stem); };
    while (expansion.formula.text.find(stem) != std::string::npos ||
           std::ranges::any_of(expansion.parameters, taken))
        stem += '_';
    std::vector<std::string> names(dimension);
    for (int axis = 0; axis < dimension; ++axis)
        names[axis] = stem + std::to_string(axis);
    return names;
}

// Each of some simplices `times` over, with the named parameters.
SimplexSet repeatedSimplices(const SimplexSet& simplices, const std::vector<std::string>& parameters,
                             std::size_t first, std::size_t count, std::size_t times)
{
    const auto repeat = [&](const std::vector<double>& values, std::size_t each) {
        std::vector<double> copies(count * times * each);
        for (std::size_t row = 0; row < count * times; ++row)
            std::copy_n(&values[(first + row / times) * each], each, &copies[row * each]);
        return copies;
    };
    SimplexSet result;
    result.shape = simplices.shape;
    result.coordinates = repeat(simplices.coordinates, simplices.shape.coordinates());
    for (const std::string& name : parameters)
        result.parameters[name] = repeat(simplices.parameters.at(name), 1);
    return result;
}

} // namespace

std::vector<double> unitDirection(std::vector<double> direction, int dimension)
{
    if (std::ssize(direction) != dimension)
        throw InputError(fmt::format("the direction has {}, but the simplices have dimension {}",
                                     counted(direction.size(), "coordinate"), dimension),
                         "Give it one number for each dimension.");
    long double squares = 0;
    for (const long double x : direction)
        squares += x * x;
    if (!(squares > 0 && std::isfinite(squares)))
        throw InputError("the direction is zero or not finite", "Give it a coordinate other than 0.");
    for (double& x : direction)
        x = static_cast<double>(x / std::sqrt(squares));
    return direction;
}

std::vector<double> valuesAlong(const Expansion& expansion, const SimplexSet& simplices,
                                std::span<const double> direction, std::span<const double> t,
                                DeviceRegistry& devices, const Progress& progress, std::size_t component)
{
    constexpr std::size_t rowsAtOnce = 100'000;
    const std::vector<std::string> used = readFormula(expansion, simplices, progress).columns;
    const std::vector<std::string> point = pointColumns(expansion, simplices.shape.dimension);
    const Job job{.expansion = {.formula = {fmt::format("u = [{}]\n{}", fmt::join(point, ", "),
                                                        expansion.formula.text)},
                                .parameters = expansion.parameters,
                                .adjustable = true,
                                .gradient = expansion.gradient}};

    std::vector<long double> sums(t.size());
    const std::size_t stride = rowsAtOnce / (t.size() + 1) + 1;
    for (std::size_t first = 0; first < simplices.size() && !t.empty(); first += stride) {
        progress.report(static_cast<double>(first) / static_cast<double>(simplices.size()));
        SimplexSet batch =
            repeatedSimplices(simplices, used, first, std::min(stride, simplices.size() - first), t.size());
        for (std::size_t axis = 0; axis < point.size(); ++axis) {
            std::vector<double>& column = batch.parameters[point[axis]];
            column.resize(batch.size());
            for (std::size_t row = 0; row < column.size(); ++row)
                column[row] =
                    (expansion.at.empty() ? 0 : expansion.at[axis]) + t[row % t.size()] * direction[axis];
        }
        RowTable table;
        try {
            run(job, batch, devices, table, {progress.cancelled, {}});
        } catch (const NotAnalyticError&) {
            return std::vector<double>(t.size(), NAN);
        }
        const std::size_t components = table.rows() / batch.size();
        for (std::size_t row = 0; row < batch.size(); ++row)
            sums[row % t.size()] += table.at(row * components + component, 0);
    }
    return {sums.begin(), sums.end()};
}

// g[k] = sum over |alpha| = k of c[alpha] direction^alpha
std::vector<double> seriesAlong(const Expansion& expansion, std::span<const double> row,
                                std::span<const double> direction)
{
    std::vector<long double> series(expansion.order + 1);
    std::size_t column = 0;
    for (const std::vector<int>& powers :
         series::exponents(static_cast<int>(direction.size()), expansion.order)) {
        long double term = row[column++];
        int degree = 0;
        for (std::size_t axis = 0; axis < powers.size(); ++axis)
            for (int k = 1; k <= powers[axis]; ++k, ++degree)
                term *= direction[axis] / (expansion.derivatives ? k : 1.0L);
        series[degree] += term;
    }
    return {series.begin(), series.end()};
}

std::vector<double> partialSums(std::span<const double> series, int order, std::span<const double> t)
{
    std::vector<double> sums(t.size());
    for (std::size_t i = 0; i < t.size(); ++i)
        for (int k = order; k >= 0; --k)
            sums[i] = sums[i] * t[i] + series[k];
    return sums;
}

std::vector<double> errorsByOrder(std::span<const double> series, std::span<const double> t,
                                  std::span<const double> values, double reach)
{
    std::vector<double> errors(series.size(), NAN);
    for (int order = 0; order < std::ssize(series); ++order) {
        const std::vector<double> sums = partialSums(series, order, t);
        for (std::size_t i = 0; i < t.size(); ++i)
            if (std::fabs(t[i]) <= reach && std::isfinite(values[i]))
                errors[order] = std::fmax(errors[order], std::fabs(sums[i] - values[i]));
    }
    return errors;
}

} // namespace tessera::taylor
