#pragma once

#include "core/array/array.h"

/// Batches of small square matrices of a real or complex type, each eliminated in one work item.
namespace tessera::array {

constexpr std::int64_t largestSmallMatrix = 8;

/// A pivot of at most this times the size of the terms that cancelled in it is rounding error.
double singularRatio(DType type, std::int64_t order);

Array smallDeterminants(const Array& a);

struct SmallSolutions {
    Array x;
    Array singular; // for each column of each B
};

/// A and B have one type and one batch shape, and are not empty.
SmallSolutions solveSmall(const Array& a, const Array& b);

} // namespace tessera::array
