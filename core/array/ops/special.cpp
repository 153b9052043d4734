#include "core/array/ops/special.h"

#include "core/array/ops/operation.h"
#include "core/series/special_coefficients.h"

#include <numbers>

namespace tessera::array {
namespace {

using kernel::Op;
using series::Special;

Term specialTerm(Special function, int k, const Term& x)
{
    return x.writer->of(x.writer->graph.special(function, k, x.real.value));
}

// Coefficient k of a function's series about x. Its derivative is the next, so no rule divides by x.
struct SpecialCoefficient {
    std::string_view name;
    Special function;
    int k;
    DType type;

    auto attributes() const { return std::tie(function, k, type); }

    Array operator()(const Array& x) const
    {
        const bool isBessel = function == Special::J0 || function == Special::I0;
        return mapped(*this, typeFor({x}, type), {asArgument(x, type)},
                      {isBessel ? 250 : 100, isBessel ? 500.0 : 100.0});
    }

    // The bounds on its errors are dead code.
    Element map(Emitter&, std::span<const Element> e) const
    {
        const Element x = cast(e[0], type);
        series::Scalars scalars(*x.builder, {partOf(type)});
        series::Estimates numbers(scalars);
        const series::Estimate at = numbers.make(series::Scalars::varying(x.real));
        return {x.builder, scalars.value(coefficientsOf(numbers, function, at, k + 1)[k].value)};
    }

    Term term(const Terms& x) const { return specialTerm(function, k, x[0]); }

    Array pullback(const Reverse& reverse, int) const
    {
        return reverse.g() * (k + 1) * SpecialCoefficient{name, function, k + 1, type}(reverse.operands[0]);
    }
};

Array specialOf(std::string_view name, Special function, int k, const Array& x)
{
    const DType type = inexactType({x});
    requireReal(type, name);
    return SpecialCoefficient{name, function, k, type}(x);
}

// What Stirling's formula leaves out of log(gamma(x)), for x from 10 up.
Element stirlingRest(Element x)
{
    const Element inverse = 1 / x;
    Element sum = x.like(0);
    for (const double weight :
         {1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12})
        sum = sum * inverse * inverse + weight;
    return sum * inverse;
}

// For a large argument the logarithms of the gamma functions would cancel, so their leading terms are joined
// first.
Element logOfBeta(Element a, Element b)
{
    constexpr double large = 10;
    const Element p = minimum(a, b);
    const Element q = maximum(a, b);
    const Element total = p + q;
    const Element logOfShare = call(Op::Log1p, -p / total);
    const Element rests = stirlingRest(q) - stirlingRest(total);
    const Element oneLarge =
        call(Op::Lgamma, p) + rests + (p + (q - 0.5) * logOfShare) - p * call(Op::Log, total);
    const Element bothLarge = stirlingRest(p) + rests + (p - 0.5) * call(Op::Log, p / total) +
                              q * logOfShare - call(Op::Log, q / (2 * std::numbers::pi)) * 0.5;
    const Element small = call(Op::Lgamma, p) + call(Op::Lgamma, q) - call(Op::Lgamma, total);
    const Element finite = select(p >= large, bothLarge, select(minimum(q, total) >= large, oneLarge, small));
    return select((q == INFINITY) & (p > 0), -q, finite);
}

// digamma(x) - digamma(x + step), which for a large x is the difference of two asymptotic series.
Array digammaFall(const Array& x, const Array& step)
{
    const Array large = (x > 100) & (step > 0);
    const Array p = 1 / where(large, x, 1);
    const Array own = where(large, step, 1);
    const Array q = 1 / (where(large, x, 1) + own);
    const Array terms = 0.5 + (p + q) * (1 - (p * p + q * q) / 10) / 12;
    return where(large, -log1p(own * p) - own * p * q * terms, digamma(x) - digamma(x + step));
}

constexpr ElementRule betalnRule{
    "betaln", logOfBeta,
    [](const Slope& at) -> Cotangent {
        return at.g * (at.k == 0 ? digammaFall(at.x, at.y) : digammaFall(at.y, at.x));
    },
    [](const Term& a, const Term& b) {
        const auto logOfGamma = [](const Term& x) { return specialTerm(Special::LogGamma, 0, x); };
        return logOfGamma(a) + logOfGamma(b) - logOfGamma(a + b);
    }};

} // namespace

Array erfc(const Array& x)
{
    return specialOf("erfc", Special::Erfc, 0, x);
}

Array erfcx(const Array& x)
{
    return specialOf("erfcx", Special::Erfcx, 0, x);
}

Array erfinv(const Array& x)
{
    return specialOf("erfinv", Special::Erfinv, 0, x);
}

Array ndtr(const Array& x)
{
    requireReal(x.dtype(), "ndtr");
    return erfc(x * -sqrt(0.5)) * 0.5;
}

// Each side gets an argument at which the other is harmless.
Array logNdtr(const Array& x)
{
    requireReal(x.dtype(), "log_ndtr");
    const Array left = where(x < 0, x * 1.0, 0);
    const Array right = where(x < 0, 0, x * 1.0);
    return where(x < 0, log(erfcx(left * -sqrt(0.5)) * 0.5) - left * 0.5 * left, log1p(-ndtr(-right)));
}

Array gamma(const Array& x)
{
    return specialOf("gamma", Special::Gamma, 0, x);
}

Array gammaln(const Array& x)
{
    return specialOf("gammaln", Special::LogGamma, 0, x);
}

Array digamma(const Array& x)
{
    return specialOf("digamma", Special::LogGamma, 1, x);
}

Array betaln(const Array& a, const Array& b)
{
    const DType type = inexactType({a, b});
    requireReal(type, "betaln");
    return apply(betalnRule, {a, b}, type, type, {80, 300});
}

Array sinc(const Array& x)
{
    return specialOf("sinc", Special::Sinc, 0, x);
}

Array i0(const Array& x)
{
    return specialOf("i0", Special::I0, 0, x);
}

Array i1(const Array& x)
{
    return specialOf("i1", Special::I0, 1, x);
}

Array j0(const Array& x)
{
    return specialOf("j0", Special::J0, 0, x);
}

Array j1(const Array& x)
{
    return -specialOf("j1", Special::J0, 1, x);
}

} // namespace tessera::array
