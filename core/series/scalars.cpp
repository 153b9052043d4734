#include "core/series/scalars.h"

#include <bit>
#include <cmath>
#include <tuple>

namespace tessera::series {
namespace {

using kernel::Op;

bool isLogical(Op op)
{
    return op == Op::And || op == Op::Or || op == Op::Not;
}

Scalar withSign(Scalar x, bool negated)
{
    x.negated = negated;
    return x;
}

} // namespace

std::array<std::int64_t, 3> identityOf(const Scalar& known)
{
    if (!known.constant())
        return {known.id, 0, 0};
    return {0, std::bit_cast<std::int64_t>(known.number.high), std::bit_cast<std::int64_t>(known.number.low)};
}

Scalar Scalars::shared(const DoubleDouble& x)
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

Scalar Scalars::computed(Op op, const Scalar& a, const Scalar& b)
{
    const DoubleDouble x = computeOnHost(op, a.number, b.number).number;
    return a.constant() && b.constant() ? Scalar(x) : shared(x);
}

Scalar Scalars::negate(const Scalar& a)
{
    return a.known() ? computed(Op::Neg, a) : withSign(a, !a.negated);
}

Scalar Scalars::add(const Scalar& a, const Scalar& b)
{
    if (a.is(0) || b.is(0))
        return a.is(0) ? b : a;
    if (a.known() && b.known())
        return computed(Op::Add, a, b);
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
        return computed(Op::Mul, a, b);
    return withSign(varying(builder_.mul(value(withSign(a, false)), value(withSign(b, false)))),
                    a.negated != b.negated);
}

Scalar Scalars::divide(const Scalar& a, const Scalar& b)
{
    int exponent = 0;
    if (b.constant() && b.number.low == 0 && std::fabs(std::frexp(b.number.high, &exponent)) == 0.5 &&
        std::abs(exponent) < 100)
        return multiply(a, 1 / b.number.high); // exact
    return a.is(0) ? a : apply(Op::Div, a, b);
}

Scalar Scalars::abs(const Scalar& a)
{
    return apply(Op::Abs, withSign(a, false));
}

Scalar Scalars::larger(const Scalar& a, const Scalar& b)
{
    return select(apply(Op::Less, a, b), b, a);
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
        return computed(op, a);
    return varying(builder_.apply(op, isLogical(op) ? condition(a) : value(a)));
}

Scalar Scalars::apply(Op op, const Scalar& a, const Scalar& b)
{
    if (a.known() && b.known())
        return computed(op, a, b);
    if (!isLogical(op))
        return varying(builder_.apply(op, value(a), value(b)));
    if (a.constant() || b.constant()) {
        const auto& [fixed, other] = a.constant() ? std::tie(a, b) : std::tie(b, a);
        return fixed.is(0) == (op == Op::And) ? fixed : other;
    }
    return varying(builder_.apply(op, condition(a), condition(b)));
}

Scalar Scalars::select(const Scalar& test, const Scalar& a, const Scalar& b)
{
    const Scalar& chosen = test.number != 0 ? a : b;
    if (test.constant())
        return chosen;
    if (test.known() && a.known() && b.known())
        return shared(chosen.number);
    return varying(builder_.select(condition(test), value(a), value(b)));
}

kernel::Value Scalars::value(const Scalar& x)
{
    if (x.constant() && (x.number.low == 0 || !arithmetic_.wide))
        return builder_.constant(real(), x.number.high);
    if (x.kind == Scalar::Kind::Varying)
        return x.negated ? builder_.apply(Op::Neg, {x.id}) : kernel::Value{x.id};
    const int place = placeOf(x);
    return builder_.load(table(), builder_.i32(0), place);
}

int Scalars::placeOf(const Scalar& x)
{
    const auto [entry, isNew] = places_.try_emplace(identityOf(x));
    if (isNew)
        entry->second = tabulate({&x.number, 1});
    return entry->second;
}

kernel::Value Scalars::condition(const Scalar& x)
{
    return builder_.convert(Type::Bool, value(x));
}

int Scalars::tabulate(std::span<const DoubleDouble> numbers)
{
    numbers_.insert(numbers_.end(), numbers.begin(), numbers.end());
    return static_cast<int>(numbers_.size() - numbers.size());
}

kernel::BufferId Scalars::table()
{
    if (!table_)
        table_ = builder_.table("numbers", real());
    return *table_;
}

void Scalars::finish()
{
    if (!table_)
        return;
    std::vector<double> contents(numbers_.size() * (arithmetic_.wide ? 2 : 1));
    for (std::size_t k = 0; k < contents.size(); ++k)
        contents[k] = k < numbers_.size() ? numbers_[k].high : numbers_[k - numbers_.size()].low;
    builder_.fillTable<double>(*table_, contents);
}

} // namespace tessera::series
