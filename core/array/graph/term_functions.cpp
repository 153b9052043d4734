// The functions of term.h that are written with those that series have.

#include "core/array/graph/term.h"

#include "core/base/error.h"

#include <fmt/format.h>

namespace tessera::array {

using kernel::Op;

namespace {

Term plainly(Op op, const Term& x)
{
    return {x.writer, x.writer->algebra.apply(op, x.real)};
}

Term turnedLeft(const Term& z)
{
    return complexOf(-z.imagPart(), z.realPart());
}

Term turnedRight(const Term& z)
{
    return complexOf(z.imagPart(), -z.realPart());
}

// The larger part comes from the size, and the other from their product, so that nothing cancels.
Term rootOfComplex(const Term& z)
{
    const Term zero = z.like(0);
    const Term x = z.realPart();
    const Term left = less(x, zero);
    const Term larger = plainly(Op::Sqrt, (magnitude(z) + select(left, -x, x)) * z.like(0.5));
    const Term smaller = z.imagPart() / (larger * z.like(2));
    const Term sign = select(left, select(less(z.imagPart(), zero), z.like(-1), z.like(1)), zero);
    return select(left, complexOf(smaller, larger) * sign, complexOf(larger, smaller));
}

Term ofComplex(Op op, const Term& z)
{
    const Term x = z.realPart();
    const Term y = z.imagPart();
    const Term one = z.like(1);
    const Term half = z.like(0.5);
    switch (op) {
    case Op::Exp: return plainly(op, x) * complexOf(plainly(Op::Cos, y), plainly(Op::Sin, y));
    case Op::Expm1: {
        const Term sine = plainly(Op::Sin, y * half);
        return complexOf(plainly(op, x) * plainly(Op::Cos, y) - z.like(2) * sine * sine,
                         ofComplex(Op::Exp, z).imagPart());
    }
    case Op::Log: return complexOf(plainly(op, x * x + y * y) * half, angleOf(y, x));
    case Op::Log1p: return complexOf(plainly(op, x * (x + z.like(2)) + y * y) * half, angleOf(y, x + one));
    case Op::Log2: return ofComplex(Op::Log, z) / plainly(Op::Log, z.like(2));
    case Op::Log10: return ofComplex(Op::Log, z) / plainly(Op::Log, z.like(10));
    case Op::Sqrt: return rootOfComplex(z);
    case Op::Sin:
        return complexOf(plainly(op, x) * plainly(Op::Cosh, y), plainly(Op::Cos, x) * plainly(Op::Sinh, y));
    case Op::Cos:
        return complexOf(plainly(op, x) * plainly(Op::Cosh, y), -plainly(Op::Sin, x) * plainly(Op::Sinh, y));
    case Op::Tan:
        return complexOf(plainly(Op::Sin, x + x), plainly(Op::Sinh, y + y)) /
               (plainly(Op::Cos, x + x) + plainly(Op::Cosh, y + y));
    case Op::Sinh: return turnedRight(ofComplex(Op::Sin, turnedLeft(z)));
    case Op::Cosh: return ofComplex(Op::Cos, turnedLeft(z));
    case Op::Tanh: return turnedRight(ofComplex(Op::Tan, turnedLeft(z)));
    case Op::Asinh: return ofComplex(Op::Log1p, z + z * z / (one + rootOfComplex(one + z * z)));
    case Op::Acosh: return ofComplex(Op::Log, z + rootOfComplex(z - one) * rootOfComplex(z + one));
    case Op::Atanh: return (ofComplex(Op::Log1p, z) - ofComplex(Op::Log1p, -z)) * half;
    case Op::Asin: return turnedRight(ofComplex(Op::Asinh, turnedLeft(z)));
    case Op::Acos: return plainly(op, z.like(0)) - ofComplex(Op::Asin, z);
    case Op::Atan: return turnedRight(ofComplex(Op::Atanh, turnedLeft(z)));
    case Op::Rint: return complexOf(function(op, x), function(op, y));
    default:
        throw InputError(
            fmt::format("taylor has no rule for {} of a complex number", kernel::functionName(op)));
    }
}

} // namespace

// The angle from the nearer axis, added to that axis's own. The divisor is never the smaller of the two.
Term angleOf(const Term& y, const Term& x)
{
    const Term zero = x.like(0);
    const Term steep = seemsSmaller(x, y);
    const Term quarter = function(Op::Acos, zero);
    const Term upwards = select(less(y, zero), -quarter, quarter);
    const Term axis = select(steep, upwards, select(less(x, zero), x.like(2) * upwards, zero));
    return axis + function(Op::Atan, select(steep, -x, y) / select(steep, y, x));
}

Term power(const Term& x, const Term& y)
{
    if (!x.imag && !y.imag)
        return {x.writer, x.writer->algebra.apply(Op::Pow, x.real, y.real)};
    const double n = y.fixed().value_or(0.5);
    if (n != std::floor(n))
        return function(Op::Exp, y * function(Op::Log, complexOf(x.realPart(), x.imagPart())));
    if (n <= 0)
        return n == 0 ? x.like(1) : x.like(1) / power(x, x.like(-n));
    const Term half = power(x, x.like(std::floor(n / 2)));
    return std::fmod(n, 2) == 0 ? half * half : half * half * x;
}

Term function(Op op, const Term& x)
{
    if (x.imag)
        return ofComplex(op, x);
    const auto one = [&] { return x.like(1); };
    const auto negative = [&] { return less(x, x.like(0)); };
    switch (op) {
    case Op::Floor: return floor(x);
    case Op::Ceil: return -floor(-x);
    case Op::Trunc: return select(negative(), -floor(-x), floor(x));
    case Op::Rint: { // halves go to the even neighbour
        const Term above = floor(x + x.like(0.5));
        const Term even = x.like(2) * floor(above / x.like(2));
        return select(equal(above, x + x.like(0.5)), even, above);
    }
    case Op::Log2: return plainly(Op::Log, x) / plainly(Op::Log, x.like(2));
    case Op::Log10: return plainly(Op::Log, x) / plainly(Op::Log, x.like(10));
    case Op::Cbrt: return select(negative(), -one(), one()) * power(magnitude(x), one() / x.like(3));
    case Op::Asinh: {
        const Term sign = select(negative(), -one(), one());
        const Term size = sign * x;
        return sign * plainly(Op::Log1p, size + x * x / (one() + plainly(Op::Sqrt, one() + x * x)));
    }
    case Op::Acosh: return plainly(Op::Log, x + plainly(Op::Sqrt, x - one()) * plainly(Op::Sqrt, x + one()));
    case Op::Atanh: return (plainly(Op::Log1p, x) - plainly(Op::Log1p, -x)) / x.like(2);
    default: return plainly(op, x);
    }
}

} // namespace tessera::array
