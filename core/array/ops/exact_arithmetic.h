#pragma once

#include "core/array/graph/array.h"
#include "core/array/graph/element.h"

/// Arithmetic that rounds nothing: scaling by powers of two, whose exponents are i32, and exact products.
namespace tessera::array {

/// x y + sum for reals, in one rounding where the device can.
Element multiplyAdd(Element x, Element y, Element sum);

/// B - A X, summed in twice the precision and then rounded. They have one type and one batch axis.
Array exactResiduals(const Array& a, const Array& x, const Array& b);

/// floor(log2) of the larger part. It is far below any other for 0, and is 0 for NaN and infinity.
Element exponentOf(Element x);
Array exponentsOf(const Array& x);

/// x 2^exponent, which overflows or underflows only if the result must.
Element timesPowerOfTwo(Element x, Element exponent);
Array timesPowersOfTwo(const Array& x, const Array& exponents);

/// fraction 2^exponent: a long product on its way, which can pass beyond the range of its type.
struct Scaled {
    /// So many fractions from split() have a product within the range of f32, in any order.
    static constexpr std::int64_t mostFactors = 128;

    /// The same numbers, with fractions near 1.
    Scaled split() const;
    Array value() const;

    Array fraction;
    Array exponent = 0; // integers, which broadcast to the fraction's shape
};

/// These leave the fraction as it falls, so split() must follow after a few of them.
Scaled operator*(const Scaled& a, const Scaled& b);
Scaled operator+(const Scaled& a, const Scaled& b);

/// The exponents to take out of matrices so that each row and each column has a largest entry of about 1.
struct BalancingExponents {
    explicit BalancingExponents(const Array& a);

    Array rows;    // of shape (..., rows, 1)
    Array columns; // of shape (..., 1, columns)
};

} // namespace tessera::array
