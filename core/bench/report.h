#pragma once

#include "core/bench/bandwidth.h"
#include "core/bench/run.h"
#include "core/device/monitor.h"

#include <span>

/// Devices and benchmark results as text for other programs.
namespace tessera::bench {

/// All that `tessera devices` says of one device.
struct DeviceStatus {
    DeviceReport report;
    Reading reading{};
    std::optional<Bandwidth> bandwidth{};
};

std::string devicesAsJson(std::span<const DeviceStatus> devices);

/// With the version and the hardware, so that the file can be read on another machine.
std::string runAsJson(const Run& run);
std::string resultsAsCsv(std::span<const Result> results);

} // namespace tessera::bench
