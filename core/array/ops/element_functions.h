#pragma once

#include "core/array/graph/element.h"

namespace tessera::array {

/// Whether function() takes a complex number.
bool hasComplexForm(kernel::Op op);

/// One of the IR's real functions, on a real or complex element.
Element function(kernel::Op op, Element x);

/// For reals and complex numbers.
Element power(Element x, Element y);

} // namespace tessera::array
