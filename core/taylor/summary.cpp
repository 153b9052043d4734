#include "core/taylor/summary.h"

#include "core/series/monomials.h"

#include <algorithm>
#include <cmath>

namespace tessera::taylor {

std::vector<double> largestByDegree(const RowTable& coefficients, int variables, int order,
                                    const Progress& progress)
{
    std::vector<double> byColumn(coefficients.columns().size());
    for (std::size_t row = 0; row < coefficients.rows(); ++row) {
        progress.check();
        for (std::size_t column = 0; column < byColumn.size(); ++column) {
            const double size = std::fabs(coefficients.at(row, column));
            byColumn[column] = size > byColumn[column] && size < INFINITY ? size : byColumn[column];
        }
    }
    std::vector<double> largest(order + 1);
    for (int degree = 0; degree <= order; ++degree)
        largest[degree] = *std::max_element(byColumn.begin() + series::seriesSize(variables, degree - 1),
                                            byColumn.begin() + series::seriesSize(variables, degree));
    return largest;
}

} // namespace tessera::taylor
