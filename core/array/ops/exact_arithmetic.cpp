#include "core/array/ops/exact_arithmetic.h"

#include "core/array/graph/node.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/operation.h"
#include "core/array/ops/reductions.h"
#include "core/array/runtime/emitter.h"

namespace tessera::array {
namespace {

constexpr int exponentOfZero = -100'000;

// How the bits of a real hold its exponent.
struct RealLayout {
    DType integer; // of the same size
    int fractionBits;
    int bias;
};

RealLayout realLayoutOf(Element x)
{
    return partOf(x.dtype()) == Type::F32 ? RealLayout{DType::I32, 23, 127}
                                          : RealLayout{DType::I64, 52, 1023};
}

// A real as two numbers of half its digits, whose products are exact.
std::pair<Element, Element> halvesOf(Element x)
{
    const Element bits = reinterpret(x);
    const Element leading = reinterpret(bits & bits.like(x.dtype() == DType::F32 ? -0x1p12 : -0x1p27));
    return {leading, x - leading};
}

// Dekker's product and Knuth's sum. They hold whether or not the device fuses
// multiply-adds.
void addExactProduct(Element& high, Element& low, Element a, Element x)
{
    const auto [a1, a2] = halvesOf(a);
    const auto [x1, x2] = halvesOf(x);
    const Element product = a * x;
    const Element ofProduct =
        multiplyAdd(a2, x2, multiplyAdd(a2, x1, multiplyAdd(a1, x2, multiplyAdd(a1, x1, -product))));
    const Element total = high + product;
    const Element taken = total - high;
    const Element ofTotal = (high - (total - taken)) + (product - taken);
    low = low + (ofProduct + ofTotal);
    high = total;
}

} // namespace

Element multiplyAdd(Element x, Element y, Element sum)
{
    return {x.builder, x.builder->fma(x.real, y.real, sum.real)};
}

namespace {

// The operands are A, X and B.
struct Residuals {
    static constexpr std::string_view name = "residuals";

    static Element gather(Site& site)
    {
        const std::int64_t n = site.operand(0).length(-1);
        const Elements at = site.axes();
        const Element given = site.read(2, at);
        const Element zero = given.realPart().like(0);
        // A high and a low number for each part of A X - B.
        Elements sums{-given.realPart(), zero};
        if (given.imag)
            sums.insert(sums.end(), {-given.imagPart(), zero});
        sums = site.emitter.loop(site.length(n), sums, [&](Element j, Elements next) {
            const Element entry = site.read(0, {at[0], at[1], j});
            const Element unknown = site.read(1, {at[0], j, at[2]});
            addExactProduct(next[0], next[1], entry.realPart(), unknown.realPart());
            if (given.imag) {
                addExactProduct(next[0], next[1], -entry.imagPart(), unknown.imagPart());
                addExactProduct(next[2], next[3], entry.realPart(), unknown.imagPart());
                addExactProduct(next[2], next[3], entry.imagPart(), unknown.realPart());
            }
            return Emitter::Iteration{next};
        });
        return given.imag ? -complexOf(sums[0] + sums[1], sums[2] + sums[3]) : -(sums[0] + sums[1]);
    }
};

constexpr ElementRule exponentRule{"exponent", [](Element x, Element) { return exponentOf(x); }};

struct TimesPowerOfTwo {
    static constexpr std::string_view name = "ldexp";

