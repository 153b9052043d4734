// Where two formulas share the real line, both are worked out, each for an argument that suits it.

#include "core/series/special_coefficients.h"

#include <array>
#include <cmath>
#include <numbers>

namespace tessera::series {
namespace {

using kernel::Op;
using std::numbers::pi;

// An Estimate with operators. A plain number beside it counts as exact.
struct Bounded {
    Estimates* s;
    Estimate x;

    Scalars& plain() const { return s->scalars(); }
    Bounded like(const Estimate& y) const { return {s, y}; }
    Bounded rounded(double y) const { return like(s->make(y, 2)); }
    Bounded apply(Op op) const { return like(s->apply(op, x)); }

    Bounded operator+(const Bounded& y) const { return like(s->add(x, y.x)); }
    Bounded operator-(const Bounded& y) const { return like(s->subtract(x, y.x)); }
    Bounded operator*(const Bounded& y) const { return like(s->multiply(x, y.x)); }
    Bounded operator/(const Bounded& y) const { return like(s->divide(x, y.x)); }
    Bounded operator-() const { return like(s->negate(x)); }
    Bounded operator+(double y) const { return *this + like(y); }
    Bounded operator-(double y) const { return *this - like(y); }
    Bounded operator*(double y) const { return *this * like(y); }
    Bounded operator/(double y) const { return *this / like(y); }
    Bounded inverse() const { return like(1) / *this; }
    Scalar operator<(double y) const { return plain().apply(Op::Less, x.value, y); }
    Scalar operator>(double y) const { return plain().apply(Op::Less, y, x.value); }
    Scalar operator==(double y) const { return plain().apply(Op::Equal, x.value, y); }

    Bounded unless(const Scalar& condition, const Bounded& other) const
    {
        return like(s->select(condition, other.x, x));
    }
    Bounded unless(const Scalar& condition, double other) const { return unless(condition, like(other)); }

    // A constant that the kernel computes with, and not the host.
    Bounded inKernel(double y) const { return like(s->make(Scalars::varying(plain().value(y)))); }

    // With an error from this one's, by the slope.
    Bounded giving(const Scalar& value, double relative, const Scalar& slope,
                   const Scalar& absolute = 0) const
    {
        return like(s->make(value, relative, plain().multiplyAdd(plain().abs(slope), s->error(x), absolute)));
    }

