#pragma once

#include "core/array/graph/node.h"
#include "core/array/ops/elementwise.h"

/// What the element-wise functions share.
namespace tessera::array {

bool allWeak(const Arrays& arrays);
Shape commonShape(const Arrays& arrays);

/// Python's own bools count as integers, and NumPy's where logic has no meaning.
DType numberType(const Arrays& operands, bool hasLogic = false);

/// A number is converted on the host, so that the kernel sees only the type it works in. Integers that become
/// reals get a node for that, which a rewrite may take up.
Array asArgument(const Array& x, DType type);

/// The type of an element-wise result. It is a plain number if the operands are, with the largest of their
/// bounds.
ArrayType typeFor(const Arrays& operands, DType result);

/// z = f(x, y) under grad. `g` is the cotangent of z, and that of operand `k` is wanted.
struct Slope {
    const Array& x;
    const Array& y;
    const Array& z;
    const Array& g;
    int k;
};

/// A cotangent, or none if the derivative is zero.
using Cotangent = std::optional<Array>;

/// The rules of a function of one or two elements. A function of one gets it twice.
struct ElementRule {
    std::string_view name;
    Element (*lower)(Element x, Element y);
    Cotangent (*pullback)(const Slope& at) =
        nullptr; // none if its result is not inexact, or is constant in pieces
    Term (*series)(const Term& x, const Term& y) = nullptr;
};

/// Such a function of operands that are converted to `type`.
struct Elementwise {
    const ElementRule* rule;
    DType type;

    std::string_view name() const { return rule->name; }
    auto attributes() const { return std::tie(rule, type); }
    bool hasSeries() const { return rule->series != nullptr; }
    Term term(const Terms& x) const { return rule->series(x.front(), x.back()); }
    Element map(Emitter& emitter, std::span<const Element> e) const;
    Cotangent pullback(const Reverse& reverse, int k) const;
};

Array apply(const ElementRule& rule, const Arrays& operands, DType type, ArrayType result,
            Effort effort = {});
Array apply(const ElementRule& rule, const Arrays& operands, DType type, DType result, Effort effort = {});

/// x, through which grad passes nothing back. It suits a shift that cancels in the result.
Array heldFixed(const Array& x);

// The primitives that rewrite.cpp looks for.
extern const ElementRule absRule;
extern const ElementRule multiplyRule;
extern const ElementRule lessRule;
extern const ElementRule lessEqualRule;

/// The second operand where the first, a bool, is true, and else the third.
struct Where {
    static constexpr std::string_view name = "where";
    DType type;

    auto attributes() const { return type; }
    Element map(Emitter& emitter, std::span<const Element> e) const;
    static Array pullback(const Reverse& reverse, int) { return reverse.g(); }
    static Array takenWhere(const Arrays& operands, int k) { return k == 1 ? operands[0] : ~operands[0]; }
    static Term term(const Terms& x) { return select(x[0], x[1], x[2]); }
};

/// x^n by repeated squaring.
struct WholePower {
    static constexpr std::string_view name = "power";
    DType type;
    std::int64_t n;

    auto attributes() const { return std::tie(type, n); }
    Element map(Emitter& emitter, std::span<const Element> e) const;
    Cotangent pullback(const Reverse& reverse, int) const;
    Term term(const Terms& x) const { return power(x[0], x[0].like(static_cast<double>(n))); }
};

} // namespace tessera::array
