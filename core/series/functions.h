#pragma once

#include "core/series/series.h"
#include "core/series/special.h"

/// Functions of series, degree by degree. Each assumes that its argument is within its domain.
namespace tessera::series {

Series divide(SeriesAlgebra& algebra, const Series& a, const Series& b);

/// Divides both by the highest power of one linear form that divides b, if it also divides a, and returns
/// that power. As many of their highest degrees are then missing.
int divideOutCommonPower(SeriesAlgebra& algebra, Series& a, Series& b);

/// Any real function of one argument that kernel::Op names, apart from Floor.
Series function(SeriesAlgebra& algebra, kernel::Op op, const Series& a);

/// Of a series, coefficient k of the function's own Taylor series.
Series special(SeriesAlgebra& algebra, Special function, int k, const Series& a);

/// exp(a) with `c0` in place of its constant term exp(a[0]), and the rest scaled to match.
Polynomial exponential(SeriesAlgebra& algebra, const Polynomial& a, const Estimate& c0);

/// Whether power() multiplies, which works for any base.
bool isWholeExponent(const Estimate& p);

/// The code depends on the value of a known p, unless it is to be `adjustable`.
Series power(SeriesAlgebra& algebra, const Series& base, const Estimate& p, bool adjustable);

} // namespace tessera::series
