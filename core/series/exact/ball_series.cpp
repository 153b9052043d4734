// D multiplies the part of degree k by k, and c = f(a) satisfies Dc = f'(a) Da.

#include "core/series/exact/ball_series.h"

#include "core/series/monomials.h"

#include <algorithm>
#include <stdexcept>

namespace tessera::series::exact {
namespace {

using kernel::Op;

BallSeries trimmed(BallSeries a)
{
    for (std::size_t k = 1; k < a.size(); ++k)
        if (std::ranges::all_of(a[k], &Ball::isZero))
            a[k].clear();
    while (a.size() > 1 && a.back().empty())
        a.pop_back();
    return a;
}

Support supportOf(const BallPart& part)
{
    Support support;
    if (std::ranges::any_of(part, &Ball::isZero))
        for (const Ball& x : part)
            support.append(!x.isZero());
    return support;
}

} // namespace

BallSeries BallAlgebra::variable(int index, const Ball& at) const
{
    BallSeries a = constantSeries(at);
    if (order_ > 0)
        a.emplace_back(variables_)[index] = 1;
    return a;
}

BallSeries BallAlgebra::fromColumns(std::span<const Rows::Column> columns, std::size_t row, int degree) const
{
    BallSeries a(std::min(degree, order_) + 1);
    auto column = columns.begin();
    for (int k = 0; k < std::ssize(a); ++k)
        for (int place = 0; place < partSize(variables_, k); ++place)
            a[k].emplace_back((*column++)[row]);
    return trimmed(std::move(a));
}

void BallAlgebra::addTo(BallSeries& sum, const Ball& weight, const BallSeries& a) const
{
    sum.resize(std::max(sum.size(), a.size()));
    for (std::size_t k = 0; k < a.size(); ++k) {
        sum[k].resize(std::max(sum[k].size(), a[k].size()));
        for (std::size_t i = 0; i < a[k].size(); ++i)
            arb_addmul(sum[k][i], weight, a[k][i], bits_);
    }
}

BallSeries BallAlgebra::add(BallSeries a, const BallSeries& b, double sign) const
{
    addTo(a, sign, b);
    return trimmed(std::move(a));
}

BallSeries BallAlgebra::scale(const Ball& x, const BallSeries& a) const
{
    BallSeries product;
    addTo(product, x, a);
    return trimmed(std::move(product));
}

// The sum of a[j] b[degree - j] from j = lowestOfA on.
BallPart BallAlgebra::convolution(const BallSeries& a, const BallSeries& b, int degree, int lowestOfA) const
{
    BallPart sum(degree == 0 ? 1 : 0);
    for (int j = lowestOfA; j <= degree && j < std::ssize(a); ++j) {
        if (degree - j >= std::ssize(b) || a[j].empty() || b[degree - j].empty())
            continue;
        progress_.check();
        const BallPart& left = a[j];
        const BallPart& right = b[degree - j];
        sum.resize(partSize(variables_, degree));
        forEachTerm(PartProduct{variables_, j, degree - j}.simplified(), supportOf(left), supportOf(right),
                    [&](int out, int l, int r) { arb_addmul(sum[out], left[l], right[r], bits_); });
    }
    return sum;
}

BallPart BallAlgebra::times(BallPart part, Op op, const Ball& x) const
{
    for (Ball& entry : part)
        if (!entry.isZero())
            entry = number(op, entry, x);
    return part;
}

BallSeries BallAlgebra::multiply(const BallSeries& a, const BallSeries& b) const
{
    BallSeries c(std::min<std::size_t>(order_ + 1, a.size() + b.size() - 1));
    for (int k = 0; k < std::ssize(c); ++k)
        c[k] = convolution(a, b, k, 0);
    return trimmed(std::move(c));
}

// b[0] c[k] = a[k] - sum_{j>0} b[j] c[k-j]
BallSeries BallAlgebra::divide(const BallSeries& a, const BallSeries& b) const
{
    const Ball minusB0 = number(Op::Neg, constantTerm(b));
    BallSeries c;
    for (int k = 0; k <= order_; ++k) {
        BallPart sum = convolution(b, c, k, 1);
        if (k < std::ssize(a)) {
            sum.resize(std::max(sum.size(), a[k].size()));
            for (std::size_t i = 0; i < a[k].size(); ++i)
                arb_sub(sum[i], sum[i], a[k][i], bits_);
        }
        c.push_back(times(std::move(sum), Op::Div, minusB0));
    }
    return trimmed(std::move(c));
}

BallSeries BallAlgebra::derivative(const BallSeries& a) const
{
    BallSeries rate = constantSeries(0);
    for (int k = 1; k < std::ssize(a); ++k)
        rate.push_back(times(a[k], Op::Mul, k));
    return rate;
}

// The c with Dc = rate.
BallSeries BallAlgebra::integral(BallSeries rate, const Ball& c0) const
{
    for (int k = 1; k < std::ssize(rate); ++k)
        rate[k] = times(std::move(rate[k]), Op::Div, k);
    rate[0][0] = c0;
    return rate;
}

// The c with Dc = c * rate.
BallSeries BallAlgebra::exponential(const BallSeries& rate, const Ball& c0) const
{
    BallSeries c = constantSeries(c0);
    for (int k = 1; k <= order_; ++k)
        c.push_back(times(convolution(rate, c, k, 1), Op::Div, k));
    return trimmed(std::move(c));
}

// Ds = c Da, and Dc = -s Da, or s Da for the hyperbolic functions.
BallSeries BallAlgebra::rotated(Op op, const BallSeries& a) const
{
    const bool circular = op == Op::Sin || op == Op::Cos || op == Op::Tan;
    const BallSeries rate = derivative(a);
    BallSeries sine = constantSeries(number(circular ? Op::Sin : Op::Sinh, constantTerm(a)));
    BallSeries cosine = constantSeries(number(circular ? Op::Cos : Op::Cosh, constantTerm(a)));
    for (int k = 1; k <= order_; ++k) {
        sine.push_back(times(convolution(rate, cosine, k, 1), Op::Div, k));
        cosine.push_back(times(convolution(rate, sine, k, 1), Op::Div, circular ? -k : k));
    }
    if (op == Op::Tan || op == Op::Tanh)
        return divide(sine, cosine);
    return trimmed(std::move(op == Op::Sin || op == Op::Sinh ? sine : cosine));
}

BallSeries BallAlgebra::power(const BallSeries& a, const Ball& p) const
{
    const double n = p.nearestDouble();
    if (p.equals(n) && n == std::floor(n) && n >= 0 && (n <= 1024 || arb_contains_zero(constantTerm(a)))) {
        if (n <= 1)
            return n == 0 ? constantSeries(1) : a;
        const BallSeries half = power(a, std::floor(n / 2));
        const BallSeries even = multiply(half, half);
        return std::fmod(n, 2) == 0 ? even : multiply(even, a);
    }
    const Ball c0 = p.equals(0.5) ? number(Op::Sqrt, constantTerm(a)) : number(Op::Pow, constantTerm(a), p);
    return a.size() == 1 ? constantSeries(c0) : exponential(scale(p, divide(derivative(a), a)), c0);
}

BallSeries BallAlgebra::function(Op op, const BallSeries& a) const
{
    const Ball c0 = number(op, constantTerm(a));
    if (a.size() == 1)
        return constantSeries(c0);
    const BallSeries rate = derivative(a);
    const BallSeries one = constantSeries(1);
    switch (op) {
    case Op::Neg: return scale(-1, a);
    case Op::Abs: return scale(arb_is_negative(constantTerm(a)) ? -1 : 1, a);
    case Op::Sqrt: return power(a, 0.5);
    case Op::Exp: return exponential(rate, c0);
    case Op::Expm1: {
        BallSeries c = exponential(rate, number(Op::Exp, constantTerm(a)));
        c[0][0] = c0;
        return c;
    }
    case Op::Log: return integral(divide(rate, a), c0);
    case Op::Log1p: return integral(divide(rate, add(a, one)), c0);
    case Op::Atan: return integral(divide(rate, add(multiply(a, a), one)), c0);
    case Op::Asin:
    case Op::Acos: {
        const BallSeries slope = power(add(one, multiply(a, a), -1), -0.5);
        return integral(scale(op == Op::Asin ? 1 : -1, multiply(rate, slope)), c0);
    }
    case Op::Erf: {
        const Ball steepest = number(Op::Div, 2, number(Op::Sqrt, number(Op::Acos, -1)));
        return integral(scale(steepest, multiply(rate, function(Op::Exp, scale(-1, multiply(a, a))))), c0);
    }
    default: return rotated(op, a);
    }
}

} // namespace tessera::series::exact
