#pragma once

#include "core/sparse/factorization.h"
#include "core/sparse/residual.h"

namespace tessera::sparse {

struct Refined {
    Vector x;
    Residual residual;
    int steps = 0;
    bool settled = false; // the corrections died out, so x is right to 8 digits of its largest element
};

/// Adds corrections to the factors' solution x for as long as they help.
Refined refine(const Matrix& a, Factorization& factors, const Vector& b, Vector x);

} // namespace tessera::sparse
