#include "core/bench/compare.h"

#include "core/series/monomials.h"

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
        const std::size_t size = series::partSize(variables, static_cast<int>(degree));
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

double arrayError(const HostArray& actual, const HostArray& expected)
{
    if (actual.shape() != expected.shape() || actual.dtype() != expected.dtype())
        return INFINITY;
    double worst = 0;
    double largest = 0;
    for (std::int64_t k = 0; k < expected.size(); ++k) {
        const double size = std::abs(expected.at(k));
        const double error = std::abs(actual.at(k) - expected.at(k));
        if (std::isnan(size) != std::isnan(std::abs(actual.at(k))))
            return INFINITY;
        worst = std::fmax(worst, error);
        largest = std::fmax(largest, size);
    }
    return worst / largest;
}

} // namespace tessera::bench
