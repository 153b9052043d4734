#pragma once

#include "core/kernel/ir.h"

#include <string>

namespace tessera::kernel {

constexpr const char* entryPointName = "tessera_kernel";

/// For a kernel's position in a file of several: entryPointName for the first, then that with _2, and so on.
std::string entryPoint(std::size_t position);

/// How work items form a CUDA block or an OpenCL work group. The defaults suit any GPU.
struct Grouping {
    int size = 64;
    bool stageRows = true; // through shared memory, which takes barriers; else each item writes its own
    std::size_t sharedBytes = 32 << 10; // that a group may have
};

/// What a launch of emitSource()'s kernel takes.
struct Footprint {
    int threads = 1;              // in a group
    int items = 1;                // likewise
    std::size_t scratchBytes = 0; // of the device's memory, for a group
    std::size_t sharedBytes = 0;  // that hold a team's scratch if it fits, or the slots of a RowPlan
};

Footprint footprintOf(const Kernel& kernel, Grouping grouping);

/// The kernel as a CUDA C++ or OpenCL C source file.
///
/// The entry point takes (i64 first, i64 end, scratch, parameters...) and runs items `first` to `end`, in
/// whole groups as the Footprint has them.
std::string emitSource(const Kernel& kernel, Dialect dialect, Grouping grouping = {},
                       std::size_t position = 0);

/// Definitions of the kernel's tables, to append to its source for a reader who wants to launch it.
std::string emitTables(const Kernel& kernel, Dialect dialect);

} // namespace tessera::kernel
