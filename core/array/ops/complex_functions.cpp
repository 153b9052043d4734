// The inverse functions and tanh follow Kahan, "Branch cuts for complex elementary functions" (1987).

#include "core/array/ops/complex_functions.h"

#include "core/array/ops/element_functions.h"

#include <numbers>

namespace tessera::array {

using kernel::Op;

namespace {

constexpr double farFromOne = 1e17; // past this, 1 is lost beside z; its square still fits an f32

Element timesI(Element z)
{
    return complexOf(-z.imagPart(), z.realPart());
}

Element overI(Element z)
{
    return complexOf(z.imagPart(), -z.realPart());
}

Element withPartsSwapped(Element z)
{
    return complexOf(z.imagPart(), z.realPart());
}

// A product in which a factor of exactly zero wins over an infinite one.
Element zeroWins(Element large, Element factor)
{
    return select(factor == 0, factor, large * factor);
}

// Whether a part is larger than a bound. One that is NaN does not hide the other.
Element reaches(Element z, double bound)
{
    return (magnitude(z.realPart()) > bound) | (magnitude(z.imagPart()) > bound);
}

// An even power of two that takes abs(z) away from overflow, and from the subnormal numbers.
struct RangeShift {
    explicit RangeShift(Element z)
        : large(reaches(z, 1e37)), ordinary(reaches(z, 1e-30)), one(z.realPart().like(1))
    {
    }

    Element pick(double ifLarge, double ifOrdinary, double ifSmall) const
    {
        return select(large, one.like(ifLarge), select(ordinary, one.like(ifOrdinary), one.like(ifSmall)));
    }
    Element factor() const { return pick(0x1p-2, 1, 0x1p60); }
    Element inverseRoot() const { return pick(2, 1, 0x1p-30); }
    Element logarithm() const { return pick(-2 * std::numbers::ln2, 0, 60 * std::numbers::ln2); }

