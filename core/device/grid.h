#pragma once

#include "core/kernel/source_emitter.h"

#include <algorithm>

namespace tessera {

/// How a kernel from emitSource() is cut into launches, so that its scratch and its grid stay bounded.
struct Grid {
    Grid(const kernel::Footprint& footprint, std::int64_t firstItem, std::int64_t endItem,
         std::size_t scratchBudget)
        : begin(firstItem), end(endItem), itemsInGroup(footprint.items)
    {
        constexpr std::int64_t mostThreads = std::int64_t{1} << 30; // fits a 32-bit size_t on the device
        const std::int64_t affordable =
            std::max<std::size_t>(1, scratchBudget / std::max<std::size_t>(1, footprint.scratchBytes));
        groupsPerLaunch =
            std::min({groupsFor(end - begin), footprint.scratchBytes > 0 ? affordable : INT64_MAX,
                      mostThreads / footprint.threads});
        scratchBytes = groupsPerLaunch * footprint.scratchBytes;
    }

    /// Calls launch(first, end, groups) for each part.
    template <class Launch>
    void forEachLaunch(Launch launch) const
    {
        for (std::int64_t first = begin; first < end; first += groupsPerLaunch * itemsInGroup) {
            const std::int64_t stop = std::min(end, first + groupsPerLaunch * itemsInGroup);
            launch(first, stop, groupsFor(stop - first));
        }
    }

    std::int64_t groupsFor(std::int64_t count) const { return (count + itemsInGroup - 1) / itemsInGroup; }

    std::int64_t begin;
    std::int64_t end;
    int itemsInGroup;
    std::int64_t groupsPerLaunch;
    std::size_t scratchBytes;
};

} // namespace tessera
