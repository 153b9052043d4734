#pragma once

#include "core/script/value.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace tessera::array {

/// What a loop goes over: a range, the items of a value, or tuples of several such. None is made before its
/// step.
struct Items {
    static Items of(const lang::Range& range) { return {.count = range.count, .range = range}; }
    /// Throws InputError if the value has no items.
    static Items of(Value whole);
    static Items zipped(std::vector<Items> parts);

    Value operator[](std::int64_t k) const;

    std::int64_t count = 0;
    std::optional<lang::Range> range{};
    Value whole{};
    std::vector<Items> parts{};
};

} // namespace tessera::array
