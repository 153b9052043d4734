#pragma once

#include "core/base/progress.h"
#include "core/device/registry.h"
#include "core/sparse/factors.h"

/// Small experiments that lessons run.
namespace tessera::bench {

/// One way of computing a chain of array expressions.
struct ChainRun {
    double seconds = 0; // the best of several runs, without compiling
    std::int64_t launches = 0;
};

struct FusionTrial {
    DeviceInfo device;
    std::vector<ChainRun> fused{}; // of the first step, the first two steps, and so on
    std::vector<ChainRun> separate{};
    double difference = 0; // the largest between the two ways' results
};

/// The script that applies the steps to x in turn.
std::string chainScript(std::span<const std::string> steps);

/// Times the steps, which are expressions in x, on `cpu`: as one script, and as a script each with its result
/// stored. x starts as linspace(0, 1, size).
FusionTrial tryFusion(std::span<const std::string> steps, std::int64_t size, DeviceRegistry& devices,
                      const Progress& progress = {});

struct PivotTrial {
    sparse::Permutation p; // as it was passed
    sparse::Permutation q;
    HostArray reordered{};          // P A Q, dense, with NaN where it has no entry
    sparse::FactorCheck check{};    // of the solver's L and U against P A Q
    std::optional<int> zeroPivot{}; // the step at which a refactorisation stops
    double error = 0;               // of the refactorisation's factors, if it does not
};

/// Factors `a` with pivoting, and refactors it with those pivots: as they are, or with p inverted.
PivotTrial tryPivots(const sparse::Matrix& a, bool invertP, DeviceRegistry& devices);

} // namespace tessera::bench
