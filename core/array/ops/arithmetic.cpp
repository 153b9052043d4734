// The arithmetic of elementwise.h.

#include "core/array/graph/trace.h"
#include "core/array/ops/element_functions.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/operation.h"
#include "core/array/ops/plain_integers.h"
#include "core/array/ops/reductions.h"
#include "core/array/runtime/emitter.h"

namespace tessera::array {

using kernel::Op;
using lang::Operator;

namespace {

Term flooredQuotientOf(const Term& x, const Term& y)
{
    // Numbers that serve as indices are divided as they stand, lest a rounded quotient miss a whole number.
    const std::optional<double> a = x.fixed();
    const std::optional<double> b = y.fixed();
    if (!a || !b || *b == 0)
        return floor(x / y);
    const double rest = std::fmod(*a, *b);
    return x.like(std::round((*a - rest) / *b) - (rest != 0 && (rest < 0) != (*b < 0)));
}

constexpr ElementRule addRule{"add", [](Element x, Element y) { return x + y; },
                              [](const Slope& at) -> Cotangent { return at.g; },
                              [](const Term& x, const Term& y) { return x + y; }};

constexpr ElementRule subtractRule{"subtract", [](Element x, Element y) { return x - y; },
                                   [](const Slope& at) -> Cotangent { return at.k == 0 ? at.g : -at.g; },
                                   [](const Term& x, const Term& y) { return x - y; }};

constexpr ElementRule divideRule{
    "divide", [](Element x, Element y) { return x / y; },
    [](const Slope& at) -> Cotangent { return at.k == 0 ? at.g / at.y : -(at.g / at.y) * at.z; },
    [](const Term& x, const Term& y) { return x / y; }};

constexpr ElementRule negateRule{"negative", [](Element x, Element) { return -x; },
                                 [](const Slope& at) -> Cotangent { return -at.g; },
                                 [](const Term& x, const Term&) { return -x; }};

constexpr ElementRule floorDivideRule{"floor_divide", [](Element x, Element y) { return floorDivide(x, y); },
                                      nullptr, flooredQuotientOf};

constexpr ElementRule moduloRule{
    "mod", modulo,
    [](const Slope& at) -> Cotangent { return at.k == 0 ? at.g : -at.g * floorDivide(at.x, at.y); },
    [](const Term& x, const Term& y) { return x - y * flooredQuotientOf(x, y); }};

// d(x^y) = y x^(y - 1) dx + x^y log(x) dy, where both terms are 0 for 0^0, and the second for any power of 0.
Cotangent pullbackOfPower(const Slope& at)
{
    if (at.k == 0)
        return at.g * at.y * pow(where((at.x == 0) & (at.y == 0), 1, at.x), at.y - 1.0);
    return at.g * at.z * log(astype(where(at.x == 0, 1, at.x), at.z.dtype()));
}

constexpr ElementRule powerRule{"power", power, pullbackOfPower, power};

// For exponents from 0 up.
struct IntegerPower {
    static constexpr std::string_view name = "power";
    DType type;

    auto attributes() const { return type; }
    static Term term(const Terms& x) { return power(x[0], x[1]); }

