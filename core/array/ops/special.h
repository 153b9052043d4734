#pragma once

#include "core/array/graph/array.h"

/// Special functions of real numbers, with the names of scipy.special. Each keeps its digits in its tails.
namespace tessera::array {

/// 1 - erf(x), that times exp(x^2), and the inverse of erf.
Array erfc(const Array& x);
Array erfcx(const Array& x);
Array erfinv(const Array& x);

/// The standard normal distribution function, and its logarithm.
Array ndtr(const Array& x);
Array logNdtr(const Array& x);

/// The gamma function, the logarithm of its size, and the derivative of that.
Array gamma(const Array& x);
Array gammaln(const Array& x);
Array digamma(const Array& x);

/// The logarithm of the size of gamma(a) gamma(b) / gamma(a + b).
Array betaln(const Array& a, const Array& b);

/// sin(pi x) / (pi x), which is 1 at 0.
Array sinc(const Array& x);

/// Bessel's functions of the first kind, modified and plain, of orders 0 and 1.
Array i0(const Array& x);
Array i1(const Array& x);
Array j0(const Array& x);
Array j1(const Array& x);

} // namespace tessera::array
