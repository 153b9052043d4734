#include "core/series/estimates.h"

#include <algorithm>

namespace tessera::series {
namespace {

using kernel::Op;

// An error counts as small, and its square as nothing, up to this share of the distance over which a
// function's slope changes.
constexpr double smallShare = 0x1p-10;

// In roundings. OpenCL allows its functions the most: 16 units in the last place for these two, and 5 else.
double roundingOf(Op op, Arithmetic arithmetic)
{
    if (op == Op::Pow || op == Op::Erf)
        return arithmetic.wide ? 2048 : 32;
    if (op == Op::Sqrt)
        return 2;
    return arithmetic.wide ? 16 : 10;
}

} // namespace

Estimate Estimates::make(const Scalar& value, double relative, const Scalar& absolute)
{
    Estimate x;
    x.value = value;
    x.relative = relative;
    x.absolute = absolute;
    if (value.constant() && absolute.constant() && !value.is(0)) {
        const double share = absolute.number.high / std::fabs(value.number.high);
        if (share * arithmetic_.unit() < smallShare) {
            x.relative += share;
            x.absolute = 0;
        }
    }
    x.id = value.constant() && x.exact() ? 0 : ++count_;
    return x;
}

Estimate Estimates::pi()
{
    return make(computeOnHost(Op::Acos, -1).number, hostRounding / arithmetic_.unit());
}

Scalar Estimates::error(const Estimate& x)
{
    return x.relative == 0 ? x.absolute : s_.multiplyAdd(x.relative, s_.abs(x.value), x.absolute);
}

Scalar Estimates::size(const Estimate& x)
{
    const Scalar computed = s_.abs(x.value);
    const bool sizeable = x.relative * arithmetic_.unit() > smallShare;
    return s_.multiplyAdd(arithmetic_.unit(), sizeable ? error(x) : x.absolute, computed);
}

double Estimates::underflowOf(const Scalar& result) const
{
    constexpr double room = 0x1p60;
    const bool safe = result.constant() && std::fabs(result.number.high) > room * arithmetic_.underflow();
    return safe ? 0 : arithmetic_.underflow();
}

Estimate Estimates::inKernel(Estimate x)
{
    if (!x.value.known() || x.value.is(0) || arithmetic_.wide)
        return x;
    const DoubleDouble& number = x.value.number;
    const bool fitsDouble = x.value.constant() ? number.low == 0 : x.exact();
    if (arithmetic_.real == Type::F64) {
        x.relative += fitsDouble ? 0 : 1;
    } else if (!x.value.constant() || !fitsDouble || static_cast<float>(number.high) != number.high) {
        x.relative += 1;
        x.absolute = s_.add(x.absolute, underflowOf(x.value));
    }
    return x;
}

Estimates::Operands Estimates::prepare(Op op, const Estimate& a, const Estimate& b, double rounding)
{
    if (!a.value.known() || !b.value.known())
        return {inKernel(a), inKernel(b), rounding};
    const bool fixed = a.value.constant() && b.value.constant();
    if (fixed && computeOnHost(op, a.value.number, b.value.number).exact)
        return {a, b, 0};
    return {a, b, hostRounding / arithmetic_.unit()};
}

Scalar Estimates::isClear(const Scalar& distance, const Scalar& error)
{
    return s_.apply(Op::Less, s_.multiply(arithmetic_.unit() / smallShare, error), distance);
}

Scalar Estimates::onlyIf(const Scalar& condition, const Scalar& error)
{
    return s_.select(condition, error, NAN);
}

Estimate Estimates::negate(Estimate a)
{
    a.value = s_.negate(a.value);
    a.id = -a.id;
    return a;
}

std::vector<Estimate> Estimates::termsOf(const Estimate& x) const
{
    const auto found = sums_.find(x.id);
    return found == sums_.end() ? std::vector{x} : found->second;
}

Estimate Estimates::addPlainly(const Estimate& a, const Estimate& b)
{
    if (a.is(0) || b.is(0))
        return a.is(0) ? b : a;
    const auto [x, y, rounding] = prepare(Op::Add, a, b);
    const Scalar sum = s_.add(x.value, y.value);
    const Scalar ofX = error(x);
    return make(sum, sum.is(0) ? 0 : rounding, s_.add(ofX, error(y)));
}

// No bound could show that p + (1 - p) is 1 and not merely near it, so terms that cancel are left out.
Estimate Estimates::add(const Estimate& a, const Estimate& b)
{
    if (a.is(0) || b.is(0))
        return a.is(0) ? b : a;
    std::vector<Estimate> terms = termsOf(a);
    bool cancelled = false;
    for (const Estimate& term : termsOf(b)) {
        const auto opposite = std::ranges::find(terms, -term.id, &Estimate::id);
        if (term.id != 0 && opposite != terms.end()) {
            terms.erase(opposite);
            cancelled = true;
        } else {
            terms.push_back(term);
        }
    }
    Estimate sum = cancelled ? 0 : addPlainly(a, b);
    for (std::size_t k = 0; cancelled && k < terms.size(); ++k)
        sum = addPlainly(sum, terms[k]);

    constexpr std::size_t mostTerms = 8;
    if (sum.id != 0 && terms.size() > 1 && terms.size() <= mostTerms && !sum.value.constant()) {
        sums_[sum.id] = terms;
        for (Estimate& term : terms)
            term = negate(term);
        sums_[-sum.id] = std::move(terms);
    }
    return sum;
}

Estimate Estimates::multiply(const Estimate& a, const Estimate& b)
{
    if (a.is(0) || b.is(0))
        return 0;
    if (a.is(1) || a.is(-1))
        return a.is(1) ? b : negate(b);
    if (b.is(1) || b.is(-1))
        return multiply(b, a);
    const auto [x, y, rounding] = prepare(Op::Mul, a, b);
    const Scalar product = s_.multiply(x.value, y.value);
    Scalar absolute = rounding == 0 && !product.is(0) ? 0 : underflowOf(product);
    if (!x.absolute.is(0))
        absolute = s_.multiplyAdd(x.absolute, size(y), absolute);
    if (!y.absolute.is(0))
        absolute = s_.multiplyAdd(y.absolute, size(x), absolute);
    const double secondOrder = x.relative * y.relative * arithmetic_.unit();
    return make(product, x.relative + y.relative + secondOrder + rounding, absolute);
}

Estimate Estimates::multiplyAdd(const Estimate& a, const Estimate& b, const Estimate& c)
{
    const Estimate product = multiply(a, b);
    const bool trivial = a.is(1) || a.is(-1) || b.is(1) || b.is(-1);
    if (trivial || product.value.known() || c.is(0))
        return add(product, c);
    const Scalar ofProduct = error(product);
    const Scalar both = s_.add(ofProduct, error(inKernel(c)));
    return make(s_.multiplyAdd(a.value, b.value, c.value), 1, both);
}

Estimate Estimates::divide(const Estimate& a, const Estimate& b)
{
    if (a.is(0) || b.is(1))
        return a;
    const auto [x, y, rounding] = prepare(Op::Div, a, b);
    if (a.id != 0 && a.id == b.id && !b.absolute.is(0)) // as for sums, no bound could show that it is 1
        return make(1, 0, onlyIf(isClearOfZero(y), 0));
    const Scalar quotient = s_.divide(x.value, y.value);
    Scalar absolute = x.absolute;
    if (!y.absolute.is(0))
        absolute = s_.multiplyAdd(s_.abs(quotient), y.absolute, absolute);
    absolute = s_.divide(absolute, s_.abs(y.value));
    absolute = s_.add(absolute, rounding == 0 && !quotient.is(0) ? 0 : underflowOf(quotient));
    return make(quotient, x.relative + y.relative + rounding, onlyIf(isClearOfZero(y), absolute));
}

// d(a^p) = a^p (p da / a + log(a) dp)
Estimate Estimates::power(const Estimate& a, const Estimate& p)
{
    const auto [base, exponent, rounding] = prepare(Op::Pow, a, p, roundingOf(Op::Pow, arithmetic_));
    const Scalar y = s_.apply(Op::Pow, base.value, exponent.value);
    const auto unlessZero = [&](const Scalar& error, const Scalar& effect) {
        return error.is(0) ? 0 : s_.select(s_.apply(Op::Equal, error, 0), 0, effect);
    };
    const Scalar ofBase = error(base);
    const Scalar shift = s_.divide(ofBase, s_.abs(base.value));
    Scalar share = unlessZero(ofBase, s_.multiply(s_.add(s_.abs(exponent.value), 1), shift));
    if (const Scalar ofExponent = error(exponent); !ofExponent.is(0)) {
        const Scalar slope = s_.abs(s_.apply(Op::Log, base.value));
        share = s_.add(share, unlessZero(ofExponent, s_.multiply(slope, ofExponent)));
    }
    const Scalar absolute = s_.multiplyAdd(s_.abs(y), share, rounding == 0 ? 0 : underflowOf(y));
    return make(y, rounding, onlyIf(isClear(1, share), absolute));
}

// The error of y = f(x) that comes from x's: |f'(x)| times that, where f' barely changes within it.
Scalar Estimates::carried(Op op, const Estimate& x, const Scalar& y)
{
    const Scalar dx = error(x);
    if (dx.is(0))
        return 0;
    const auto over = [&](const Scalar& inverseSlope, const Scalar& distance) {
        const Scalar dy = s_.divide(dx, inverseSlope);
        return onlyIf(isClear(distance, dx), dy);
    };
    const auto times = [&](const Scalar& slope, const Scalar& distance = 1) {
        const Scalar dy = s_.multiply(dx, slope);
        return onlyIf(isClear(distance, dx), dy);
    };
    const Scalar sizeOfY = s_.abs(y);
    switch (op) {
    case Op::Exp: return times(y);
    case Op::Expm1: return times(s_.add(y, 1));
    case Op::Log: return over(x.value, x.value);
    case Op::Log1p: return over(s_.add(x.value, 1), s_.add(x.value, 1));
    case Op::Sqrt: return over(y, x.value);
    case Op::Sin:
    case Op::Cos: return dx;
    case Op::Sinh:
    case Op::Cosh: return times(s_.add(sizeOfY, 1));
    case Op::Tan: return times(s_.multiplyAdd(y, y, 1), s_.divide(1, s_.add(sizeOfY, 1)));
    case Op::Tanh: return times(s_.multiplyAdd(s_.negate(y), y, 1));
    case Op::Atan: return over(s_.multiplyAdd(x.value, x.value, 1), s_.add(s_.abs(x.value), 1));
    case Op::Erf: return times(s_.multiply(2, s_.apply(Op::Exp, s_.negate(s_.multiply(x.value, x.value)))));
    default: {
        const Scalar toTheEdge = s_.subtract(1, s_.abs(x.value)); // of asin's and acos's domain
        return over(s_.apply(Op::Sqrt, toTheEdge), toTheEdge);
    }
    }
}

Estimate Estimates::apply(Op op, const Estimate& x)
{
    if (op == Op::Abs)
        return make(s_.abs(x.value), x.relative, x.absolute);
    auto [argument, unused, rounding] = prepare(op, x, 0, roundingOf(op, arithmetic_));
    const bool reducesByPi = op == Op::Sin || op == Op::Cos || op == Op::Tan;
    if (arithmetic_.wide && reducesByPi && !x.value.known())
        argument.relative += 2;
    const Scalar y = s_.apply(op, x.value);
    const bool canUnderflow = rounding > 0 && op != Op::Log && op != Op::Sqrt && op != Op::Cosh;
    return make(y, rounding, s_.add(carried(op, argument, y), canUnderflow ? underflowOf(y) : 0));
}

Estimate Estimates::select(const Scalar& condition, const Estimate& a, const Estimate& b)
{
    if (condition.constant())
        return condition.is(0) ? b : a;
    const bool known = condition.known() && a.value.known() && b.value.known();
    const Scalar value = s_.select(condition, a.value, b.value);
    const Scalar ofA = error(known ? a : inKernel(a));
    const Scalar ofB = error(known ? b : inKernel(b));
    const bool neverWrong = ofA.is(0) && ofB.is(0);
    return make(value, 0, neverWrong ? 0 : s_.select(condition, ofA, ofB));
}

} // namespace tessera::series
