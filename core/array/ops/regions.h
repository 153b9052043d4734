#pragma once

#include "core/array/graph/array.h"

#include <optional>

/// The connected parts of a grid.
namespace tessera::array {

struct Regions {
    Array labels; // i32, and 0 for the background
    Array count;
};

/// Numbers the connected regions of elements that are not zero, from 1, in the row-major order of their first
/// elements. The structure has length 3 along each axis, is symmetric about its centre, and marks the
/// neighbours that touch. Without one, those that share a face do.
Regions label(const Array& x, const std::optional<Array>& structure = {});

} // namespace tessera::array
