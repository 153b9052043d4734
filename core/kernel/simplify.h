#pragma once

#include "core/kernel/ir.h"

namespace tessera::kernel {

/// Drops every instruction that no store depends on, and renumbers the rest.
void removeDeadCode(Kernel& kernel);

} // namespace tessera::kernel
