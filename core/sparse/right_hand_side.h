#pragma once

#include "core/base/host_array.h"

namespace tessera::sparse {

/// Throws InputError for a NaN or an infinity in an f64 or c128 array, which the message calls `name`.
void requireFinite(const HostArray& array, std::string_view name);

/// Throws InputError unless `b` is finite, and of shape (rows) or (rows, k).
void requireRightHandSide(const HostArray& b, int rows);

} // namespace tessera::sparse
