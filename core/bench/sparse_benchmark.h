#pragma once

#include "core/bench/benchmark.h"

namespace tessera::bench {

/// Batches of one pattern: each device's checked kernel, beside a loop over klu_refactor and klu_solve.
void benchmarkRefactor(const Options& options, DeviceRegistry& devices,
                       const std::function<void(const Result&)>& deliver, const Progress& progress);

} // namespace tessera::bench
