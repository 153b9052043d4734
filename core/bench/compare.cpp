#include "core/bench/compare.h"

#include "core/taylor/monomials.h"

#include <algorithm>
#include <cmath>

namespace tessera::bench {
namespace {

double largest(std::span<const double> values)
{
    double size = 0;
    for (const double x : values)
        size = std::max(size, std::isfinite(x) ? std::fabs(x) : 0);
    return size;
}

} // namespace

double rowError(std::span<const double> actual, std::span<const double> expected, int variables, double floor)
{
    if (actual.size() != expected.size())
        return INFINITY;
    const double whole = largest(expected);
    double worst = 0;
    for (std::size_t degree = 0, begin = 0; begin < expected.size(); ++degree) {
        const std::size_t size = taylor::partSize(variables, static_cast<int>(degree));
        const double own = largest(expected.subspan(begin, size));
        const double scale = own > 0 ? std::max(own, floor * whole) : whole;
        for (std::size_t k = begin; k < begin + size; ++k) {
            if (actual[k] == expected[k] || (std::isnan(actual[k]) && std::isnan(expected[k])))
                continue;
            const double error = std::fabs(actual[k] - expected[k]) / scale;
            worst = std::isnan(error) ? INFINITY : std::max(worst, error);
        }
        begin += size;
    }
    return worst;
}

} // namespace tessera::bench
