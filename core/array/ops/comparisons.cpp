// The comparisons, logic and choices of elementwise.h, and abs.

#include "core/array/graph/trace.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/operation.h"
#include "core/array/ops/plain_integers.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

DType orderedType(const Arrays& operands, std::string_view what)
{
    const DType type = commonType(operands);
    requireReal(type, what);
    return type;
}

bool needExactWork(const Arrays& operands)
{
    const auto isHuge = [](const Array& x) { return x.node().huge != nullptr; };
    return arePlainIntegers(operands) && std::any_of(operands.begin(), operands.end(), isHuge);
}

// A plain integer and a plain real compare exactly, as in Python. Below 2^53 rounding changes no verdict, and
// from there on a real is whole.
std::optional<Array> comparedExactly(lang::Operator op, const Array& x, const Array& y)
{
    if (!allWeak({x, y}))
        return std::nullopt;
    const auto whole = [](const Array& number) {
        const double real = isInexact(number.dtype()) ? knownNumber(number).value_or(0) : 0;
        return std::isfinite(real) && std::fabs(real) >= 0x1p53 ? plainIntegerOf(real) : number;
    };
    const Arrays numbers{whole(x), whole(y)};
    return arePlainIntegers(numbers) ? std::optional(exactly(op, numbers[0], numbers[1])) : std::nullopt;
}

Array ordered(const Array& x, const Array& y, bool orEqual)
{
    if (const auto exact = comparedExactly(orEqual ? lang::Operator::LessEqual : lang::Operator::Less, x, y))
        return *exact;
    return apply(orEqual ? lessEqualRule : lessRule, {x, y}, orderedType({x, y}, "a comparison"),
                 DType::Bool);
}

// The greater or the lesser. NaN wins; where y cannot be one, this is a single instruction on most
// processors.
struct Extreme {
    DType type;
    bool greater;
    bool canBeNan;

    std::string_view name() const { return greater ? "maximum" : "minimum"; }
    auto attributes() const { return std::tie(type, greater, canBeNan); }
    Term term(const Terms& x) const
    {
        return select(greater ? less(x[0], x[1]) : less(x[1], x[0]), x[1], x[0]);
    }

    Element map(Emitter&, std::span<const Element> e) const
    {
        const Element a = cast(e[0], type);
        const Element b = cast(e[1], type);
        const Element better = greater ? a < b : b < a;
        return select(canBeNan ? better | isNan(b) : better, b, a);
    }

    // Equal operands share the cotangent, as in JAX.
    static Array pullback(const Reverse& reverse, int)
    {
        return where(reverse.operands[0] == reverse.operands[1], reverse.g() * 0.5, reverse.g());
    }

    Array takenWhere(const Arrays& x, int k) const { return ~(greater ? x[k] < x[1 - k] : x[1 - k] < x[k]); }
};

Array extreme(const Array& x, const Array& y, bool greater)
{
    if (needExactWork({x, y}))
        return (greater ? x < y : y < x).item() != 0 ? y : x;
    const DType type = orderedType({x, y}, greater ? "maximum" : "minimum");
    const bool canBeNan = isInexact(y.dtype()) && std::isnan(knownNumber(y).value_or(NAN));
    return mapped(Extreme{type, greater, canBeNan}, typeFor({x, y}, type),
                  {asArgument(x, type), asArgument(y, type)}, {4, 4});
}

constexpr ElementRule equalRule{"equal", [](Element x, Element y) { return x == y; }, nullptr, equal};

// On the bits of integers, and on bools.
constexpr ElementRule bitAndRule{"&", [](Element x, Element y) { return x & y; }};
constexpr ElementRule bitOrRule{"|", [](Element x, Element y) { return x | y; }};
constexpr ElementRule bitNotRule{"~", [](Element x, Element) { return ~x; }};
constexpr ElementRule andRule{"&", bitAndRule.lower, nullptr,
                              [](const Term& x, const Term& y) { return select(x, y, x.like(0)); }};
constexpr ElementRule orRule{"|", bitOrRule.lower, nullptr,
                             [](const Term& x, const Term& y) { return select(x, x.like(1), y); }};
constexpr ElementRule notRule{"~", bitNotRule.lower, nullptr,
                              [](const Term& x, const Term&) { return select(x, x.like(0), x.like(1)); }};

// As in NumPy, a count outside the type's width shifts every bit out.
Element shiftedElement(Element x, Element count, bool left)
{
    const double width = x.dtype() == DType::I32 ? 32 : 64;
    const Element within = (count >= 0) & (count < width);
    const Element sign = left ? x.like(0) : select(x < 0, x.like(-1), x.like(0));
    const Element moved = call(left ? kernel::Op::ShiftLeft : kernel::Op::ShiftRight, x ^ sign,
                               select(within, count, count.like(0)));
    return select(within, moved ^ sign, sign);
}

