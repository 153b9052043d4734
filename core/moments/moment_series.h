#pragma once

#include "core/base/progress.h"

#include <vector>

namespace tessera::taylor {

/// Arithmetic on the one series that a whole body has. It runs on the host in long double, whose range
/// holds the factorials and powers that moments of high order pass through.
class MomentSeries {
public:
    using Coefficients = std::vector<long double>; // in the order of exponents()

    MomentSeries(int variables, int order, const Progress& progress);

    /// Divided by its constant term.
    static Coefficients normalised(Coefficients series);

    /// Times exp(u . by): the mgf of X + by.
    Coefficients shifted(Coefficients series, const std::vector<long double>& by) const;

    /// The constant term must be 1.
    Coefficients logarithm(const Coefficients& series) const;

    /// The derivatives at zero, in variables that have been stretched by these factors.
    Coefficients derivatives(Coefficients series, const std::vector<double>& stretch) const;

private:
    std::size_t positionOf(const std::vector<int>& powers) const;

    int variables_;
    const Progress& progress_;
    std::vector<std::vector<int>> powers_;
    std::vector<std::vector<int>> starts_; // of each degree, among the monomials in the variables from j on
};

} // namespace tessera::taylor
