#include "core/array/graph/element.h"

namespace tessera::array {

using kernel::Op;

namespace {

bool isBool(Element x)
{
    return x.dtype() == DType::Bool;
}

Element partwise(Op op, Element x, Element y = {})
{
    const Element real = call(op, x.realPart(), y.realPart());
    return x.imag ? complexOf(real, call(op, x.imagPart(), {y.builder, y.imag})) : real;
}

// Smith's method, which neither overflows nor underflows before the quotient does.
Element divideComplex(Element x, Element y)
{
    const Element flat = magnitude(y.imagPart()) <= magnitude(y.realPart());
    const Element large = select(flat, y.realPart(), y.imagPart());
    const Element small = select(flat, y.imagPart(), y.realPart());
    const Element first = select(flat, x.realPart(), x.imagPart());
    const Element second = select(flat, x.imagPart(), x.realPart());
    const Element byZero = (large == 0) & (small == 0);
    const Element ratio = small / large;
    const Element divisor = large + small * ratio;
    const Element imag = (second - first * ratio) / divisor;
    return select(byZero, complexOf(x.realPart() / 0, x.imagPart() / 0),
                  complexOf((first + second * ratio) / divisor, select(flat, imag, -imag)));
}

// The remainder of truncating division, and whether floor division differs from that.
std::pair<Element, Element> remainderOf(Element x, Element y, Element divisor)
{
    const Element rest = isInexact(x.dtype()) ? call(Op::Fmod, x, y) : x - x / divisor * divisor;
    return {rest, ~(rest == 0) & ((rest < 0) ^ (y < 0))};
}

Element safeDivisor(Element y)
{
    return isInexact(y.dtype()) ? y : select((y == 0) | (y == -1), y.like(1), y);
}

} // namespace

DType Element::dtype() const
{
    const Type part = builder->typeOf(real);
    return !imag ? dtypeOf(part) : part == Type::F32 ? DType::C64 : DType::C128;
}

Element Element::like(double x) const
{
    return constant(*builder, dtype(), x);
}

Element constant(kernel::Builder& builder, DType type, double x)
{
    const kernel::Value real = builder.constant(partOf(type), x);
    return {&builder, real, isComplex(type) ? builder.constant(partOf(type), 0) : kernel::Value()};
}

Element complexOf(Element real, Element imag)
{
    return {real.builder, real.real, imag.real};
}

Element call(Op op, Element x, Element y)
{
    return {x.builder, x.builder->apply(op, x.real, y.real)};
}

Element truncate(Element x, DType integer)
{
    return {x.builder, x.builder->convert(partOf(integer), x.real)};
}

Element reinterpret(Element x)
{
    return {x.builder, x.builder->reinterpret(x.real)};
}

Element cast(Element x, DType type)
{
    if (x.dtype() == type)
        return x;
    if (type == DType::Bool)
        return ~(x == 0);
    if (isComplex(type))
        return complexOf(cast(x.realPart(), dtypeOf(partOf(type))),
                         cast(x.imagPart(), dtypeOf(partOf(type))));
    if (isInexact(type) || !isInexact(x.dtype()))
        return truncate(x, type);
    const double bound = type == DType::I32 ? 0x1p31 : 0x1p63;
    const Element fits = magnitude(x.realPart()) < bound;
    const kernel::Cell lowest{.integer = type == DType::I32 ? INT32_MIN : INT64_MIN};
    return select(fits, truncate(x, type), {x.builder, x.builder->constant(partOf(type), lowest)});
}

Element select(Element condition, Element x, Element y)
{
    kernel::Builder& b = *x.builder;
    const kernel::Value real = b.select(condition.real, x.real, y.real);
    return {&b, real, x.imag ? b.select(condition.real, x.imag, y.imag) : kernel::Value()};
}

Element operator+(Element x, Element y)
{
    return partwise(isBool(x) ? Op::Or : Op::Add, x, y);
}

Element operator-(Element x, Element y)
{
    return partwise(Op::Sub, x, y);
}

Element operator*(Element x, Element y)
{
    if (!x.imag)
        return call(isBool(x) ? Op::And : Op::Mul, x, y);
    // A part times a real's imaginary 0 is exact, so fusing that product changes nothing.
    kernel::Builder& b = *x.builder;
    for (const auto& [z, r] : {std::pair{x, y}, {y, x}})
        if (b.constantOf(r.imag) == 0.0)
            return {&b, b.fma(z.imag, (-r.imagPart()).real, b.mul(z.real, r.real)),
                    b.fma(z.real, r.imag, b.mul(z.imag, r.real))};
    return complexOf(x.realPart() * y.realPart() - x.imagPart() * y.imagPart(),
                     x.realPart() * y.imagPart() + x.imagPart() * y.realPart());
}

Element operator/(Element x, Element y)
{
    return x.imag ? divideComplex(x, y) : call(Op::Div, x, y);
}

Element operator-(Element x)
{
    return partwise(Op::Neg, x);
}

Element operator<(Element x, Element y)
{
    return isBool(x) ? ~x & y : call(Op::Less, x, y);
}

Element operator<=(Element x, Element y)
{
    return isBool(x) ? ~x | y : call(Op::LessEqual, x, y);
}

Element operator==(Element x, Element y)
{
    if (isBool(x))
        return ~(x ^ y);
    const Element equal = partwise(Op::Equal, x, y);
    return x.imag ? equal.realPart() & equal.imagPart() : equal;
}

Element operator&(Element x, Element y)
{
    return call(Op::And, x, y);
}

Element operator|(Element x, Element y)
{
    return call(Op::Or, x, y);
}

Element operator^(Element x, Element y)
{
    return call(Op::Xor, x, y);
}

Element operator~(Element x)
{
    return call(Op::Not, x);
}

Element isNan(Element x)
{
    return isInexact(x.dtype()) ? ~operator==(x, x) : constant(*x.builder, DType::Bool, 0);
}

Element isIdentical(Element x, Element y)
{
    if (x.imag)
        return isIdentical(x.realPart(), y.realPart()) & isIdentical(x.imagPart(), y.imagPart());
    return isInexact(x.dtype()) ? reinterpret(x) == reinterpret(y) : x == y;
}

Element minimum(Element x, Element y)
{
    return select((x < y) | isNan(x), x, y);
}

Element maximum(Element x, Element y)
{
    return select((y < x) | isNan(x), x, y);
}

Element neutralOf(kernel::Builder& builder, kernel::Folding folding, DType type)
{
    using enum kernel::Folding;
    if (folding == Sum || folding == Product || type == DType::Bool)
        return constant(builder, type, folding == Product || folding == Minimum);
    if (isInexact(type))
        return constant(builder, type, folding == Minimum ? INFINITY : -INFINITY);
    const std::int64_t limit = type == DType::I32 ? INT32_MAX : INT64_MAX;
    return {&builder,
            builder.constant(partOf(type), kernel::Cell{.integer = folding == Minimum ? limit : -limit - 1})};
}

Element foldedIn(kernel::Folding folding, Element sofar, Element x)
{
    switch (folding) {
    case kernel::Folding::Sum: return sofar + x;
    case kernel::Folding::Product: return sofar * x;
    case kernel::Folding::Minimum: return minimum(sofar, x);
    default: return maximum(sofar, x);
    }
}

Element magnitude(Element x)
{
    if (!x.imag)
        return isBool(x) ? x : isInexact(x.dtype()) ? call(Op::Abs, x) : select(x < 0, -x, x);
    // Scaling by the larger part's power of two keeps the squares in range, and is several times as fast
    // as hypot. The bits of infinity are those of the exponent.
    const double lowest = x.dtype() == DType::C64 ? 0x1p-126 : 0x1p-1022;
    const auto larger = [](Element a, Element b) { return select(a < b, b, a); };
    const Element re = magnitude(x.realPart());
    const Element im = magnitude(x.imagPart());
    const Element size = larger(larger(re, im), re.like(lowest));
    const Element power =
        reinterpret(select(size > 1 / lowest, size.like(1 / lowest), size)) & reinterpret(re.like(INFINITY));
    const Element inverse = reinterpret(reinterpret(re.like(1)) + reinterpret(re.like(1)) - power);
    const Element a = re * inverse;
    const Element b = im * inverse;
    return select((re == INFINITY) | (im == INFINITY), re.like(INFINITY),
                  call(Op::Sqrt, a * a + b * b) * reinterpret(power));
}

Element copySign(Element x, Element sign)
{
    return select(reinterpret(sign) < 0, -magnitude(x), magnitude(x));
}

Element timesReal(Element x, Element factor)
{
    return x.imag ? complexOf(x.realPart() * factor, x.imagPart() * factor) : x * factor;
}

Element floorDivide(Element x, Element y)
{
    const Element divisor = safeDivisor(y);
    const auto [rest, lower] = remainderOf(x, y, divisor);
    if (!isInexact(x.dtype()))
        return select(y == 0, y, select(y == -1, -x, x / divisor - cast(lower, x.dtype())));
    const Element quotient = call(Op::Rint, (x - rest) / y) - cast(lower, x.dtype());
    return select(y == 0, x / y, select(quotient == 0, x / y * 0, quotient));
}

Element modulo(Element x, Element y)
{
    const auto [rest, lower] = remainderOf(x, y, safeDivisor(y));
    const Element result = select(lower, rest + y, rest);
    return isInexact(x.dtype()) ? select(rest == 0, select(y < 0, y.like(-0.0), y.like(0)), result) : result;
}

Element wholePower(Element x, std::int64_t n)
{
    if (n <= 1)
        return n == 0 ? x.like(1) : x;
    const Element half = wholePower(x, n / 2);
    return n % 2 ? half * half * x : half * half;
}

} // namespace tessera::array
