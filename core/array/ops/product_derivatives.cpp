#include "core/array/ops/product_derivatives.h"

#include "core/array/graph/node.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/exact_arithmetic.h"
#include "core/array/runtime/library.h"
#include "core/routines/products.h"

namespace tessera::array {
namespace {

// Numbers with their derivatives along some directions, which the bits of an entry's index name. T is Scaled,
// or Array inside a series.
template <class T>
using Jet = std::vector<T>;

// f, which only moves and picks elements, of the arrays that hold the numbers.
template <class... Others>
Array moved(const auto& f, const Array& x, const Others&... others)
{
    return f(x, others...);
}

template <class... Others>
Scaled moved(const auto& f, const Scaled& x, const Others&... others)
{
    return {f(x.fraction, others.fraction...), f(x.exponent, others.exponent...)};
}

template <class T, class... Others>
Jet<T> moved(const auto& f, const Jet<T>& x, const Others&... others)
{
    Jet<T> result;
    for (std::size_t k = 0; k < x.size(); ++k)
        result.push_back(moved(f, x[k], others[k]...));
    return result;
}

template <class T>
Jet<T> inRange(Jet<T> x)
{
    if constexpr (std::is_same_v<T, Scaled>)
        std::ranges::transform(x, x.begin(), &Scaled::split);
    return x;
}

template <class T>
Jet<T> workedOut(Jet<T> x)
{
    if constexpr (std::is_same_v<T, Scaled>) {
        Arrays parts;
        for (const Scaled& entry : x)
            parts.insert(parts.end(), {entry.fraction, entry.exponent});
        evaluate(parts);
    }
    return x;
}

// Leibniz's rule, for entry `set` of a times b. The bits of `set` above `within` choose a jet in b.
template <class T>
T entryOfProduct(const Jet<T>& a, const Jet<T>& b, std::size_t set, std::size_t within)
{
    T total = a[0] * b[set];
    for (std::size_t part = set & within; part > 0; part = (part - 1) & set)
        total = total + a[part] * b[set ^ part];
    return total;
}

// A step is y -> a y, as the jet a of `size` entries, or y -> a y + b, with the entries of b after those.
template <class T>
Jet<T> bothSteps(const Jet<T>& earlier, const Jet<T>& later, std::size_t size)
{
    Jet<T> both;
    for (std::size_t set = 0; set < later.size(); ++set) {
        const T product = entryOfProduct(later, earlier, set, size - 1);
        both.push_back(set < size ? product : product + later[set]);
    }
    return inRange(std::move(both));
}

Array oneLater(const Array& x, std::int64_t length, const Array& first)
{
    std::vector<Margin> margins(x.rank());
    margins.back().before = 1;
    return pad(sliceAlong(x, -1, {.stop = length - 1}), margins, Padding::Constant, first);
}

// All the steps up to each place of the last axis, as one. Those of pairs give every other place.
template <class T>
Jet<T> stepsSoFar(const Jet<T>& steps, std::int64_t n, std::size_t size)
{
    if (n == 1)
        return steps;
    const auto ofPairs = [&](std::int64_t start) {
        return moved([&](const Array& x) { return sliceAlong(x, -1, {start, n / 2 * 2, 2}); }, steps);
    };
    const Jet<T> pairs = stepsSoFar(workedOut(bothSteps(ofPairs(0), ofPairs(1), size)), n / 2, size);
    const Jet<T> before = moved([&](const Array& x) { return oneLater(repeat(x, 2, -1), n, 0); }, pairs);
    const Array place = positions({n});
    const auto pick = [&](const Array& first, const Array& odd, const Array& even) {
        return where(place == 0, first, where((place & 1) == 1, odd, even));
    };
    return workedOut(moved(pick, steps, before, bothSteps(before, steps, size)));
}

// Factors are linear in their directions.
template <class T>
Jet<T> jetOf(const Arrays& valueAndDirections, std::size_t size)
{
    const Array& value = valueAndDirections[0];
    Jet<T> jet(size, T{zeros(value.shape(), value.dtype())});
    jet[0] = T{value};
    for (std::size_t k = 1; k < valueAndDirections.size(); ++k)
        jet[1 << (k - 1)] = T{valueAndDirections[k]};
    return inRange(std::move(jet));
}

// The operands are the factors and their directions, and then the products' cotangent.
template <class T>
T pulledBack(const Arrays& operands)
{
    const Array& g = operands.back();
    const std::int64_t n = operands[0].length(-1);
    const std::size_t size = std::size_t{1} << (operands.size() - 2);
    const auto backwards = [](const Array& x) { return flip(x, AxisList{-1}); };
    Arrays earlier;
    Arrays later;
    for (std::size_t k = 0; k + 1 < operands.size(); ++k) {
        earlier.push_back(oneLater(operands[k], n, k == 0 ? 1 : 0));
        later.push_back(oneLater(backwards(operands[k]), n, 0));
    }
    // A factor's share of all that follows it is s[i] = g[i] + x[i + 1] s[i + 1].
    const bool onlyLast = g.length(-1) == 1;
    if (onlyLast)
        later[0] = where(positions({n}) == 0, g, later[0]);
    Jet<T> steps = jetOf<T>(later, size);
    if (!onlyLast)
        std::ranges::move(jetOf<T>({backwards(g)}, size), std::back_inserter(steps));
    steps = stepsSoFar(steps, n, size);
    const Jet<T> shares =
        moved(backwards, Jet<T>(steps.end() - std::ssize(steps) / (onlyLast ? 1 : 2), steps.end()));
    return entryOfProduct(stepsSoFar(jetOf<T>(earlier, size), n, size), shares, size - 1, size - 1);
}

template <class T>
T pushedForward(const Arrays& operands)
{
    const std::size_t size = std::size_t{1} << (operands.size() - 1);
    return stepsSoFar(jetOf<T>(operands, size), operands[0].length(-1), size).back();
}

Array pulledBackOnHost(const Array& x, const Array& g)
{
    return madeOnHost("cumprod", 8 * static_cast<double>(x.size()), {x, g}, x.dtype(), x.shape(),
                      [&](HostRoutines& on, auto given, void* results) {
                          host::cotangentsOfFactors(on.workers(), linesOf(x), given[0], given[1],
                                                    g.length(-1) == 1, results);
                      });
}

// A derivative of the running products along directions. Its operands are the factors and those directions.
struct ProductsAlong {
    static constexpr std::string_view name = "cumprod";
    static constexpr bool takesBatches = true;

