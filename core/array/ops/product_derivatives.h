#pragma once

#include "core/array/graph/array.h"

/// The derivatives of prod and cumprod, of any order. Factors may be 0, and a derivative overflows or
/// underflows only if its own value does.
namespace tessera::array {

/// The cotangent of the factors along the last axis. `g` is that of their running products or, if its last
/// axis has length 1, that of their whole product.
Array cotangentOfFactors(const Array& factors, const Array& g);

} // namespace tessera::array
