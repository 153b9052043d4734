#include "core/routines/passes.h"

#include "core/base/tuning.h"
#include "core/device/routine_types.h"
#include "core/routines/batches.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace tessera::host {
namespace {

constexpr std::int64_t elementsInATask = 1 << 18;

// Calls take(worker, place, bin). Even bins are found at the first guess, and others by a search.
template <class Take>
void forEachInItsBin(Workers& workers, Lines line, const void* values, const void* bounds, std::int64_t bins,
                     Take take)
{
    withRealType(partOf(line.type), [&]<class T>(T) {
        const auto* edges = static_cast<const T*>(bounds);
        workers.run((line.length - 1) / elementsInATask + 1, [&, bins, edges](std::size_t task, int worker) {
            const double low = edges[0];
            const double high = edges[bins];
            const double scale = static_cast<double>(bins) / (high - low);
            const std::int64_t first = static_cast<std::int64_t>(task) * elementsInATask;
            const std::int64_t end = std::min(line.length, first + elementsInATask);
            for (std::int64_t k = first; k < end; ++k) {
                const T x = static_cast<const T*>(values)[k];
                const double guess = (x - low) * scale;
                std::int64_t bin = guess >= 0 && guess < static_cast<double>(bins)
                                       ? static_cast<std::int64_t>(guess)
                                       : bins - 1;
                if (!(edges[bin] <= x && x < edges[bin + 1]))
                    bin = x >= low && x <= high ? std::upper_bound(edges, edges + bins, x) - edges - 1 : bins;
                take(worker, k, bin);
            }
        });
    });
}

// The values from `low` to `high`, and how many lie below and above those.
template <class T>
struct Bracket {
    void add(std::span<const T> values)
    {
        std::vector<T> own(values.size());
        std::size_t count = 0;
        std::int64_t under = 0;
        std::int64_t over = 0;
        for (const T x : values) {
            own[count] = x;
            count += (x >= low) & (x <= high);
            under += x < low;
            over += x > high;
        }
        const std::scoped_lock lock(mutex);
        within.insert(within.end(), own.begin(), own.begin() + count);
        below += under;
        above += over;
    }

    T low;
    T high;
    std::vector<T> within{};
    std::int64_t below = 0;
    std::int64_t above = 0;
    std::mutex mutex{};
};

// Floyd and Rivest: a sample tells two values between which the ranks almost surely lie.
template <class T>
std::optional<std::array<T, 2>> selected(Workers& workers, std::span<const T> values, std::int64_t lower,
                                         std::int64_t upper)
{
    constexpr std::int64_t samples = 16384;
    constexpr std::int64_t margin = 320; // five standard deviations of a rank in the sample
    const std::int64_t n = std::ssize(values);
    std::vector<T> sample(samples);
    for (std::int64_t k = 0; k < samples; ++k)
        sample[k] = values[k * 0x9e3779b1 % n];
    if (std::ranges::any_of(sample, [](T x) { return std::isnan(x); }))
        return std::array<T, 2>{NAN, NAN};
    const auto sampleAt = [&](std::int64_t rank) {
        const auto place = sample.begin() + std::clamp<std::int64_t>(rank, 0, samples - 1);
        std::nth_element(sample.begin(), place, sample.end());
        return *place;
    };

    const std::int64_t centre = std::llround(static_cast<double>(lower) / static_cast<double>(n) * samples);
    Bracket<T> bracket{sampleAt(centre - margin), sampleAt(centre + margin)};
    forEachStretch(workers, n, 8192, [&](std::int64_t begin, std::int64_t end) {
        bracket.add(values.subspan(begin, end - begin));
    });
    std::vector<T>& within = bracket.within;
    if (bracket.below + std::ssize(within) + bracket.above < n)
        return std::array<T, 2>{NAN, NAN};
    if (lower < bracket.below || upper >= n - bracket.above)
        return std::nullopt;

    // -0 sorts before 0, whichever thread found it.
    const auto before = [](T x, T y) { return x < y || (x == y && std::signbit(x) > std::signbit(y)); };
    const auto last = within.begin() + (upper - bracket.below);
    std::nth_element(within.begin(), last, within.end(), before);
    return std::array{lower == upper ? *last : *std::max_element(within.begin(), last, before), *last};
}

// A sum of f32 runs in f64, as it does along a line.
template <class T, class Operation>
void scanColumns(const T* values, T* results, Lines rows, std::int64_t width, Operation operation)
{
    using Total =
        std::conditional_t<std::is_same_v<T, float> && std::is_same_v<Operation, std::plus<>>, double, T>;
    if (rows.length == 1) { // the one total stays in a register
        Total total = results[0] = values[0];
        for (std::int64_t row = 1; row < rows.count; ++row)
            results[row] = static_cast<T>(total = operation(total, values[row]));
        return;
    }
    std::vector<Total> totals(values, values + width);
    std::copy_n(values, width, results);
    for (std::int64_t row = 1; row < rows.count; ++row)
        for (std::int64_t k = 0; k < width; ++k) {
            totals[k] = operation(totals[k], values[row * rows.length + k]);
            results[row * rows.length + k] = static_cast<T>(totals[k]);
        }
}

} // namespace

TESSERA_ALSO_FOR_AVX2 std::int64_t countTrue(std::span<const std::uint8_t> flags)
{
    return std::ssize(flags) - std::ranges::count(flags, 0);
}

