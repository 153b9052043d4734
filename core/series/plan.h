#pragma once

#include "core/base/progress.h"
#include "core/device/device.h"
#include "core/series/problem.h"

#include <memory>

namespace tessera::series {

/// A problem as a kernel, with one row for each work item. Its arguments are rows of: coordinates and
/// columns, if it has any; coefficients; and a status. A status k > 0 means that a degree below k could not
/// be shown to be right.
struct Plan {
    kernel::Kernel kernel;
    Type real = Type::F64;       // of its arguments
    int width = 0;               // coefficients in each row, of all the results
    int columns = 0;             // that it reads: the problem's own, and then its GivenColumns
    std::size_t work = 0;        // about how many operations each row takes
    bool doubtsEveryRow = false; // as at a singularity, so that running it is no use
    std::shared_ptr<const Problem> problem;
};

/// Throws unless series of this order in so many variables are within the limits.
void validateOrder(int order, int variables, Type precision);

/// The values of parameters go into tables, so that the code stays the same when they change, unless one is a
/// whole exponent or decides a branch. Throws NotAnalyticError if the function has a singularity for all
/// rows, which is not removable for any of a sample of them.
Plan makePlan(const std::shared_ptr<const Problem>& problem, const Rows& rows, const CodeBudget& budget = {},
              const Progress& progress = {});

/// For rows that a plan leaves in doubt: in f64, or else `wide`, in double-double. Nothing if the kernel
/// would be past a limit.
std::optional<Plan> makeRerunPlan(const std::shared_ptr<const Problem>& problem, bool wide,
                                  const CodeBudget& budget, const Progress& progress = {});

} // namespace tessera::series
