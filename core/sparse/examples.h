#pragma once

#include "core/sparse/matrix.h"

/// Generated matrices, for examples, benchmarks and self-checks.
namespace tessera::sparse {

/// The five-point Laplacian on a square grid of `side` by `side` unknowns, with zeros on the boundary.
Matrix poissonGrid(int side);

/// Modified nodal analysis of a random, nearly planar network of resistors, some to ground, with a voltage
/// source for about each fifty nodes. The sources put zeros on the diagonal, so it needs pivoting.
Matrix resistorNetwork(int nodes, unsigned seed = 1);

/// Values of shape (count, entries): each is a's, times a random factor within `spread` of 1.
HostArray perturbedValues(const Matrix& a, int count, double spread, unsigned seed = 1);

} // namespace tessera::sparse