    Element large;
    Element ordinary;
    Element one;
};

Element complexSqrt(Element z)
{
    const Element x = z.realPart();
    const Element y = z.imagPart();
    const RangeShift shift(z);
    const Element moved = timesReal(z, shift.factor());
    const Element root =
        call(Op::Sqrt, (magnitude(moved.realPart()) + magnitude(moved)) * 0.5) * shift.inverseRoot();
    const Element other = select(root == 0, root, magnitude(y) / (root * 2));
    const Element infinite = magnitude(y) == INFINITY;
    return select(infinite, complexOf(magnitude(y), y),
                  complexOf(select(x < 0, other, root), copySign(select(x < 0, root, other), y)));
}

// log(abs(z)). Near the unit circle it is log1p(abs(z)^2 - 1) / 2, since abs(z) would round the result away.
Element logOfSize(Element z)
{
    const RangeShift shift(z);
    const Element size = magnitude(timesReal(z, shift.factor()));
    const Element larger = maximum(magnitude(z.realPart()), magnitude(z.imagPart()));
    const Element smaller = minimum(magnitude(z.realPart()), magnitude(z.imagPart()));
    const Element excess = (larger - 1) * (larger + 1) + smaller * smaller;
    return select(magnitude(excess) < 0.5, call(Op::Log1p, excess) * 0.5,
                  call(Op::Log, size) - shift.logarithm());
}

Element complexLog(Element z)
{
    return complexOf(logOfSize(z), call(Op::Atan2, z.imagPart(), z.realPart()));
}

Element complexLog1p(Element z)
{
    const Element x = z.realPart();
    const Element y = z.imagPart();
    const Element far = complexLog(complexOf(x + 1, y));
    const Element near = call(Op::Log1p, x * (x + 2) + y * y) * 0.5;
    return complexOf(select(reaches(z, 0.25), far.realPart(), near), far.imagPart());
}

// even(x) cos y + i odd(x) sin y, for exp, sinh and cosh. A large x counts in two halves, as the product
// may be in range where exp(x) is not.
Element complexExponential(Op op, Element z)
{
    const Element x = z.realPart();
    const Element y = z.imagPart();
    const Element reach = op == Op::Exp ? x : magnitude(x);
    const Element large = reach > (x.dtype() == DType::F32 ? 80 : 700);
    const Element half = call(Op::Exp, select(large, reach * 0.5, reach));
    const Element rest = select(large, half, x.like(1));
    Element even = half;
    Element odd = half;
    if (op != Op::Exp) {
        even = select(large, half * 0.5, call(Op::Cosh, x));
        odd = select(large, copySign(half * 0.5, x), call(Op::Sinh, x));
        if (op == Op::Sinh)
            std::swap(even, odd);
    }
    return complexOf(zeroWins(call(Op::Cos, y), even) * rest,
                     zeroWins(rest, zeroWins(odd, call(Op::Sin, y))));
}

// The real part is expm1(x) cos y + (cos y - 1), and cos y - 1 is -2 sin(y / 2)^2.
Element complexExpm1(Element z)
{
    const Element x = z.realPart();
    const Element y = z.imagPart();
    const Element far = complexExponential(Op::Exp, z);
    const Element sine = call(Op::Sin, y * 0.5);
    const Element near = call(Op::Expm1, x) * call(Op::Cos, y) - sine * sine * 2;
    return complexOf(select(magnitude(x) < 1, near, far.realPart() - 1), far.imagPart());
}

Element complexTanh(Element z)
{
    const Element x = z.realPart();
    const Element t = call(Op::Tan, z.imagPart());
    const Element s = call(Op::Sinh, x);
    const Element secant = t * t + 1;
    const Element divisor = secant * s * s + 1;
    return complexOf(
        select(magnitude(x) > 20, copySign(x.like(1), x), secant * call(Op::Sqrt, s * s + 1) * s / divisor),
        select((magnitude(x) == INFINITY) | (t == 0), x.like(0), t / divisor));
}

// asin and acos, from sqrt(1 - z) and sqrt(1 + z). Far out, the imaginary part has the size log(2 abs(z)).
Element complexArc(Op op, Element z)
{
    const Element x = z.realPart();
    const Element y = z.imagPart();
    const Element below = complexSqrt(complexOf(1 - x, -y));
    const Element above = complexSqrt(complexOf(x + 1, y));
    const Element far = reaches(z, farFromOne);
    const Element cross = below.realPart() * above.imagPart() - below.imagPart() * above.realPart();
    const Element height =
        select(far, copySign(logOfSize(z) + std::numbers::ln2, y), function(Op::Asinh, cross));
    if (op == Op::Asin) {
        const Element cosine = below.realPart() * above.realPart() - below.imagPart() * above.imagPart();
        return complexOf(call(Op::Atan2, x, select(far, magnitude(y), cosine)), height);
    }
    const Element angle =
        call(Op::Atan2, select(far, magnitude(y), below.realPart()), select(far, x, above.realPart()));
    return complexOf(select(far, angle, angle * 2), -height);
}

Element complexAcosh(Element z)
{
    const Element arc = complexArc(Op::Acos, z);
    return complexOf(magnitude(arc.imagPart()), copySign(arc.realPart(), z.imagPart()));
}

// The real part is log(abs(1 + z) / abs(1 - z)) / 2, which is odd in x. Far out it is that of 1 / z.
Element complexAtanh(Element z)
{
    const Element x = magnitude(z.realPart());
    const Element y = z.imagPart();
    const Element gap = magnitude(complexOf(1 - x, y));
    const Element nearPole = (call(Op::Log, magnitude(complexOf(x + 1, y))) - call(Op::Log, gap)) * 0.5;
    const Element ordinary = call(Op::Log1p, x * 4 / gap / gap) * 0.25;
    const Element half = magnitude(timesReal(z, x.like(0.5))); // abs(z) may overflow
    const Element distant = select(half == INFINITY, x.like(0), x * 0.25 / half / half);
    const Element far = reaches(z, farFromOne);
    const Element real = select(far, distant, select(gap < 0.25, nearPole, ordinary));
    const Element angle = call(Op::Atan2, y * 2, (1 - x) * (x + 1) - y * y) * 0.5;
    return complexOf(copySign(real, z.realPart()),
                     select(far & ~isNan(y), copySign(x.like(std::numbers::pi / 2), y), angle));
}

} // namespace

Element complexFunction(Op op, Element z)
{
    switch (op) {
    case Op::Sqrt: return complexSqrt(z);
    case Op::Exp:
    case Op::Sinh:
    case Op::Cosh: return complexExponential(op, z);
    case Op::Expm1: return complexExpm1(z);
    case Op::Tanh: return complexTanh(z);
    case Op::Sin: return overI(complexExponential(Op::Sinh, timesI(z)));
    case Op::Cos: return complexExponential(Op::Cosh, timesI(z));
    case Op::Tan: return overI(complexTanh(timesI(z)));
    case Op::Log: return complexLog(z);
    case Op::Log1p: return complexLog1p(z);
    case Op::Log2: return timesReal(complexLog(z), z.realPart().like(std::numbers::log2e));
    case Op::Log10: return timesReal(complexLog(z), z.realPart().like(std::numbers::log10e));
    case Op::Asin:
    case Op::Acos: return complexArc(op, z);
    case Op::Asinh: return withPartsSwapped(complexArc(Op::Asin, withPartsSwapped(z)));
    case Op::Acosh: return complexAcosh(z);
    case Op::Atanh: return complexAtanh(z);
    case Op::Atan: return withPartsSwapped(complexAtanh(withPartsSwapped(z)));
    case Op::Rint: return complexOf(call(op, z.realPart()), call(op, z.imagPart()));
    default: throw std::logic_error("a function has no complex form");
    }
}

} // namespace tessera::array