    Element map(Emitter& emitter, std::span<const Element> e) const
    {
        const auto square = [](Element, const Elements& s) {
            const Element rest = call(Op::ShiftRight, s[2], s[2].like(1));
            const Element odd = (s[2] & s[2].like(1)) == 1;
            return Emitter::Iteration{{select(odd, s[0] * s[1], s[0]), s[1] * s[1], rest},
                                      call(Op::Any, rest > 0)};
        };
        const Element base = cast(e[0], type);
        return emitter.loop(emitter.literal(63), {base.like(1), base, cast(e[1], DType::I64)}, square)[0];
    }
};

// Plain integers do not wrap around, so where a traced result might, it is worked out from their values.
std::optional<Array> exactResult(Operator op, const Arrays& operands, DType type, double bound)
{
    if (arePlainIntegers(operands))
        return exactly(op, operands[0], operands[1]);
    if (type != DType::I64 || !allWeak(operands) || bound <= 0x1p62)
        return std::nullopt;
    return exactly(op, concrete(operands[0]), concrete(operands[1]));
}

// `bound` is on the size of the result, if that is a plain integer.
Array arithmetic(Operator op, const ElementRule& rule, const Arrays& operands, DType type, double bound,
                 Effort effort = {})
{
    if (std::optional<Array> exact = exactResult(op, operands, type, bound))
        return *std::move(exact);
    return apply(rule, operands, type, {type, commonShape(operands), allWeak(operands), bound}, effort);
}

double boundOf(const Array& x)
{
    return x.node().bound;
}

Array powerOfIntegers(const Array& x, const Array& y, DType type)
{
    const std::optional<double> n = knownNumber(y);
    if (n && (*n <= 4 || allWeak({x, y}))) {
        const double bound = std::pow(boundOf(x), *n);
        if (std::optional<Array> exact = exactResult(Operator::Power, {x, y}, type, bound))
            return *std::move(exact);
        return mapped(WholePower{type, y.integer()}, {type, x.shape(), allWeak({x, y}), bound}, {x}, {2, 2});
    }
    if (allWeak({x, y}))
        return pow(x, y.integer());
    return mapped(IntegerPower{type}, {type, commonShape({x, y})}, {x, y}, {15, 60});
}

// Where the exponents differ between the members of a batch, one may be negative.
bool hasNoNegative(const Array& y)
{
    if (const std::optional<double> n = knownNumber(y))
        return *n >= 0;
    const std::optional<Array> known = decided(y);
    return known && (y.size() == 0 || min(*known).item() >= 0);
}

} // namespace

const ElementRule multiplyRule{"multiply", [](Element x, Element y) { return x * y; },
                               [](const Slope& at) -> Cotangent { return at.g * (at.k == 0 ? at.y : at.x); },
                               [](const Term& x, const Term& y) { return x * y; }};

Element WholePower::map(Emitter&, std::span<const Element> e) const
{
    const Element x = cast(e[0], type);
    return n < 0 ? 1 / wholePower(x, -n) : wholePower(x, n);
}

Cotangent WholePower::pullback(const Reverse& reverse, int) const
{
    const Array& x = reverse.operands[0];
    if (n == 0)
        return std::nullopt;
    return reverse.g() * n * (n < 0 ? reverse.results[0] / x : n == 2 ? x : pow(x, n - 1));
}

Array operator+(const Array& x, const Array& y)
{
    const DType type = numberType({x, y}, true);
    return type == DType::Bool ? x | y
                               : arithmetic(Operator::Add, addRule, {x, y}, type, boundOf(x) + boundOf(y));
}

Array operator-(const Array& x, const Array& y)
{
    return arithmetic(Operator::Subtract, subtractRule, {x, y}, numberType({x, y}), boundOf(x) + boundOf(y));
}

Array operator*(const Array& x, const Array& y)
{
    const DType type = numberType({x, y}, true);
    return type == DType::Bool
               ? x & y
               : arithmetic(Operator::Multiply, multiplyRule, {x, y}, type, boundOf(x) * boundOf(y));
}

Array operator/(const Array& x, const Array& y)
{
    if (arePlainIntegers({x, y}) && (!isRecordingRoundings() || x.node().huge || y.node().huge))
        return exactly(Operator::Divide, x, y);
    const DType type = inexactType({x, y});
    return apply(divideRule, {x, y}, type, type, {isComplex(type) ? 6 : 1, 4});
}

Array operator%(const Array& x, const Array& y)
{
    requireReal(commonType({x, y}), "%");
    return arithmetic(Operator::Modulo, moduloRule, {x, y}, numberType({x, y}),
                      std::max(boundOf(x), boundOf(y)), {12, 30});
}

Array floorDivide(const Array& x, const Array& y)
{
    requireReal(commonType({x, y}), "//");
    return arithmetic(Operator::FloorDivide, floorDivideRule, {x, y}, numberType({x, y}),
                      std::max(boundOf(x), boundOf(y)), {16, 30});
}

Array operator-(const Array& x)
{
    if (arePlainIntegers({x}))
        return 0 - x;
    const DType type = numberType({x});
    return apply(negateRule, {x}, type, type);
}

Array pow(const Array& x, const Array& y)
{
    if (arePlainIntegers({x, y}) && (y >= 0).item() != 0)
        return exactly(Operator::Power, x, y);
    if (!isInexact(commonType({x, y})) && !arePlainIntegers({x, y}) && hasNoNegative(y))
        return powerOfIntegers(x, y, numberType({x, y}));

    const std::optional<double> n = knownNumber(y);
    const DType type = inexactType({x, y});
    if (n == 0.5)
        return sqrt(allWeak({x, y}) && !isComplex(type) ? x : astype(x, type));
    const bool whole = n && *n == std::floor(*n);
    if (whole && (isComplex(type) ? std::fabs(*n) <= 100 : *n >= -1 && *n <= 4)) {
        const int scale = isComplex(type) ? 4 : 1;
        return mapped(WholePower{type, static_cast<std::int64_t>(*n)}, {type, x.shape(), allWeak({x, y})},
                      {asArgument(x, type)}, {2 * scale, 2.0 * scale});
    }
    return apply(powerRule, {x, y}, type, type, {8, 60});
}

} // namespace tessera::array
