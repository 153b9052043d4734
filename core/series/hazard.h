#pragma once

#include "core/series/problem.h"

#include <string>

namespace tessera::series {

/// Why a function has no series for some row.
struct Hazard {
    lang::Origin origin;
    std::string reason;
    bool dependsOnU = false;
    std::string remedy{}; // given where it may have one, which could not be computed

    /// Such as "'norm(u)' is not analytic at u = (0, 0): it takes the square root of zero".
    std::string describe(const Problem& problem) const;

    /// Throws NotAnalyticError, or InputError for a function that is not a script's.
    [[noreturn]] void raise(const Problem& problem) const;
};

/// For a root whose search ended at a place that begins with these numbers.
Hazard hazardOf(Fault fault, std::span<const double> place, const lang::Origin& origin);

} // namespace tessera::series
