#pragma once

#include "core/base/progress.h"
#include "core/base/simplex_set.h"
#include "core/device/device.h"
#include "core/taylor/expansion.h"
#include "core/taylor/formula.h"

namespace tessera::taylor {

/// An expansion as a kernel, with one simplex for each work item. Its arguments are rows of: vertices;
/// per-simplex parameters, if it uses any; coefficients; and a status. A status k > 0 means that a degree
/// below k could not be shown to be right.
struct Plan {
    kernel::Kernel kernel;
    Type real = Type::F64;            // of its arguments
    std::vector<std::string> columns; // the per-simplex parameters
    int width = 0;                    // coefficients for each simplex
    std::size_t work = 0;             // about how many operations each simplex takes
    bool doubtsEveryRow = false;      // as at a singularity, so that running it is no use
    std::shared_ptr<const Formula> formula;
};

/// The kernel depends only on the simplices' shape and the names of their parameters. Values of the point and
/// the parameters go into tables, so that the code stays the same when they change, unless the point becomes
/// the origin or a parameter is an index, a count or a whole exponent. In an adjustable expansion, only an
/// index or a count changes the code. Throws NotAnalyticError if the formula has a singularity for all
/// simplices, which is not removable for any of a sample of them.
Plan makePlan(const Expansion& expansion, const SimplexSet& simplices, const CodeBudget& budget = {},
              const Progress& progress = {});

/// For rows that a plan leaves in doubt: in f64, or else `wide`, in double-double. Nothing if the kernel
/// would be past a limit.
std::optional<Plan> makeRerunPlan(const Expansion& expansion, const Formula& formula, SimplexShape shape,
                                  bool wide, const CodeBudget& budget, const Progress& progress = {});

} // namespace tessera::taylor
