#include "core/script/loops/items.h"

#include "core/script/operators.h"

#include <algorithm>

namespace tessera::array {

Items Items::of(Value whole)
{
    const std::int64_t count = lengthOf(whole);
    return {.count = count, .whole = std::move(whole)};
}

Items Items::zipped(std::vector<Items> parts)
{
    const std::int64_t shortest = std::ranges::min(parts, {}, &Items::count).count;
    return {.count = shortest, .parts = std::move(parts)};
}

Value Items::operator[](std::int64_t k) const
{
    if (parts.empty())
        return range ? Array((*range)[k]) : itemOf(whole, k);
    std::vector<Value> row;
    row.reserve(parts.size());
    for (const Items& part : parts)
        row.push_back(part[k]);
    return Value(std::move(row), true);
}

} // namespace tessera::array
