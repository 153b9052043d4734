#pragma once

#include "core/array/ops/reductions.h"

/// Means and sums of squares that leave the range of their type only if the result does. Each is first worked
/// out plainly, and again on scaled numbers where that overflowed or underflowed.
namespace tessera::array {

enum class Measure {
    Mean,     // sum(x) / divisor
    Length,   // sqrt(sum(abs(x)^2)), with a divisor of 1
    Variance, // sum(abs(x - mean(x))^2) / divisor
    Spread,   // the root of that
};

/// Bools and integers count as reals.
Array measured(Measure measure, const Array& x, const Over& over, double divisor);

/// The axes, counted from the end so that they serve a batch too.
AxisList axesFromTheEnd(const Array& x, const Over& over);

} // namespace tessera::array
