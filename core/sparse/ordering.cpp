#include "core/sparse/ordering.h"

#include "core/sparse/elimination.h"

#include <algorithm>
#include <numeric>

namespace tessera::sparse {

std::int64_t envelopeOf(const Pattern& pattern)
{
    std::vector<int> topRow(pattern.columns);
    std::iota(topRow.begin(), topRow.end(), 0);
    std::int64_t places = pattern.rows;
    for (int i = 0; i < pattern.rows; ++i) {
        if (pattern.starts[i] < pattern.starts[i + 1])
            places += std::max(0, i - pattern.indices[pattern.starts[i]]);
        for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k)
            topRow[pattern.indices[k]] = std::min(topRow[pattern.indices[k]], i);
    }
    for (int j = 0; j < pattern.columns; ++j)
        places += j - topRow[j];
    return places;
}

Factors factorInNaturalOrder(const Matrix& a, const Progress& progress)
{
    return eliminateWhole(a, naturalPivotRows(a), Permutation::identity(a.columns()), progress);
}

std::vector<bool> fillIn(const Pattern& factors, const Pattern& permuted)
{
    std::vector<bool> filled(factors.entries());
    for (int i = 0; i < factors.rows; ++i) {
        int own = permuted.starts[i];
        const int end = permuted.starts[i + 1];
        for (int k = factors.starts[i]; k < factors.starts[i + 1]; ++k) {
            while (own < end && permuted.indices[own] < factors.indices[k])
                ++own;
            filled[k] = own == end || permuted.indices[own] != factors.indices[k];
        }
    }
    return filled;
}

} // namespace tessera::sparse
