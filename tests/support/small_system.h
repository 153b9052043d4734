#pragma once

#include "core/sparse/matrix.h"

namespace tessera::sparse {

/// [2 1 0; c 2 1; 0 c 2].
inline Matrix smallSystem(double c)
{
    return Matrix::fromDense(HostArray::of(std::vector<double>{2, 1, 0, c, 2, 1, 0, c, 2}, {3, 3}));
}

} // namespace tessera::sparse
