#pragma once

#include <span>

namespace tessera::bench {

/// The largest error in a row of coefficients, each relative to the largest expected magnitude of its
/// total degree. A degree whose largest is under `floor` times the row's is measured against that, and
/// one that is all zero against the row's. Infinite if only one of two values is NaN.
double rowError(std::span<const double> actual, std::span<const double> expected, int variables,
                double floor = 0);

} // namespace tessera::bench
