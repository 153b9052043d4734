#include "core/array/elementwise.h"

#include "core/array/element_functions.h"
#include "core/array/operation.h"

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

Array test(const Array& x, Element (*holds)(Element))
{
    return apply({x}, x.dtype(), DType::Bool, {2, 2}, [holds](Element e, Element) {
        return isInexact(e.dtype()) ? holds(e.realPart()) | holds(e.imagPart())
                                    : constant(*e.builder, DType::Bool, 0);
    });
}

} // namespace

Array applyFunction(Op op, const Array& x)
{
    const DType type = inexactType({x});
    if (!hasComplexForm(op))
        requireReal(type, kernel::functionName(op));
    return apply({x}, type, type, op <= Op::Rint ? Effort{1, 3} : transcendental,
                 [op](Element e, Element) { return function(op, e); });
}

Array sign(const Array& x)
{
    if (isComplex(x.dtype()))
        return complexSign(x);
    const DType type = numberType({x});
    return apply({x}, type, type, {5, 5}, [](Element e, Element) {
        return select(e > 0, e.like(1), select(e < 0, e.like(-1), select(e == 0, e.like(0), e)));
    });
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
    return apply({x}, x.dtype(), partType(x), {}, [](Element e, Element) { return e.realPart(); });
}

Array imag(const Array& x)
{
    return apply({x}, x.dtype(), partType(x), {}, [](Element e, Element) { return e.imagPart(); });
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
    return test(x, isNan);
}

Array isinf(const Array& x)
{
    return test(x, [](Element e) { return magnitude(e) == INFINITY; });
}

Array isfinite(const Array& x)
{
    return ~test(x, [](Element e) { return ~(magnitude(e) < INFINITY); });
}

Array atan2(const Array& y, const Array& x)
{
    const DType type = inexactType({y, x});
    requireReal(type, "atan2");
    return apply({y, x}, type, type, transcendental,
                 [](Element a, Element b) { return call(Op::Atan2, a, b); });
}

Array hypot(const Array& x, const Array& y)
{
    return abs(makeComplex(x, y));
}

Array logaddexp(const Array& x, const Array& y)
{
    const Array a = x * 1.0;
    const Array b = y * 1.0;
    return maximum(a, b) + log1p(exp(where(a == b, 0, -abs(a - b)))); // equal infinities have no difference
}

Array copysign(const Array& x, const Array& sign)
{
    const DType type = inexactType({x, sign});
    requireReal(type, "copysign");
    return apply({x, sign}, type, type, {4, 4}, copySign);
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
    return apply({real, imag}, type, type == DType::F32 ? DType::C64 : DType::C128, {}, complexOf);
}

} // namespace tessera::array
