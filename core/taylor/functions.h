#pragma once

#include "core/taylor/series.h"

/// Functions of series, degree by degree. Each assumes that its argument is within its domain.
namespace tessera::taylor {

Series divide(SeriesAlgebra& algebra, const Series& a, const Series& b);

/// Any real function of one argument that kernel::Op names, apart from Floor.
Series function(SeriesAlgebra& algebra, kernel::Op op, const Series& a);

/// exp(a) with `c0` in place of its constant term exp(a[0]), and the rest scaled to match.
Polynomial exponential(SeriesAlgebra& algebra, const Polynomial& a, const Scalar& c0);

/// Whether power() multiplies, which works for any base.
bool isWholeExponent(const Scalar& p);

/// Whether power() also works at a zero base when p, differing between simplices, is whole and not negative.
inline bool isLinear(const Series& a)
{
    return a.parts.size() <= 2;
}

Series power(SeriesAlgebra& algebra, const Series& base, const Scalar& p);

/// The same for a shared p, in code that does not depend on p's value.
Series adjustablePower(SeriesAlgebra& algebra, const Series& base, const Scalar& p);

} // namespace tessera::taylor
