#pragma once

#include "core/routines/dense.h"

#include <tuple>

namespace tessera::host {

/// The functions of dense.h that wide vectors speed up the most, as the file that includes this builds them.
inline auto denseFunctions()
{
    using Complex = std::complex<double>;
    return std::tuple(&multiply<float>, &multiply<double>, &multiply<std::complex<float>>, &multiply<Complex>,
                      &lu<double>, &lu<Complex>, &solveLu<double>, &solveLu<Complex>, &cholesky<double>,
                      &cholesky<Complex>);
}

using DenseFunctions = decltype(denseFunctions());

/// Those of the avx2 module if this processor can run them, and else the library's own.
const DenseFunctions& fastestDenseFunctions();

/// The fastest build of one of them.
template <class Function>
Function* fastest(Function*)
{
    return std::get<Function*>(fastestDenseFunctions());
}

} // namespace tessera::host

/// The entry point of the avx2 module. It exports nothing else, so that its instances of Eigen's templates
/// cannot take the place of those that any processor runs.
extern "C" __attribute__((visibility("default"))) const tessera::host::DenseFunctions* tesseraDense();
