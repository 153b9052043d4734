#pragma once

#include "core/device/routines.h"
#include "gpu/cuda/session.h"

#include <list>

namespace tessera::cuda {

/// Transforms by cuFFT, which must be installed(). It keeps its latest plans, which are slow to make.
class Fourier {
public:
    explicit Fourier(Session& session) : session_(session) {}

    /// Queues the work. False, with nothing done, if cuFFT has no plan for such lines.
    bool transform(Lines lines, bool inverse, const Buffer& values);

private:
    struct Plan {
        Lines lines;
        std::shared_ptr<const cufftHandle> handle;
        std::size_t workBytes = 0;
    };

    const Plan* planFor(Lines lines);

    Session& session_;
    std::list<Plan> plans_; // newest first
};

} // namespace tessera::cuda
