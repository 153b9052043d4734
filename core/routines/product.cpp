#include "core/routines/eigen.h"

namespace tessera::host {

template <class T>
void multiply(Block<const T> a, Block<const T> b, Block<T> c)
{
    view(c).noalias() = view(a) * view(b);
}

template void multiply(Block<const float>, Block<const float>, Block<float>);
template void multiply(Block<const double>, Block<const double>, Block<double>);
template void multiply(Block<const std::complex<float>>, Block<const std::complex<float>>,
                       Block<std::complex<float>>);
template void multiply(Block<const Complex>, Block<const Complex>, Block<Complex>);

} // namespace tessera::host
