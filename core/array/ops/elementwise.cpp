#include "core/array/ops/elementwise.h"

#include "core/array/ops/element_functions.h"
#include "core/array/ops/operation.h"

namespace tessera::array {

using kernel::Op;

namespace {

constexpr Effort transcendental{4, 20};

Array rounded(Op op, const Array& x)
{
    return isInexact(x.dtype()) ? applyFunction(op, x) : x;
}

// To the nearest multiple of 10^zeros, without a detour through reals.
Array roundedInteger(const Array& x, const Array& zeros)
{
    constexpr int mostZeros = 18; // of an i64
    if (!x.node().weak && zeros.item() > mostZeros)
        return x * 0;
    const Array unit = pow(10, zeros);
    const Array quotient = floorDivide(x, unit);
    const Array twiceTheRest = x % unit * 2;
    const Array rises = (twiceTheRest > unit) | ((twiceTheRest == unit) & (quotient % 2 == 1));
    return (quotient + rises) * unit;
}

DType partType(const Array& x)
{
    return dtypeOf(partOf(x.dtype()));
}

// An infinite part alone decides the direction. Halving keeps abs in range.
Array complexSign(const Array& z)
{
    const auto part = [&](const Array& own, const Array& other) {
        const Array size = hypot(own, other);
        const Array finite = where(isinf(size), own / 2 / hypot(own / 2, other / 2), own / size);
        return where(isinf(own) != isinf(other), where(isinf(own), sign(own), 0), where(z == 0, 0, finite));
    };
    return makeComplex(part(real(z), imag(z)), part(imag(z), real(z)));
}

// The derivative of y = f(x), for a function that is not constant in pieces.
std::optional<Array> derivativeOf(Op op, const Array& x, const Array& y)
{

    switch (op) {
    case Op::Sqrt: return 0.5 / y;
    case Op::Cbrt: return 1 / (3 * y * y);
    case Op::Exp: return y;
    case Op::Expm1: return exp(x);
    case Op::Log: return 1 / x;
    case Op::Log1p: return 1 / (1 + x);
    case Op::Log2: return 1 / (x * log(2.0));
    case Op::Log10: return 1 / (x * log(10.0));
    case Op::Sin: return cos(x);
    case Op::Cos: return -sin(x);
    case Op::Tan: return 1 + y * y;
    case Op::Sinh: return cosh(x);
    case Op::Cosh: return sinh(x);
    case Op::Tanh: { // 1 - y^2 would lose every digit in the tails
        const Array decay = exp(where(real(x) < 0, x, -x) * 2);
        return 4 * decay / pow(1 + decay, 2);
    }
    case Op::Asin: return 1 / (sqrt(1 - x) * sqrt(1 + x));
    case Op::Acos: return -1 / (sqrt(1 - x) * sqrt(1 + x));
    case Op::Atan: return 1 / (1 + x * x);
    case Op::Asinh: return 1 / cosh(y);
    case Op::Acosh: return 1 / (sqrt(x - 1) * sqrt(x + 1));
    case Op::Atanh: return 1 / ((1 - x) * (1 + x));
    case Op::Erf: return 2 / sqrt(acos(-1.0)) * exp(-x * x);
    default: return std::nullopt;
    }
}

// One of the IR's real functions.
struct RealFunction {
    Op op;
    DType type;

    std::string_view name() const { return kernel::functionName(op); }
    auto attributes() const { return std::tie(op, type); }
    Element map(Emitter&, std::span<const Element> e) const { return function(op, cast(e[0], type)); }
    Term term(const Terms& x) const { return function(op, x[0]); }

