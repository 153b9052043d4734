#include "core/series/row_sum.h"

#include <cmath>

namespace tessera::series {

template <class Real>
void RowSum::addRows(const Real* rows, std::size_t count)
{
    const std::size_t width = sums_.size();
    for (const Real* row = rows; row != rows + count * width; row += width)
        for (std::size_t k = 0; k < width; ++k) {
            const double before = sums_[k];
            const double after = before + row[k];
            const double added = after - before;
            sums_[k] = after;
            roundings_[k] += (before - (after - added)) + (row[k] - added);
        }
}

void RowSum::add(const double* rows, std::size_t count)
{
    addRows(rows, count);
}

void RowSum::add(const float* rows, std::size_t count)
{
    addRows(rows, count);
}

double RowSum::operator[](std::size_t column) const
{
    return std::isfinite(sums_[column]) ? sums_[column] + roundings_[column] : sums_[column];
}

} // namespace tessera::series
