#pragma once

#include "core/sparse/field.h"

namespace tessera::sparse {

/// The error of a row is measured against |A| |x| + |b| there, plus this much of what the row would hold if
/// all of x were as large as its largest. Else rows of zeros that rounding has disturbed would always fail.
constexpr double rowErrorFloor = 1e-8;

/// b - A x, rounded once, and what it says of x.
struct Residual {
    Vector values;
    double backwardError = 0; // in the infinity norm
    double rowError = 0;      // the worst row's own, which bad scaling cannot flatter
    Vector unmet{};           // the values in the rows that are far from met, or nothing if there are none
};

Residual residualOf(const Matrix& a, const Vector& x, const Vector& b);

/// A x, or A* x, in plain f64.
Vector product(const Matrix& a, const Vector& x, bool adjoint);

/// The 2-norm, in a type whose squares stay in range.
long double lengthOf(std::span<const double> reals);

/// The largest modulus in a vector of a's field, or NaN if it holds one.
double largestOf(const Matrix& a, const Vector& x);

} // namespace tessera::sparse
