#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace tessera::io::meshfile {

inline std::uint64_t mixedHash(std::uint64_t x)
{
    x = (x ^ (x >> 32)) * 0x9E3779B97F4A7C15;
    x = (x ^ (x >> 29)) * 0xBF58476D1CE4E5B9;
    return x ^ (x >> 32);
}

/// The same for these numbers in any order.
inline std::uint64_t hashOfSet(std::span<const std::uint32_t> numbers)
{
    std::uint64_t hash = 0;
    for (const std::uint32_t number : numbers)
        hash += mixedHash(number + 1);
    return hash;
}

/// Finds items that equal earlier ones. It keeps only their numbers, in a table with open addressing.
class Repeats {
public:
    explicit Repeats(std::size_t items) : slots_(std::bit_ceil(items + items / 2 + 1), vacant) {}

    /// The earlier item for which `equals` holds, or else `item`, which is then remembered.
    template <class Equals>
    std::size_t first(std::size_t item, std::uint64_t hash, Equals equals)
    {
        for (;; ++hash) {
            std::size_t& slot = slots_[hash & (slots_.size() - 1)];
            if (slot == vacant)
                slot = item;
            if (slot == item || equals(slot))
                return slot;
        }
    }

private:
    static constexpr std::size_t vacant = SIZE_MAX;
    std::vector<std::size_t> slots_;
};

} // namespace tessera::io::meshfile
