#pragma once

#include "core/kernel/builder.h"
#include "core/kernel/double_double.h"

#include <map>

namespace tessera::kernel {

/// A double-double number of the kernel being built. Without `low`, it is a plain f64.
struct Pair {
    Value high;
    Value low{};
};

/// Double-double arithmetic as kernel IR, after Joldes, Muller and Popescu (2017). Each operation is right
/// to 2^-102 of its result, on a device whose Op::Fma rounds once.
class Pairs {
public:
    explicit Pairs(Builder& builder) : b_(builder) {}

    Builder& builder() { return b_; }
    Value number(double x) { return b_.constant(Type::F64, x); }
    Pair constant(const DoubleDouble& x) { return {number(x.high), x.low == 0 ? Value{} : number(x.low)}; }
    Value lowOf(const Pair& a) { return a.low ? a.low : number(0); }

    /// A table with these contents, which the kernel holds once however often it is asked for.
    BufferId table(const std::vector<double>& contents);

    Pair negate(const Pair& a);
    Pair abs(const Pair& a);
    Pair add(const Pair& a, const Pair& b);
    Pair subtract(const Pair& a, const Pair& b) { return add(a, negate(b)); }
    Pair multiply(const Pair& a, const Pair& b);
    Pair divide(const Pair& a, const Pair& b);
    Pair sqrt(const Pair& a);
    Pair floor(const Pair& a);

    /// a * b + c, right only to 2^-102 of the larger term, which saves half of the work.
    Pair multiplyAdd(const Pair& a, const Pair& b, const Pair& c);

    /// Times a power of two.
    Pair scale(const Pair& a, Value power);

    /// Less, LessEqual or Equal.
    Value compare(Op op, const Pair& a, const Pair& b);
    Pair select(Value condition, const Pair& a, const Pair& b);

private:
    Pair exactSum(Value a, Value b);
    Pair normalized(Value large, Value small);
    Pair product(const Pair& a, const Pair& b);

    Builder& b_;
    std::map<std::vector<double>, BufferId> tables_;
};

/// The functions from Op::Exp to Op::Erf, and Op::Pow of `a` and `p`. They are right to 2^-98 of the result
/// for an argument within 2^-101 of the given one, and Erf and Pow to 2^-91. What is out of reach gives NaN.
Pair applyToPairs(Pairs& pairs, Op op, const Pair& a, const Pair& p = {});

} // namespace tessera::kernel
