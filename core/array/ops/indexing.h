#pragma once

#include "core/array/graph/array.h"

/// Picking elements by masks and arrays of indices. Array::index() and Array::set() are built on these.
namespace tessera::array {

/// The row-major positions of the elements that are not zero.
Array flatnonzero(const Array& x);

/// The same places, as an array of indices for each axis.
std::vector<Array> nonzero(const Array& x);

/// The layers at some indices along an axis. Bools count as 0 and 1, not as a mask.
Array take(const Array& x, const Array& indices, std::int64_t axis);

/// Repeats each layer along an axis as often as its own count says.
Array repeatEach(const Array& x, const Array& counts, std::int64_t axis);

/// The elements at row-major positions, which must lie within x: nothing checks them.
Array elementsAt(const Array& x, const Array& positions);

} // namespace tessera::array
