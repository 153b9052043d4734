#pragma once

#include "core/sparse/factorization.h"

namespace tessera::sparse {

/// Factors that apply the pseudo-inverse of a wide R, whose columns in the given order start with a triangle.
/// Null if its rows are dependent.
std::unique_ptr<Factorization> factorTrapezoid(const Matrix& r, const std::vector<int>& order);

} // namespace tessera::sparse
