#include "core/taylor/scalars.h"

#include "core/kernel/arithmetic.h"

#include <cmath>

namespace tessera::taylor {
namespace {

using kernel::Op;

bool isLogical(Op op)
{
    return op == Op::And || op == Op::Or || op == Op::Not;
}

double compute(Op op, double a, double b)
{
    const Type from = isLogical(op) ? Type::Bool : Type::F64;
    const bool truth = isLogical(op) || op == Op::Less || op == Op::LessEqual || op == Op::Equal;
    const kernel::Cell result = kernel::apply(op, truth ? Type::Bool : Type::F64, from,
                                              kernel::cellOf(from, a), kernel::cellOf(from, b));
    return truth ? static_cast<double>(result.integer) : result.real;
}

Scalar withSign(Scalar x, bool negated)
{
    x.negated = negated;
    return x;
}

} // namespace

Scalar Scalars::shared(double x)
{
    Scalar result(x);
    result.kind = Scalar::Kind::Shared;
    result.id = ++sharedCount_;
    return result;
}

Scalar Scalars::varying(kernel::Value value)
{
    Scalar result;
    result.kind = Scalar::Kind::Varying;
    result.id = value.id;
    return result;
}

Scalar Scalars::derived(double x, const Scalar& a, const Scalar& b)
{
    return a.kind == Scalar::Kind::Constant && b.kind == Scalar::Kind::Constant ? Scalar(x) : shared(x);
}

Scalar Scalars::negate(const Scalar& a)
{
    return a.known() ? derived(0 - a.number, a, a) : withSign(a, !a.negated);
}

Scalar Scalars::add(const Scalar& a, const Scalar& b)
{
    if (a.is(0) || b.is(0))
        return a.is(0) ? b : a;
    if (a.known() && b.known())
        return derived(a.number + b.number, a, b);
    if (a.negated == b.negated)
        return withSign(varying(builder_.add(value(withSign(a, false)), value(withSign(b, false)))),
                        a.negated);
    if (a.negated)
        return add(b, a);
    if (!a.known() && a.id == b.id)
        return 0;
    return varying(builder_.sub(value(a), value(withSign(b, false))));
}

Scalar Scalars::multiply(const Scalar& a, const Scalar& b)
{
    if (a.is(0) || b.is(0))
        return 0;
    if (a.is(1) || a.is(-1))
        return a.is(1) ? b : negate(b);
    if (b.is(1) || b.is(-1))
        return multiply(b, a);
    if (a.known() && b.known())
        return derived(a.number * b.number, a, b);
    return withSign(varying(builder_.mul(value(withSign(a, false)), value(withSign(b, false)))),
                    a.negated != b.negated);
}

Scalar Scalars::divide(const Scalar& a, const Scalar& b)
{
    int exponent = 0;
    if (b.kind == Scalar::Kind::Constant && std::fabs(std::frexp(b.number, &exponent)) == 0.5 &&
        std::abs(exponent) < 100)
        return multiply(a, 1 / b.number); // exact
    return a.is(0) ? a : apply(Op::Div, a, b);
}

Scalar Scalars::multiplyAdd(const Scalar& a, const Scalar& b, const Scalar& c)
{
    const auto trivial = [](const Scalar& x) { return x.is(0) || x.is(1) || x.is(-1); };
    if (trivial(a) || trivial(b) || c.is(0) || (a.known() && b.known()))
        return add(multiply(a, b), c);
    return varying(builder_.fma(value(a), value(b), value(c)));
}

Scalar Scalars::apply(Op op, const Scalar& a)
{
    if (a.known())
        return derived(compute(op, a.number, 0), a, a);
    return varying(builder_.apply(op, isLogical(op) ? condition(a) : value(a)));
}

Scalar Scalars::apply(Op op, const Scalar& a, const Scalar& b)
{
    if (a.known() && b.known())
        return derived(compute(op, a.number, b.number), a, b);
    if (!isLogical(op))
        return varying(builder_.apply(op, value(a), value(b)));
    if (op == Op::And && (a.is(0) || b.is(0)))
        return 0;
    return varying(builder_.apply(op, condition(a), condition(b)));
}

Scalar Scalars::select(const Scalar& test, const Scalar& a, const Scalar& b)
{
    const Scalar& chosen = test.number != 0 ? a : b;
    if (test.kind == Scalar::Kind::Constant)
        return chosen;
    if (test.known() && a.known() && b.known())
        return shared(chosen.number);
    return varying(builder_.select(condition(test), value(a), value(b)));
}

kernel::Value Scalars::value(const Scalar& x)
{
    if (x.kind == Scalar::Kind::Constant)
        return builder_.constant(real_, x.number);
    if (x.kind == Scalar::Kind::Varying)
        return x.negated ? builder_.apply(Op::Neg, {x.id}) : kernel::Value{x.id};
    const auto [entry, isNew] = tabulated_.try_emplace(x.id);
    if (isNew)
        entry->second = tabulate({&x.number, 1});
    return builder_.load(table(), builder_.i32(0), entry->second);
}

kernel::Value Scalars::condition(const Scalar& x)
{
    return builder_.convert(Type::Bool, value(x));
}

int Scalars::tabulate(std::span<const double> numbers)
{
    numbers_.insert(numbers_.end(), numbers.begin(), numbers.end());
    return static_cast<int>(numbers_.size() - numbers.size());
}

kernel::BufferId Scalars::table()
{
    if (!table_)
        table_ = builder_.table("numbers", real_);
    return *table_;
}

void Scalars::finish()
{
    if (table_)
        builder_.fillTable<double>(*table_, numbers_);
}

} // namespace tessera::taylor