constexpr ElementRule leftShiftRule{"<<", [](Element x, Element n) { return shiftedElement(x, n, true); }};
constexpr ElementRule rightShiftRule{">>", [](Element x, Element n) { return shiftedElement(x, n, false); }};

Array bitwise(const Arrays& operands, const ElementRule& onBits, const ElementRule& onBools)
{
    const DType type = commonType(operands);
    if (isInexact(type))
        throw InputError(fmt::format("{} needs bools or integers, not {}", onBits.name, nameOf(type)),
                         "Put each comparison in brackets, as in (x > 0) & (x < 1).");
    ArrayType result = typeFor(operands, type);
    result.bound *= 2;
    return apply(type == DType::Bool ? onBools : onBits, operands, type, std::move(result));
}

Array shiftedBits(const Array& x, const Array& count, bool left)
{
    const ElementRule& rule = left ? leftShiftRule : rightShiftRule;
    const DType type = numberType({x, count});
    if (isInexact(type))
        throw InputError(fmt::format("{} needs integers, not {}", rule.name, nameOf(type)));
    if (!allWeak({x, count}))
        return apply(rule, {x, count}, type, type, {6, 6});
    if ((count < 0).item() != 0)
        throw InputError("a shift cannot be negative", "Shift the other way.");
    return left ? x * pow(2, count) : floorDivide(x, pow(2, count));
}

// At 0 the slope is that from above, as in JAX, so that abs(x)^2 has its second derivative there.
Cotangent pullbackOfAbs(const Slope& at)
{
    if (!isComplex(at.x.dtype()))
        return where(at.x < 0, -at.g, at.g);
    const Array size = where(at.z == 0, 1, at.z);
    return makeComplex(at.g * (real(at.x) / size), -at.g * (imag(at.x) / size));
}

} // namespace

const ElementRule lessRule{"less", [](Element x, Element y) { return x < y; }, nullptr, less};
const ElementRule lessEqualRule{"less_equal", [](Element x, Element y) { return x <= y; }, nullptr,
                                lessEqual};
const ElementRule absRule{"abs", [](Element x, Element) { return magnitude(x); }, pullbackOfAbs,
                          [](const Term& x, const Term&) { return magnitude(x); }};

Element Where::map(Emitter&, std::span<const Element> e) const
{
    return select(e[0], cast(e[1], type), cast(e[2], type));
}

Array operator<(const Array& x, const Array& y)
{
    return ordered(x, y, false);
}

Array operator<=(const Array& x, const Array& y)
{
    return ordered(x, y, true);
}

Array operator>(const Array& x, const Array& y)
{
    commonShape({x, y}); // so that an error names the shapes in their order
    return y < x;
}

Array operator>=(const Array& x, const Array& y)
{
    commonShape({x, y});
    return y <= x;
}

Array operator==(const Array& x, const Array& y)
{
    if (const auto exact = comparedExactly(lang::Operator::Equal, x, y))
        return *exact;
    return apply(equalRule, {x, y}, commonType({x, y}), DType::Bool);
}

Array operator!=(const Array& x, const Array& y)
{
    return ~(x == y);
}

Array operator&(const Array& x, const Array& y)
{
    return needExactWork({x, y}) ? exactly(lang::Operator::And, x, y) : bitwise({x, y}, bitAndRule, andRule);
}

Array operator|(const Array& x, const Array& y)
{
    return needExactWork({x, y}) ? exactly(lang::Operator::Or, x, y) : bitwise({x, y}, bitOrRule, orRule);
}

Array operator~(const Array& x)
{
    return needExactWork({x}) ? -1 - x : bitwise({x}, bitNotRule, notRule);
}

Array operator<<(const Array& x, const Array& count)
{
    return shiftedBits(x, count, true);
}

Array operator>>(const Array& x, const Array& count)
{
    return shiftedBits(x, count, false);
}

Array abs(const Array& x)
{
    if (arePlainIntegers({x}))
        return maximum(-x, x);
    return apply(absRule, {x}, x.dtype(), dtypeOf(partOf(x.dtype())),
                 isComplex(x.dtype()) ? Effort{5, 5} : Effort{});
}

Array minimum(const Array& x, const Array& y)
{
    return extreme(x, y, false);
}

Array maximum(const Array& x, const Array& y)
{
    return extreme(x, y, true);
}

Array clip(const Array& x, const Array& low, const Array& high)
{
    return minimum(maximum(x, low), high);
}

Array where(const Array& condition, const Array& x, const Array& y)
{
    const Arrays all{condition, x, y};
    if (needExactWork(all))
        return (condition != 0).item() != 0 ? x : y;
    const bool weak = allWeak(all);
    const DType type = allWeak({x, y}) && !weak ? commonType({asarray(false), x, y}) : commonType({x, y});
    return mapped(Where{type}, {type, commonShape(all), weak, std::max(x.node().bound, y.node().bound)},
                  {condition.dtype() == DType::Bool ? condition : condition != 0, asArgument(x, type),
                   asArgument(y, type)});
}

} // namespace tessera::array
