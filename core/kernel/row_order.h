#pragma once

#include "core/kernel/ir.h"

/// A GPU thread cannot hold a long row in its registers, so the row's columns should be made in turn.
namespace tessera::kernel {

/// The StoreRow of more than `columns` values, if the kernel has one and is a straight run without scratch.
Value longRowOf(const Kernel& kernel, int columns);

/// The body of such a kernel in a new order: what the first column needs, then what the second needs, and so
/// on. Whatever no column needs comes as soon as its operands are there, and the stores come last.
Region orderedByColumns(const Kernel& kernel, Value store);

} // namespace tessera::kernel
