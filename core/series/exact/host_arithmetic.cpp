#include "core/series/exact/host_arithmetic.h"

#include "core/series/exact/ball.h"

namespace tessera::series {
namespace {

// Whether the two steps of a + b that can round have left nothing over.
bool isExactSum(const DoubleDouble& a, const DoubleDouble& b)
{
    const DoubleDouble highs = DoubleDouble::sum(a.high, b.high);
    const DoubleDouble lows = DoubleDouble::sum(a.low, b.low);
    const DoubleDouble middle = DoubleDouble::sum(highs.low, lows.high);
    return std::isfinite(highs.high) && middle.low == 0 && lows.low == 0;
}

} // namespace

HostResult computeOnHost(kernel::Op op, const DoubleDouble& a, const DoubleDouble& b)
{
    using kernel::Op;
    const bool plain = a.low == 0 && b.low == 0;
    // The product of two doubles fits in two, while the second does not underflow.
    const auto fits = [&](const DoubleDouble& x) {
        constexpr double smallest = 0x1p-900;
        return plain && std::isfinite(x.high) &&
               (a == 0 || b == 0 || (std::fabs(x.high) > smallest && std::fabs(a.high) > smallest));
    };
    switch (op) {
    case Op::Add: return {a + b, isExactSum(a, b)};
    case Op::Sub: return {a + -b, isExactSum(a, -b)};
    case Op::Mul: return {a * b, fits(a * b)};
    case Op::Div: return {a / b, fits(a / b) && (a / b).low == 0};
    case Op::Neg: return {-a, true};
    case Op::Abs: return {a.high < 0 ? -a : a, true};
    case Op::Floor: {
        const double whole = std::floor(a.high);
        return {DoubleDouble::sum(whole, whole == a.high ? std::floor(a.low) : 0), true};
    }
    case Op::Less: return {a < b, true};
    case Op::LessEqual: return {a < b || a == b, true};
    case Op::Equal: return {a == b, true};
    case Op::And: return {a != 0 && b != 0, true};
    case Op::Or: return {a != 0 || b != 0, true};
    case Op::Not: return {a == 0, true};
    default: {
        constexpr int bits = 128;
        const exact::Ball y = exact::apply(op, a, b, bits);
        const DoubleDouble nearest = y.nearest();
        return {nearest, y.equals(nearest)};
    }
    }
}

} // namespace tessera::series
