#pragma once

#include "core/array/graph/array.h"

/// Functions of a simplex whose vertices are the rows of `v`. Any axes before those make a batch. The results
/// are checked to 8 digits, as a series is.
namespace tessera::array {

/// Its length, area or volume, also where it lies in more dimensions; 1 for a point.
Array simplexVolume(const Array& v);

/// The mean of exp(dot(w, x)) over it.
Array mgf(const Array& w, const Array& v);

} // namespace tessera::array
