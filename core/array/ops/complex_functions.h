#pragma once

#include "core/array/graph/element.h"

namespace tessera::array {

/// The complex form of one of the IR's real functions, with the branch cuts of C and NumPy. On a cut, the
/// sign of a zero picks the side.
Element complexFunction(kernel::Op op, Element z);

} // namespace tessera::array
