#pragma once

#include "core/kernel/ir.h"

namespace tessera::kernel {

/// The same kernel with its f64 arithmetic done in double-double. It reads and writes rows, and still takes
/// and gives f64. Each of its f64 tables holds the high parts of its numbers, and then the low parts.
Kernel widen(const Kernel& kernel);

} // namespace tessera::kernel
