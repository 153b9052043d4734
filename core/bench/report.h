#pragma once

#include "core/bench/benchmark.h"

#include <span>

/// Devices and benchmark results as text for other programs.
namespace tessera::bench {

std::string devicesAsJson(std::span<const DeviceInfo> devices);

/// With the version and the hardware, so that the file can be read on another machine.
std::string resultsAsJson(std::span<const Result> results, const Options& options,
                          std::span<const DeviceInfo> devices);
std::string resultsAsCsv(std::span<const Result> results);

} // namespace tessera::bench
