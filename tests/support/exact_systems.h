#pragma once

#include "core/base/host_array.h"

#include <numeric>
#include <random>

/// Ill-conditioned systems of whole numbers, which f64 holds exactly and whose solutions are known.
namespace tessera::test {

struct ExactSystem {
    int n;
    std::vector<double> a; // by rows
    std::vector<double> x;
    std::vector<double> b;

    HostArray matrix() const { return HostArray::of(a, {n, n}); }
};

/// The Hilbert matrix times the least common multiple of its denominators, with b all that multiple. Then
/// x_i = (-1)^(n + i) i C(n + i - 1, i - 1) C(n, i), the sum of row i of the Hilbert matrix's inverse.
inline ExactSystem wholeHilbert(int n)
{
    const auto binomial = [](int top, int k) {
        double result = 1;
        for (int j = 1; j <= k; ++j)
            result = result * (top - k + j) / j;
        return result;
    };
    std::int64_t multiple = 1;
    for (int k = 1; k < 2 * n; ++k)
        multiple = std::lcm(multiple, k);
    ExactSystem system{n, {}, {}, std::vector(n, static_cast<double>(multiple))};
    for (int i = 1; i <= n; ++i) {
        for (int j = 1; j <= n; ++j)
            system.a.push_back(static_cast<double>(multiple) / (i + j - 1));
        system.x.push_back(((n + i) % 2 == 0 ? i : -i) * binomial(n + i - 1, i - 1) * binomial(n, i));
    }
    return system;
}

/// Small whole numbers, but the last row is `weight` times the sum of the others, plus 1 on the diagonal if
/// it is to be regular. The others are diagonally dominant, so the condition grows with the weight.
inline ExactSystem nearlyDependent(int n, double weight, bool regular, std::mt19937& random)
{
    const auto small = [&] { return static_cast<double>(random() % 19) - 9; };
    ExactSystem system{n, std::vector<double>(std::size_t{1} * n * n), {}, std::vector<double>(n)};
    for (int i = 0; i < n - 1; ++i)
        for (int j = 0; j < n; ++j) {
            system.a[i * n + j] = small() + (i == j ? 10 * n : 0);
            system.a[(n - 1) * n + j] += weight * system.a[i * n + j];
        }
    system.a.back() += regular ? 1 : 0;
    for (int j = 0; j < n; ++j) {
        system.x.push_back(small() + 0.5);
        for (int i = 0; i < n; ++i)
            system.b[i] += system.a[i * n + j] * system.x[j];
    }
    return system;
}

struct ExactFit {
    HostArray matrix;
    std::vector<double> x;
    std::vector<double> b;
};

/// A polynomial of degree 11 through 16 points. b holds 1e9 times the weights of a difference of order 12
/// besides, which vanishes on such polynomials, and so leaves a large residual but changes no fit.
inline ExactFit polynomialFit()
{
    constexpr int points = 16;
    constexpr int degrees = 12;
    std::vector<double> powers;
    std::vector<double> heights;
    double difference = 1e9;
    for (int t = 0; t < points; ++t) {
        for (int k = 0; k < degrees; ++k)
            powers.push_back(k == 0 ? 1 : powers.back() * t);
        heights.push_back(std::accumulate(powers.end() - degrees, powers.end(), difference));
        difference = -difference * (degrees - t) / (t + 1);
    }
    return {HostArray::of(powers, {points, degrees}), std::vector(degrees, 1.0), heights};
}

/// The largest error relative to the largest expected element; NaN if an element is.
template <class T>
double distance(const HostArray& x, const std::vector<T>& expected)
{
    double worst = x.size() == std::ssize(expected) ? 0 : INFINITY;
    double largest = 0;
    for (std::int64_t k = 0; k < std::min(x.size(), std::ssize(expected)); ++k) {
        const double error = std::abs(x.at(k) - expected[k]);
        worst = error <= worst || std::isnan(worst) ? worst : error;
        largest = std::max(largest, std::abs(expected[k]));
    }
    return worst / largest;
}

} // namespace tessera::test
