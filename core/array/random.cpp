#include "core/array/random.h"

#include "core/array/elementwise.h"
#include "core/array/emitter.h"
#include "core/array/fusion.h"

#include <fmt/format.h>

#include <numbers>

namespace tessera::array {

using kernel::Op;

namespace {

using Words = std::array<Element, 4>;

constexpr Effort generator{90, 90};

Element low(Element x)
{
    return x & x.like(0xFFFFFFFF);
}

Element high(Element x)
{
    return call(Op::ShiftRight, x, x.like(32));
}

Element joined(Element upper, Element lower)
{
    return call(Op::ShiftLeft, upper, upper.like(32)) | lower;
}

// Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
Words scramble(Words words, Element key0, Element key1)
{
    constexpr int rounds = 10;
    for (int round = 0; round < rounds; ++round) {
        const Element first = low(words[0]) * 0xD2511F53;
        const Element second = low(words[2]) * 0xCD9E8D57;
        words = {high(second) ^ words[1] ^ key0, second, high(first) ^ words[3] ^ key1, first};
        key0 = key0 + 0x9E3779B9;
        key1 = key1 + 0xBB67AE85;
    }
    return {low(words[0]), low(words[1]), low(words[2]), low(words[3])};
}

// The top bits become the fraction of a real from 1 to 2, so f32 gets the f64's value, cut short.
Element uniform(Element upper, Element lower, DType type)
{
    const bool single = type == DType::F32;
    const Element bits = single ? truncate(upper, DType::I32) : joined(upper, lower);
    const Element one = constant(*bits.builder, type, 1);
    return reinterpret(call(Op::ShiftRight, bits, bits.like(single ? 9 : 12)) | reinterpret(one)) - one;
}

// floor(range * 0.w0 w1 w2 w3), with the words as digits to base 2^32. Its bias is below 2^-64.
Element scaledTo(const Words& words, Element range)
{
    Element carry = range.like(0);
    for (std::size_t k = words.size(); k-- > 0;)
        carry = high(words[k] * low(range) + low(carry)) + high(carry) + words[k] * high(range);
    return carry;
}

// The counter is the position's two words, the stream, and the kind of distribution.
Array draw(DType type, const Shape& shape, Seed seed, int kind, Effort effort,
           const std::function<Element(Site&, const Words&)>& distribution)
{
    const std::int64_t stream = seed ? 0 : ++Engine::current()->unseededDraws();
    const auto generate = [=](Site& site) {
        const Element key = site.integer(seed.value_or(0));
        const Element position = site.flat();
        return distribution(site, scramble({position, high(position), site.integer(stream), site.fixed(kind)},
                                           key, high(key)));
    };
    effort = {generator.weight + effort.weight + 2 * argumentWeight, generator.cost + effort.cost};
    return gathered(type, shape, {}, effort, {generate, true});
}

} // namespace

Array rand(const Shape& shape, Seed seed)
{
    const DType type = Engine::current()->real();
    return draw(type, shape, seed, 0, {5, 5},
                [type](Site&, const Words& w) { return uniform(w[0], w[1], type); });
}

Array randn(const Shape& shape, Seed seed)
{
    const DType type = Engine::current()->real();
    return draw(type, shape, seed, 1, {20, 60}, [type](Site&, const Words& w) { // Box and Muller's method
        const Element radius = call(Op::Sqrt, call(Op::Log, 1 - uniform(w[0], w[1], type)) * -2);
        return radius * call(Op::Cos, uniform(w[2], w[3], type) * (2 * std::numbers::pi));
    });
}

Array randint(std::int64_t low, std::int64_t high, const Shape& shape, Seed seed)
{
    if (low >= high)
        throw InputError(fmt::format("no integer lies from {} up to, and without, {}", low, high),
                         "Raise the upper bound.");
    return draw(DType::I64, shape, seed, 2, {50, 40}, [=](Site& site, const Words& w) {
        const Element start = site.integer(low);
        return start + scaledTo(w, site.integer(high) - start);
    });
}

std::array<Array, 4> philox(const std::array<Array, 4>& counter, const std::array<Array, 2>& key)
{
    std::vector<Array> operands(counter.begin(), counter.end());
    operands.insert(operands.end(), key.begin(), key.end());
    Shape shape;
    for (Array& x : operands) {
        x = astype(x, DType::I64);
        shape = broadcastShape(shape, x.shape());
    }
    std::array<Array, 4> words;
    for (std::size_t k = 0; k < words.size(); ++k)
        words[k] = mapped(DType::I64, shape, operands, generator, [k](Emitter&, std::span<const Element> e) {
            return scramble({e[0], e[1], e[2], e[3]}, e[4], e[5])[k];
        });
    return words;
}

} // namespace tessera::array
