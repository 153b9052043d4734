#pragma once

#include "core/series/parts.h"

namespace tessera::series {

/// The error that is promised, as a share of a degree's scale and in Arithmetic::unit(). The series may have
/// half of it. A quarter is for numbers that multiply the whole formula, and the rest for the bound's own
/// roundings.
inline double toleranceOf(Arithmetic arithmetic)
{
    return (arithmetic.real == Type::F32 ? 1e-3 : 1e-8) / arithmetic.unit();
}

/// Code that sets each degree's error bound against that degree's scale: its largest coefficient, or the
/// geometric mean of its two neighbours' if that is more. Gives an i32: how many degrees from 0 on hold all
/// those up to `order` that are not shown to be right. The row may go one degree past `order`.
/// With `asTheyCome`, a row of values is looked at once, in order, so that a GPU need not keep them.
kernel::Value doubtfulDegrees(Scalars& scalars, const BoundedRow& result, int variables, int order,
                              bool asTheyCome = false);

/// Double-double rests on it, so a wide kernel vouches for no row without it.
Scalar hasFusedMultiplyAdd(Scalars& scalars);

} // namespace tessera::series
