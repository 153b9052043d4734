#pragma once

#include "core/base/host.h"
#include "core/device/routines.h"

#include <cstdint>
#include <span>

/// Work that a processor does in one pass over memory, where a GPU sorts or scans. Each gives the same bits
/// as that.
namespace tessera::host {

std::int64_t countTrue(std::span<const std::uint8_t> flags);
/// Fills `places`, which has countTrue() elements.
void findTrue(std::span<const std::uint8_t> flags, std::span<std::int64_t> places);

/// Sets the flag of each integer, counted from `lowest`, and clears the others.
void markPresent(Lines line, const void* values, std::int64_t lowest, std::span<std::uint8_t> flags);

/// Copies each value to its position, so that the last of equal positions wins.
void put(Lines line, const void* values, const std::int64_t* positions, void* target);

/// How many terms of a group are summed on their own, to bound the rounding error.
constexpr std::int64_t termsInARun = 1024;
/// Row k of `sums` becomes the sum of the rows whose id is k. For i64 and reals.
void sumByGroup(Lines rows, const void* values, const std::int64_t* ids, std::int64_t groups, void* sums);

/// Bins lie between rising edges of the reals' type, and the last holds its upper edge too. A number that is
/// in none gets the count of the bins.
void findBins(Workers& workers, Lines line, const void* values, const void* edges, std::int64_t bins,
              std::int64_t* found);
void countInBins(Workers& workers, Lines line, const void* values, const void* edges,
                 std::span<std::int64_t> counts);

/// Puts into `found` the two reals that would lie at neighbouring places, or at one, if the long line were
/// sorted. Both are NaN if any is. False if a sample of the line misleads.
bool findRanks(Workers& workers, Lines line, const void* values, std::int64_t lower, std::int64_t upper,
               void* found);

/// The sum of each `block` rows, in their order, of each of `count` matrices. For i64 and reals.
void sumRows(Workers& workers, std::int64_t count, Lines rows, std::int64_t block, const void* values,
             void* sums);

/// Running sums or products down the rows of each of `count` matrices.
void scanRows(Workers& workers, Scan scan, std::int64_t count, Lines rows, const void* values, void* results);

} // namespace tessera::host
