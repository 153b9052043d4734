#pragma once

#include "core/base/progress.h"
#include "core/series/exact/ball.h"
#include "core/series/problem.h"

#include <span>
#include <vector>

namespace tessera::series::exact {

/// The coefficients of one degree. It is empty if they are all exactly zero.
using BallPart = std::vector<Ball>;

/// Parts by degree. The first always holds the constant term, and those past the end are zero.
using BallSeries = std::vector<BallPart>;

inline const Ball& constantTerm(const BallSeries& a)
{
    return a[0][0];
}

inline BallSeries constantSeries(Ball x)
{
    BallSeries a(1);
    a[0].push_back(std::move(x));
    return a;
}

/// Plain series arithmetic at one precision. It takes no care for digits: the radii say how many are left.
/// Each function assumes that its argument is within its domain.
class BallAlgebra {
public:
    BallAlgebra(int variables, int order, int bits, const Progress& progress)
        : variables_(variables), order_(order), bits_(bits), progress_(progress)
    {
    }

    int order() const { return order_; }
    int bits() const { return bits_; }
    const Progress& progress() const { return progress_; }
    Ball number(kernel::Op op, const Ball& a, const Ball& b = {}) const { return apply(op, a, b, bits_); }

    BallSeries variable(int index, const Ball& at) const;

    /// The series up to `degree` whose coefficients a row has in the first of these columns.
    BallSeries fromColumns(std::span<const Rows::Column> columns, std::size_t row, int degree) const;

    /// sum += weight * a
    void addTo(BallSeries& sum, const Ball& weight, const BallSeries& a) const;
    BallSeries add(BallSeries a, const BallSeries& b, double sign = 1) const;
    BallSeries scale(const Ball& x, const BallSeries& a) const;
    BallSeries multiply(const BallSeries& a, const BallSeries& b) const;
    BallSeries divide(const BallSeries& a, const BallSeries& b) const;
    BallSeries power(const BallSeries& a, const Ball& p) const;
    BallSeries function(kernel::Op op, const BallSeries& a) const;

private:
    BallPart convolution(const BallSeries& a, const BallSeries& b, int degree, int lowestOfA) const;
    BallPart times(BallPart part, kernel::Op op, const Ball& x) const;
    BallSeries derivative(const BallSeries& a) const;
    BallSeries integral(BallSeries rate, const Ball& c0) const;
    BallSeries exponential(const BallSeries& rate, const Ball& c0) const;
    BallSeries rotated(kernel::Op op, const BallSeries& a) const;

    int variables_;
    int order_;
    int bits_;
    const Progress& progress_;
};

/// E[exp(t . B)] for B uniform on the standard simplex, where t[i] is the series of w . v[i].
BallSeries mgfOfNodes(const BallAlgebra& algebra, std::vector<BallSeries> nodes);

/// The same for complex t, each a real and then an imaginary part, as is the result.
std::vector<BallSeries> complexMgfOfNodes(const BallAlgebra& algebra,
                                          const std::vector<const BallSeries*>& nodes);

/// Of a series, coefficient k of the function's own Taylor series.
BallSeries specialOf(const BallAlgebra& algebra, Special function, int k, const BallSeries& a);

} // namespace tessera::series::exact
