#pragma once

#include "core/base/progress.h"
#include "core/base/simplex_set.h"
#include "core/device/device.h"
#include "core/taylor/expansion.h"

namespace tessera::taylor {

/// A way in which a formula can fail for some simplex.
struct Hazard {
    lang::Span span;
    std::string_view reason;
    bool dependsOnU = false;

    /// Such as "'norm(u)' is not analytic at u = (0, 0): it takes the square root of zero or less".
    std::string describe(const Expansion& expansion, int dimension) const;

    [[noreturn]] void raise(const Expansion& expansion, int dimension) const;
};

/// An expansion as a kernel, with one simplex for each work item. Its arguments are rows of:
/// vertices; per-simplex parameters, if it uses any; coefficients; and a status, if it has hazards.
struct Plan {
    kernel::Kernel kernel;
    std::vector<std::string> columns; // the per-simplex parameters
    std::vector<Hazard> hazards;      // status k > 0 means hazards[k - 1]
    int width = 0;                    // coefficients for each simplex
    std::size_t work = 0;             // about how many operations each simplex takes
    std::vector<std::string> warnings;
};

/// Only the simplices' shape and the names of their parameters matter. Values of the point and the
/// parameters go into tables, so that the code stays the same when they change, unless the point
/// becomes the origin or a parameter is an index, a count or a whole exponent. In an adjustable
/// expansion, only an index or a count changes the code.
Plan makePlan(const Expansion& expansion, const SimplexSet& simplices, const CodeBudget& budget = {},
              const Progress& progress = {});

} // namespace tessera::taylor
