#pragma once

#include "core/device/routines.h"
#include "gpu/opencl/handles.h"

/// What the module takes from Boost.Compute, which counts in 32 bits. The calls queue their work.
namespace tessera::opencl {

/// The largest work group that the library launches.
constexpr std::size_t boostGroupSize = 256;

/// Stable. The keys are unsigned, of `keyBytes` 4 or 8, and the values are of 4 bytes.
void sortByKey(cl_command_queue queue, std::size_t count, std::size_t keyBytes, const Buffer& keys,
               const Buffer& values);

/// The first `count` elements of one buffer into another.
void inclusiveScan(cl_command_queue queue, Scan scan, DType type, std::size_t count, const Buffer& from,
                   const Buffer& to);

} // namespace tessera::opencl
