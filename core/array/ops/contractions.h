#pragma once

#include "core/array/ops/views.h"

#include <cstdint>
#include <string_view>

/// Sums of products over named axes. They go through matmul(), two arrays at a time.
namespace tessera::array {

/// Einstein's summation as NumPy writes it, such as "ij,jk->ik", "ii" or "...i,...i". Without an arrow, the
/// result has the axes of `...` and then the letters that occur once, in the order of ASCII.
Array einsum(std::string_view subscripts, const Arrays& operands);

/// Sums over pairs of axes, one of a and one of b. The result has the other axes of a, and then those of b.
Array tensordot(const Array& a, const Array& b, const AxisList& axesOfA, const AxisList& axesOfB);
/// The same for the last `count` axes of a and the first of b.
Array tensordot(const Array& a, const Array& b, std::int64_t count = 2);

} // namespace tessera::array