    static Array run(const Arrays& operands) { return pushedForward<Scaled>(operands).value(); }
    static Array plain(const Arrays& operands) { return pushedForward<Array>(operands); }
    static Array pullback(const Reverse& reverse, int k);
};

// The cotangent that such a derivative gives to the factors. Its own comes as a last operand.
struct ProductsBack {
    static constexpr std::string_view name = "cumprod";
    static constexpr bool takesBatches = true;

    static Array run(const Arrays& operands)
    {
        if (operands.size() == 2 && !isComplex(operands[0].dtype()) && isOnHost(operands[0]))
            return pulledBackOnHost(operands[0], operands[1]);
        return pulledBack<Scaled>(operands).value();
    }

    static Array plain(const Arrays& operands) { return pulledBack<Array>(operands); }
    static Array pullback(const Reverse& reverse, int k);
};

template <class P>
Array shapedAsFactors(P primitive, const Arrays& operands)
{
    return routine(primitive, {{operands[0].dtype(), operands[0].shape()}}, operands)[0];
}

// Derivatives are symmetric in their directions, so a direction's cotangent is the factors' without it.
Array ProductsAlong::pullback(const Reverse& reverse, int k)
{
    Arrays operands = reverse.operands;
    if (k > 0)
        operands.erase(operands.begin() + k);
    operands.push_back(reverse.g());
    return shapedAsFactors(ProductsBack(), operands);
}

Array ProductsBack::pullback(const Reverse& reverse, int k)
{
    Arrays operands = reverse.operands;
    if (k + 1 == std::ssize(operands)) {
        const std::int64_t length = std::exchange(operands.back(), reverse.g()).length(-1);
        return sliceAlong(shapedAsFactors(ProductsAlong(), operands), -1, {.start = -length});
    }
    if (k > 0)
        operands[k] = reverse.g();
    else
        operands.insert(operands.begin() + 1, reverse.g());
    return shapedAsFactors(ProductsBack(), operands);
}

} // namespace

Array cotangentOfFactors(const Array& factors, const Array& g)
{
    return shapedAsFactors(ProductsBack(), {factors, g});
}

} // namespace tessera::array
