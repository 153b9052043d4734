#include "core/moments/principal_axes.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace tessera::taylor {

PrincipalAxes principalAxesOf(std::vector<long double> covariance, int dimension)
{
    constexpr int mostSweeps = 60;
    constexpr long double noise = 1e-15; // a correlation, or a relative difference of variances
    const std::size_t d = dimension;
    const auto c = [&](std::size_t i, std::size_t j) -> long double& { return covariance[i * d + j]; };
    std::vector<long double> frame(d * d);
    const auto axis = [&](std::size_t i) { return std::span(frame).subspan(i * d, d); };
    for (std::size_t i = 0; i < d; ++i)
        axis(i)[i] = 1;

    bool turned = true;
    for (int sweep = 0; sweep < mostSweeps && std::exchange(turned, false); ++sweep)
        for (std::size_t p = 0; p < d; ++p)
            for (std::size_t q = p + 1; q < d; ++q) {
                if (std::fabs(c(p, q)) <= noise * std::sqrt(std::fabs(c(p, p) * c(q, q))))
                    continue;
                const long double angle = std::atan(2 * c(p, q) / (c(p, p) - c(q, q))) / 2;
                const auto rotate = [sine = std::sin(angle), cosine = std::cos(angle)](long double& x,
                                                                                       long double& y) {
                    const long double before = x;
                    x = cosine * x + sine * y;
                    y = cosine * y - sine * before;
                };
                for (std::size_t k = 0; k < d; ++k) {
                    rotate(c(p, k), c(q, k));
                    rotate(axis(p)[k], axis(q)[k]);
                }
                for (std::size_t k = 0; k < d; ++k)
                    rotate(c(k, p), c(k, q));
                c(p, q) = c(q, p) = 0;
                turned = true;
            }

    bool mirrored = false;
    for (std::size_t i = 1; i < d; ++i)
        for (std::size_t k = i; k > 0 && c(k, k) > c(k - 1, k - 1) * (1 + noise); --k) {
            std::swap(c(k, k), c(k - 1, k - 1));
            std::ranges::swap_ranges(axis(k), axis(k - 1));
            mirrored = !mirrored;
        }

    // Each axis points along its largest component, except that the last one completes the frame.
    PrincipalAxes principal;
    for (std::size_t i = 0; i < d; ++i) {
        const long double largest = std::ranges::max(axis(i), {}, [](long double x) { return std::fabs(x); });
        const bool reverse = i + 1 < d ? largest < 0 : mirrored;
        mirrored = mirrored != reverse;
        for (const long double x : axis(i))
            principal.axes.push_back(static_cast<double>(reverse ? -x : x) + 0.0);
        principal.variances.push_back(std::max(0.0L, c(i, i)));
    }
    return principal;
}

} // namespace tessera::taylor
