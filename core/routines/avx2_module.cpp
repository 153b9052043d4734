// The avx2 module: product.cpp and triangular.cpp once more, for processors with AVX2 and FMA.

#include "core/routines/fastest.h"

const tessera::host::DenseFunctions* tesseraDense()
{
    static const tessera::host::DenseFunctions functions = tessera::host::denseFunctions();
    return &functions;
}
