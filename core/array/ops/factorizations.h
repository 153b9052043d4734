#pragma once

#include "core/array/ops/linalg.h"

/// What the functions of linalg.h do to arrays that no trace follows, on the current engine.
namespace tessera::array {

Array computeDeterminants(const Array& a);
LogDeterminant computeLogDeterminants(const Array& a);
Lu computeLu(const Array& a);
Qr computeQr(const Array& a);
Array computeCholesky(const Array& a);
Svd computeSvd(const Array& a, bool full);
Array computeSingularValues(const Array& a);

/// Without `vectors`, only the values have a meaning.
Eigenpairs computeEigenpairs(const Array& a, bool vectors);

} // namespace tessera::array
