#pragma once

#include "core/base/host.h"

#include <algorithm>
#include <cstdint>

namespace tessera::host {

/// How many items of `cost` operations each make a task that is worth handing to a thread.
inline std::int64_t itemsPerTask(double cost)
{
    return static_cast<std::int64_t>(std::max(1.0, 32768 / cost));
}

/// Calls body(begin, end) for stretches of `step` items. They do not depend on the number of threads.
template <class Body>
void forEachStretch(Workers& workers, std::int64_t count, std::int64_t step, Body body)
{
    workers.run((count + step - 1) / step, [&](std::size_t task, int) {
        const std::int64_t begin = static_cast<std::int64_t>(task) * step;
        body(begin, std::min(count, begin + step));
    });
}

/// Calls body(item) for each item.
template <class Body>
void forEachItem(Workers& workers, std::int64_t count, double cost, Body body)
{
    forEachStretch(workers, count, itemsPerTask(cost), [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t item = begin; item < end; ++item)
            body(item);
    });
}

} // namespace tessera::host
