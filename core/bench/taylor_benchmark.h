#pragma once

#include "core/bench/benchmark.h"

namespace tessera::bench {

/// `volume * mgf(u)` for triangles at order 7.
void benchmarkTaylor(const Options& options, DeviceRegistry& devices,
                     const std::function<void(const Result&)>& deliver, const Progress& progress);

/// Three formulas at three dimensions and orders.
void benchmarkTaylorSuite(const Options& options, DeviceRegistry& devices,
                          const std::function<void(const Result&)>& deliver, const Progress& progress);

} // namespace tessera::bench
