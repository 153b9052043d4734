#pragma once

#include "core/array/element.h"

namespace tessera::array {

/// Whether function() takes a complex number.
bool hasComplexForm(kernel::Op op);

/// One of the IR's real functions, on a real or complex element.
Element function(kernel::Op op, Element x);

/// For reals and complex numbers.
Element power(Element x, Element y);

/// x with the sign of `sign`, which may be that of a zero.
Element copySign(Element x, Element sign);

} // namespace tessera::array
