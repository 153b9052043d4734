#include "core/array/transforms/polynomials.h"

#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/indexing.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/series/monomials.h"
#include "core/series/plan.h"

#include <fmt/format.h>

namespace tessera::array {

int orderOfSeries(const Array& c, std::int64_t variables, const char* function, const char* remedy)
{
    if (c.rank() == 0 || c.length(-1) == 0)
        throw InputError(fmt::format("{} needs coefficients along a last axis, not shape {}", function,
                                     describe(c.shape())),
                         "Give it what taylor gives.");
    const bool fits = variables >= 1 && variables <= limits::dimension;
    const std::optional<int> order =
        fits ? series::orderOf(static_cast<int>(variables), c.length(-1)) : std::nullopt;
    if (!order)
        throw InputError(fmt::format("{} got {}, and no series in {} has that many", function,
                                     counted(c.length(-1), "coefficient"), counted(variables, "variable")),
                         remedy);
    series::validateOrder(*order, static_cast<int>(variables), Type::F64);
    return *order;
}

// Those of one degree with a variable as their first are that variable times the last of the degree below.
Array monomialsFrom(const Array& one, int variables, int order, int axis,
                    const std::function<Array(const Array&, int)>& times)
{
    Arrays degrees{one};
    for (int degree = 1; degree <= order; ++degree) {
        Arrays parts;
        for (int j = 0; j < variables; ++j)
            parts.push_back(times(
                sliceAlong(degrees.back(), axis, {.start = -series::partSize(variables - j, degree - 1)}),
                j));
        degrees.push_back(concatenate(parts, axis));
    }
    return concatenate(degrees, axis);
}

Array derivativesOf(const Array& c, int variables, int order)
{
    std::vector<std::int64_t> columns;
    std::vector<double> factors;
    for (int j = 0; j < variables; ++j)
        for (std::vector<int>& powers : series::exponents(variables, order - 1)) {
            factors.push_back(++powers[j]);
            columns.push_back(series::columnOf(powers));
        }
    const Shape shape{variables, series::seriesSize(variables, order - 1)};
    return take(c, asarray(columns, shape), -1) * astype(asarray(factors, shape), c.dtype());
}

Array productMatrices(const Array& c, int variables, int order)
{
    const std::int64_t size = c.length(-1);
    const HostArray table(DType::I64, {size, size});
    const std::span<std::int64_t> places = table.elements<std::int64_t>();
    std::ranges::fill(places, size); // a zero behind the coefficients
    for (int p = 0; p <= order; ++p)
        for (int q = 0; p + q <= order; ++q) {
            const auto start = [&](int degree) { return series::seriesSize(variables, degree - 1); };
            forEachTerm(series::PartProduct{variables, p, q}.simplified(), {}, {},
                        [&](int out, int left, int right) {
                            places[(start(p) + left) * size + start(p + q) + out] = start(q) + right;
                        });
        }
    std::vector<Margin> margins(c.rank());
    margins.back().after = 1;
    return take(pad(c, margins), table, -1);
}

} // namespace tessera::array
