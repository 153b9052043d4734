#pragma once

#include "core/array/graph/array.h"

/// Sums by group. The terms of a group are added in their order, so every device gives one answer.
namespace tessera::array {

/// Row k of the result is the sum of the rows of x whose id is k. Throws InputError unless each id is a whole
/// number from 0 up to, and without, `count`.
Array segmentSum(const Array& x, const Array& ids, std::int64_t count);

/// An array of this shape in which each of the values is added at its row-major position. Nothing checks
/// those.
Array scatteredBack(const Array& values, const Array& positions, const Shape& shape);

/// Row k of the result is the sum of the rows of a matrix from bounds[k] up to bounds[k + 1].
Array sumsBetween(const Array& terms, const Array& bounds);

} // namespace tessera::array
