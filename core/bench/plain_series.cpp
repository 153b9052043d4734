#include "core/bench/plain_series.h"

#include "core/series/monomials.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace tessera::bench {

using Series = PlainSeries::Series;

PlainSeries::PlainSeries(int variables, int order) : variables_(variables), order_(order)
{
    const auto monomials = series::exponents(variables, order);
    std::map<std::vector<int>, int> positions;
    for (const auto& powers : monomials) {
        positions.emplace(powers, degrees_.size());
        degrees_.push_back(std::accumulate(powers.begin(), powers.end(), 0));
    }
    landing_.resize(monomials.size());
    for (std::size_t i = 0; i < monomials.size(); ++i)
        for (std::size_t j = 0; j < monomials.size() && degrees_[i] + degrees_[j] <= order; ++j) {
            std::vector<int> powers = monomials[i];
            std::transform(powers.begin(), powers.end(), monomials[j].begin(), powers.begin(), std::plus());
            landing_[i].push_back(positions.at(powers));
        }
}

Series PlainSeries::constant(double x) const
{
    Series a(degrees_.size());
    a[0] = x;
    return a;
}

Series PlainSeries::linear(std::span<const double> weights) const
{
    Series a = constant(0);
    if (order_ > 0)
        std::copy(weights.begin(), weights.end(), a.begin() + 1);
    return a;
}

Series PlainSeries::add(Series a, const Series& b, double factor) const
{
    for (std::size_t i = 0; i < a.size(); ++i)
        a[i] += factor * b[i];
    return a;
}

Series PlainSeries::scale(Series a, double factor) const
{
    for (double& x : a)
        x *= factor;
    return a;
}

Series PlainSeries::multiply(const Series& a, const Series& b) const
{
    Series c = constant(0);
    for (std::size_t i = 0; i < a.size(); ++i)
        for (std::size_t j = 0; a[i] != 0 && j < landing_[i].size(); ++j)
            c[landing_[i][j]] += a[i] * b[j];
    return c;
}

// Long division, lowest monomial first.
Series PlainSeries::divide(Series a, const Series& b) const
{
    std::vector<std::size_t> terms;
    for (std::size_t j = 1; j < b.size(); ++j)
        if (b[j] != 0)
            terms.push_back(j);
    for (std::size_t i = 0; i < a.size(); ++i) {
        a[i] /= b[0];
        for (auto j = terms.begin(); j != terms.end() && *j < landing_[i].size(); ++j)
            a[landing_[i][*j]] -= a[i] * b[*j];
    }
    return a;
}

template <class Derivative>
Series PlainSeries::compose(Series a, Derivative derivative) const
{
    a[0] = 0;
    Series result = constant(derivative(0));
    Series power = constant(1);
    double factorial = 1;
    for (int k = 1; k <= order_; ++k) {
        power = multiply(power, a);
        factorial *= k;
        result = add(std::move(result), power, derivative(k) / factorial);
    }
    return result;
}

Series PlainSeries::exp(const Series& a) const
{
    return compose(a, [value = std::exp(a[0])](int) { return value; });
}

Series PlainSeries::sin(const Series& a) const
{
    const double cycle[] = {std::sin(a[0]), std::cos(a[0]), -std::sin(a[0]), -std::cos(a[0])};
    return compose(a, [&](int k) { return cycle[k % 4]; });
}

Series PlainSeries::sqrt(const Series& a) const
{
    double derivative = std::sqrt(a[0]);
    return compose(a, [&](int k) { return k == 0 ? derivative : derivative *= (1.5 - k) / a[0]; });
}

// With D multiplying each coefficient by its degree, D log(a) = Da / a.
Series PlainSeries::log(const Series& a) const
{
    Series c = a;
    for (std::size_t i = 0; i < c.size(); ++i)
        c[i] *= degrees_[i];
    c = divide(std::move(c), a);
    for (std::size_t i = 1; i < c.size(); ++i)
        c[i] /= degrees_[i];
    c[0] = std::log(a[0]);
    return c;
}

// prod_i 1 / (1 - u . v[i]), with the part of degree k times n! / (n + k)!
Series PlainSeries::mgf(std::span<const double> vertices) const
{
    const int n = static_cast<int>(vertices.size()) / variables_ - 1;
    Series c = constant(1);
    for (int i = 0; i <= n; ++i)
        c = divide(std::move(c), add(constant(1), linear(vertices.subspan(i * variables_, variables_)), -1));
    double factor = 1;
    for (std::size_t i = 1; i < c.size(); ++i) {
        if (degrees_[i] > degrees_[i - 1])
            factor /= n + degrees_[i];
        c[i] *= factor;
    }
    return c;
}

double PlainSeries::volume(std::span<const double> vertices) const
{
    const int n = variables_;
    std::vector<std::vector<double>> edges(n, std::vector<double>(n));
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < n; ++j)
            edges[i][j] = vertices[(i + 1) * n + j] - vertices[j];
    double result = 1;
    for (int k = 0; k < n && result != 0; ++k) {
        const auto smaller = [&](const auto& a, const auto& b) { return std::fabs(a[k]) < std::fabs(b[k]); };
        std::swap(edges[k], *std::max_element(edges.begin() + k, edges.end(), smaller));
        result *= std::fabs(edges[k][k]) / (k + 1);
        for (int i = k + 1; i < n; ++i)
            for (int j = k + 1; j < n; ++j)
                edges[i][j] -= edges[i][k] / edges[k][k] * edges[k][j];
    }
    return result;
}

} // namespace tessera::bench
