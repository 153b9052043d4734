#pragma once

#include "core/kernel/ir.h"

#include <string>

namespace tessera::kernel {

constexpr const char* entryPointName = "tessera_kernel";

/// For a kernel's position in a file of several: entryPointName for the first, then that with _2, and so on.
std::string entryPoint(std::size_t position);

/// How work items form a CUDA block or an OpenCL work group. The defaults suit a GPU.
struct Grouping {
    int size = 64;
    bool stageRows = true; // through shared memory, which takes barriers; else each item writes its own
};

/// The kernel as a CUDA C++ or OpenCL C source file.
///
/// The entry point takes (i64 first, i64 end, scratch, parameters...) and runs items `first` to `end`,
/// one for each thread, in whole groups. Scratch holds Kernel::scratchSize elements for each thread.
std::string emitSource(const Kernel& kernel, Dialect dialect, Grouping grouping = {},
                       std::size_t position = 0);

/// Definitions of the kernel's tables, to append to its source for a reader who wants to launch it.
std::string emitTables(const Kernel& kernel, Dialect dialect);

} // namespace tessera::kernel
