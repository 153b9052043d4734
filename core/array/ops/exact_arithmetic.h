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

/// The exponents to take out of matrices so that each row and each column has a largest entry of about 1.
struct BalancingExponents {
    explicit BalancingExponents(const Array& a);

    Array rows;    // of shape (..., rows, 1)
    Array columns; // of shape (..., 1, columns)
};

} // namespace tessera::array
