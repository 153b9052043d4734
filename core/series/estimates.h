#pragma once

#include "core/series/scalars.h"

namespace tessera::series {

/// A number with a bound on its error: it is within relative * |value| + absolute of what exact arithmetic
/// would give, counted in Arithmetic::unit(). An `absolute` of NaN means that nothing can be said.
struct Estimate {
    Estimate() = default;
    Estimate(double x) : value(x) {}

    bool exact() const { return relative == 0 && absolute.is(0); }
    bool known() const { return value.known() && absolute.known(); }
    bool is(double x) const { return value.is(x) && exact(); }

    Scalar value;
    double relative = 0; // fixed when the kernel is built, so it costs nothing to carry along
    Scalar absolute;
    int id = 0; // equal for the same true number, and opposite for its negative; 0 for a plain constant
};

/// Arithmetic on Estimates. Bounds are of first order, and are given up where the second could matter.
class Estimates {
public:
    explicit Estimates(Scalars& scalars) : s_(scalars), arithmetic_(scalars.arithmetic()) {}

    /// The relative error of an operation on known numbers.
    static constexpr double hostRounding = 0x1p-100;

    Scalars& scalars() { return s_; }

    /// With these bounds. Without any, it serves for an input, or where any number near by would do.
    Estimate make(const Scalar& value, double relative = 0, const Scalar& absolute = 0);
    Estimate pi();

    /// The whole bound.
    Scalar error(const Estimate& x);

    /// At least the size of both the computed number and the true one.
    Scalar size(const Estimate& x);

    /// x as a kernel holds it, which rounds a known number.
    Estimate inKernel(Estimate x);

    /// What an underflow of this result of a product may have cost.
    double underflowOf(const Scalar& result) const;

    /// Whether x's error is far less than its distance from zero.
    Scalar isClearOfZero(const Estimate& x) { return isClear(s_.abs(x.value), error(x)); }

    Estimate negate(Estimate a);
    Estimate add(const Estimate& a, const Estimate& b);
    Estimate subtract(const Estimate& a, const Estimate& b) { return add(a, negate(b)); }
    Estimate multiply(const Estimate& a, const Estimate& b);
    Estimate divide(const Estimate& a, const Estimate& b);
    Estimate power(const Estimate& a, const Estimate& p);

    /// a * b + c
    Estimate multiplyAdd(const Estimate& a, const Estimate& b, const Estimate& c);

    /// A function that formulas can call.
    Estimate apply(kernel::Op op, const Estimate& x);

    Estimate select(const Scalar& condition, const Estimate& a, const Estimate& b);

private:
    struct Operands {
        Estimate a;
        Estimate b;
        double rounding; // of the result, relative to it
    };

    Operands prepare(kernel::Op op, const Estimate& a, const Estimate& b, double rounding = 1);
    Estimate addPlainly(const Estimate& a, const Estimate& b);
    std::vector<Estimate> termsOf(const Estimate& x) const;
    Scalar isClear(const Scalar& distance, const Scalar& error);
    Scalar onlyIf(const Scalar& condition, const Scalar& error);
    Scalar carried(kernel::Op op, const Estimate& x, const Scalar& y);

    Scalars& s_;
    Arithmetic arithmetic_;
    int count_ = 0;
    std::map<int, std::vector<Estimate>> sums_; // the terms of short sums, by id
};

} // namespace tessera::series
