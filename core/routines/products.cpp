#include "core/routines/products.h"

#include "core/device/routine_types.h"
#include "core/routines/batches.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <type_traits>
#include <vector>

namespace tessera::host {
namespace {

// fraction · 2^exponent. The exponent stays 0 for numbers of ordinary size, which then cost one comparison.
template <class T>
struct Unbounded {
    // A product of two such fractions is a normal number, with room for all its digits below it.
    static constexpr T largestFraction = std::is_same_v<T, float> ? 0x1p40 : 0x1p400;

    Unbounded inRange() const
    {
        const T size = std::abs(fraction);
        if (size <= largestFraction && size >= 1 / largestFraction) [[likely]]
            return *this;
        if (size == 0 || !std::isfinite(size))
            return {fraction};
        int taken = 0;
        const T rest = std::frexp(fraction, &taken);
        return {rest, exponent + taken};
    }

    T value() const
    {
        constexpr std::int64_t pastAnyNumber = 4096;
        return exponent == 0 ? fraction
                             : std::ldexp(fraction, std::clamp(exponent, -pastAnyNumber, pastAnyNumber));
    }

    Unbounded operator*(Unbounded other) const
    {
        return Unbounded{fraction * other.fraction, exponent + other.exponent}.inRange();
    }

    Unbounded operator+(Unbounded other) const
    {
        const bool leads = other.fraction == 0 || (fraction != 0 && exponent >= other.exponent);
        const Unbounded lead = leads ? *this : other;
        Unbounded lesser = leads ? other : *this;
        lesser.exponent -= lead.exponent;
        return Unbounded{lead.fraction + lesser.value(), lead.exponent}.inRange();
    }

    T fraction;
    std::int64_t exponent = 0;
};

// result[i] = x[0] ⋯ x[i - 1] s[i], where s[i] = g[i] + x[i + 1] s[i + 1]. A g of one element is the last.
template <class T>
void pullLineBack(std::span<const T> x, std::span<const T> g, T* result)
{
    const auto unbounded = [](T number) { return Unbounded<T>{number}.inRange(); };

    // The products of the earlier factors leave their fractions in the result. Their exponents seldom change.
    struct Change {
        std::size_t place;
        std::int64_t exponentBefore;
    };
    std::vector<Change> changes;
    Unbounded<T> earlier{1};
    result[0] = 1;
    for (std::size_t i = 1; i < x.size(); ++i) {
        const Unbounded<T> next = earlier * unbounded(x[i - 1]);
        if (next.exponent != earlier.exponent)
            changes.push_back({i, earlier.exponent});
        earlier = next;
        result[i] = earlier.fraction;
    }

    Unbounded<T> share = unbounded(g.back());
    for (std::size_t i = x.size() - 1;; --i) {
        result[i] = Unbounded<T>{result[i] * share.fraction, earlier.exponent + share.exponent}.value();
        if (i == 0)
            return;
        if (!changes.empty() && changes.back().place == i) {
            earlier.exponent = changes.back().exponentBefore;
            changes.pop_back();
        }
        share = share * unbounded(x[i]);
        if (g.size() > 1)
            share = share + unbounded(g[i - 1]);
    }
}

} // namespace

void cotangentsOfFactors(Workers& workers, Lines lines, const void* factors, const void* given, bool onlyLast,
                         void* results)
{
    const std::size_t n = lines.length;
    const std::size_t givenInALine = onlyLast ? 1 : n;
    withRealType(partOf(lines.type), [&]<class T>(T) {
        forEachItem(workers, lines.count, 8 * static_cast<double>(n), [&](std::int64_t line) {
            pullLineBack<T>({static_cast<const T*>(factors) + line * n, n},
                            {static_cast<const T*>(given) + line * givenInALine, givenInALine},
                            static_cast<T*>(results) + line * n);
        });
    });
}

} // namespace tessera::host
