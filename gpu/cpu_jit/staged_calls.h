#pragma once

#include "core/kernel/ir.h"

namespace tessera::cpu_jit {

/// A kernel that works through a table of calls has more code than the processor can hold decoded. So it
/// runs in stages, each of which takes several vectors of items in turn, and so does each call.
struct Stage {
    kernel::Region values;
    bool isCallLoop = false;            // one uniform loop around a switch, whose cases touch only scratch
    std::vector<kernel::Value> taken{}; // non-uniform values of earlier stages that this one uses
    std::vector<kernel::Value> kept{};  // and its own that later ones use
};

/// One stage if the kernel has no such loop.
std::vector<Stage> stagesOf(const kernel::Kernel& kernel);

} // namespace tessera::cpu_jit