    static Element map(Emitter&, std::span<const Element> e) { return timesPowerOfTwo(e[0], e[1]); }
};

} // namespace

Array exactResiduals(const Array& a, const Array& x, const Array& b)
{
    const auto terms = static_cast<double>(a.length(-1));
    const int operations = isComplex(a.dtype()) ? 80 : 20;
    return gathered(Residuals(), {b.dtype(), b.shape()}, {{a, terms}, {x, terms}, b},
                    {operations, operations * terms})
        .evaluate();
}

Element exponentOf(Element x)
{
    constexpr int lift = 64; // makes any subnormal number normal
    const RealLayout layout = realLayoutOf(x);
    const Element size = maximum(magnitude(x.realPart()), magnitude(x.imagPart()));
    const Element low = size < 1;
    const Element bits = reinterpret(select(low, size * std::ldexp(1.0, lift), size));
    const Element field =
        cast(call(kernel::Op::ShiftRight, bits, bits.like(layout.fractionBits)), DType::I32);
    const Element exponent = select(low, field - lift, field) - layout.bias;
    return select(size == 0, field.like(exponentOfZero), select(size < INFINITY, exponent, field.like(0)));
}

// Three factors reach from the smallest number to the largest.
Element timesPowerOfTwo(Element x, Element exponent)
{
    const RealLayout layout = realLayoutOf(x);
    const Element widest = exponent.like(layout.bias - 1);
    for (int factor = 0; factor < 3; ++factor) {
        const Element share = maximum(-widest, minimum(exponent, widest));
        const Element field = cast(share + layout.bias, layout.integer);
        const Element power =
            reinterpret(call(kernel::Op::ShiftLeft, field, field.like(layout.fractionBits)));
        x = x.imag ? complexOf(x.realPart() * power, x.imagPart() * power) : x * power;
        exponent = exponent - share;
    }
    return x;
}

Array exponentsOf(const Array& x)
{
    return mapped(Elementwise{&exponentRule, x.dtype()}, {DType::I32, x.shape()}, {x}, {16, 16});
}

Array timesPowersOfTwo(const Array& x, const Array& exponents)
{
    return mapped(TimesPowerOfTwo(), {x.dtype(), broadcastShape(x.shape(), exponents.shape())},
                  {x, astype(exponents, DType::I32)}, {30, 30});
}

// The larger part is brought between 2^-0.75 and 2^0.25, and so the modulus lies within 2^0.75 of 1.
Scaled Scaled::split() const
{
    const Array taken = exponentsOf(fraction * std::exp2(-0.25)) + 1;
    return {timesPowersOfTwo(fraction, -taken), astype(taken, DType::I64) + exponent};
}

Array Scaled::value() const
{
    return timesPowersOfTwo(fraction, clip(exponent, exponentOfZero, -exponentOfZero));
}

Scaled operator*(const Scaled& a, const Scaled& b)
{
    return {a.fraction * b.fraction, a.exponent + b.exponent};
}

Scaled operator+(const Scaled& a, const Scaled& b)
{
    const Array aLeads = (b.fraction == 0) | ((a.fraction != 0) & (a.exponent >= b.exponent));
    const Scaled lesser{where(aLeads, b.fraction, a.fraction), -abs(a.exponent - b.exponent)};
    return {where(aLeads, a.fraction, b.fraction) + lesser.value(), where(aLeads, a.exponent, b.exponent)};
}

// A few large columns can make the rows look unlike, so there are three guesses at the columns' units: equal,
// by their largest entries, and by their typical ones. That which takes out least leaves the largest
// determinant, and so is taken.
BalancingExponents::BalancingExponents(const Array& a)
{
    const Over alongColumns(-2, true);
    const Over whole(AxisList{-2, -1}, true);
    const Array exponents = exponentsOf(a).evaluate();
    const Array counts = maximum(sum(a != 0, alongColumns), 1);
    const Array typical = floorDivide(sum(where(a != 0, exponents, 0), alongColumns), counts);
    const Array largest = max(exponents, alongColumns);
    const Array guesses =
        where(largest == exponentOfZero, 0, stack({0 * largest, largest, astype(typical, DType::I32)}))
            .evaluate();
    const Array ofRows = max(exponents - guesses, {-1, true}).evaluate();
    const Array ofColumns = max(exponents - ofRows, alongColumns).evaluate();
    const Array best = argmin(sum(ofRows, whole) + sum(ofColumns, whole), 0).evaluate();
    const auto chosen = [&](const Array& all) {
        return where(best == 0, all[0], where(best == 1, all[1], all[2])).evaluate();
    };
    rows = chosen(ofRows);
    columns = chosen(ofColumns);
}

} // namespace tessera::array
