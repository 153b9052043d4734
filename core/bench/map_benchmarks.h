#pragma once

#include "core/bench/benchmark.h"

namespace tessera::bench {

/// maps, compose, invert and evaluate.
std::vector<std::string> mapBenchmarkNames();

/// Races a script on a batch against plain series arithmetic. That is timed on the last members, and scaled
/// up.
void benchmarkMaps(const std::string& name, const Options& options, DeviceRegistry& devices,
                   const std::function<void(const Result&)>& deliver, const Progress& progress);

} // namespace tessera::bench
