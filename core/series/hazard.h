#pragma once

#include "core/series/problem.h"

#include <string_view>

namespace tessera::series {

/// Why a function has no series for some row.
struct Hazard {
    lang::Origin origin;
    std::string_view reason;
    bool dependsOnU = false;
    bool undecided = false; // it may have one, but no precision within the limit could tell

    /// Such as "'norm(u)' is not analytic at u = (0, 0): it takes the square root of zero".
    std::string describe(const Problem& problem) const;

    /// Throws NotAnalyticError, or InputError for a function that is not a script's.
    [[noreturn]] void raise(const Problem& problem) const;
};

} // namespace tessera::series
