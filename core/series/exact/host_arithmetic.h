#pragma once

#include "core/kernel/double_double.h"
#include "core/kernel/ir.h"

namespace tessera::series {

using kernel::DoubleDouble;

struct HostResult {
    DoubleDouble number; // right to 2^-100, unless it underflows; a truth value is 0 or 1
    bool exact = false;
};

/// An operation of the kernel language on numbers that are known before the kernel runs.
HostResult computeOnHost(kernel::Op op, const DoubleDouble& a, const DoubleDouble& b = 0);

} // namespace tessera::series
