#pragma once

#include "core/kernel/double_double.h"
#include "core/kernel/ir.h"

#include <arb.h>

namespace tessera::series::exact {

/// A number of any precision and range, with a radius that is sure to cover its error. It converts to the
/// pointer that Arb's functions take.
class Ball {
public:
    Ball() { arb_init(ball_); }
    Ball(double x) : Ball() { arb_set_d(ball_, x); }
    Ball(const kernel::DoubleDouble& x);
    Ball(const Ball& other) : Ball() { arb_set(ball_, other); }
    Ball(Ball&& other) noexcept : Ball() { arb_swap(ball_, other); }
    ~Ball() { arb_clear(ball_); }

    Ball& operator=(Ball other) noexcept
    {
        arb_swap(ball_, other);
        return *this;
    }

    operator arb_ptr() { return ball_; }
    operator arb_srcptr() const { return ball_; }
    mag_srcptr radius() const { return arb_radref(ball_); }

    /// To its middle; infinite past the range of a double, and NaN if the ball has no bounds.
    kernel::DoubleDouble nearest() const;
    double nearestDouble() const;

    /// The same without a radius.
    Ball middle() const
    {
        Ball exact;
        arb_get_mid_arb(exact, ball_);
        return exact;
    }

    /// Whether it is that number and no other.
    bool equals(const kernel::DoubleDouble& x) const { return arb_equal(ball_, Ball(x)); }
    bool isZero() const { return arb_is_zero(ball_); }

private:
    arb_t ball_;
};

/// Any arithmetic operation or function that a formula can hold. Outside its domain the ball has no bounds.
Ball apply(kernel::Op op, const Ball& a, const Ball& b, int bits);

} // namespace tessera::series::exact
