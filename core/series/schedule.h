#pragma once

#include "core/series/monomials.h"

namespace tessera::series {

/// out += left * right, by their places in the three parts.
struct ScheduledTerm {
    int out;
    int left;
    int right;
    bool loadsLeft = true; // else it is still in a register
    bool loadsRight = true;
};

/// The terms of a product, in an order that needs few loads and no more registers than AVX2 has. A sum stays
/// in its register from its first term to its last.
std::vector<ScheduledTerm> schedule(const PartProduct& product);

} // namespace tessera::series
