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

void addChunk(std::span<RowSum> sums, const Chunk& chunk, Type real, const Wanted& wanted)
{
    const std::size_t width = sums[0].width();
    const auto sumOf = [&](std::size_t row) -> RowSum& {
        return sums[wanted.groupOf ? wanted.groupOf(chunk.first + row) : 0];
    };
    withRealType(real, [&]<class Real>(Real) {
        const auto* rows = static_cast<const Real*>(chunk.rows);
        if (const std::optional<Condensed>& condensed = chunk.condensed) {
            for (std::size_t k = 0; k < condensed->groups.size(); ++k)
                sums[condensed->groups[k]].add(condensed->sums + 2 * k * width, 2);
            for (std::size_t k = 0; k < condensed->doubtful.size(); ++k)
                sumOf(condensed->doubtful[k]).add(rows + k * width, 1);
        } else if (wanted.groupOf) {
            for (std::size_t row = 0; row < chunk.count; ++row)
                sumOf(row).add(rows + row * width, 1);
        } else {
            sums[0].add(rows, chunk.count);
        }
    });
}

} // namespace tessera::series
