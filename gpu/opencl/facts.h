#pragma once

#include "core/device/facts.h"
#include "gpu/opencl/handles.h"

namespace tessera::opencl {

/// What clinfo shows.
std::vector<Fact> factsOf(cl_device_id device);

} // namespace tessera::opencl
