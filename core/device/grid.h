#pragma once

#include "core/device/device.h"

#include <algorithm>

namespace tessera {

/// How a kernel from emitSource() is cut into launches, so that its scratch and its grid stay bounded.
struct Grid {
    Grid(const CompiledKernel& kernel, std::int64_t firstItem, std::int64_t endItem, int itemsInGroup,
         std::size_t scratchBudget)
        : begin(firstItem), end(endItem), groupSize(itemsInGroup)
    {
        constexpr std::int64_t mostThreads = std::int64_t{1} << 30; // fits a 32-bit size_t on the device
        const std::size_t groupBytes = kernel.scratchBytes * groupSize;
        const std::int64_t affordable =
            std::max<std::size_t>(1, scratchBudget / std::max<std::size_t>(1, groupBytes));
        groupsPerLaunch = std::min({groupsFor(end - begin), affordable, mostThreads / groupSize});
        scratchBytes = groupsPerLaunch * groupBytes;
    }

    /// Calls launch(first, end, groups) for each part.
    template <class Launch>
    void forEachLaunch(Launch launch) const
    {
        for (std::int64_t first = begin; first < end; first += groupsPerLaunch * groupSize) {
            const std::int64_t stop = std::min(end, first + groupsPerLaunch * groupSize);
            launch(first, stop, groupsFor(stop - first));
        }
    }

    std::int64_t groupsFor(std::int64_t count) const { return (count + groupSize - 1) / groupSize; }

    std::int64_t begin;
    std::int64_t end;
    int groupSize;
    std::int64_t groupsPerLaunch;
    std::size_t scratchBytes;
};

} // namespace tessera
