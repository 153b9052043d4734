#pragma once

#include "core/base/host.h"
#include "core/device/routines.h"

namespace tessera::host {

/// The cotangents of real factors. `given` has that of each running product or, if `onlyLast`, that of each
/// line's whole product. Nothing is divided, and a result overflows or underflows only if its own value does.
void cotangentsOfFactors(Workers& workers, Lines lines, const void* factors, const void* given, bool onlyLast,
                         void* results);

} // namespace tessera::host
