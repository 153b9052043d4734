#pragma once

#include "core/device/device.h"
#include "gpu/cuda/driver.h"

namespace tessera::cuda {

/// Throws DeviceError unless the function is as `source` describes it, as far as the driver tells: it knows
/// the number and sizes of the parameters, but not their types.
void checkSignature(const Context& context, CUfunction function, const SourceKernel& source);

} // namespace tessera::cuda
