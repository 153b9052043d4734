#include "core/series/exact/ball_series.h"

#include <arb_hypgeom.h>
#include <arb_poly.h>

namespace tessera::series::exact {
namespace {

using kernel::Op;

// A series in one variable, as Arb's functions take it.
class BallPolynomial {
public:
    BallPolynomial() { arb_poly_init(polynomial_); }

    // x + t
    explicit BallPolynomial(const Ball& x) : BallPolynomial()
    {
        arb_poly_set_coeff_arb(polynomial_, 0, x);
        arb_poly_set_coeff_si(polynomial_, 1, 1);
    }
    BallPolynomial(const BallPolynomial&) = delete;
    BallPolynomial& operator=(const BallPolynomial&) = delete;
    ~BallPolynomial() { arb_poly_clear(polynomial_); }

    operator arb_poly_struct*() { return polynomial_; }

    BallPart coefficients(int count) const
    {
        BallPart all(count);
        for (int k = 0; k < count; ++k)
            arb_poly_get_coeff_arb(all[k], polynomial_, k);
        return all;
    }

private:
    arb_poly_t polynomial_;
};

// The derivative of I[n] is (I[n-1] + I[n+1]) / 2, and that of J[n] is (J[n-1] - J[n+1]) / 2.
BallPart besselCoefficients(bool modified, const Ball& x, int count, int bits)
{
    BallPart derivatives(count); // the k-th of each order n, over k!
    for (int n = 0; n < count; ++n)
        (modified ? arb_hypgeom_bessel_i : arb_hypgeom_bessel_j)(derivatives[n], Ball(n), x, bits);
    BallPart all;
    for (int k = 1; k <= count; ++k) {
        all.push_back(derivatives[0]);
        BallPart next(count - k);
        for (int n = 0; n < count - k; ++n) {
            const Ball lower =
                n > 0 ? derivatives[n - 1] : apply(Op::Mul, derivatives[1], modified ? 1 : -1, bits);
            next[n] = apply(Op::Div, apply(modified ? Op::Add : Op::Sub, lower, derivatives[n + 1], bits),
                            2 * k, bits);
        }
        derivatives = std::move(next);
    }
    return all;
}

BallPart coefficientsAt(Special function, const Ball& x, int count, int bits)
{
    BallPolynomial argument(x);
    BallPolynomial result;
    BallPolynomial other;
    Ball value;
    switch (function) {
    case Special::J0:
    case Special::I0: return besselCoefficients(function == Special::I0, x, count, bits);
    case Special::Erfc: arb_hypgeom_erfc_series(result, argument, count, bits); break;
    case Special::Sinc: arb_poly_sinc_pi_series(result, argument, count, bits); break;
    case Special::Gamma: arb_poly_gamma_series(result, argument, count, bits); break;
    case Special::Erfcx:
        arb_poly_mullow(other, argument, argument, count, bits);
        arb_poly_exp_series(other, other, count, bits);
        arb_hypgeom_erfc_series(result, argument, count, bits);
        arb_poly_mullow(result, result, other, count, bits);
        break;
    case Special::LogGamma:
        arb_poly_digamma_series(other, argument, count, bits);
        arb_poly_integral(result, other, bits);
        arb_gamma(value, x, bits);
        arb_poly_set_coeff_arb(result, 0, apply(Op::Log, apply(Op::Abs, value, 0, bits), 0, bits));
        break;
    case Special::Erfinv:
        arb_hypgeom_erfinv(value, x, bits);
        arb_hypgeom_erf_series(other, BallPolynomial(value), count + 1, bits);
        arb_poly_set_coeff_si(other, 0, 0);
        if (arb_contains_zero(other.coefficients(2)[1]))
            return BallPart(count, NAN);
        arb_poly_revert_series(result, other, count + 1, bits);
        arb_poly_set_coeff_arb(result, 0, value);
    }
    return result.coefficients(count);
}

} // namespace

BallSeries specialOf(const BallAlgebra& algebra, Special function, int k, const BallSeries& a)
{
    const int order = a.size() == 1 ? 0 : algebra.order();
    const BallPart own = coefficientsAt(function, constantTerm(a), k + order + 1, algebra.bits());
    BallSeries increment = a;
    increment[0][0] = 0;
    BallSeries sum = constantSeries(own[k]);
    BallSeries power = constantSeries(1);
    for (int j = 1; j <= order; ++j) {
        Ball binomial;
        arb_bin_uiui(binomial, k + j, j, algebra.bits());
        power = algebra.multiply(power, increment);
        algebra.addTo(sum, algebra.number(Op::Mul, binomial, own[k + j]), power);
    }
    return sum;
}

} // namespace tessera::series::exact
