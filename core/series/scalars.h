#pragma once

#include "core/kernel/builder.h"
#include "core/series/exact/host_arithmetic.h"

#include <map>

namespace tessera::series {

/// What a kernel computes in. One for double-double is built in f64, and then widened.
struct Arithmetic {
    Type real = Type::F64;
    bool wide = false;
    bool bounded =
        true; // else nothing is to read the bounds on errors, and those that cost time are left out

    /// The relative error of one rounding. Error bounds are counted in this unit.
    double unit() const { return wide ? 0x1p-102 : real == Type::F64 ? 0x1p-53 : 0x1p-24; }

    /// What an underflow can lose, in that unit.
    double underflow() const { return wide ? 0x1p-970 : real == Type::F64 ? 0x1p-1021 : 0x1p-125; }
};

/// A number or a truth value of the kernel being built, with what is known about it beforehand.
struct Scalar {
    enum class Kind : std::uint8_t {
        Constant, // part of the code
        Shared,   // equal for all simplices and known now, but read from a table: it depends on a parameter
        Varying,  // computed for each simplex
    };

    Scalar() = default;
    Scalar(double x) : number(x) {}
    Scalar(const DoubleDouble& x) : number(x) {}

    bool known() const { return kind != Kind::Varying; }
    bool constant() const { return kind == Kind::Constant; }
    bool is(double x) const { return constant() && number == x; }

    DoubleDouble number;
    int id = 0; // tells shared numbers apart, or names a varying one's kernel::Value
    Kind kind = Kind::Constant;
    bool negated = false; // of a varying value
};

/// Arithmetic on Scalars. What is known is computed now, in double-double, and only the rest becomes code.
/// Values are taken to be finite, so 0 * x and x - x are 0.
class Scalars {
public:
    Scalars(kernel::Builder& builder, Arithmetic arithmetic) : builder_(builder), arithmetic_(arithmetic) {}

    kernel::Builder& builder() { return builder_; }
    Arithmetic arithmetic() const { return arithmetic_; }
    Type real() const { return arithmetic_.real; }

    Scalar shared(const DoubleDouble& x);
    static Scalar varying(kernel::Value value);

    Scalar negate(const Scalar& a);
    Scalar add(const Scalar& a, const Scalar& b);
    Scalar subtract(const Scalar& a, const Scalar& b) { return add(a, negate(b)); }
    Scalar multiply(const Scalar& a, const Scalar& b);
    Scalar divide(const Scalar& a, const Scalar& b);
    Scalar abs(const Scalar& a);
    Scalar larger(const Scalar& a, const Scalar& b);

    /// a * b + c
    Scalar multiplyAdd(const Scalar& a, const Scalar& b, const Scalar& c);

    /// Any other operation of the kernel language.
    Scalar apply(kernel::Op op, const Scalar& a);
    Scalar apply(kernel::Op op, const Scalar& a, const Scalar& b);
    Scalar select(const Scalar& condition, const Scalar& a, const Scalar& b);

    kernel::Value value(const Scalar& x);
    kernel::Value condition(const Scalar& x);

    /// Appends to the kernel's table of numbers, and returns where they start.
    int tabulate(std::span<const DoubleDouble> numbers);
    kernel::BufferId table();

    /// Where the table holds one known number.
    int placeOf(const Scalar& x);

    /// Hands the table's contents to the builder.
    void finish();

private:
    Scalar computed(kernel::Op op, const Scalar& a, const Scalar& b = {});

    kernel::Builder& builder_;
    Arithmetic arithmetic_;
    int sharedCount_ = 0;
    std::optional<kernel::BufferId> table_;
    std::vector<DoubleDouble> numbers_;
    std::map<std::array<std::int64_t, 3>, int> places_; // by identityOf()
};

/// Equal for two known numbers only if they stay equal whatever the parameters are.
std::array<std::int64_t, 3> identityOf(const Scalar& known);

} // namespace tessera::series
