#pragma once

#include "core/array/graph/node.h"

namespace tessera::array {

/// A better way to an operation's result, if one of the rules of rewrite.cpp knows it. All the algebra that
/// is done on arrays is there.
std::optional<Array> rewritten(const Operation& operation, const std::vector<Operand>& operands);

} // namespace tessera::array
