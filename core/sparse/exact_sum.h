#pragma once

#include "core/sparse/field.h"

namespace tessera::sparse {

/// A sum of reals and of their products that is rounded only when it is read. It keeps the rounding error of
/// each step in a second number, so it is right to about 2^-104 of its terms.
class ExactSum {
public:
    /// Knuth's two-sum.
    void add(double term)
    {
        const double sum = high_ + term;
        const double taken = sum - high_;
        low_ += (high_ - (sum - taken)) + (term - taken);
        high_ = sum;
    }

    void addProduct(double x, double y)
    {
        const double product = x * y;
        low_ += std::fma(x, y, -product);
        add(product);
    }

    double rounded() const { return high_ + low_; }

private:
    double high_ = 0;
    double low_ = 0;
};

/// Adds x y to the one sum at `parts`.
inline void addProduct(ExactSum* parts, double x, double y)
{
    parts[0].addProduct(x, y);
}

/// Adds x y to the two sums at `parts`, of which the first is the real part.
inline void addProduct(ExactSum* parts, Complex x, Complex y)
{
    parts[0].addProduct(x.real(), y.real());
    parts[0].addProduct(-x.imag(), y.imag());
    parts[1].addProduct(x.real(), y.imag());
    parts[1].addProduct(x.imag(), y.real());
}

} // namespace tessera::sparse
