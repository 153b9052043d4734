#pragma once

#include "core/base/host_array.h"
#include "core/kernel/builder.h"

namespace tessera::array {

/// One element of an array, in a kernel that is being built. Its operators add to the kernel, and need
/// operands of one type; a plain number takes the type of the other operand.
struct Element {
    kernel::Builder* builder = nullptr;
    kernel::Value real{};
    kernel::Value imag{}; // if complex

    DType dtype() const;
    Element realPart() const { return {builder, real}; }
    Element imagPart() const { return imag ? Element{builder, imag} : like(0); }

    /// A constant of this type.
    Element like(double x) const;
};

Element constant(kernel::Builder& builder, DType type, double x);
Element complexOf(Element real, Element imag);

/// An operation of the IR, on elements that are not complex.
Element call(kernel::Op op, Element x, Element y = {});

/// As NumPy's astype on x86: a real that an integer cannot hold becomes the lowest integer.
Element cast(Element x, DType type);

/// Faster than cast(), for a real that is known to fit.
Element truncate(Element x, DType integer);

/// The bits of a real as an integer of its size, or the other way round.
Element reinterpret(Element x);

Element select(Element condition, Element x, Element y);

/// On bools, + is "or" and * is "and". Integer division rounds towards 0, and needs a divisor above 0.
Element operator+(Element x, Element y);
Element operator-(Element x, Element y);
Element operator*(Element x, Element y);
Element operator/(Element x, Element y);
Element operator-(Element x);
Element operator<(Element x, Element y);
Element operator<=(Element x, Element y);
Element operator==(Element x, Element y);
Element operator&(Element x, Element y);
Element operator|(Element x, Element y);
Element operator^(Element x, Element y);
Element operator~(Element x);

// clang-format off
inline Element operator+(Element x, double y) { return x + x.like(y); }
inline Element operator-(Element x, double y) { return x - x.like(y); }
inline Element operator*(Element x, double y) { return x * x.like(y); }
inline Element operator/(Element x, double y) { return x / x.like(y); }
inline Element operator-(double x, Element y) { return y.like(x) - y; }
inline Element operator/(double x, Element y) { return y.like(x) / y; }
inline Element operator<(Element x, double y) { return x < x.like(y); }
inline Element operator>(Element x, double y) { return x.like(y) < x; }
inline Element operator>=(Element x, double y) { return x.like(y) <= x; }
inline Element operator==(Element x, double y) { return x == x.like(y); }
// clang-format on

Element isNan(Element x);

/// Whether the two have the same bits, which tells -0 from 0 and finds a NaN equal to itself.
Element isIdentical(Element x, Element y);

/// NaN wins in both.
Element minimum(Element x, Element y);
Element maximum(Element x, Element y);

/// What a reduction starts from, and what it makes of one more element.
Element neutralOf(kernel::Builder& builder, kernel::Folding folding, DType type);
Element foldedIn(kernel::Folding folding, Element sofar, Element x);
/// The absolute value, which is real for a complex number.
Element magnitude(Element x);

/// The size of x with the sign of the other, which may be that of a zero.
Element copySign(Element x, Element sign);

/// Each part times a real. Unlike a complex product, it makes no NaN beside an infinite part.
Element timesReal(Element x, Element factor);

/// Python's // and %. An integer divided by 0 gives 0, as in NumPy.
Element floorDivide(Element x, Element y);
Element modulo(Element x, Element y);

/// x^n by repeated squaring, for n from 0 up.
Element wholePower(Element x, std::int64_t n);

} // namespace tessera::array
