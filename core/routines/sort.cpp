#include "core/routines/sort.h"

#include "core/device/routine_types.h"
#include "core/routines/batches.h"
#include "core/routines/spread_sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

namespace tessera::host {
namespace {

template <class T>
using Key = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

// Turns the bits of a real into an integer of the same order, and back.
template <class Bits>
Bits flipNegative(Bits bits)
{
    return bits ^ ((bits >> std::numeric_limits<Bits>::digits) & std::numeric_limits<Bits>::max());
}

// Highway 1.0.3 gets only integers. It loses infinities, has no place for NaN, and can leave reals that are
// closer than the machine epsilon unsorted.
template <class Integer>
void sortKeys(const hwy::Sorter& sorter, Integer* keys, std::size_t count)
{
    // A call costs as much as comparing all pairs of this many keys, which takes no branches.
    constexpr std::size_t few = 32;
    if (count > few)
        return sorter(keys, count, hwy::SortAscending());
    Integer copy[few];
    std::memcpy(copy, keys, count * sizeof *keys);
    for (std::size_t k = 0; k < count; ++k) {
        std::size_t rank = 0;
        for (std::size_t other = 0; other < k; ++other)
            rank += copy[other] <= copy[k];
        for (std::size_t other = k + 1; other < count; ++other)
            rank += copy[other] < copy[k];
        std::memcpy(keys + rank, copy + k, sizeof *keys);
    }
}

template <class T>
void sortLine(const hwy::Sorter& sorter, T* values, std::int64_t length)
{
    if constexpr (std::is_integral_v<T>) {
        sortKeys(sorter, values, length);
    } else {
        for (std::int64_t k = 0; k < length; ++k) {
            const T value = std::isnan(values[k]) ? std::numeric_limits<T>::quiet_NaN() : values[k];
            const auto key = flipNegative(std::bit_cast<Key<T>>(value));
            std::memcpy(values + k, &key, sizeof key);
        }
        sortKeys(sorter, reinterpret_cast<Key<T>*>(values), length);
        for (std::int64_t k = 0; k < length; ++k) {
            Key<T> key = 0;
            std::memcpy(&key, values + k, sizeof key);
            values[k] = std::bit_cast<T>(flipNegative(key));
        }
    }
}

// Equal for values that argsort counts as equal.
template <class T>
std::int64_t keyOf(T value)
{
    if constexpr (std::is_integral_v<T>)
        return value;
    else
        return flipNegative(
            std::bit_cast<Key<T>>(std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value + T(0)));
}

// Sorts rising positions by their values. Each becomes one word, with the leading bits of its key above
// it, so that a plain sort is stable. Runs that those bits do not tell apart are sorted again.
template <class T>
void sortPositions(const hwy::Sorter& sorter, const T* values, std::span<std::int64_t> positions)
{
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    std::int64_t most = std::numeric_limits<std::int64_t>::min();
    for (const std::int64_t position : positions) {
        least = std::min(least, keyOf(values[position]));
        most = std::max(most, keyOf(values[position]));
    }
    if (least == most)
        return;
    const auto above = [least](std::int64_t key) { return static_cast<std::uint64_t>(key) - least; };
    const int positionBits = std::bit_width(static_cast<std::uint64_t>(positions.back()));
    const int dropped = std::max(0, static_cast<int>(std::bit_width(above(most))) + positionBits - 63);
    for (std::int64_t& word : positions)
        word |= static_cast<std::int64_t>(above(keyOf(values[word])) >> dropped << positionBits);
    sortKeys(sorter, positions.data(), positions.size());

    const std::int64_t mask = (std::int64_t{1} << positionBits) - 1;
    for (std::size_t begin = 0, end = 0; begin < positions.size(); begin = end) {
        const std::int64_t leading = positions[begin] & ~mask;
        for (; end < positions.size() && (positions[end] & ~mask) == leading; ++end)
            positions[end] &= mask;
        if (dropped > 0 && end - begin > 1)
            sortPositions(sorter, values, positions.subspan(begin, end - begin));
    }
}

template <class Body>
void forEachLine(Workers& workers, Lines lines, Body body)
{
    const auto step = itemsPerTask(static_cast<double>(lines.length));
    forEachStretch(workers, lines.count, step, [&](std::int64_t begin, std::int64_t end) {
        const hwy::Sorter sorter;
        for (std::int64_t line = begin; line < end; ++line)
            body(sorter, line * lines.length);
    });
}

} // namespace

void sort(Workers& workers, Lines lines, void* values)
{
    withOrderedType(lines.type, [&]<class T>(T) {
        forEachLine(workers, lines, [&](const hwy::Sorter& sorter, std::int64_t first) {
            sortLine(sorter, static_cast<T*>(values) + first, lines.length);
        });
    });
}

bool suitsSpreading(Lines lines)
{
    return sizeOf(lines.type) == sizeof(std::int64_t) && std::cmp_greater_equal(lines.length, fewestToSpread);
}

void sortBySpreading(Workers& workers, Lines lines, const void* values, void* sorted)
{
    const auto compare = [](std::span<std::int64_t> keys) {
        sortKeys(hwy::Sorter(), keys.data(), keys.size());
    };
    for (std::int64_t first = 0; first < lines.count * lines.length; first += lines.length)
        spreadSort(workers, std::span(static_cast<const std::int64_t*>(values) + first, lines.length),
                   static_cast<std::int64_t*>(sorted) + first, lines.type == DType::F64, compare);
}

void argsort(Workers& workers, Lines lines, const void* values, std::int64_t* positions)
{
    withOrderedType(lines.type, [&]<class T>(T) {
        forEachLine(workers, lines, [&](const hwy::Sorter& sorter, std::int64_t first) {
            const std::span line(positions + first, lines.length);
            std::iota(line.begin(), line.end(), std::int64_t{0});
            sortPositions(sorter, static_cast<const T*>(values) + first, line);
        });
    });
}

} // namespace tessera::host
