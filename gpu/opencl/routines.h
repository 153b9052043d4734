#pragma once

#include "core/device/routines.h"
#include "gpu/opencl/handles.h"

namespace tessera::opencl {

/// Sorts and scans on the device, and the rest on the host. `commands` is what `queue` runs on.
std::unique_ptr<Routines> createRoutines(std::shared_ptr<Device> device, Queue& queue,
                                         cl_command_queue commands, int threads);

} // namespace tessera::opencl
