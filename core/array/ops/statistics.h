#pragma once

#include "core/array/ops/reductions.h"

/// Statistics. Bools and integers count as reals. A mean or a spread overflows only if its result does.
namespace tessera::array {

/// The sum over the count.
Array mean(const Array& x, const Over& over = {});

/// The variance, in two passes, so that a large mean costs no digits. The divisor is the count less `ddof`.
Array var(const Array& x, const Over& over = {}, double ddof = 0);

/// Its square root; `std` in a script.
Array stddev(const Array& x, const Over& over = {}, double ddof = 0);

/// log(sum(exp(x))), without overflow.
Array logsumexp(const Array& x, const Over& over = {});

/// The middle value, or the mean of the middle two.
Array median(const Array& x, const Over& over = {});

/// What a quantile is where it falls between two samples.
enum class QuantileMethod { Linear, Lower, Higher, Nearest, Midpoint };

/// The axes of `q`, whose values lie from 0 to 1, come first in the result.
Array quantile(const Array& x, const Array& q, const Over& over = {},
               QuantileMethod method = QuantileMethod::Linear);

/// The covariance matrix. Each row is a variable.
Array cov(const Array& x, double ddof = 1);
/// The same, scaled to ones on the diagonal.
Array corrcoef(const Array& x);

struct Histogram {
    Array counts;
    Array edges;
};

/// `bins` is a count or a vector of edges. The last bin holds its upper edge too. With weights, of
/// the shape of x, a bin holds their sum.
Histogram histogram(const Array& x, const Array& bins = 10,
                    std::optional<std::pair<double, double>> range = {},
                    const std::optional<Array>& weights = {});

} // namespace tessera::array
