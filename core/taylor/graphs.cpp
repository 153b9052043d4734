#include "core/taylor/graphs.h"

#include "core/script/script.h"

#include <fmt/format.h>

#include <cfloat>
#include <cmath>

namespace tessera::taylor {
namespace {

// The estimates from half of a series and from all of it agree where there is a singularity. Where there is
// none they grow with the order.
std::optional<double> trustedRadius(double fromHalf, double fromAll)
{
    constexpr double agreement = 0.08;
    constexpr double growth = 1.3;
    if (std::isinf(fromAll) || fromAll > growth * fromHalf)
        return INFINITY;
    if (std::fabs(fromAll - fromHalf) <= agreement * fromAll)
        return fromAll;
    return std::nullopt;
}

} // namespace

std::pair<int, int> LocalSeries::powers(std::size_t index) const
{
    int rest = static_cast<int>(index);
    if (point.size() == 1)
        return {rest, 0};
    int degree = 0;
    while (rest > degree)
        rest -= ++degree;
    return {degree - rest, rest};
}

std::size_t LocalSeries::countUpTo(int order) const
{
    const std::size_t degrees = order + 1;
    return std::min(coefficients.size(), point.size() == 1 ? degrees : degrees * (degrees + 1) / 2);
}

// Moving the point by h changes the coefficient of x^k by (k + 1) h times that of x^(k + 1).
bool LocalSeries::isRoundingNoise(std::size_t index) const
{
    const auto [i, j] = powers(index);
    const auto size = [&](std::size_t k) {
        return k < coefficients.size() ? std::fabs(coefficients[k]) : 0.0;
    };
    const std::size_t next = point.size() == 1 ? index + 1 : index + i + j + 1;
    double change = (i + 1) * size(next) * std::fabs(point[0]);
    if (point.size() == 2)
        change += (j + 1) * size(next + 1) * std::fabs(point[1]);
    return size(index) <= 2 * DBL_EPSILON * change;
}

std::complex<double> LocalSeries::partialSum(int order, std::complex<double> z) const
{
    // Horner's rule, in parts, since a product of std::complex tests for infinities.
    const double x = z.real() - point[0];
    const double y = z.imag();
    double real = 0;
    double imaginary = 0;
    for (std::size_t k = countUpTo(order); k-- > 0;)
        std::tie(real, imaginary) =
            std::pair(real * x - imaginary * y + coefficients[k], real * y + imaginary * x);
    return {real, imaginary};
}

double LocalSeries::partialSum(int order, double x, double y) const
{
    double sum = 0;
    for (int j = order; j >= 0; --j) {
        double inner = 0;
        for (int degree = order; degree >= j; --degree)
            inner = inner * (x - point[0]) + coefficients[degree * (degree + 1) / 2 + j];
        sum = sum * (y - point[1]) + inner;
    }
    return sum;
}

HostArray Graphs::run(std::size_t index, bool inThePlane, const std::string& use,
                      const HostArray& given) const
{
    array::Script script{.source = {list_.script(index, inThePlane, use)}, .device = "cpu"};
    script.inputs["given"] = given;
    for (const auto& [name, value] : parameters_)
        script.literals[name] = fmt::format("{:.17e}", value); // a real even where it is whole
    try {
        return array::run(script, devices_, progress_).value;
    } catch (const lang::ScriptError& error) {
        list_.blame(error, index);
    }
}

HostArray Graphs::values(std::size_t index, const HostArray& places) const
{
    HostArray found = run(index, places.rank() == 2, "vmap(function)(given)", places);
    const lang::Span span = list_.functions()[index].span;
    if (found.rank() != 1)
        throw lang::ScriptError(list_.source(), span, "this gives several numbers at each place",
                                "Put each function on a line of its own.");
    if (isComplex(found.dtype()) && !isComplex(places.dtype()))
        throw lang::ScriptError(list_.source(), span, "this function is complex",
                                "Take its real(), imag() or abs().");
    return found;
}

LocalSeries Graphs::series(std::size_t index, const std::vector<double>& point, int order,
                           bool thorough) const
{
    constexpr int probed = 2 * highestOrder; // for the radius
    const bool inThePlane = point.size() == 2;
    const auto expand = [&](const std::string& use) {
        const HostArray found =
            run(index, inThePlane, use, HostArray::of(point, inThePlane ? Shape{2} : Shape{}));
        const std::span<const double> all = found.elements<const double>();
        return std::vector(all.begin(), all.end());
    };
    const auto plainly = [](int highest) { return fmt::format("taylor(function, given, {})", highest); };

    LocalSeries local{point};
    try {
        if (thorough && inThePlane) {
            local.coefficients = expand(plainly(highestOrderInThePlane + 1));
            return local;
        }
        if (thorough) {
            local.coefficients = expand(fmt::format(
                "all_of_it = {}\nconcatenate([all_of_it, [radius(all_of_it[:{}]), radius(all_of_it)]])",
                plainly(probed), highestOrder + 1));
            local.radius = trustedRadius(local.coefficients[probed + 1], local.coefficients[probed + 2]);
            local.coefficients.resize(probed + 1);
            return local;
        }
    } catch (const lang::ScriptError&) {
        // Near a singularity the high coefficients overflow, where the low ones still exist.
    }
    try {
        local.coefficients = expand(plainly(order + 1));
    } catch (const lang::ScriptError& error) {
        local.obstacle = error.cause();
    }
    return local;
}

std::vector<std::int64_t> peaksOf(std::span<const std::complex<double>> values, std::int64_t columns)
{
    constexpr int reach = 4;
    constexpr double sharpness = 1.5; // of the squared size, against the ring at that reach
    std::vector<std::int64_t> peaks;
    for (std::int64_t k = reach * (columns + 1); k < std::ssize(values) - reach * (columns + 1); ++k) {
        const double own = std::norm(values[k]);
        bool isPeak = k % columns >= reach && k % columns < columns - reach;
        for (int neighbour = 0; neighbour < 9 && isPeak; ++neighbour) {
            const std::int64_t step = (neighbour / 3 - 1) * columns + neighbour % 3 - 1;
            const double beside = std::norm(values[k + step]); // of equal ones, the first counts
            isPeak = step == 0 || ((step < 0 ? own > beside : own >= beside) &&
                                   own > sharpness * std::norm(values[k + reach * step]));
        }
        if (isPeak)
            peaks.push_back(k);
    }
    return peaks;
}

} // namespace tessera::taylor
