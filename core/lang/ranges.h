#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace tessera::lang {

/// Evenly spaced whole numbers.
struct Range {
    std::int64_t start = 0;
    std::int64_t step = 1;
    std::int64_t count = 0;

    /// Python's range() of one to three numbers. Throws InputError for others, or a step of 0.
    static Range of(const std::vector<std::int64_t>& bounds);

    std::int64_t operator[](std::int64_t k) const { return start + k * step; }
};

struct Slice {
    std::optional<std::int64_t> start{};
    std::optional<std::int64_t> stop{};
    std::optional<std::int64_t> step{};

    /// The positions that the slice picks along an axis, by Python's rules.
    Range within(std::int64_t length) const;
};

/// The position that an index means, counting from the end if negative. Throws InputError if there is none.
std::int64_t positionOf(std::int64_t index, std::int64_t length);

} // namespace tessera::lang
