#pragma once

#include "core/series/exact/evaluation.h"

namespace tessera::series::exact {

/// The results of a Composed or an Inverse node for one row, or why there are none.
Outcome mapOf(const Problem& problem, const Node& node, const Rows& rows, std::size_t row,
              const BallAlgebra& algebra);

} // namespace tessera::series::exact
