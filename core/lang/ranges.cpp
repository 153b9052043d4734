#include "core/lang/ranges.h"

#include "core/base/error.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::lang {

Range Range::of(const std::vector<std::int64_t>& bounds)
{
    if (bounds.empty() || bounds.size() > 3)
        throw InputError("a range takes one to three whole numbers", "Give stop, or start, stop and step.");
    const std::int64_t start = bounds.size() > 1 ? bounds[0] : 0;
    const std::int64_t stop = bounds[bounds.size() > 1];
    const std::int64_t step = bounds.size() > 2 ? bounds[2] : 1;
    if (step == 0)
        throw InputError("a step cannot be 0", "Use a positive or a negative one.");
    if (step > 0 ? start >= stop : start <= stop)
        return {start, step, 0};
    const auto distance = [](std::int64_t a, std::int64_t b) { // which may not fit a signed integer
        return static_cast<std::uint64_t>(std::max(a, b)) - static_cast<std::uint64_t>(std::min(a, b));
    };
    const std::uint64_t later = (distance(start, stop) - 1) / distance(0, step);
    return {start, step, static_cast<std::int64_t>(std::min<std::uint64_t>(later, INT64_MAX - 1)) + 1};
}

Range Slice::within(std::int64_t length) const
{
    const bool backwards = step.value_or(1) < 0;
    const std::int64_t low = backwards ? -1 : 0;
    const std::int64_t high = low + length;
    const auto clamped = [&](std::int64_t bound) {
        return std::clamp(bound < 0 ? bound + length : bound, low, high);
    };
    return Range::of({start       ? clamped(*start)
                      : backwards ? high
                                  : low,
                      stop        ? clamped(*stop)
                      : backwards ? low
                                  : high,
                      step.value_or(1)});
}

std::int64_t positionOf(std::int64_t index, std::int64_t length)
{
    if (index < -length || index >= length)
        throw InputError(fmt::format("index {} is out of range for an axis of length {}", index, length),
                         "Indices count from 0.");
    return index < 0 ? index + length : index;
}

} // namespace tessera::lang
