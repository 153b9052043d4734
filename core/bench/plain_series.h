#pragma once

#include "core/base/simplex_set.h"

#include <span>
#include <vector>

namespace tessera::bench {

/// Series arithmetic the usual way: one operation at a time, for one simplex, on the heap, with a table
/// of where each product of monomials lands. It shares no arithmetic with the compiled path.
class PlainSeries {
public:
    using Series = std::vector<double>;

    PlainSeries(int variables, int order);

    Series constant(double x) const;
    Series linear(std::span<const double> weights) const;
    Series add(Series a, const Series& b, double factor = 1) const;
    Series scale(Series a, double factor) const;
    Series multiply(const Series& a, const Series& b) const;
    Series divide(Series a, const Series& b) const;
    Series exp(const Series& a) const;
    Series log(const Series& a) const;
    Series sin(const Series& a) const;
    Series sqrt(const Series& a) const;

    /// About zero, for a simplex whose vertices lie end to end.
    Series mgf(std::span<const double> vertices) const;

    /// Of a simplex with one vertex more than there are variables.
    double volume(std::span<const double> vertices) const;

private:
    /// sum_k derivative(k) / k! * (a - a[0])^k
    template <class Derivative>
    Series compose(Series a, Derivative derivative) const;

    int variables_;
    int order_;
    std::vector<int> degrees_;
    std::vector<std::vector<int>> landing_; // [i][j], for each j that keeps the degree within the order
};

} // namespace tessera::bench
