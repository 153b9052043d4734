// The arithmetic of elementwise.h.

#include "core/array/element_functions.h"
#include "core/array/elementwise.h"
#include "core/array/operation.h"
#include "core/array/plain_integers.h"
#include "core/array/reductions.h"

namespace tessera::array {

using kernel::Op;
using lang::Operator;

namespace {

// Plain integers do not wrap around. `bound` is on the size of a traced result, given those of the operands.
Array arithmetic(Operator op, const Arrays& operands, DType type, Effort effort, const Formula& formula,
                 double (*bound)(double, double))
{
    if (arePlainIntegers(operands))
        return exactly(op, operands[0], operands[1]);
    if (type != DType::I64 || !allWeak(operands))
        return apply(operands, type, type, effort, formula);
    const double size = bound(operands[0].node().bound, operands[1].node().bound);
    if (!(size <= 0x1p62))
        throw NotElementwise();
    return weakIf(true, apply(operands, type, type, effort, formula), size);
}

double largerOf(double x, double y)
{
    return std::max(x, y);
}

double sumOf(double x, double y)
{
    return x + y;
}

double productOf(double x, double y)
{
    return x * y;
}

Array integerPower(const Array& x, const Array& y, DType type)
{
    const auto function = [type](Emitter& emitter, std::span<const Element> e) {
        const auto square = [](Element, const Elements& s) {
            const Element rest = call(Op::ShiftRight, s[2], s[2].like(1));
            const Element odd = (s[2] & s[2].like(1)) == 1;
            return Emitter::Iteration{{select(odd, s[0] * s[1], s[0]), s[1] * s[1], rest},
                                      call(Op::Any, rest > 0)};
        };
        const Element base = cast(e[0], type);
        return emitter.loop(emitter.literal(63), {base.like(1), base, cast(e[1], DType::I64)}, square)[0];
    };
    return mapped(type, commonShape({x, y}), {x, y}, {15, 60}, function);
}

Array powerOfIntegers(const Array& x, const Array& y, DType type)
{
    const std::optional<double> known = knownNumber(y);
    if (known && (*known <= 4 || allWeak({x, y}))) {
        const auto formula = [n = y.integer()](Element a, Element) { return wholePower(a, n); };
        return arithmetic(Operator::Power, {x, y}, type, {2, 2}, formula,
                          [](double a, double b) { return std::pow(a, b); });
    }
    return allWeak({x, y}) ? pow(x, y.integer()) : integerPower(x, y, type);
}

} // namespace

Array operator+(const Array& x, const Array& y)
{
    return arithmetic(Operator::Add, {x, y}, numberType({x, y}, true), {}, std::plus(), sumOf);
}

Array operator-(const Array& x, const Array& y)
{
    return arithmetic(Operator::Subtract, {x, y}, numberType({x, y}), {}, std::minus(), sumOf);
}

Array operator*(const Array& x, const Array& y)
{
    return arithmetic(Operator::Multiply, {x, y}, numberType({x, y}, true), {}, std::multiplies(), productOf);
}

Array operator/(const Array& x, const Array& y)
{
    if (arePlainIntegers({x, y}))
        return exactly(Operator::Divide, x, y);
    const DType type = inexactType({x, y});
    return apply({x, y}, type, type, {isComplex(type) ? 6 : 1, 4}, std::divides());
}

Array operator%(const Array& x, const Array& y)
{
    requireReal(commonType({x, y}), "%");
    return arithmetic(Operator::Modulo, {x, y}, numberType({x, y}), {12, 30}, modulo, largerOf);
}

Array floorDivide(const Array& x, const Array& y)
{
    requireReal(commonType({x, y}), "//");
    const auto formula = [](Element a, Element b) { return floorDivide(a, b); };
    return arithmetic(Operator::FloorDivide, {x, y}, numberType({x, y}), {16, 30}, formula, largerOf);
}

Array operator-(const Array& x)
{
    if (arePlainIntegers({x}))
        return 0 - x;
    const DType type = numberType({x});
    return apply({x}, type, type, {}, [](Element e, Element) { return -e; });
}

Array pow(const Array& x, const Array& y)
{
    if (arePlainIntegers({x, y}) && (y >= 0).item() != 0)
        return exactly(Operator::Power, x, y);
    const std::optional<double> n = knownNumber(y);
    const bool integers = !isInexact(commonType({x, y}));
    if (integers && !arePlainIntegers({x, y}) && (n ? *n >= 0 : y.size() == 0 || min(y).item() >= 0))
        return powerOfIntegers(x, y, numberType({x, y}));

    const DType type = inexactType({x, y});
    const auto simply = [&](Effort effort, Formula formula) {
        return weakIf(allWeak({x, y}), apply({x}, type, type, effort, std::move(formula)), 0);
    };
    if (n == 0.5)
        return simply({1, 4}, [](Element e, Element) { return function(Op::Sqrt, e); });
    if (n && *n == std::floor(*n) && (isComplex(type) ? std::fabs(*n) <= 100 : *n >= -1 && *n <= 4))
        return simply({2, 2}, [n = static_cast<int>(*n)](Element e, Element) {
            return n < 0 ? 1 / wholePower(e, -n) : wholePower(e, n);
        });
    return apply({x, y}, type, type, {8, 60}, power);
}

} // namespace tessera::array
