#pragma once

#include "core/array/graph/array.h"

/// Decides which parts of an expression share a kernel. No result depends on that.
namespace tessera::array {

/// What a buffer or a number adds to an expression's weight, so that a kernel's arguments are bounded too.
constexpr int argumentWeight = 8;

/// Evaluates the operands of a new array if its expression has grown too large for one kernel, or waits for
/// too many routines.
void keepSmall(const Array& x);

/// Evaluates what is worth storing in the expressions of arrays that a kernel is about to read whole.
/// Returns the operations that an element of each takes, in all.
double prepareToRead(const std::vector<Array>& arrays);

} // namespace tessera::array
