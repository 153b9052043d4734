#pragma once

#include "gpu/host/step.h"

namespace tessera::host {

/// Lowers a load or a store of any kind.
void lowerAccess(Step& step, kernel::Value value);

} // namespace tessera::host
