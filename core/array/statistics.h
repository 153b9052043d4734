#pragma once

#include "core/array/reductions.h"

/// Statistics. Bools and integers count as reals.
namespace tessera::array {

Array mean(const Array& x, const Over& over = {});

/// In two passes, so that a large mean costs no digits. The divisor is the count less `ddof`.
Array var(const Array& x, const Over& over = {}, double ddof = 0);

/// `std` in a script.
Array stddev(const Array& x, const Over& over = {}, double ddof = 0);

Array median(const Array& x, const Over& over = {});

/// Linear between neighbours. The axes of `q`, whose values lie from 0 to 1, come first in the result.
Array quantile(const Array& x, const Array& q, const Over& over = {});

/// Each row is a variable.
Array cov(const Array& x, double ddof = 1);
Array corrcoef(const Array& x);

struct Histogram {
    Array counts;
    Array edges;
};

/// `bins` is a count or a vector of edges. The last bin holds its upper edge too.
Histogram histogram(const Array& x, const Array& bins = 10,
                    std::optional<std::pair<double, double>> range = {});

} // namespace tessera::array
