#pragma once

#include "core/array/graph/array.h"

#include <cstdint>
#include <optional>

/// Tallies and rankings.
namespace tessera::array {

/// How often each whole number from 0 up occurs in a vector, or the sum of its weights. The result has at
/// least `leastLength` elements. Under vmap it has just that many, and a number past them throws InputError.
Array bincount(const Array& x, const std::optional<Array>& weights = {}, std::int64_t leastLength = 0);

/// Elements of an array, and their indices along an axis.
struct Ranking {
    Array values, indices;
};

/// The k largest, or least, of each line, with the most extreme first. NaN counts as the largest, and equal
/// elements keep their order.
Ranking topk(const Array& x, std::int64_t k, std::int64_t axis = -1, bool largest = true);

} // namespace tessera::array
