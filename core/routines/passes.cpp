#include "core/routines/passes.h"

#include "core/base/tuning.h"
#include "core/device/routine_types.h"
#include "core/routines/batches.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <mutex>
#include <vector>

namespace tessera::host {
namespace {

constexpr std::int64_t elementsInATask = 1 << 18;

// Even bins are found at the first guess, and others by a search.
template <class T>
void addToBins(std::span<const T> values, std::span<const T> edges, std::span<std::int64_t> counts)
{
    const std::int64_t bins = std::ssize(counts);
    const double low = edges.front();
    const double high = edges.back();
    const double scale = static_cast<double>(bins) / (high - low);
    for (const T x : values) {
        if (!(x >= low && x <= high))
            continue;
        const double guess = (x - low) * scale;
        std::int64_t bin = guess < static_cast<double>(bins) ? static_cast<std::int64_t>(guess) : bins - 1;
        if (!(edges[bin] <= x && x < edges[bin + 1]))
            bin = std::upper_bound(edges.begin(), edges.end() - 1, x) - edges.begin() - 1;
        ++counts[bin];
    }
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
std::optional<std::pair<double, double>> selected(Workers& workers, std::span<const T> values,
                                                  std::int64_t lower, std::int64_t upper)
{
    constexpr std::int64_t samples = 16384;
    constexpr std::int64_t margin = 320; // five standard deviations of a rank in the sample
    const std::int64_t n = std::ssize(values);
    std::vector<T> sample(samples);
    for (std::int64_t k = 0; k < samples; ++k)
        sample[k] = values[k * 0x9e3779b1 % n];
    if (std::ranges::any_of(sample, [](T x) { return std::isnan(x); }))
        return std::pair(NAN, NAN);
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
        return std::pair(NAN, NAN);
    if (lower < bracket.below || upper >= n - bracket.above)
        return std::nullopt;

    // -0 sorts before 0, whichever thread found it.
    const auto before = [](T x, T y) { return x < y || (x == y && std::signbit(x) > std::signbit(y)); };
    const auto last = within.begin() + (upper - bracket.below);
    std::nth_element(within.begin(), last, within.end(), before);
    return std::pair(lower == upper ? *last : *std::max_element(within.begin(), last, before), *last);
}

// A sum of f32 runs in f64, as it does along a line.
template <class T, class Operation>
void scanColumns(const T* values, T* results, Lines rows, std::int64_t width, Operation operation)
{
    using Total =
        std::conditional_t<std::is_same_v<T, float> && std::is_same_v<Operation, std::plus<>>, double, T>;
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
        places[found] = k;
        found += flags[k] != 0;
    }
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

void countInBins(Workers& workers, Lines line, const void* values, const void* edges,
                 std::span<std::int64_t> counts)
{
    std::vector own(workers.count(), std::vector<std::int64_t>(counts.size()));
    withRealType(partOf(line.type), [&]<class T>(T) {
        workers.run((line.length - 1) / elementsInATask + 1, [&](std::size_t task, int worker) {
            const auto rest =
                std::span(static_cast<const T*>(values), line.length).subspan(task * elementsInATask);
            addToBins<T>(rest.first(std::min(std::ssize(rest), elementsInATask)),
                         {static_cast<const T*>(edges), counts.size() + 1}, own[worker]);
        });
    });
    std::ranges::fill(counts, 0);
    for (const std::vector<std::int64_t>& part : own)
        std::ranges::transform(counts, part, counts.begin(), std::plus());
}

std::optional<std::pair<double, double>> atRanks(Workers& workers, Lines line, const void* values,
                                                 std::int64_t lower, std::int64_t upper)
{
    return withRealType(partOf(line.type), [&]<class T>(T) {
        return selected(workers, std::span(static_cast<const T*>(values), line.length), lower, upper);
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
