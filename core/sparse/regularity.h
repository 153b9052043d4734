#pragma once

#include "core/sparse/factorization.h"

namespace tessera::sparse {

/// Numbers of size 0.5 to 1, with either sign. They are the same in every run.
Vector arbitraryVector(std::size_t size);

/// Throws InputError for a value that is not finite, and SingularError for a row or column of zeros in a
/// square matrix.
void requireUsable(const Matrix& a);

enum class Regularity {
    Regular,
    Marginal, // regular, but these factors are only just accurate enough to show it
    Singular, // or within the rounding of its entries of a singular matrix
    Unknown,  // the factors are far from the matrix, or lack the adjoint solve that would tell
};

/// Tells a singular square matrix from a badly scaled one, which neither a pivot, a backward error nor a
/// condition number does. It takes two solves for most matrices, and is the same in every run.
Regularity probe(const Matrix& a, Factorization& factors);

/// A lower bound on the 2-norm of the pseudo-inverse. A few solves find a singular value that lies far below
/// the others.
double pseudoInverseNorm(const Matrix& a, Factorization& factors, int mostSolves);

/// A lower bound, and seldom off by more than a factor of three: in the 1-norm for a square matrix, and
/// else in the 2-norm, without the singular values that count as 0.
double estimateCondition(const Matrix& a, Factorization& factors);

} // namespace tessera::sparse
