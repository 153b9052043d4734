// One pass deals the keys into buckets that fit in a core's cache. Each bucket is then sorted by two digits
// of its keys' leading bits, which leaves few pairs out of order.

#include "core/routines/spread_sort.h"

#include "core/base/tuning.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

namespace tessera::host {
namespace {

using Compare = std::function<void(std::span<std::int64_t>)>;

constexpr std::size_t keysInABucket = 16384;
constexpr std::size_t mostInABucket = 1 << 18;

// Turns the bits of a double into an integer of the same order, and back.
template <bool real>
std::int64_t flipped(std::int64_t bits)
{
    return real ? bits ^ static_cast<std::int64_t>(static_cast<std::uint64_t>(bits >> 63) >> 1) : bits;
}

// A NaN loses its sign, and so goes last.
template <bool real>
std::int64_t spreadKey(std::int64_t bits)
{
    constexpr std::int64_t infinity = std::int64_t{0x7ff} << 52;
    return real && (bits & INT64_MAX) > infinity ? bits & INT64_MAX : flipped<real>(bits);
}

// Cuts a range of keys into at most 2^bits equal cells.
struct Cells {
    Cells(std::int64_t lowest, std::int64_t highest, int bits)
        : low(lowest), high(highest),
          shift(std::max(0, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(high) - low)) - bits))
    {
    }

    std::size_t of(std::int64_t key) const { return (static_cast<std::uint64_t>(key) - low) >> shift; }

    std::int64_t low;
    std::int64_t high;
    int shift;
};

TESSERA_ALSO_FOR_AVX2
void findCells(Cells cells, bool real, const std::int64_t* elements, std::size_t count, std::uint32_t* found)
{
    for (std::size_t k = 0; k < count; ++k) {
        const std::int64_t key = real ? spreadKey<true>(elements[k]) : elements[k];
        found[k] = cells.of(std::min(std::max(key, cells.low), cells.high));
    }
}

// Groups neighbouring cells into buckets that a sample fills about equally.
class Dealer {
public:
    Dealer(const std::vector<std::int64_t>& sortedSample, std::size_t buckets)
        : cells_(sortedSample.front(), sortedSample.back(), cellBits), table_(1 << cellBits)
    {
        std::size_t below = 0;
        for (std::size_t cell = 0; cell < table_.size(); ++cell) {
            table_[cell] = static_cast<std::uint16_t>(below * (buckets - 1) / sortedSample.size());
            while (below < sortedSample.size() && cells_.of(sortedSample[below]) == cell)
                ++below;
        }
    }

    // Calls visit(element, its bucket).
    template <bool real, class Visit>
    void deal(std::span<const std::int64_t> elements, Visit visit) const
    {
        std::array<std::uint32_t, 256> cells{};
        const std::uint16_t* table = table_.data();
        for (std::size_t done = 0; done < elements.size(); done += cells.size()) {
            const std::size_t count = std::min(cells.size(), elements.size() - done);
            findCells(cells_, real, &elements[done], count, cells.data());
            for (std::size_t k = 0; k < count; ++k)
                visit(elements[done + k], table[cells[k]]);
        }
    }

private:
    static constexpr int cellBits = 17;
    Cells cells_;
    std::vector<std::uint16_t> table_;
};

