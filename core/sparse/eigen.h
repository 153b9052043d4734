#pragma once

#include "core/sparse/matrix.h"

#include <Eigen/SparseCore>

/// Eigen's sparse matrices convert to a Matrix wherever one is taken, and back through toEigen().
namespace tessera::sparse {

template <class Scalar, int Options, class StorageIndex>
Matrix::Matrix(const Eigen::SparseMatrix<Scalar, Options, StorageIndex>& matrix)
{
    using Source = Eigen::SparseMatrix<Scalar, Options, StorageIndex>;
    requireRoom(matrix.rows(), matrix.cols(), matrix.nonZeros());
    Triplets triplets{static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()),
                      Eigen::NumTraits<Scalar>::IsComplex != 0};
    for (Eigen::Index outer = 0; outer < matrix.outerSize(); ++outer)
        for (typename Source::InnerIterator entry(matrix, outer); entry; ++entry)
            triplets.add(static_cast<int>(entry.row()), static_cast<int>(entry.col()), entry.value());
    *this = assemble(triplets);
}

/// Scalar is double or std::complex<double>; a complex matrix needs the second. Zeros stay entries.
template <class Scalar = double>
Eigen::SparseMatrix<Scalar> toEigen(const Matrix& a)
{
    const HostArray values = inDoublePrecision(a.values(), Eigen::NumTraits<Scalar>::IsComplex != 0);
    return Eigen::Map<const Eigen::SparseMatrix<Scalar, Eigen::RowMajor>>(
        a.rows(), a.columns(), a.entries(), a.pattern().starts.data(), a.pattern().indices.data(),
        values.elements<const Scalar>().data());
}

} // namespace tessera::sparse
