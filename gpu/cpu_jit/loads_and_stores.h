#pragma once

#include "gpu/cpu_jit/item_step.h"

namespace tessera::cpu_jit {

/// Lowers a load or a store of any kind.
void lowerAccess(Step& step, kernel::Value value);

} // namespace tessera::cpu_jit
