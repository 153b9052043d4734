#pragma once

#include "gpu/cpu_jit/vector_unit.h"

namespace llvm {
class Function;
}

namespace tessera::cpu_jit {

/// Gives an empty EntryPoint the body of a serial kernel. That is scalar code, but for each Each, which takes
/// a vector of indices at a time.
void lowerSerial(const kernel::Kernel& kernel, const VectorUnit& unit, llvm::Function& function);

} // namespace tessera::cpu_jit
