#pragma once

#include "gpu/opencl/handles.h"

namespace tessera::opencl {

/// Throws DeviceError unless the program, built from `source` with -cl-kernel-arg-info, has the entry point
/// that `source` describes. A driver may crash on a number where it expects a buffer.
void checkSignature(cl_program program, cl_device_id device, const SourceKernel& source);

} // namespace tessera::opencl
