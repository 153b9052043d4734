#include "core/device/pace.h"

#include "core/base/error.h"

#include <algorithm>

namespace tessera {

// Most kernels wait for memory, and reach a small share of a fast card's peak. Slow f64 units are kept busy.
double secondsOnGpu(const Capacity& capacity, Type precision, double operations)
{
    const double fed = capacity.f32Rate / 40;
    return operations / (precision == Type::F64 ? std::min(fed, capacity.f64Rate / 2) : fed);
}

double secondsForAnItem(const CompiledKernel& kernel, double operations)
{
    constexpr double rateOfAThread = 3e7; // each operation waits for the one before
    return operations / (rateOfAThread * kernel.team);
}

double secondsInALaunch(const Capacity& capacity)
{
    return capacity.watchdog ? 0.05 : 0.1;
}

std::int64_t itemsToFill(const Capacity& capacity, const CompiledKernel& kernel)
{
    constexpr std::int64_t threadsOfAMultiprocessor = 2048;
    return capacity.multiprocessors * threadsOfAMultiprocessor / kernel.team * (kernel.team > 1 ? 4 : 1);
}

std::int64_t itemsInALaunch(const DeviceInfo& gpu, const CompiledKernel& kernel, double operations)
{
    const Capacity& capacity = gpu.capacity;
    if (capacity.watchdog && secondsForAnItem(kernel, operations) > 1)
        throw DeviceError("one item of this work would take " + gpu.id +
                              " over a second, which a card that drives a display does not allow",
                          "Use `device=cpu`, or a card without a display.");
    const double each = secondsOnGpu(capacity, kernel.precision, std::max(operations, 1.0));
    const auto timely = static_cast<std::int64_t>(secondsInALaunch(capacity) / each);
    return std::max(timely, capacity.watchdog ? 1 : itemsToFill(capacity, kernel) / 4);
}

} // namespace tessera
