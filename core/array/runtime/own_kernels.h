#pragma once

#include "core/array/graph/array.h"
#include "core/kernel/builder.h"

/// Kernels of the caller's own, which run on the buffers of arrays without a copy.
namespace tessera::array {

/// A new array, which the kernel must fill.
struct Result {
    DType type;
    Shape shape;
};

/// An array for an input, a single number for a scalar, or a Result for an output. A complex array is a
/// buffer of its parts.
using KernelArgument = std::variant<Array, Result>;

/// Both run `items` work items, with an argument for each parameter that is not a table, and return the
/// results in order. Throws InputError if an argument does not suit its parameter. Nothing checks the
/// kernel's own indices.
///
/// This one takes CUDA C++ or OpenCL C, for an engine on that kind of device.
std::vector<Array> launch(const SourceKernel& kernel, std::int64_t items,
                          const std::vector<KernelArgument>& arguments);

/// This one takes what a kernel::Builder made, and runs on every device.
std::vector<Array> launch(const kernel::Kernel& kernel, std::int64_t items,
                          const std::vector<KernelArgument>& arguments);

} // namespace tessera::array
