#pragma once

#include "core/bench/host_library.h"

#include <tbb/task_arena.h>

namespace tessera {

/// The benchmarks' transforms and reductions in Thrust, on the host's threads.
class ThrustLibrary : public bench::HostLibrary {
public:
    explicit ThrustLibrary(int threads) : arena_(threads) {}

    void transform(bench::Formula formula, const bench::Operands& in, void* out) override;
    double sum(const bench::Operands& in) override;
    double squaredDistance(const bench::Operands& in) override;

protected:
    tbb::task_arena arena_;
};

} // namespace tessera
