#include "core/array/ops/random.h"

#include "core/array/ops/elementwise.h"
#include "core/array/runtime/emitter.h"
#include "core/array/runtime/fusion.h"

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

enum class Distribution : std::uint8_t { Uniform, Normal, Integers };

// The counter is the position's two words, the stream, and the kind of distribution.
struct Draw {
    static constexpr std::string_view name = "rand";
    static constexpr bool flat = true;
    Distribution distribution;
    DType type;
    std::int64_t seed = 0;
    std::int64_t stream = 0;
    std::int64_t least = 0; // of integers
    std::int64_t beyond = 0;

    auto attributes() const { return std::tie(distribution, type, seed, stream, least, beyond); }
    void outline(std::string& key) const { appendKey(key, std::tie(distribution, type)); }
    Givens givens() const { return {seed, stream, least, beyond}; }

    Element gather(Site& site) const
    {
        enum : std::uint8_t { Key, Stream, Least, Beyond };
        const Element key = site.given(Key);
        const Element position = site.flat();
        const Words w = scramble(
            {position, high(position), site.given(Stream), site.fixed(static_cast<int>(distribution))}, key,
            high(key));
        if (distribution == Distribution::Uniform)
            return uniform(w[0], w[1], type);
        if (distribution == Distribution::Integers) {
            const Element start = site.given(Least);
            return start + scaledTo(w, site.given(Beyond) - start);
        }
        // Box and Muller's method.
        const Element radius = call(Op::Sqrt, call(Op::Log, 1 - uniform(w[0], w[1], type)) * -2);
        return radius * call(Op::Cos, uniform(w[2], w[3], type) * (2 * std::numbers::pi));
    }
};

Array drawn(Draw draw, const Shape& shape, Seed seed, Effort effort)
{
    draw.seed = seed.value_or(0);
    draw.stream = seed ? 0 : ++Engine::current()->unseededDraws();
    return gathered(draw, {draw.type, shape}, {},
                    {generator.weight + effort.weight + 2 * argumentWeight, generator.cost + effort.cost});
}

struct PhiloxWord {
    static constexpr std::string_view name = "philox";
    std::size_t word;

    auto attributes() const { return word; }

    Element map(Emitter&, std::span<const Element> e) const
    {
        return scramble({e[0], e[1], e[2], e[3]}, e[4], e[5])[word];
    }
};

} // namespace

Array rand(const Shape& shape, Seed seed)
{
    return drawn({Distribution::Uniform, Engine::current()->real()}, shape, seed, {5, 5});
}

Array randn(const Shape& shape, Seed seed)
{
    return drawn({Distribution::Normal, Engine::current()->real()}, shape, seed, {20, 60});
}

Array randint(std::int64_t low, std::int64_t high, const Shape& shape, Seed seed)
{
    if (low >= high)
        throw InputError(fmt::format("no integer lies from {} up to, and without, {}", low, high),
                         "Raise the upper bound.");
    return drawn({.distribution = Distribution::Integers, .type = DType::I64, .least = low, .beyond = high},
                 shape, seed, {50, 40});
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
        words[k] = mapped(PhiloxWord{k}, {DType::I64, shape}, operands, generator);
    return words;
}

} // namespace tessera::array
