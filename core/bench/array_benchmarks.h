#pragma once

#include "core/bench/benchmark.h"

namespace tessera::bench {

/// sort, exp, covariance, sum, rmse, mandelbrot and mandelbrot-masks.
std::vector<std::string> arrayBenchmarkNames();

/// Races an array script against plain C++ on one thread.
void benchmarkArrays(const std::string& name, const Options& options, DeviceRegistry& devices,
                     const std::function<void(const Result&)>& deliver, const Progress& progress);

} // namespace tessera::bench
