#pragma once

#include <span>

namespace tessera::host {

/// The singular values of the upper bidiagonal B = U S V^T, by the QR iteration of Golub and Kahan. They
/// replace the diagonal, in any order and with any sign. Unless null, the square column-major `u` and `v` are
/// multiplied by U and V. False if the iteration fails, as it does unless B is finite.
bool diagonalise(std::span<double> diagonal, std::span<double> above, double* u, double* v);

} // namespace tessera::host
