#include "core/array/exact_arithmetic.h"

#include "core/array/elementwise.h"
#include "core/array/node.h"
#include "core/array/reductions.h"

namespace tessera::array {
namespace {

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

} // namespace

Element multiplyAdd(Element x, Element y, Element sum)
{
    return {x.builder, x.builder->fma(x.real, y.real, sum.real)};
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

Element exponentOf(Element x)
{
    constexpr int ofZero = -100'000;
    constexpr int lift = 64; // makes any subnormal number normal
    const RealLayout layout = realLayoutOf(x);
    const Element size = maximum(magnitude(x.realPart()), magnitude(x.imagPart()));
    const Element low = size < 1;
    const Element bits = reinterpret(select(low, size * std::ldexp(1.0, lift), size));
    const Element field =
        cast(call(kernel::Op::ShiftRight, bits, bits.like(layout.fractionBits)), DType::I32);
    const Element exponent = select(low, field - lift, field) - layout.bias;
    return select(size == 0, field.like(ofZero), select(size < INFINITY, exponent, field.like(0)));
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
    return mapped(DType::I32, x.shape(), {x}, {16, 16},
                  [](Emitter&, std::span<const Element> e) { return exponentOf(e[0]); });
}

Array timesPowersOfTwo(const Array& x, const Array& exponents)
{
    return mapped(x.dtype(), broadcastShape(x.shape(), exponents.shape()), {x, astype(exponents, DType::I32)},
                  {30, 30}, [](Emitter&, std::span<const Element> e) { return timesPowerOfTwo(e[0], e[1]); });
}

BalancingExponents::BalancingExponents(const Array& a)
    : rows(max(exponentsOf(a), {-1, true}).evaluate()),
      columns(max(exponentsOf(a) - rows, {-2, true}).evaluate())
{
}

} // namespace tessera::array
