#include "core/array/element_functions.h"

#include <numbers>

namespace tessera::array {

using kernel::Op;

namespace {

Element timesI(Element z)
{
    return complexOf(-z.imagPart(), z.realPart());
}

Element overI(Element z)
{
    return complexOf(z.imagPart(), -z.realPart());
}

// A product in which a factor of exactly zero wins over an infinite one.
Element scaled(Element large, Element factor)
{
    return select(factor == 0, factor, large * factor);
}

// The sign may be that of a zero.
Element copySign(Element x, Element sign)
{
    return select(reinterpret(sign) < 0, -magnitude(x), magnitude(x));
}

Element complexSqrt(Element z)
{
    const Element x = z.realPart();
    const Element y = z.imagPart();
    const Element root = call(Op::Sqrt, magnitude(x) * 0.5 + magnitude(z) * 0.5);
    const Element other = select(root == 0, root, magnitude(y) / (root * 2));
    const Element infinite = magnitude(y) == INFINITY;
    return select(infinite, complexOf(magnitude(y), y),
                  complexOf(select(x < 0, other, root), copySign(select(x < 0, root, other), y)));
}

// Kahan's formula, which has no cancellation.
Element complexTanh(Element z)
{
    const Element x = z.realPart();
    const Element t = call(Op::Tan, z.imagPart());
    const Element s = call(Op::Sinh, x);
    const Element secant = t * t + 1;
    const Element divisor = secant * s * s + 1;
    return complexOf(
        select(magnitude(x) > 20, copySign(x.like(1), x), secant * call(Op::Sqrt, s * s + 1) * s / divisor),
        t / divisor);
}

Element complexFunction(Op op, Element z)
{
    const Element x = z.realPart();
    const Element y = z.imagPart();
    const auto turned = [&](Element even, Element odd) {
        return complexOf(even * call(Op::Cos, y), scaled(odd, call(Op::Sin, y)));
    };
    switch (op) {
    case Op::Sqrt: return complexSqrt(z);
    case Op::Exp: return turned(call(Op::Exp, x), call(Op::Exp, x));
    case Op::Sinh: return turned(call(Op::Sinh, x), call(Op::Cosh, x));
    case Op::Cosh: return turned(call(Op::Cosh, x), call(Op::Sinh, x));
    case Op::Tanh: return complexTanh(z);
    case Op::Sin: return overI(complexFunction(Op::Sinh, timesI(z)));
    case Op::Cos: return complexFunction(Op::Cosh, timesI(z));
    case Op::Tan: return overI(complexTanh(timesI(z)));
    case Op::Rint: return complexOf(call(op, x), call(op, y));
    default: {
        const double base = op == Op::Log ? 1 : op == Op::Log2 ? std::numbers::log2e : std::numbers::log10e;
        return complexOf(call(op, magnitude(z)), call(Op::Atan2, y, x) * base);
    }
    }
}

} // namespace

bool hasComplexForm(Op op)
{
    constexpr Op known[] = {Op::Sqrt, Op::Exp, Op::Log,  Op::Log2, Op::Log10, Op::Sin,
                            Op::Cos,  Op::Tan, Op::Sinh, Op::Cosh, Op::Tanh,  Op::Rint};
    return std::find(std::begin(known), std::end(known), op) != std::end(known);
}

Element function(Op op, Element x)
{
    if (x.imag)
        return complexFunction(op, x);
    // SLEEF's versions of these overflow before their results do.
    const Element size = magnitude(x);
    const double nearOverflow = x.dtype() == DType::F32 ? 80 : 700;
    const auto halfExp = [&] { return call(Op::Exp, size * 0.5) * 0.5 * call(Op::Exp, size * 0.5); };
    const auto logOfTwice = [&] { return call(Op::Log, size) + std::numbers::ln2; };
    switch (op) {
    case Op::Sinh: return select(size > nearOverflow, copySign(halfExp(), x), call(op, x));
    case Op::Cosh: return select(size > nearOverflow, halfExp(), call(op, x));
    case Op::Asinh: return select(size > 1e15, copySign(logOfTwice(), x), call(op, x));
    case Op::Acosh: return select(x > 1e15, logOfTwice(), call(op, x));
    case Op::Log1p: {
        const Element huge = x > 1e37;
        return call(op, select(huge, x * 0x1p-20, x)) +
               select(huge, x.like(20 * std::numbers::ln2), x.like(-0.0));
    }
    default: return call(op, x);
    }
}

Element power(Element x, Element y)
{
    if (!x.imag)
        return call(Op::Pow, x, y);
    const Element general = function(Op::Exp, y * function(Op::Log, x));
    return select(y == 0, x.like(1), select((x == 0) & (y.realPart() > 0), x.like(0), general));
}

} // namespace tessera::array
