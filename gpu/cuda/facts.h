#pragma once

#include "core/device/facts.h"
#include "gpu/cuda/driver.h"

namespace tessera::cuda {

/// What deviceQuery shows. It opens no context. `runtime` is NVRTC's version, such as 13000.
std::vector<Fact> factsOf(const Driver& driver, CUdevice device, int runtime);

} // namespace tessera::cuda