    Bounded nearestWhole() const { return like(s->make(plain().apply(Op::Rint, x.value))); }
};

using Coefficients = std::vector<Bounded>;

// The sum of a[j] b[k - j] for j from `first` to k.
Bounded convolved(const Coefficients& a, const Coefficients& b, int k, int first = 0)
{
    Bounded sum = a[0].like(0);
    for (int j = first; j <= k; ++j)
        sum = sum + a[j] * b[k - j];
    return sum;
}

// exp(sign x^2). The square's rounding would be multiplied by its size, so that is made good.
Bounded expOfSquare(const Bounded& given, double sign)
{
    constexpr double saturated = 40;
    Scalars& s = given.plain();
    const Bounded x = given.unless(given.apply(Op::Abs) > saturated, saturated);
    const Scalar high = s.multiply(x.x.value, x.x.value);
    const Scalar low = s.multiplyAdd(x.x.value, x.x.value, s.negate(high));
    const Bounded square = x.giving(high, 0, s.multiply(2, x.x.value));
    return (square * sign).apply(Op::Exp) * x.like(x.s->make(s.add(1, s.multiply(sign, low)), 1));
}

// erfcx(x) for x from 1/2 up: the trapezoidal rule on x / pi * the integral of exp(-t^2) / (x^2 + t^2), less
// what the poles add to that. Steps of 1/2 leave exp(-4 pi^2).
Bounded scaledTail(const Bounded& x)
{
    constexpr int nodes = 12;
    const Bounded inverse = x.inverse();
    Bounded sum = x.like(0);
    for (int n = nodes; n > 0; --n)
        sum = sum + x.rounded(std::exp(-n * n / 4.0) / pi) / (x + inverse * (n * n / 4.0));
    const Scalar far = x > 2 * pi;
    const Bounded near = x.unless(far, 1);
    const Bounded turn = x.rounded(4 * pi);
    const Bounded poles = (near * (near - turn)).apply(Op::Exp) * 2 / ((-turn * near).apply(Op::Exp) - 1);
    return sum + inverse * x.rounded(0.5 / pi) + poles.unless(far, 0);
}

Bounded complementaryError(const Bounded& x, bool scaled)
{
    const Scalar small = x < 0.5;
    const Bounded tail = scaledTail(x.unless(small, 1));
    const Bounded rest = -x.apply(Op::Erf) + 1;
    return scaled ? tail.unless(small, rest * expOfSquare(x, 1))
                  : (tail * expOfSquare(x, -1)).unless(small, rest);
}

// y'' = -2 x y'
Coefficients ofErfc(const Bounded& x, int count)
{
    Coefficients c{complementaryError(x, false),
                   expOfSquare(x, -1) * x.rounded(-2 * std::numbers::inv_sqrtpi)};
    for (int k = 0; k + 2 < count; ++k)
        c.push_back((x * c[k + 1] * (k + 1) + c[k] * k) * -2 / ((k + 1) * (k + 2)));
    return c;
}

// y' = 2 x y - 2 / sqrt(pi). Past x = 1 the recurrence would lose its digits, and is run backwards on the
// ratios of neighbours, from where a guess is forgotten in time.
Coefficients ofErfcx(const Bounded& x, int count)
{
    Coefficients c{complementaryError(x, true)};
    Scalars& s = x.plain();
    const Scalar forwards = x < 1;
    const Scalar far = s.select(forwards, 1, x.x.value);
    const int start = count == 1 ? 0 : static_cast<int>(std::pow(std::sqrt(count) + 11, 2));
    Scalar ratio = s.divide(2, s.add(far, s.apply(Op::Sqrt, s.multiplyAdd(far, far, 2 * start + 3))));
    std::vector<Scalar> ratios(count);
    for (int k = start; k > 0; --k) {
        ratio = s.divide(2, s.multiplyAdd(k + 1, ratio, s.multiply(2, far)));
        if (k < count)
            ratios[k] = ratio;
    }
    for (int k = 1; k < count; ++k) {
        const Bounded before = k == 1 ? x.rounded(-std::numbers::inv_sqrtpi) : c[k - 2];
        const Bounded backwards = -c[k - 1] * x.giving(ratios[k], 8, s.divide(ratios[k], far));
        c.push_back(backwards.unless(forwards, (x * c[k - 1] + before) * 2 / k));
    }
    return c;
}

// Halley's method from Winitzki's guess, which has two digits. Then 1 / y' has the derivative -2 y.
Coefficients ofErfinv(const Bounded& given, int count)
{
    Scalars& s = given.plain();
    const Bounded x = given.like(given.s->make(s.abs(given.x.value)));
    const Bounded rest = -x + 1;
    constexpr double fitted = 0.147;
    const Bounded logarithm = (rest * (x + 1)).apply(Op::Log);
    const Bounded middle = logarithm * 0.5 + 2 / (pi * fitted);
    const Bounded depth = logarithm.apply(Op::Abs) / fitted;
    Bounded y = (depth / ((middle * middle + depth).apply(Op::Sqrt) + middle)).apply(Op::Sqrt);
    const Bounded flattest = x.rounded(0.5 / std::numbers::inv_sqrtpi);
    for (int round = 0; round < 3; ++round) {
        const Bounded miss = (rest - complementaryError(y, false)).unless(x < 0.5, y.apply(Op::Erf) - x);
        const Bounded step = miss * flattest * expOfSquare(y, 1);
        y = y.like(y.s->make((y - step / (y * step + 1)).x.value));
    }
    const Bounded slope = flattest * expOfSquare(y, 1);
    const Scalar unknown = s.select(given.s->isClearOfZero((-given.apply(Op::Abs) + 1).x), 0, NAN);
    y = given.giving(y.unless(x == 1, INFINITY).x.value, 64, slope.x.value, unknown);

    Coefficients c{y.unless(given < 0, -y)};
    Coefficients slopes{flattest * expOfSquare(c[0], 1)};
    Coefficients falls{x.like(0)}; // those of -1 / y'
    for (int k = 1; k < count; ++k) {
        c.push_back(slopes[k - 1] / k);
        falls.push_back(c[k - 1] * 2 / k);
        slopes.push_back(convolved(falls, slopes, k, 1) * slopes[0]);
    }
    return c;
}

// For x > 0, those of digamma are Hurwitz's zeta(k + 1, x) with a sign: ten terms, and the rest by Euler and
// Maclaurin.
Coefficients ofDigammaPastZero(const Bounded& x, int count)
{
    constexpr int terms = 10;
    constexpr std::array bernoulli{1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                   5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};
    Coefficients inverses;
    for (int j = 0; j <= terms; ++j)
        inverses.push_back((x + j).inverse());
    Coefficients powers = inverses;
    const Bounded z = x + terms;
    const Bounded last = inverses[terms];
    Coefficients c;
    for (int s = 1; s <= count; ++s) {
        Bounded corrections = x.like(0);
        for (int j = bernoulli.size(); j > 0; --j) {
            double weight = bernoulli[j - 1] / (2 * j);
            for (int m = 1; m < 2 * j; ++m)
                weight *= (s + m - 1.0) / m;
            corrections = corrections * (last * last) + x.rounded(weight);
        }
        Bounded zeta = powers[terms] * (corrections * last + 0.5) +
                       (s == 1 ? -z.apply(Op::Log) : powers[terms] * z / (s - 1));
        for (int j = terms - 1; j >= 0; --j)
            zeta = zeta + powers[j];
        c.push_back(s % 2 == 1 ? -zeta : zeta);
        for (int j = 0; j <= terms; ++j)
            powers[j] = powers[j] * inverses[j];
    }
    return c;
}

// Those terms cancel at its one positive zero, so near that it is its own series.
Bounded digammaNearZero(const Bounded& x, const Bounded& elsewhere)
{
    constexpr double zero = 1.4616321449683622;
    constexpr double beyondThat = 9.549995429965697e-17;
    const double held = x.plain().real() == Type::F32 ? static_cast<float>(zero) : zero;
    const Bounded offset = (x - held) - x.rounded(zero - held + beyondThat);
    const Coefficients own = ofDigammaPastZero(x.inKernel(zero), 12);
    Bounded sum = x.like(0);
    for (std::size_t k = own.size() - 1; k > 0; --k)
        sum = (sum + own[k]) * offset;
    return elsewhere.unless(offset.apply(Op::Abs) < 0.04, sum);
}

// digamma(x) = digamma(1 - x) - pi cot(pi x), and cot' = -(1 + cot^2).
Coefficients ofDigamma(const Bounded& x, int count)
{
    const Scalar negative = x < 0;
    Coefficients c = ofDigammaPastZero(x.unless(negative, -x + 1), count);
    const Bounded turn = x.rounded(pi);
    const Bounded rest = x - x.nearestWhole();
    Coefficients cotangent{(turn * rest).apply(Op::Tan).inverse().unless(rest == 0, NAN)};
    for (int k = 0; k < count; ++k) {
        c[k] = c[k].unless(negative, (k % 2 == 0 ? c[k] : -c[k]) - turn * cotangent[k]);
        cotangent.push_back(-turn * (convolved(cotangent, cotangent, k) + (k == 0)) / (k + 1));
    }
    c[0] = digammaNearZero(x, c[0]);
    return c;
}

// The value is the device's own. Where digamma has no bound, x may be at a pole.
Coefficients ofGamma(const Bounded& x, int count, bool logarithm)
{
    constexpr double roundings = 32;
    Scalars& s = x.plain();
    const Coefficients digamma = ofDigamma(x, std::max(count - 1, 1));
    const Scalar slope = x.s->size(digamma[0].x);
    const Scalar value = s.apply(logarithm ? Op::Lgamma : Op::Tgamma, x.x.value);
    const Scalar unknown =
        s.select(s.apply(Op::Less, s.multiplyAdd(slope, x.s->error(x.x), slope), INFINITY), 0, NAN);
    const Scalar floor = s.add(unknown, logarithm ? s.select(x < 0, roundings, 0) : x.s->underflowOf(value));
    Coefficients c{x.giving(value, roundings, logarithm ? slope : s.multiply(slope, value), floor)};
    for (int k = 1; k < count; ++k)
        c.push_back((logarithm ? digamma[k - 1] : convolved(digamma, c, k - 1)) / k);
    return c;
}

// x c[k] + c[k-1] is coefficient k of sin(pi x) / pi. That is solved forwards while k < pi |x|, and else
// backwards.
Coefficients ofSinc(const Bounded& x, int count)
{
    const Bounded turn = x.rounded(pi);
    const Bounded whole = x.nearestWhole();
    const Scalar even = (whole * 0.5 - (whole * 0.5).nearestWhole()) == 0;
    const Bounded sign = x.like(-1).unless(even, 1);
    const Bounded angle = turn * (x - whole);
    const int start = count == 1 ? 0 : count + 15 + static_cast<int>(9 * std::sqrt(count));
    Coefficients sine{angle.apply(Op::Sin) * sign, angle.apply(Op::Cos) * sign};
    for (int k = 2; k <= start; ++k)
        sine.push_back(sine[k - 2] * x.rounded(-pi * pi / (k * (k - 1) + 0.0)));
    const auto term = [&](int k) { return k % 2 == 0 ? sine[k] / turn : sine[k]; };

    Coefficients c(start + 1, x.like(0));
    const Bounded size = x.apply(Op::Abs);
    const Bounded near = x.unless(size > count, 0);
    for (int k = start; k > 1; --k)
        c[k - 1] = term(k) - near * c[k];
    c[0] = (sine[0] / (turn * x)).unless(size < 0x1p-40, x.like(x.s->make(1, 1, x.s->error(x.x))));
    for (int k = 1; k < count; ++k)
        c[k] = c[k].unless(size > k / pi, (term(k) - c[k - 1]) / x);
    return c;
}

// Hankel's series for J or I of order 0 or 1, at x past 25.
Bounded besselFarOut(const Bounded& x, int order, bool modified)
{
    constexpr int terms = 20;
    std::array<double, terms> weights{1};
    for (int k = 1; k < terms; ++k)
        weights[k] = weights[k - 1] * (4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k);
    const Bounded inverse = x.inverse();
    const Bounded square = modified ? inverse * inverse : -inverse * inverse;
    std::array sums{x.like(0), x.like(0)}; // of the even terms and of the odd ones
    for (int k = terms - 1; k >= 0; --k)
        sums[k % 2] = sums[k % 2] * square + x.rounded(weights[k]);
    const Bounded odd = sums[1] * inverse;
    const Bounded scale = x.rounded(std::sqrt((modified ? 0.5 : 1) / pi)) / x.apply(Op::Sqrt);
    if (modified) {
        const Bounded half = (x * 0.5).apply(Op::Exp);
        return half * scale * (sums[0] - odd) * half;
    }
    const Bounded ahead = x.apply(Op::Sin) + x.apply(Op::Cos);
    const Bounded behind = x.apply(Op::Sin) - x.apply(Op::Cos);
    return scale * (order == 0 ? sums[0] * ahead - odd * behind : sums[0] * behind + odd * ahead);
}

// J0 is the mean of cos(x cos t), and I0 that of cosh(x cos t), for which the midpoint rule converges very
// fast. Far out, x y'' + y' = -x y for J0 and x y for I0.
Coefficients ofBessel(const Bounded& x, int count, bool modified)
{
    const Bounded size = x.apply(Op::Abs);
    const Scalar isFar = size > 25;
    const int nodes = 16 + count / 4;
    Coefficients c(count, x.like(0));
    const Bounded near = x.unless(isFar, 0);
    for (int j = 0; j < nodes; ++j) {
        const auto cosine =
            static_cast<double>(std::cos((j + 0.5L) * std::numbers::pi_v<long double> / (2 * nodes)));
        const Bounded angle = near * x.like(x.s->make(cosine, 1));
        const std::array waves{angle.apply(modified ? Op::Cosh : Op::Cos),
                               angle.apply(modified ? Op::Sinh : Op::Sin)};
        Bounded weight = x.like(1);
        for (int k = 0; k < count; ++k) {
            c[k] = c[k] + waves[k % 2] * (modified || (k + 1) % 4 < 2 ? weight : -weight);
            weight = weight * x.rounded(cosine) / (k + 1);
        }
    }

    const double sign = modified ? 1 : -1;
    const Bounded first = besselFarOut(size, 1, modified) * sign;
    Coefficients far{besselFarOut(size, 0, modified), first.unless(x < 0, -first)};
    for (int k = 0; k + 2 < count; ++k) {
        const Bounded over = ((k > 0 ? far[k - 1] * sign : x.like(0)) - far[k + 1] * ((k + 1) * (k + 1))) / x;
        far.push_back((far[k] * sign + over) / ((k + 1) * (k + 2)));
    }
    for (int k = 0; k < count; ++k)
        c[k] = (c[k] / nodes).unless(isFar, far[k]);
    return c;
}

Coefficients coefficientsAbout(const Bounded& x, Special function, int count)
{
    switch (function) {
    case Special::Erfc: return ofErfc(x, count);
    case Special::Erfcx: return ofErfcx(x, count);
    case Special::Erfinv: return ofErfinv(x, count);
    case Special::LogGamma: return ofGamma(x, count, true);
    case Special::Gamma: return ofGamma(x, count, false);
    case Special::Sinc: return ofSinc(x, count);
    default: return ofBessel(x, count, function == Special::I0);
    }
}

} // namespace

std::vector<Estimate> coefficientsOf(Estimates& numbers, Special function, const Estimate& x, int count)
{
    // The host has other functions than a kernel, so a known x goes there too.
    Estimate held = numbers.inKernel(x);
    held.value = Scalars::varying(numbers.scalars().value(held.value));
    const Coefficients all = coefficientsAbout({&numbers, held}, function, count);
    std::vector<Estimate> first(count);
    std::transform(all.begin(), all.begin() + count, first.begin(), [](const Bounded& c) { return c.x; });
    return first;
}

} // namespace tessera::series
