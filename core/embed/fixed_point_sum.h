#pragma once

#include "core/base/host_array.h"

namespace tessera::embed {

/// The exact sum of doubles along their first axis, as integers along a new last one. Element k of those
/// counts 2^(32 k - 1074), and the last three count +inf, -inf and NaN. The sums of several parts can be
/// added in any order.
HostArray fixedPointSum(const HostArray& rows);

} // namespace tessera::embed
