#pragma once

#include "core/array/nests/strip.h"
#include "core/array/ops/reductions.h"

/// The functions of whole arrays that a nest has, beside the element-wise ones.
namespace tessera::nest {

/// A plain number as an array would hold it.
Strip asarray(Nest& nest, const Strip& x);

Strip sum(Nest& nest, const Strip& x, const array::Over& over);
Strip prod(Nest& nest, const Strip& x, const array::Over& over);
Strip min(Nest& nest, const Strip& x, const array::Over& over);
Strip max(Nest& nest, const Strip& x, const array::Over& over);
Strip any(Nest& nest, const Strip& x, const array::Over& over);
Strip all(Nest& nest, const Strip& x, const array::Over& over);
Strip argmin(Nest& nest, const Strip& x, const array::Over& over);
Strip argmax(Nest& nest, const Strip& x, const array::Over& over);
Strip mean(Nest& nest, const Strip& x, const array::Over& over);
/// The root of the sum of squares.
Strip norm(Nest& nest, const Strip& x, const array::Over& over);
Strip var(Nest& nest, const Strip& x, const array::Over& over, double ddof);
/// How many elements go into each result.
Count reducedCount(Nest& nest, const Strip& x, const array::Over& over);

/// Of vectors and small matrices. A library is faster for two large ones.
Strip matmul(Nest& nest, const Strip& a, const Strip& b);

Strip flip(Nest& nest, const Strip& x, const std::vector<int>& axes);
/// All lengths but the first must be fixed, in both shapes.
Strip reshape(Nest& nest, const Strip& x, Lengths shape);
Strip concatenate(Nest& nest, const Strips& parts, int axis);
Strip stack(Nest& nest, Strips parts, int axis);
Strip roll(Nest& nest, const Strip& x, const Count& shift, int axis);

/// Zeros above, or below, a diagonal of a matrix.
Strip triangle(Nest& nest, const Strip& x, const Count& diagonal, bool lower);

} // namespace tessera::nest
