#pragma once

#include <complex>
#include <cstdint>

/// LAPACK's work on one column-major matrix, as Routines describes it. The factorisations exist for double
/// and std::complex<double> only.
namespace tessera::host {

/// `rows` by `columns` of a matrix whose columns are `stride` apart.
template <class T>
struct Block {
    T* data;
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t stride = rows;
};

/// A block, or else its transpose.
template <class T>
struct Factor {
    Block<const T> stored;
    bool flipped;
};

template <class T>
void multiply(Factor<T> a, Factor<T> b, Block<T> c);

template <class T>
void lu(Block<T> a, std::int32_t* swaps);

template <class T>
void solveLu(const T* factors, const std::int32_t* swaps, Block<T> b);

/// False unless the matrix is positive definite.
template <class T>
bool cholesky(Block<T> a);

template <class T>
void qr(Block<T> a, T* q);

/// Without vectors if `u` is null. False if the iteration fails.
template <class T>
bool svd(Block<T> a, double* singular, T* u, T* vAdjoint);

/// False if the iteration fails.
template <class T>
bool eigh(Block<T> a, double* eigenvalues, bool vectors);

} // namespace tessera::host