void findTrue(std::span<const std::uint8_t> flags, std::span<std::int64_t> places)
{
    // Each place is written, and kept only if its flag is set, so there is no branch to mispredict.
    std::size_t found = 0;
    for (std::int64_t k = 0; found < places.size(); ++k) {
        constexpr std::uint64_t none = 0;
        while (k % sizeof none == 0 && k + sizeof none < flags.size() &&
               std::memcmp(&flags[k], &none, sizeof none) == 0)
            k += sizeof none;
        places[found] = k;
        found += flags[k] != 0;
    }
}

void markPresent(Lines line, const void* values, std::int64_t lowest, std::span<std::uint8_t> flags)
{
    std::ranges::fill(flags, 0);
    withOrderedType(line.type, [&]<class T>(T) {
        for (const T x : std::span(static_cast<const T*>(values), line.length))
            flags[static_cast<std::int64_t>(x) - lowest] = 1;
    });
}

void put(Lines line, const void* values, const std::int64_t* positions, void* target)
{
    withDType(line.type, [&]<class T>(T) {
        for (std::int64_t k = 0; k < line.length; ++k)
            static_cast<T*>(target)[positions[k]] = static_cast<const T*>(values)[k];
    });
}

void sumByGroup(Lines rows, const void* values, const std::int64_t* ids, std::int64_t groups, void* sums)
{
    withScannedType(rows.type, [&]<class T>(T) {
        const std::int64_t width = rows.length;
        const std::span totals(static_cast<T*>(sums), groups * width);
        std::ranges::fill(totals, T());
        std::vector<T> runs(totals.size());
        std::vector<std::uint16_t> lengths(groups);
        for (std::int64_t row = 0; row < rows.count; ++row) {
            const std::int64_t first = ids[row] * width;
            for (std::int64_t k = 0; k < width; ++k)
                runs[first + k] += static_cast<const T*>(values)[row * width + k];
            if (++lengths[ids[row]] % termsInARun == 0)
                for (std::int64_t k = first; k < first + width; ++k)
                    totals[k] += std::exchange(runs[k], T());
        }
        std::ranges::transform(totals, runs, totals.begin(), std::plus());
    });
}

void findBins(Workers& workers, Lines line, const void* values, const void* edges, std::int64_t bins,
              std::int64_t* found)
{
    forEachInItsBin(workers, line, values, edges, bins,
                    [found](int, std::int64_t k, std::int64_t bin) { found[k] = bin; });
}

void countInBins(Workers& workers, Lines line, const void* values, const void* edges,
                 std::span<std::int64_t> counts)
{
    std::vector own(workers.count(), std::vector<std::int64_t>(counts.size() + 1));
    forEachInItsBin(workers, line, values, edges, std::ssize(counts),
                    [&](int worker, std::int64_t, std::int64_t bin) { ++own[worker][bin]; });
    std::ranges::fill(counts, 0);
    for (const std::vector<std::int64_t>& part : own)
        std::ranges::transform(counts, part, counts.begin(), std::plus());
}

bool findRanks(Workers& workers, Lines line, const void* values, std::int64_t lower, std::int64_t upper,
               void* found)
{
    return withRealType(partOf(line.type), [&]<class T>(T) {
        const auto both =
            selected(workers, std::span(static_cast<const T*>(values), line.length), lower, upper);
        if (both)
            std::ranges::copy(*both, static_cast<T*>(found));
        return both.has_value();
    });
}

void sumRows(Workers& workers, std::int64_t count, Lines rows, std::int64_t block, const void* values,
             void* sums)
{
    const std::int64_t blocks = (rows.count - 1) / block + 1;
    const std::int64_t n = rows.length;
    withScannedType(rows.type, [&]<class T>(T) {
        forEachItem(workers, count * blocks, static_cast<double>(block * n), [&](std::int64_t task) {
            const std::int64_t first = task % blocks * block;
            const T* row = static_cast<const T*>(values) + (task / blocks * rows.count + first) * n;
            const T* const end = row + std::min(block, rows.count - first) * n;
            T* const total = static_cast<T*>(sums) + task * n;
            std::fill_n(total, n, T());
            // Several rows at once keep more of the memory busy than one does.
            for (; end - row >= 4 * n; row += 4 * n)
                for (std::int64_t k = 0; k < n; ++k)
                    total[k] = total[k] + row[k] + row[n + k] + row[2 * n + k] + row[3 * n + k];
            for (; row != end; row += n)
                std::transform(total, total + n, row, total, std::plus());
        });
    });
}

void scanRows(Workers& workers, Scan scan, std::int64_t count, Lines rows, const void* values, void* results)
{
    constexpr std::int64_t widest = 2048;
    const std::int64_t bands = (rows.length - 1) / widest + 1;
    const std::int64_t width = (rows.length - 1) / bands + 1;
    withScannedType(rows.type, [&]<class T>(T) {
        forEachItem(workers, count * bands, static_cast<double>(rows.count * width), [&](std::int64_t task) {
            const std::int64_t column = task % bands * width;
            const std::int64_t first = task / bands * rows.count * rows.length + column;
            const auto scanBy = [&](auto operation) {
                scanColumns(static_cast<const T*>(values) + first, static_cast<T*>(results) + first, rows,
                            std::min(width, rows.length - column), operation);
            };
            scan == Scan::Sum ? scanBy(std::plus()) : scanBy(std::multiplies());
        });
    });
}

} // namespace tessera::host
