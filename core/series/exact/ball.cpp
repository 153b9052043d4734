#include "core/series/exact/ball.h"

#include <arb_hypgeom.h>

#include <stdexcept>

namespace tessera::series::exact {
namespace {

// Arb keeps constants and small allocations for each thread, until it is told to let go of them.
void freeCachesWithThisThread()
{
    struct Caches {
        ~Caches() { flint_cleanup(); }
    };
    thread_local const Caches caches;
}

} // namespace

Ball::Ball(const kernel::DoubleDouble& x) : Ball(x.high)
{
    if (x.low != 0)
        arb_add(ball_, ball_, Ball(x.low), ARF_PREC_EXACT);
}

double Ball::nearestDouble() const
{
    return arb_is_finite(ball_) ? arf_get_d(arb_midref(ball_), ARF_RND_NEAR) : NAN;
}

kernel::DoubleDouble Ball::nearest() const
{
    const double high = nearestDouble();
    if (!std::isfinite(high))
        return high;
    constexpr int bits = 64;
    return kernel::DoubleDouble::sum(high, apply(kernel::Op::Sub, *this, high, bits).nearestDouble());
}

Ball apply(kernel::Op op, const Ball& a, const Ball& b, int bits)
{
    using kernel::Op;
    freeCachesWithThisThread();
    Ball y;
    switch (op) {
    case Op::Add: arb_add(y, a, b, bits); break;
    case Op::Sub: arb_sub(y, a, b, bits); break;
    case Op::Mul: arb_mul(y, a, b, bits); break;
    case Op::Div: arb_div(y, a, b, bits); break;
    case Op::Pow: arb_pow(y, a, b, bits); break;
    case Op::Neg: arb_neg(y, a); break;
    case Op::Abs: arb_abs(y, a); break;
    case Op::Sqrt: arb_sqrt(y, a, bits); break;
    case Op::Exp: arb_exp(y, a, bits); break;
    case Op::Expm1: arb_expm1(y, a, bits); break;
    case Op::Log: arb_log(y, a, bits); break;
    case Op::Log1p: arb_log1p(y, a, bits); break;
    case Op::Sin: arb_sin(y, a, bits); break;
    case Op::Cos: arb_cos(y, a, bits); break;
    case Op::Tan: arb_tan(y, a, bits); break;
    case Op::Sinh: arb_sinh(y, a, bits); break;
    case Op::Cosh: arb_cosh(y, a, bits); break;
    case Op::Tanh: arb_tanh(y, a, bits); break;
    case Op::Asin: arb_asin(y, a, bits); break;
    case Op::Acos: arb_acos(y, a, bits); break;
    case Op::Atan: arb_atan(y, a, bits); break;
    case Op::Erf: arb_hypgeom_erf(y, a, bits); break;
    default: throw std::logic_error("a formula has no such operation");
    }
    return y;
}

} // namespace tessera::series::exact
