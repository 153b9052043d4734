// The factorisations into triangles: LU and Cholesky.

#include "core/routines/eigen.h"

#include <Eigen/Cholesky>
#include <Eigen/LU>

#include <algorithm>

namespace tessera::host {

// PartialPivLU would wrap this call in a norm and a permutation, which cost as much for a small matrix.
template <class T>
void lu(Block<T> a, std::int32_t* swaps)
{
    Eigen::Ref<Matrix<T>> matrix = view(a);
    Eigen::Transpositions<Eigen::Dynamic, Eigen::Dynamic, std::int32_t> steps(a.rows);
    std::int32_t count = 0;
    Eigen::internal::partial_lu_inplace(matrix, steps, count);
    std::transform(steps.indices().begin(), steps.indices().end(), swaps,
                   [](std::int32_t row) { return row + 1; });
}

template <class T>
void solveLu(const T* factors, const std::int32_t* swaps, Block<T> b)
{
    const auto triangles = view(Block<const T>{factors, b.rows, b.rows});
    auto x = view(b);
    for (Eigen::Index column = 0; column < b.columns; ++column)
        for (Eigen::Index row = 0; row < b.rows; ++row)
            std::swap(x(row, column), x(swaps[row] - 1, column));          // P B
    triangles.template triangularView<Eigen::UnitLower>().solveInPlace(x); // L Y = P B
    triangles.template triangularView<Eigen::Upper>().solveInPlace(x);     // U X = Y
}

template <class T>
bool cholesky(Block<T> a)
{
    Eigen::Ref<Matrix<T>> matrix = view(a);
    const Eigen::LLT<Eigen::Ref<Matrix<T>>> factors(matrix);
    return factors.info() == Eigen::Success && !matrix.diagonal().hasNaN(); // Eigen lets NaN pass as positive
}

template void lu(Block<double>, std::int32_t*);
template void lu(Block<Complex>, std::int32_t*);
template void solveLu(const double*, const std::int32_t*, Block<double>);
template void solveLu(const Complex*, const std::int32_t*, Block<Complex>);
template bool cholesky(Block<double>);
template bool cholesky(Block<Complex>);

} // namespace tessera::host
