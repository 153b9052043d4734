#pragma once

#include "core/series/monomials.h"
#include "core/series/scalars.h"

#include <compare>
#include <functional>

namespace tessera::series {

/// A short piece of straight code that works on scratch at offsets given at run time.
struct Routine {
    enum class Kind : std::uint8_t {
        Assign,     // out = left * right, where left is one number
        Accumulate, // out += left * right
        Fill,       // out[i] = left[i]
        ScaleEach,  // out[i] = left[i] * right[i]
        AddSizes,   // out[0] += the sum of |right[i]|
        Largest,    // out[0] = the largest of out[0] and left[i] * |right[i]|
    };

    Kind kind = Kind::Accumulate;
    bool leftInTable = false; // else in scratch
    int variables = 2;        // the shape, as in PartProduct; from Fill on, there are q + 1 entries
    int p = 0;
    int q = 0;

    auto operator<=>(const Routine&) const = default;

    bool measures() const { return kind == Kind::AddSizes || kind == Kind::Largest; }

    PartProduct product() const { return {variables, p, q}; }

    /// Roughly how many operations its code has.
    std::size_t cost() const { return product().terms() + product().outSize(); }
};

/// A routine, and where its operands lie.
struct Call {
    Routine routine;
    int out = 0;
    int left = 0;
    int right = 0;
};

/// Cuts a call of any size into calls of at most `limit` terms, leaving out those that multiply by zero.
/// The supports describe the call's own operands.
void cut(const Call& call, const Support& left, const Support& right, std::size_t limit,
         const std::function<void(const Call&)>& visit);

void emit(const Routine& routine, Scalars& scalars, kernel::Value out, kernel::Value left,
          kernel::Value right);

} // namespace tessera::series
