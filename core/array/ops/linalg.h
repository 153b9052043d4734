#pragma once

#include "core/array/ops/reductions.h"

#include <variant>

/// Linear algebra on the last two axes; any before them make a batch.
namespace tessera::array {

/// The matrix product. A vector is a row on the left and a column on the right.
Array matmul(const Array& a, const Array& b);

/// As NumPy's: a sum over the last axis of a and the last but one of b.
Array dot(const Array& a, const Array& b);
/// Each element of a times each of b, as a matrix.
Array outer(const Array& a, const Array& b);
/// The cross product along the last axis, of length 3, or 2 for its z alone.
Array cross(const Array& a, const Array& b);
/// The sum of the diagonal.
Array trace(const Array& a);

/// Without an order, the root of the sum of squares. Over two axes, the orders are 1, 2, infinity and their
/// negatives. It overflows or underflows only if its result does.
Array norm(const Array& x, std::optional<double> order = {}, const Over& over = {});

/// B is one vector or, with more axes, matrices. Each column of the result is right to 1e-8 of its largest
/// element, or in f32 to 1e-3. Both throw InputError if a matrix is singular to working precision.
Array solve(const Array& a, const Array& b);
Array inv(const Array& a);

/// As NumPy's: the X of least norm among those that make A X - B least, as accurate as that of solve().
struct LeastSquares {
    Array x;
    Array residuals; // |A X - B|^2 for each column; empty unless A is tall and its columns are independent
    Array rank;
    Array s; // the singular values
};

/// Singular values up to `rcond` times the largest count as 0. Without it only rounding does, whatever the
/// units of the columns, and a rank that rounding leaves in doubt throws InputError.
LeastSquares lstsq(const Array& a, const Array& b, std::optional<double> rcond = {});

/// The pseudoinverse. Singular values up to `rcond` times the largest count as 0.
Array pinv(const Array& a, double rcond = 1e-15);

/// It overflows or underflows only if the result must.
Array det(const Array& a);

/// det A = sign exp(logarithm). The sign has size 1, but for a singular matrix, which gives 0 and -infinity.
struct LogDeterminant {
    Array sign, logarithm;
};
/// The determinant in a form that stays in range.
LogDeterminant slogdet(const Array& a);

/// A = P L U.
struct Lu {
    Array p, l, u;
};
/// Factors a square matrix, with partial pivoting.
Lu lu(const Array& a);

/// A = Q R, where Q has min(rows, columns) columns.
struct Qr {
    Array q, r;
};
/// The reduced factorisation.
Qr qr(const Array& a);

/// The lower factor, from the lower triangle. Throws InputError unless A is positive definite.
Array cholesky(const Array& a);

/// A = U diag(s) Vh, with s falling. With `full`, U and Vh are square.
struct Svd {
    Array u, s, vh;
};
/// The singular value decomposition.
Svd svd(const Array& a, bool full = true);
/// The singular values alone.
Array svdvals(const Array& a);

/// Of symmetric or Hermitian matrices, from the lower triangle. The values rise, and each column is a vector.
struct Eigenpairs {
    Array values, vectors;
};
/// The eigenvalues and their vectors.
Eigenpairs eigh(const Array& a);
/// The eigenvalues alone.
Array eigvalsh(const Array& a);

} // namespace tessera::array
