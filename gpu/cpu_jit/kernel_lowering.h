#pragma once

#include "gpu/cpu_jit/vector_unit.h"

namespace llvm {
class Module;
}

namespace tessera::cpu_jit {

/// Runs items `begin` to `end`. Scratch holds one vector, aligned, for each scratch element.
using EntryPoint = void (*)(const kernel::Word* words, std::int64_t begin, std::int64_t end, void* scratch);

/// Adds the kernel to the module as an EntryPoint, with one work item in each SIMD lane.
/// The result is meant to go straight to code generation, without optimisation passes.
void lower(const kernel::Kernel& kernel, const std::string& name, const VectorUnit& unit,
           llvm::Module& module);

/// Adds the contents of the kernel's tables as constants, for a reader who wants to call it.
void defineTables(const kernel::Kernel& kernel, llvm::Module& module);

} // namespace tessera::cpu_jit
