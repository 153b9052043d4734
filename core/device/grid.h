#pragma once

#include "core/device/device.h"

#include <algorithm>

namespace tessera {

/// How a kernel from emitSource() is cut into launches, so that its scratch and its grid stay bounded.
struct Grid {
    Grid(const CompiledKernel& kernel, std::int64_t itemCount, int itemsInGroup, std::size_t scratchBudget)
        : items(itemCount), groupSize(itemsInGroup)
    {
        constexpr std::int64_t mostThreads = std::int64_t{1} << 30; // fits a 32-bit size_t on the device
        const std::size_t groupBytes = kernel.scratchBytes * groupSize;
        const std::int64_t affordable =
            std::max<std::size_t>(1, scratchBudget / std::max<std::size_t>(1, groupBytes));
        groupsPerLaunch = std::min({groupsFor(items), affordable, mostThreads / groupSize});
        scratchBytes = groupsPerLaunch * groupBytes;
    }

    /// Calls launch(first, end, groups) for each part.
    template <class Launch>
    void forEachLaunch(Launch launch) const
    {
        for (std::int64_t first = 0; first < items; first += groupsPerLaunch * groupSize) {
            const std::int64_t end = std::min(items, first + groupsPerLaunch * groupSize);
            launch(first, end, groupsFor(end - first));
        }
    }

    std::int64_t groupsFor(std::int64_t count) const { return (count + groupSize - 1) / groupSize; }

    std::int64_t items;
    int groupSize;
    std::int64_t groupsPerLaunch;
    std::size_t scratchBytes;
};

} // namespace tessera
