#pragma once

#include "core/taylor/expansion.h"

#include <string_view>

namespace tessera::taylor {

/// Why a formula has no series for some simplex.
struct Hazard {
    lang::Span span;
    std::string_view reason;
    bool dependsOnU = false;
    bool undecided = false; // it may have one, but no precision within the limit could tell

    /// Such as "'norm(u)' is not analytic at u = (0, 0): it takes the square root of zero".
    std::string describe(const Expansion& expansion, int dimension) const;

    [[noreturn]] void raise(const Expansion& expansion, int dimension) const;
};

} // namespace tessera::taylor
