#include "core/moments/moment_series.h"

#include "core/series/monomials.h"

#include <algorithm>

namespace tessera::taylor {

MomentSeries::MomentSeries(int variables, int order, const Progress& progress)
    : variables_(variables), progress_(progress), powers_(series::exponents(variables, order)),
      starts_(variables)
{
    for (int j = 0; j < variables; ++j)
        for (int degree = 0; degree <= order; ++degree)
            starts_[j].push_back(series::seriesSize(variables - j, degree - 1));
}

std::size_t MomentSeries::positionOf(const std::vector<int>& powers) const
{
    int position = 0;
    for (int j = variables_ - 1, degree = 0; j >= 0; --j) {
        degree += powers[j];
        position += starts_[j][degree];
    }
    return position;
}

MomentSeries::Coefficients MomentSeries::normalised(Coefficients series)
{
    const long double constant = series[0];
    for (long double& c : series)
        c /= constant;
    return series;
}

// One variable at a time, by Horner's rule, from the last coefficient back so that it works in place.
MomentSeries::Coefficients MomentSeries::shifted(Coefficients series,
                                                 const std::vector<long double>& by) const
{
    std::vector<int> lower;
    for (int j = 0; j < variables_; ++j) {
        progress_.check();
        for (std::size_t k = series.size(); k-- > 0;) {
            lower = powers_[k];
            long double sum = 0;
            for (lower[j] = 0; lower[j] < powers_[k][j]; ++lower[j])
                sum = (sum + series[positionOf(lower)]) * by[j] / (powers_[k][j] - lower[j]);
            series[k] += sum;
        }
    }
    return series;
}

// From M dK/du_j = dM/du_j:  a_j K[a] = a_j M[a] - sum over b < a of b_j K[b] M[a - b].
MomentSeries::Coefficients MomentSeries::logarithm(const Coefficients& series) const
{
    Coefficients result(series.size());
    std::vector<int> b(variables_);
    std::vector<int> rest;
    for (std::size_t k = 1; k < series.size(); ++k) {
        progress_.check();
        const std::vector<int>& a = powers_[k];
        const auto j = std::ranges::max_element(a) - a.begin();
        long double sum = 0; // the term b = a adds nothing, since K[a] is still zero
        rest = a;
        for (int carry = 0; carry < variables_;) {
            sum += b[j] * result[positionOf(b)] * series[positionOf(rest)];
            for (carry = 0; carry < variables_ && rest[carry] == 0; ++carry)
                std::swap(b[carry], rest[carry]);
            if (carry < variables_) {
                ++b[carry];
                --rest[carry];
            }
        }
        result[k] = series[k] - sum / a[j];
    }
    return result;
}

MomentSeries::Coefficients MomentSeries::derivatives(Coefficients series,
                                                     const std::vector<double>& stretch) const
{
    for (std::size_t k = 0; k < series.size(); ++k)
        for (int j = 0; j < variables_; ++j)
            for (int power = 1; power <= powers_[k][j]; ++power)
                series[k] = series[k] * power / stretch[j];
    return series;
}

} // namespace tessera::taylor
