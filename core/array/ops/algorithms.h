#pragma once

#include "core/array/graph/array.h"

#include <optional>

/// Scans, sorting and searching. NaN sorts last.
namespace tessera::array {

/// Running sums and products. Without an axis, the result is flat. Bools and integers become i64.
Array cumsum(const Array& x, std::optional<std::int64_t> axis = {});
Array cumprod(const Array& x, std::optional<std::int64_t> axis = {});

/// Differences of neighbours, taken `times` times.
Array diff(const Array& x, std::int64_t times = 1, std::int64_t axis = -1);

/// Each line along the axis in rising order.
Array sort(const Array& x, std::int64_t axis = -1);

/// The indices that would sort each line. Equal elements keep their order.
Array argsort(const Array& x, std::int64_t axis = -1);

/// Sorted and flat, with one NaN at most.
Array unique(const Array& x);

enum class Side { Left, Right };

/// Where each value would go in a sorted vector: before its equals, or after them.
Array searchsorted(const Array& sorted, const Array& values, Side side = Side::Left);

} // namespace tessera::array
