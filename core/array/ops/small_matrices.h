#pragma once

#include "core/array/graph/array.h"

/// Batches of small square matrices of a real or complex type, each eliminated in one work item.
namespace tessera::array {

/// True for more than one matrix, of order 8 at most.
bool isSmallBatch(const Array& a);

/// What plain elimination gives, and bools that say where it may be wrong: equally many for each matrix.
struct Eliminated {
    Array x;
    Array doubtful;
};

/// Elimination stays in range for entries from 1 / this to this.
double widestModerateEntry(DType type);

/// One is doubtful if an entry is not moderate, or the product of the pivots leaves the range on its way.
Eliminated smallDeterminants(const Array& a);

/// A and B have one type and one batch shape, and are not empty. The work is done in `computed`. A solution
/// is doubtful unless a bound shows it to be within solutionTolerance().
Eliminated solveSmall(const Array& a, const Array& b, DType computed);

} // namespace tessera::array