    Cotangent pullback(const Reverse& reverse, int) const
    {
        const std::optional<Array> slope = derivativeOf(op, reverse.operands[0], reverse.results[0]);
        return slope ? Cotangent(reverse.g() * *slope) : std::nullopt;
    }
};

template <class Test>
Element inEitherPart(Element e, Test holds)
{
    return isInexact(e.dtype()) ? holds(e.realPart()) | holds(e.imagPart())
                                : constant(*e.builder, DType::Bool, 0);
}

// A series is finite, or else its row fails.
Term never(const Term& x, const Term&)
{
    return x.like(0);
}

constexpr ElementRule isNanRule{"isnan", [](Element x, Element) { return inEitherPart(x, isNan); }, nullptr,
                                never};
constexpr ElementRule isInfRule{
    "isinf",
    [](Element x, Element) { return inEitherPart(x, [](Element e) { return magnitude(e) == INFINITY; }); },
    nullptr, never};
constexpr ElementRule notFiniteRule{
    "isfinite",
    [](Element x, Element) { return inEitherPart(x, [](Element e) { return ~(magnitude(e) < INFINITY); }); },
    nullptr, never};

constexpr ElementRule signRule{
    "sign",
    [](Element x, Element) {
        return select(x > 0, x.like(1), select(x < 0, x.like(-1), select(x == 0, x.like(0), x)));
    },
    nullptr,
    [](const Term& x, const Term&) {
        return select(less(x.like(0), x), x.like(1), select(less(x, x.like(0)), x.like(-1), x.like(0)));
    }};

constexpr ElementRule realRule{"real", [](Element z, Element) { return z.realPart(); },
                               [](const Slope& at) -> Cotangent { return at.g; },
                               [](const Term& z, const Term&) { return z.realPart(); }};

constexpr ElementRule imagRule{"imag", [](Element z, Element) { return z.imagPart(); },
                               [](const Slope& at) -> Cotangent { return makeComplex(0, -at.g); },
                               [](const Term& z, const Term&) { return z.imagPart(); }};

constexpr ElementRule complexRule{
    "complex", complexOf, [](const Slope& at) -> Cotangent { return at.k == 0 ? real(at.g) : -imag(at.g); },
    complexOf};

Cotangent pullbackOfAtan2(const Slope& at)
{
    const Array radius = hypot(at.x, at.y);
    return at.g * ((at.k == 0 ? at.y : -at.x) / radius / radius);
}

constexpr ElementRule atan2Rule{"atan2", [](Element y, Element x) { return call(Op::Atan2, y, x); },
                                pullbackOfAtan2, angleOf};

constexpr ElementRule copySignRule{
    "copysign", copySign,
    [](const Slope& at) {
        return at.k == 0 ? Cotangent(at.g * copysign(1, at.x) * copysign(1, at.y)) : std::nullopt;
    },
    [](const Term& x, const Term& y) { return select(less(y, y.like(0)), -magnitude(x), magnitude(x)); }};

} // namespace

Array applyFunction(Op op, const Array& x)
{
    const DType type = inexactType({x});
    if (!hasComplexForm(op))
        requireReal(type, kernel::functionName(op));
    const Effort effort = op <= Op::Rint ? Effort{1, 3} : transcendental;
    const int scale = isComplex(type) ? 4 : 1;
    return mapped(RealFunction{op, type}, typeFor({x}, type), {asArgument(x, type)},
                  {scale * effort.weight, scale * effort.cost});
}

Array sign(const Array& x)
{
    if (isComplex(x.dtype()))
        return complexSign(x);
    const DType type = numberType({x});
    return apply(signRule, {x}, type, type, {5, 5});
}

Array floor(const Array& x)
{
    return rounded(Op::Floor, x);
}

Array ceil(const Array& x)
{
    return rounded(Op::Ceil, x);
}

Array trunc(const Array& x)
{
    return rounded(Op::Trunc, x);
}

Array round(const Array& x, std::int64_t decimals)
{
    if (decimals == 0 || (decimals > 0 && !isInexact(x.dtype())))
        return rounded(Op::Rint, x);
    if (!isInexact(x.dtype()))
        return roundedInteger(x, -Array(decimals));
    if (isComplex(x.dtype()))
        return makeComplex(round(real(x), decimals), round(imag(x), decimals));
    const double factor = std::pow(10.0, std::fabs(static_cast<double>(decimals)));
    if (decimals < 0)
        return where(abs(x) * 2 < factor, x * 0, round(x / factor) * factor);
    return where(isfinite(x * factor), round(x * factor) / factor, x);
}

Array real(const Array& x)
{
    if (!isComplex(x.dtype()))
        return x;
    return apply(realRule, {x}, x.dtype(), partType(x));
}

Array imag(const Array& x)
{
    return apply(imagRule, {x}, x.dtype(), partType(x));
}

Array conj(const Array& x)
{
    return isComplex(x.dtype()) ? makeComplex(real(x), -imag(x)) : x;
}

Array angle(const Array& x)
{
    return atan2(imag(x), real(x));
}

Array isnan(const Array& x)
{
    return apply(isNanRule, {x}, x.dtype(), DType::Bool, {2, 2});
}

Array isinf(const Array& x)
{
    return apply(isInfRule, {x}, x.dtype(), DType::Bool, {2, 2});
}

Array isfinite(const Array& x)
{
    return ~apply(notFiniteRule, {x}, x.dtype(), DType::Bool, {2, 2});
}

Array atan2(const Array& y, const Array& x)
{
    const DType type = inexactType({y, x});
    requireReal(type, "atan2");
    return apply(atan2Rule, {y, x}, type, type, transcendental);
}

Array hypot(const Array& x, const Array& y)
{
    return abs(makeComplex(x, y));
}

Array logaddexp(const Array& x, const Array& y)
{
    // Either order gives the same function, so it is smooth where the two are equal.
    const Array a = x * 1.0;
    const Array b = y * 1.0;
    const Array larger = where(a < b, b, a);
    const Array gap = where(a < b, a, b) - larger;
    return larger + log1p(exp(where(isinf(a) & (a == b), 0, gap))); // equal infinities have no difference
}

Array copysign(const Array& x, const Array& sign)
{
    const DType type = inexactType({x, sign});
    requireReal(type, "copysign");
    return apply(copySignRule, {x, sign}, type, type, {4, 4});
}

Array isclose(const Array& x, const Array& y, const Array& relative, const Array& absolute)
{
    const Array wanted = isInexact(y.dtype()) ? y : y * 1.0; // a difference of integers could wrap around
    return ((abs(x - wanted) <= absolute + relative * abs(wanted)) & isfinite(y)) | (x == y);
}

Array makeComplex(const Array& real, const Array& imag)
{
    const DType type = inexactType({real, imag});
    requireReal(type, "this function");
    return apply(complexRule, {real, imag}, type, type == DType::F32 ? DType::C64 : DType::C128);
}

} // namespace tessera::array
