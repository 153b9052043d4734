#pragma once

#include "core/array/graph/array.h"

#include <array>
#include <optional>

/// Random arrays from Philox4x32-10. An element depends only on the seed and its row-major position, so
/// one seed gives one stream on every device. Without a seed, each call on an engine takes a new stream.
namespace tessera::array {

using Seed = std::optional<std::int64_t>;

/// Uniform from 0 up to, and without, 1.
Array rand(const Shape& shape, Seed seed = {});

/// Normal, with mean 0 and variance 1.
Array randn(const Shape& shape, Seed seed = {});

/// Uniform i64 from `low` up to, and without, `high`.
Array randint(std::int64_t low, std::int64_t high, const Shape& shape, Seed seed = {});

/// The generator itself: four 32-bit words for four of a counter and two of a key, each held in an i64.
std::array<Array, 4> philox(const std::array<Array, 4>& counter, const std::array<Array, 2>& key);

} // namespace tessera::array
