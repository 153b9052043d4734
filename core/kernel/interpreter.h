#pragma once

#include "core/kernel/ir.h"

#include <span>

namespace tessera::kernel {

/// Runs work items `begin` to `end`, one instruction at a time. There is one word for each parameter.
/// Scratch starts as NaN for each item, so that reading it before writing it shows.
void interpret(const Kernel& kernel, std::span<const Word> arguments, std::int64_t begin, std::int64_t end);

} // namespace tessera::kernel
