#pragma once

#include "core/base/progress.h"
#include "core/sparse/factorization.h"

namespace tessera::sparse {

/// Every place that elimination without pivoting can fill in the diagonal blocks of P A Q, by rows.
struct Fill {
    Pattern lower; // without the diagonal
    Pattern upper; // likewise
};

/// Throws LimitError if the factors would not fit in memory.
Fill fillOf(const Pattern& pattern, const Pivots& pivots, const Progress& progress = {});

/// The factors of the diagonal blocks. Throws ZeroPivotError.
Factors eliminate(const Matrix& a, const Pivots& pivots, const Fill& fill, const Progress& progress = {});

/// The factors of the whole of P A Q, as one block.
Factors eliminateWhole(const Matrix& a, const Permutation& p, const Permutation& q, const Progress& progress);

} // namespace tessera::sparse
