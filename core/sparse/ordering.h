#pragma once

#include "core/base/progress.h"
#include "core/sparse/factors.h"

/// What the order of elimination costs in fill.
namespace tessera::sparse {

/// The places from each row's first entry to the diagonal, and likewise for each column. Elimination in the
/// natural order fills no others, unless it exchanges rows. The pattern must be square.
std::int64_t envelopeOf(const Pattern& pattern);

/// The order of the rows when the columns are eliminated as they stand: a row moves only where the diagonal
/// is too small a pivot. Throws SingularError.
Permutation naturalPivotRows(const Matrix& a);

/// The factors with those rows, and with Q = I.
Factors factorInNaturalOrder(const Matrix& a, const Progress& progress = {});

/// For each entry of L + U, whether it is fill-in: P A Q has none in its place.
std::vector<bool> fillIn(const Pattern& factors, const Pattern& permuted);

} // namespace tessera::sparse
