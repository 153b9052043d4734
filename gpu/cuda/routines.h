#pragma once

#include "core/device/routines.h"
#include "gpu/cuda/queue.h"

namespace tessera::cuda {

/// The routines through Thrust, cuFFT, cuBLAS and cuSOLVER, and on the host where one of those is absent.
/// Up to `budget` bytes of temporary memory are kept between calls.
std::unique_ptr<Routines> createRoutines(const std::shared_ptr<Device>& device, SharedContext context,
                                         CudaQueue& queue, std::size_t budget, int threads);

} // namespace tessera::cuda
