#include "core/array/elementwise.h"

#include "core/array/element_functions.h"
#include "core/array/emitter.h"
#include "core/array/reductions.h"

#include <fmt/format.h>

namespace tessera::array {

using kernel::Op;

namespace {

constexpr Effort transcendental{4, 20};

using Arrays = std::vector<Array>;
using Formula = std::function<Element(Element, Element)>;

bool allWeak(const Arrays& arrays)
{
    return std::all_of(arrays.begin(), arrays.end(), [](const Array& x) { return x.node().weak; });
}

Shape commonShape(const Arrays& arrays)
{
    Shape shape = arrays[0].shape();
    for (const Array& x : arrays)
        if (x.shape() != shape)
            shape = broadcastShape(shape, x.shape());
    return shape;
}

// A number is converted on the host, so that the kernel sees only the type it works in.
Array asArgument(const Array& x, DType type)
{
    return x.dtype() != type && x.node().definition()->as<Scalar>() ? astype(x, type) : x;
}

Array weakIf(bool weak, Array x, double bound)
{
    x.node().weak = weak;
    if (x.node().definition()->isLazy())
        x.node().bound = bound;
    return x;
}

// The formula gets one or two operands, converted to `type`.
Array apply(const Arrays& operands, DType type, DType result, Effort effort, Formula formula)
{
    Arrays arguments;
    double bound = 1;
    for (const Array& x : operands) {
        arguments.push_back(asArgument(x, type));
        bound = std::max(bound, x.node().bound);
    }
    if (isComplex(type))
        effort = {4 * effort.weight, 4 * effort.cost};
    const auto function = [type, formula = std::move(formula)](Emitter&, std::span<const Element> e) {
        return formula(cast(e.front(), type), cast(e.back(), type));
    };
    return weakIf(allWeak(operands), mapped(result, commonShape(operands), arguments, effort, function),
                  bound);
}

// Python's own bools count as integers, and NumPy's where logic has no meaning.
DType numberType(const Arrays& operands, bool hasLogic = false)
{
    const DType type = commonType(operands);
    return type == DType::Bool && (!hasLogic || allWeak(operands)) ? DType::I64 : type;
}

// Plain integers do not wrap around: past 2^63 they become reals. `bound` is on the size of the result,
// given those of the operands, and `estimate` the result itself.
Array arithmetic(const Arrays& operands, DType type, Effort effort, const Formula& formula,
                 double (*estimate)(double, double), double (*bound)(double, double))
{
    if (type != DType::I64 || !allWeak(operands))
        return apply(operands, type, type, effort, formula);
    const Array& x = operands.front();
    const Array& y = operands.back();
    if (x.node().trace || y.node().trace) {
        const double size = bound(x.node().bound, y.node().bound);
        if (size > 0x1p62)
            throw NotElementwise();
        return weakIf(true, apply(operands, type, type, effort, formula), size);
    }
    const Arrays numbers{x.integer(), y.integer()};
    const DType wide = std::fabs(estimate(numbers[0].item(), numbers[1].item())) < 0x1p63 ? type : DType::F64;
    return apply(numbers, wide, wide, effort, formula);
}

double sumOf(double x, double y)
{
    return x + y;
}

double productOf(double x, double y)
{
    return x * y;
}

DType orderedType(const Arrays& operands, std::string_view what)
{
    const DType type = commonType(operands);
    requireReal(type, what);
    return type;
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
    const DType type = orderedType({x, y}, "a comparison");
    if (std::optional<Array> quick = comparedBySquare(x, y, false, orEqual);
        quick || (quick = comparedBySquare(y, x, true, orEqual)))
        return *quick;
    return apply({x, y}, type, DType::Bool, {},
                 [orEqual](Element a, Element b) { return orEqual ? a <= b : a < b; });
}

// NaN wins. Where y cannot be one, this is a single instruction on most processors.
Array extreme(const Array& x, const Array& y, bool greater)
{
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

Array rounded(Op op, const Array& x)
{
    return isInexact(x.dtype()) ? applyFunction(op, x) : x;
}

DType partType(const Array& x)
{
    return dtypeOf(partOf(x.dtype()));
}

Array test(const Array& x, Element (*holds)(Element))
{
    return apply({x}, x.dtype(), DType::Bool, {2, 2}, [holds](Element e, Element) {
        return isInexact(e.dtype()) ? holds(e.realPart()) | holds(e.imagPart())
                                    : constant(*e.builder, DType::Bool, 0);
    });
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
        const auto estimate = [](double a, double b) { return std::pow(a, b); };
        const auto formula = [n = y.integer()](Element a, Element b) {
            return isInexact(a.dtype()) ? power(a, b) : wholePower(a, n);
        };
        return arithmetic({x, y}, type, {2, 2}, formula, estimate, estimate);
    }
    return allWeak({x, y}) ? pow(x, y.integer()) : integerPower(x, y, type);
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

Array operator+(const Array& x, const Array& y)
{
    return arithmetic({x, y}, numberType({x, y}, true), {}, std::plus(), sumOf, sumOf);
}

Array operator-(const Array& x, const Array& y)
{
    return arithmetic(
        {x, y}, numberType({x, y}), {}, std::minus(), [](double a, double b) { return a - b; }, sumOf);
}

Array operator*(const Array& x, const Array& y)
{
    return arithmetic({x, y}, numberType({x, y}, true), {}, std::multiplies(), productOf, productOf);
}

Array operator/(const Array& x, const Array& y)
{
    const DType type = inexactType({x, y});
    return apply({x, y}, type, type, {isComplex(type) ? 6 : 1, 4}, std::divides());
}

Array operator%(const Array& x, const Array& y)
{
    requireReal(commonType({x, y}), "%");
    const DType type = numberType({x, y});
    return apply({x, y}, type, type, {12, 30}, modulo);
}

Array floorDivide(const Array& x, const Array& y)
{
    requireReal(commonType({x, y}), "//");
    const DType type = numberType({x, y});
    return apply({x, y}, type, type, {16, 30}, [](Element a, Element b) { return floorDivide(a, b); });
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
    return apply({x, y}, commonType({x, y}), DType::Bool, {}, [](Element a, Element b) { return a == b; });
}

Array operator!=(const Array& x, const Array& y)
{
    return ~(x == y);
}

Array operator&(const Array& x, const Array& y)
{
    return bitwise({x, y}, "&", std::bit_and());
}

Array operator|(const Array& x, const Array& y)
{
    return bitwise({x, y}, "|", std::bit_or());
}

Array operator~(const Array& x)
{
    return bitwise({x}, "~", [](Element e, Element) { return ~e; });
}

Array operator-(const Array& x)
{
    const DType type = numberType({x});
    return apply({x}, type, type, {}, [](Element e, Element) { return -e; });
}

Array pow(const Array& x, const Array& y)
{
    const std::optional<double> n = knownNumber(y);
    const bool integers = !isInexact(commonType({x, y}));
    if (integers && (n ? *n >= 0 : y.size() == 0 || min(y).item() >= 0))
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

Array abs(const Array& x)
{
    const Effort effort = isComplex(x.dtype()) ? Effort{20, 20} : Effort{};
    return weakIf(x.node().weak, mapped(partType(x), x.shape(), {x}, effort, Magnitude()), x.node().bound);
}

Array sign(const Array& x)
{
    if (isComplex(x.dtype()))
        return where(x == 0, x, x / abs(x));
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
    const double factor = std::pow(10.0, std::fabs(static_cast<double>(decimals)));
    if (decimals < 0)
        return astype(round(x / factor) * factor, x.dtype());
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

Array makeComplex(const Array& real, const Array& imag)
{
    const DType type = inexactType({real, imag});
    requireReal(type, "this function");
    return apply({real, imag}, type, type == DType::F32 ? DType::C64 : DType::C128, {}, complexOf);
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
    const bool weak = allWeak(all);
    const DType type = allWeak({x, y}) && !weak ? commonType({asarray(x), y}) : commonType({x, y});
    const auto function = [type](Emitter&, std::span<const Element> e) {
        return select(cast(e[0], DType::Bool), cast(e[1], type), cast(e[2], type));
    };
    return weakIf(
        weak,
        mapped(type, commonShape(all), {condition, asArgument(x, type), asArgument(y, type)}, {}, function),
        std::max(x.node().bound, y.node().bound));
}

} // namespace tessera::array
