#include "core/mesh/exact.h"

namespace tessera::mesh {
namespace {

// Lengths are below 2^106 units, so a volume is below 2^318, and arithmetic modulo 2^320 is exact.
using Wide = ExactPlane::Wide;

Wide widened(__int128_t x)
{
    const std::uint64_t sign = x < 0 ? UINT64_MAX : 0;
    return {static_cast<std::uint64_t>(x), static_cast<std::uint64_t>(x >> 64), sign, sign, sign};
}

// sum += a * b
void addProduct(Wide& sum, const Wide& a, const Wide& b)
{
#pragma GCC unroll 5
    for (std::size_t i = 0; i < sum.size(); ++i) {
        __uint128_t carry = 0;
#pragma GCC unroll 5
        for (std::size_t j = 0; i + j < sum.size(); ++j) {
            carry += static_cast<__uint128_t>(a[i]) * b[j] + sum[i + j];
            sum[i + j] = static_cast<std::uint64_t>(carry);
            carry >>= 64;
        }
    }
}

double narrowed(const Wide& x)
{
    // For a negative x, ~x = -x - 1.
    const bool negative = x.back() >> 63 != 0;
    double size = 0;
    for (std::size_t k = x.size(); k-- > 0;)
        size = size * 0x1p64 + static_cast<double>(negative ? ~x[k] : x[k]);
    return negative ? -(size + 1) : size;
}

// The signed top `bits` of SplitMix64's output.
std::int64_t noise(std::uint64_t seed, int bits)
{
    std::uint64_t x = (seed + 1) * 0x9E3779B97F4A7C15;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return static_cast<std::int64_t>(x ^ (x >> 31)) >> (64 - bits);
}

// x * fraction, in two halves so that neither product overflows.
__int128_t partOf(__int128_t x, double fraction)
{
    const auto numerator = static_cast<std::int64_t>(fraction * 0x1p60);
    const __int128_t high = x >> 60;
    const __int128_t low = x & ((__int128_t{1} << 60) - 1);
    return high * numerator + ((low * numerator) >> 60);
}

} // namespace

NudgedPoints::NudgedPoints(const Figure& triangles, Indices shellOf)
    : figure_(triangles), shells_(triangles.points.size())
{
    for (std::size_t k = 0; k < triangles.cells.size(); ++k)
        shells_[triangles.cells[k]] = shellOf[k / 3];
}

ExactPoint NudgedPoints::operator[](std::uint32_t point) const
{
    ExactPoint p = exactly(figure_.points[point]);
    for (std::uint64_t j = 0; j < 3; ++j)
        p[j] +=
            noise(std::uint64_t{8} * shells_[point] + j, 43) + noise(std::uint64_t{8} * point + 4 + j, 37);
    return p;
}

ExactPoint exactly(const Vector& point)
{
    ExactPoint p;
    for (int j = 0; j < 3; ++j) {
        const double scaled = point[j] * 0x1p52;
        const auto high = static_cast<std::int64_t>(scaled);
        const auto low = static_cast<std::int64_t>((scaled - static_cast<double>(high)) * 0x1p52);
        p[j] = high * (__int128_t{1} << 52) + low;
    }
    return p;
}

Vector rounded(const ExactPoint& point)
{
    return Vector{static_cast<double>(point[0]), static_cast<double>(point[1]),
                  static_cast<double>(point[2])} *
           0x1p-104;
}

ExactPoint pointWithin(const ExactPoint& a, const ExactPoint& b, const ExactPoint& c, double u, double v)
{
    ExactPoint p;
    for (int j = 0; j < 3; ++j)
        p[j] = a[j] + partOf(b[j] - a[j], u) + partOf(c[j] - a[j], v);
    return p;
}

ExactPlane::ExactPlane(const ExactPoint& a, const ExactPoint& b, const ExactPoint& c) : origin_(a), normal_{}
{
    for (int x = 0; x < 3; ++x) {
        const int y = (x + 1) % 3;
        const int z = (x + 2) % 3;
        addProduct(normal_[x], widened(b[y] - a[y]), widened(c[z] - a[z]));
        addProduct(normal_[x], widened(a[z] - b[z]), widened(c[y] - a[y]));
    }
}

double ExactPlane::heightOf(const ExactPoint& point) const
{
    Wide volume{};
    for (int j = 0; j < 3; ++j)
        addProduct(volume, normal_[j], widened(point[j] - origin_[j]));
    return narrowed(volume);
}

} // namespace tessera::mesh
