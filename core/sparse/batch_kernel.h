#pragma once

#include "core/kernel/ir.h"
#include "core/sparse/batch_plan.h"

namespace tessera::sparse {

struct BatchForm {
    bool complex = false;
    int rightHandSides = 1;
    bool ownRightHandSides = false; // each member has its own

    bool operator==(const BatchForm&) const = default;
};

/// A work item refactors one matrix, solves, checks and refines. The arguments, all f64 and by rows, are the
/// values, b, x, and a report of two numbers: the backward error, infinite unless x is shown
/// right, and the number of refinements. Given the threads of a GPU's `warp`, a team takes each matrix.
kernel::Kernel buildBatchKernel(const BatchPlan& plan, BatchForm form, int warp = 0);

} // namespace tessera::sparse
