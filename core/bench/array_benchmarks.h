#pragma once

#include "core/bench/benchmark.h"

namespace tessera::bench {

inline constexpr const char* hostThrustName = "thrust (host)";

/// sort, exp, covariance, sum, rmse, mandelbrot and mandelbrot-masks.
std::vector<std::string> arrayBenchmarkNames();

/// Races an array script against the standard library on one thread, and for `auto` against Thrust on the
/// host, if that was built.
void benchmarkArrays(const std::string& name, const Options& options, DeviceRegistry& devices,
                     const std::function<void(const Result&)>& deliver, const Progress& progress);

} // namespace tessera::bench
