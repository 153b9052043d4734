#pragma once

#include "core/base/host.h"

#include <cstdint>
#include <span>

namespace tessera::host {

/// Sorts keys by their value rather than by comparisons, which is faster from about this many on.
constexpr std::size_t fewestToSpread = 200'000;

/// The elements are 64-bit integers, or with `real` the bits of doubles, whose NaNs go last. `compare` sorts
/// a run of integers whose values lie too unevenly.
void spreadSort(Workers& workers, std::span<const std::int64_t> elements, std::int64_t* sorted, bool real,
                const std::function<void(std::span<std::int64_t>)>& compare);

} // namespace tessera::host
