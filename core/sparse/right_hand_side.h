#pragma once

#include "core/base/host_array.h"

namespace tessera::sparse {

/// Throws InputError unless `b` has shape (rows) or (rows, k).
void requireShapeOfRightHandSide(const HostArray& b, int rows);

/// The same, and for a NaN or an infinity in it.
void requireRightHandSide(const HostArray& b, int rows);

} // namespace tessera::sparse
