#pragma once

#include "core/kernel/rounds.h"
#include "core/sparse/batch_plan.h"

namespace tessera::sparse {

/// A BatchPlan for a team, by the levels of its elimination. Each sum of the rounds is
/// out = (out - its terms) * slot `extra`, where a term's left factor is a slot. In the factorisation `out`
/// and the right factors are slots too, and in a solve they are unknowns.
struct BatchLevels {
    /// As an `extra`: the result is a pivot, whose reciprocal is kept.
    static constexpr int pivot = -1;

    explicit BatchLevels(const BatchPlan& plan);

    /// For each slot of L, U and the pivots, the entry of A that it starts as, or -1 for 0.
    std::vector<int> sources;

    kernel::Rounds rounds;
    int firstOfSolve = 0; // the rounds before it factor
    int end = 0;
};

} // namespace tessera::sparse
