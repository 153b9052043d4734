#pragma once

#include "core/sparse/factorization.h"

#include <SuiteSparse_config.h>

namespace tessera::sparse::frontal {

using Index = SuiteSparse_long;

inline std::vector<Index> widened(const std::vector<int>& indices)
{
    return {indices.begin(), indices.end()};
}

std::unique_ptr<Factorization> createUmfpack(const Pattern& pattern);
std::unique_ptr<Factorization> createQr(const Pattern& pattern);
std::unique_ptr<Reduction> reduceByQr(const Matrix& a, double tolerance);

} // namespace tessera::sparse::frontal
