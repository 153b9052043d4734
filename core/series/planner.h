#pragma once

#include "core/series/plan.h"
#include "core/series/scalars.h"

namespace tessera::series {

/// How one kernel for a formula is to be built.
struct PlannerSettings {
    Arithmetic arithmetic;
    CodeBudget budget;
    int nextDegrees = 0;  // past the order, whose size the check may use
    int spareDegrees = 0; // past those, which quotients of zero by zero may use up
};

struct Planned {
    Plan plan;
    bool wantsSpareDegrees = false;
};

/// How a kernel holds its series.
struct Layout {
    bool unrolled = false; // all in registers
    int team = 1;          // threads for each row
};

/// Calls `write` with one layout after another, the fastest first, until it does not throw that the kernel is
/// too long for that. `abreast` series are worked on at a time.
void inBestLayout(const Problem& problem, const CodeBudget& budget, int abreast, bool mayUnroll,
                  const std::function<void(Layout)>& write);

/// The kernel that reads a row, expands the problem's results, checks them and writes them.
Planned planKernel(const Problem& problem, const PlannerSettings& settings, const Progress& progress);

} // namespace tessera::series
