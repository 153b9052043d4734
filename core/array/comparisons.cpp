// The comparisons, logic and choices of elementwise.h, and abs, which a comparison can see through.

#include "core/array/elementwise.h"
#include "core/array/operation.h"
#include "core/array/plain_integers.h"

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

struct Magnitude {
    Element operator()(Emitter&, std::span<const Element> e) const { return magnitude(e[0]); }
};

// The largest number whose rounded root is at most t or, if `strictly`, below t.
template <class Real>
double squareBound(Real t, bool strictly)
{
    const Real root = strictly ? std::nextafter(t, Real(0)) : t;
    Real square = root * root;
    while (std::sqrt(square) <= root)
        square = std::nextafter(square, Real(INFINITY));
    while (std::sqrt(square) > root)
        square = std::nextafter(square, Real(0));
    return square;
}

// Whether abs(z) lies above, or below, a moderate number. Its square gives the same answer in every case,
// and needs neither scaling nor a root.
std::optional<Array> comparedBySquare(const Array& size, const Array& number, bool above, bool orEqual)
{
    const auto definition = size.node().definition();
    const double t = knownNumber(number).value_or(0);
    if (!definition->as<Map>() || !definition->as<Map>()->function.target<Magnitude>() ||
        !(t > 1e-9 && t < 1e15))
        return std::nullopt;
    const Array& z = definition->operands[0].array;
    if (!isComplex(z.dtype()) || commonType({size, number}) != size.dtype())
        return std::nullopt;
    const double bound = withRealType(partOf(z.dtype()), [&]<class Real>(Real) {
        return squareBound(static_cast<Real>(t), above == orEqual);
    });
    const auto function = [above](Emitter&, std::span<const Element> e) {
        const Element re = e[0].realPart();
        const Element im = e[0].imagPart();
        if (!above)
            return re * re + im * im <= e[1];
        // Infinity wins over NaN, and the bits that those two share are infinity's.
        const Element shared = reinterpret(reinterpret(re) & reinterpret(im));
        return (e[1] < re * re + im * im) | (magnitude(shared) == INFINITY);
    };
    return weakIf(allWeak({size, number}),
                  mapped(DType::Bool, z.shape(), {z, astype(bound, size.dtype())}, {8, 8}, function), 1);
}

Array ordered(const Array& x, const Array& y, bool orEqual)
{
    if (const auto exact = comparedExactly(orEqual ? lang::Operator::LessEqual : lang::Operator::Less, x, y))
        return *exact;
    const DType type = orderedType({x, y}, "a comparison");
    for (const bool above : {false, true})
        if (const auto quick = comparedBySquare(above ? y : x, above ? x : y, above, orEqual))
            return *quick;
    return apply({x, y}, type, DType::Bool, {},
                 [orEqual](Element a, Element b) { return orEqual ? a <= b : a < b; });
}

// NaN wins. Where y cannot be one, this is a single instruction on most processors.
Array extreme(const Array& x, const Array& y, bool greater)
{
    if (needExactWork({x, y}))
        return (greater ? x < y : y < x).item() != 0 ? y : x;
    const DType type = orderedType({x, y}, greater ? "maximum" : "minimum");
    const bool canBeNan = isInexact(y.dtype()) && std::isnan(knownNumber(y).value_or(NAN));
    return apply({x, y}, type, type, {4, 4}, [=](Element a, Element b) {
        const Element better = greater ? a < b : b < a;
        return select(canBeNan ? better | isNan(b) : better, b, a);
    });
}

Array bitwise(const Arrays& operands, const char* symbol, Formula formula)
{
    const DType type = commonType(operands);
    if (isInexact(type))
        throw InputError(fmt::format("{} needs bools or integers, not {}", symbol, nameOf(type)),
                         "Put each comparison in brackets, as in (x > 0) & (x < 1).");
    const Array result = apply(operands, type, type, {}, std::move(formula));
    return weakIf(result.node().weak, result, 2 * result.node().bound);
}

} // namespace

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
    return apply({x, y}, commonType({x, y}), DType::Bool, {}, [](Element a, Element b) { return a == b; });
}

Array operator!=(const Array& x, const Array& y)
{
    return ~(x == y);
}

Array operator&(const Array& x, const Array& y)
{
    return needExactWork({x, y}) ? exactly(lang::Operator::And, x, y) : bitwise({x, y}, "&", std::bit_and());
}

Array operator|(const Array& x, const Array& y)
{
    return needExactWork({x, y}) ? exactly(lang::Operator::Or, x, y) : bitwise({x, y}, "|", std::bit_or());
}

Array operator~(const Array& x)
{
    return needExactWork({x}) ? -1 - x : bitwise({x}, "~", [](Element e, Element) { return ~e; });
}

Array abs(const Array& x)
{
    if (arePlainIntegers({x}))
        return maximum(-x, x);
    const Effort effort = isComplex(x.dtype()) ? Effort{20, 20} : Effort{};
    return weakIf(x.node().weak, mapped(dtypeOf(partOf(x.dtype())), x.shape(), {x}, effort, Magnitude()),
                  x.node().bound);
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
    const auto function = [type](Emitter&, std::span<const Element> e) {
        return select(cast(e[0], DType::Bool), cast(e[1], type), cast(e[2], type));
    };
    return weakIf(
        weak,
        mapped(type, commonShape(all), {condition, asArgument(x, type), asArgument(y, type)}, {}, function),
        std::max(x.node().bound, y.node().bound));
}

} // namespace tessera::array
