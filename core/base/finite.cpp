#include "core/base/finite.h"

#include "core/base/tuning.h"

#include <bit>
#include <cstdint>
#include <limits>

namespace tessera {
namespace {

// In integers, so that the loop is vectorised: adding 1 to an exponent of all ones carries into the sign.
template <class Bits, class Real>
[[gnu::always_inline]] inline bool noExponentIsFull(std::span<const Real> values)
{
    constexpr auto exponent = std::bit_cast<Bits>(std::numeric_limits<Real>::infinity());
    constexpr auto one = std::bit_cast<Bits>(std::numeric_limits<Real>::min());
    Bits carries = 0;
    for (const Real value : values)
        carries |= (std::bit_cast<Bits>(value) & exponent) + one;
    return carries >> (8 * sizeof(Bits) - 1) == 0;
}

TESSERA_ALSO_FOR_AVX2 bool allFiniteDoubles(std::span<const double> values)
{
    return noExponentIsFull<std::uint64_t>(values);
}

TESSERA_ALSO_FOR_AVX2 bool allFiniteFloats(std::span<const float> values)
{
    return noExponentIsFull<std::uint32_t>(values);
}

} // namespace

bool allFinite(std::span<const double> values)
{
    return allFiniteDoubles(values);
}

bool allFinite(std::span<const float> values)
{
    return allFiniteFloats(values);
}

} // namespace tessera
