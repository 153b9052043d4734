#pragma once

#include "core/base/host_array.h"

#include <span>

namespace tessera::bench {

/// The largest error in a row of coefficients, each relative to the largest expected magnitude of its
/// total degree. A degree whose largest is under `floor` times the row's is measured against that, and
/// one that is all zero against the row's. Infinite if only one of two values is NaN.
double rowError(std::span<const double> actual, std::span<const double> expected, int variables,
                double floor = 0);

/// The largest error, relative to the largest expected element; infinite if types, shapes or NaNs differ.
double arrayError(const HostArray& actual, const HostArray& expected);

} // namespace tessera::bench
