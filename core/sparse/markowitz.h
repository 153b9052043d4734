#pragma once

#include "core/base/progress.h"
#include "core/sparse/factorization.h"

#include <optional>

namespace tessera::sparse {

/// Other pivots for the same diagonal blocks, each chosen for the least fill among the entries that are large
/// enough. Gives nothing if that takes more than `mostWork` visits to entries, or if elimination is unstable.
std::optional<Pivots> markowitzPivots(const Matrix& a, const Pivots& blocks, double mostWork,
                                      const Progress& progress);

} // namespace tessera::sparse
