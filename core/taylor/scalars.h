#pragma once

#include "core/kernel/builder.h"

#include <map>

namespace tessera::taylor {

/// A number or a truth value of the kernel being built, with what is known about it beforehand.
struct Scalar {
    enum class Kind : std::uint8_t {
        Constant, // part of the code
        Shared,   // equal for all simplices and known now, but read from a table: it depends on a parameter
        Varying,  // computed for each simplex
    };

    Scalar() = default;
    Scalar(double x) : number(x) {}

    bool known() const { return kind != Kind::Varying; }
    bool is(double x) const { return kind == Kind::Constant && number == x; }

    double number = 0;
    int id = 0; // tells shared numbers apart, or names a varying one's kernel::Value
    Kind kind = Kind::Constant;
    bool negated = false; // of a varying value
};

/// Arithmetic on Scalars. What is known is computed now, in f64, and only the rest becomes code.
/// Values are taken to be finite, so 0 * x and x - x are 0.
class Scalars {
public:
    Scalars(kernel::Builder& builder, Type real) : builder_(builder), real_(real) {}

    kernel::Builder& builder() { return builder_; }
    Type real() const { return real_; }

    Scalar shared(double x);
    static Scalar varying(kernel::Value value);

    Scalar negate(const Scalar& a);
    Scalar add(const Scalar& a, const Scalar& b);
    Scalar subtract(const Scalar& a, const Scalar& b) { return add(a, negate(b)); }
    Scalar multiply(const Scalar& a, const Scalar& b);
    Scalar divide(const Scalar& a, const Scalar& b);

    /// a * b + c
    Scalar multiplyAdd(const Scalar& a, const Scalar& b, const Scalar& c);

    /// Any other operation of the kernel language.
    Scalar apply(kernel::Op op, const Scalar& a);
    Scalar apply(kernel::Op op, const Scalar& a, const Scalar& b);
    Scalar select(const Scalar& condition, const Scalar& a, const Scalar& b);

    kernel::Value value(const Scalar& x);
    kernel::Value condition(const Scalar& x);

    /// Appends to the kernel's table of numbers, and returns where they start.
    int tabulate(std::span<const double> numbers);
    kernel::BufferId table();

    /// Hands the table's contents to the builder.
    void finish();

private:
    Scalar derived(double x, const Scalar& a, const Scalar& b);

    kernel::Builder& builder_;
    Type real_;
    int sharedCount_ = 0;
    std::optional<kernel::BufferId> table_;
    std::vector<double> numbers_;
    std::map<int, int> tabulated_; // a shared number's position
};

} // namespace tessera::taylor
