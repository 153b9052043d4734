#pragma once

#include "core/device/device.h"

/// Rough times of work on a GPU, by which launches are sized and `auto` decides.
namespace tessera {

/// What each launch adds, however little it does.
constexpr double secondsToLaunch = 4e-6;

/// Of operations that fill the card.
double secondsOnGpu(const Capacity& capacity, Type precision, double operations);

/// Of one work item, however many run beside it.
double secondsForAnItem(const CompiledKernel& kernel, double operations);

/// How long a launch should last: short enough to cancel between two, and for any watchdog.
double secondsInALaunch(const Capacity& capacity);

/// Work items that keep all of the card busy for some rounds.
std::int64_t itemsToFill(const Capacity& capacity, const CompiledKernel& kernel);

/// The most items of so many operations for one launch. Throws DeviceError if a watchdog would end even one.
std::int64_t itemsInALaunch(const DeviceInfo& gpu, const CompiledKernel& kernel, double operations);

} // namespace tessera
