#include "core/embed/fixed_point_sum.h"

#include "core/base/error.h"

#include <algorithm>
#include <bit>

namespace tessera::embed {
namespace {

constexpr int digitBits = 32;
constexpr std::int64_t digitMask = 0xFFFFFFFF;
constexpr int digitCount = 68; // a double spans 2098 bits, and a sum of 2^63 of them 63 more
constexpr int sumWidth = digitCount + 3;

void addTerm(double term, std::int64_t* sum)
{
    constexpr std::uint64_t leadingOne = std::uint64_t{1} << 52;
    const auto bits = std::bit_cast<std::uint64_t>(term);
    const int exponent = static_cast<int>(bits >> 52) & 0x7FF;
    const std::uint64_t fraction = bits & (leadingOne - 1);
    if (exponent == 0x7FF) {
        ++sum[digitCount + (fraction != 0 ? 2 : bits >> 63)];
        return;
    }
    const std::uint64_t mantissa = exponent > 0 ? fraction | leadingOne : fraction;
    const int place = std::max(exponent - 1, 0);
    const int shift = place % digitBits;
    const std::int64_t sign = 1 - 2 * static_cast<std::int64_t>(bits >> 63);
    const auto upper = static_cast<std::int64_t>(mantissa >> (digitBits - shift));
    sum += place / digitBits;
    sum[0] += sign * static_cast<std::int64_t>((mantissa << shift) & digitMask);
    sum[1] += sign * (upper & digitMask);
    sum[2] += sign * (upper >> digitBits);
}

void carryDigits(std::int64_t* sum)
{
    for (int k = 0; k + 1 < digitCount; ++k) {
        sum[k + 1] += sum[k] >> digitBits;
        sum[k] &= digitMask;
    }
}

} // namespace

HostArray fixedPointSum(const HostArray& rows)
{
    constexpr std::int64_t rowsBetweenCarries = 1 << 30;
    if (rows.rank() == 0)
        throw InputError("a single number has no rows to add");
    Shape shape(rows.shape().begin() + 1, rows.shape().end());
    const std::int64_t columns = elementCount(shape);
    shape.push_back(sumWidth);
    HostArray result(DType::I64, shape);
    const std::span<std::int64_t> sums = result.elements<std::int64_t>();
    std::ranges::fill(sums, 0);
    const double* term = rows.elements<const double>().data();
    for (std::int64_t left = rows.shape()[0]; left-- > 0;)
        for (std::int64_t column = 0; column < columns; ++column) {
            addTerm(*term++, &sums[column * sumWidth]);
            if (left % rowsBetweenCarries == 0)
                carryDigits(&sums[column * sumWidth]);
        }
    return result;
}

} // namespace tessera::embed
