#pragma once

#include "core/base/host.h"
#include "core/device/routines.h"

#include <cstdint>
#include <optional>
#include <span>
#include <utility>

/// Work that a processor does in one pass over memory, where a GPU sorts or scans. Each gives the same bits
/// as that.
namespace tessera::host {

std::int64_t countTrue(std::span<const std::uint8_t> flags);
/// Fills `places`, which has countTrue() elements.
void findTrue(std::span<const std::uint8_t> flags, std::span<std::int64_t> places);

/// How many terms of a group are summed on their own, to bound the rounding error.
constexpr std::int64_t termsInARun = 1024;
/// Row k of `sums` becomes the sum of the rows whose id is k. For i64 and reals.
void sumByGroup(Lines rows, const void* values, const std::int64_t* ids, std::int64_t groups, void* sums);

/// Counts the reals in each bin between rising edges of their type. The last bin holds its upper edge too.
void countInBins(Workers& workers, Lines line, const void* values, const void* edges,
                 std::span<std::int64_t> counts);

/// The reals that would lie at two neighbouring places, or one, if the long line were sorted. Both are NaN if
/// any is. Nothing if a sample of the line misleads.
std::optional<std::pair<double, double>> atRanks(Workers& workers, Lines line, const void* values,
                                                 std::int64_t lower, std::int64_t upper);

/// Running sums or products down the rows of each of `count` matrices.
void scanRows(Workers& workers, Scan scan, std::int64_t count, Lines rows, const void* values, void* results);

} // namespace tessera::host
