#pragma once

#include "core/array/graph/array.h"

#include <cstdint>

/// Interpolation of a grid by B-splines.
namespace tessera::array {

/// What lies beyond a grid a b c, as SciPy names it.
enum class Beyond {
    Constant,     // the fill, from just past the outer elements
    GridConstant, // more elements, which hold the fill
    Nearest,      // a a | a b c
    Mirror,       // c b | a b c
    Reflect,      // b a | a b c
    GridWrap,     // b c | a b c
    Wrap,         // the same, but with a and c in one place
};

struct SplineOptions {
    std::int64_t order = 3; // from 0, the nearest element, to 5
    Beyond mode = Beyond::Constant;
    double fill = 0;
    bool prefilter = true; // without it, orders from 2 up smooth, and do not pass through the elements
};

/// The values of x between its elements. places[k] holds the coordinates along axis k, and the result has its
/// shape. Integers give reals, except at order 0.
Array mapCoordinates(const Array& x, const Array& places, const SplineOptions& options = {});

} // namespace tessera::array