// Orders the keys by two digits, through `spare`, and then mends each run that shares both.
void sortByDigits(std::span<std::int64_t> keys, std::vector<std::int64_t>& spare, const Compare& compare)
{
    constexpr int mostDigitBits = 11;
    constexpr std::ptrdiff_t shortRun = 8;
    const int digitBits = std::min(mostDigitBits, static_cast<int>(std::bit_width(keys.size()) + 6) / 2);
    const std::size_t mask = (1U << digitBits) - 1;
    std::int64_t lowest = keys[0];
    std::int64_t highest = keys[0];
    for (const std::int64_t key : keys) {
        lowest = std::min(lowest, key);
        highest = std::max(highest, key);
    }
    if (lowest == highest)
        return;
    const Cells cells(lowest, highest, 2 * digitBits);
    std::array<std::uint32_t, 1 << mostDigitBits> lowStarts{};
    std::array<std::uint32_t, 1 << mostDigitBits> highStarts{};
    for (const std::int64_t key : keys) {
        ++lowStarts[cells.of(key) & mask];
        ++highStarts[cells.of(key) >> digitBits];
    }
    for (auto* starts : {&lowStarts, &highStarts})
        std::exclusive_scan(starts->begin(), starts->begin() + mask + 1, starts->begin(), 0U);
    spare.resize(std::max(spare.size(), keys.size()));
    const std::span between(spare.data(), keys.size());
    for (const std::int64_t key : keys)
        between[lowStarts[cells.of(key) & mask]++] = key;
    for (const std::int64_t key : between)
        keys[highStarts[cells.of(key) >> digitBits]++] = key;

    for (auto at = keys.begin(); (at = std::is_sorted_until(at, keys.end())) != keys.end();) {
        const std::size_t cell = cells.of(*at);
        auto first = at - 1;
        while (first != keys.begin() && cells.of(first[-1]) == cell)
            --first;
        while (at != keys.end() && cells.of(*at) == cell)
            ++at;
        if (at - first == 2)
            std::iter_swap(first, first + 1);
        else if (at - first <= shortRun)
            std::sort(first, at);
        else
            compare({first, at});
    }
}

template <bool real>
void spread(Workers& workers, std::span<const std::int64_t> elements, std::int64_t* dealt,
            const Compare& compare)
{
    constexpr std::size_t samplesForABucket = 16;
    const std::size_t count = elements.size();
    const std::size_t buckets = std::clamp<std::size_t>(count / keysInABucket, 2, 4096);
    std::vector<std::int64_t> sample(buckets * samplesForABucket);
    for (std::size_t k = 0; k < sample.size(); ++k)
        sample[k] = spreadKey<real>(elements[k * 0x9e3779b1 % count]);
    compare(sample);
    const Dealer dealer(sample, buckets);

    const std::size_t shares = workers.count();
    const auto shareOf = [&](std::size_t k) {
        return std::span(elements.begin() + count * k / shares, elements.begin() + count * (k + 1) / shares);
    };
    std::vector places(shares, std::vector<std::size_t>(buckets));
    workers.run(shares, [&](std::size_t share, int) {
        dealer.deal<real>(shareOf(share), [sizes = places[share].data()](std::int64_t, std::size_t bucket) {
            ++sizes[bucket];
        });
    });
    std::vector<std::size_t> starts{0};
    for (std::size_t bucket = 0, total = 0; bucket < buckets; ++bucket) {
        for (std::vector<std::size_t>& own : places)
            total += std::exchange(own[bucket], total);
        starts.push_back(total);
    }

    workers.run(shares, [&](std::size_t share, int) {
        std::vector<std::int64_t*> next(buckets);
        std::ranges::transform(places[share], next.begin(), [&](std::size_t place) { return dealt + place; });
        dealer.deal<real>(shareOf(share), [ends = next.data()](std::int64_t element, std::size_t bucket) {
            constexpr std::uintptr_t nextLine = 64;
            std::int64_t* place = ends[bucket]++;
            __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(place) + nextLine),
                               1);
            *place = spreadKey<real>(element);
        });
    });
    std::vector<std::vector<std::int64_t>> spares(shares);
    workers.run(buckets, [&](std::size_t bucket, int worker) {
        const std::span keys(dealt + starts[bucket], dealt + starts[bucket + 1]);
        if (keys.size() > mostInABucket)
            compare(keys);
        else if (!keys.empty())
            sortByDigits(keys, spares[worker], compare);
        std::ranges::transform(keys, keys.begin(), flipped<real>);
    });
}

} // namespace

void spreadSort(Workers& workers, std::span<const std::int64_t> elements, std::int64_t* sorted, bool real,
                const Compare& compare)
{
    real ? spread<true>(workers, elements, sorted, compare)
         : spread<false>(workers, elements, sorted, compare);
}

} // namespace tessera::host
