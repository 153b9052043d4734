#pragma once

#include "core/kernel/ir.h"

namespace tessera::kernel {

/// What an arithmetic operation means, for the interpreter and for folding constants.
/// `from` is the type of the first operand. Integers wrap around, and a real that an integer
/// type cannot hold converts to an unspecified value.
Cell apply(Op op, Type result, Type from, Cell a, Cell b = {}, Cell c = {});

/// What a Fold makes of its local and one more value.
Cell folded(Folding folding, Type type, Cell sofar, Cell x);

/// The value of `type` that stands for x.
Cell cellOf(Type type, double x);

/// An element of a buffer, where a bool takes one byte.
Cell readCell(Type type, const void* memory, std::int64_t index);
void writeCell(Type type, void* memory, std::int64_t index, Cell cell);

} // namespace tessera::kernel
