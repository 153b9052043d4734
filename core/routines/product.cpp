#include "core/routines/eigen.h"

#include <algorithm>

namespace tessera::host {

template <class T>
void multiply(Factor<T> a, Factor<T> b, Block<T> c)
{
    // Eigen would clear C itself, but an element at a time.
    for (std::int64_t column = 0; column < c.columns; ++column)
        std::fill_n(c.data + column * c.stride, c.rows, T());
    const auto times = [&](const auto& left) {
        if (b.flipped)
            view(c).noalias() += left * view(b.stored).transpose();
        else
            view(c).noalias() += left * view(b.stored);
    };
    // Each form of each type takes long to compile, so only real factors come flipped.
    if constexpr (!std::is_floating_point_v<T>)
        view(c).noalias() += view(a.stored) * view(b.stored);
    else if (a.flipped)
        times(view(a.stored).transpose());
    else
        times(view(a.stored));
}

template void multiply(Factor<float>, Factor<float>, Block<float>);
template void multiply(Factor<double>, Factor<double>, Block<double>);
template void multiply(Factor<std::complex<float>>, Factor<std::complex<float>>, Block<std::complex<float>>);
template void multiply(Factor<Complex>, Factor<Complex>, Block<Complex>);

} // namespace tessera::host
