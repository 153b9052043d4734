#include "core/array/ops/element_functions.h"

#include "core/array/ops/complex_functions.h"

#include <algorithm>
#include <numbers>

namespace tessera::array {

using kernel::Op;

bool hasComplexForm(Op op)
{
    constexpr Op onlyReal[] = {Op::Floor, Op::Ceil, Op::Trunc, Op::Erf, Op::Cbrt};
    return std::find(std::begin(onlyReal), std::end(onlyReal), op) == std::end(onlyReal);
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
