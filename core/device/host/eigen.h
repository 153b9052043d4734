#pragma once

#include "core/device/host/dense.h"

#include <Eigen/Core>

namespace tessera::host {

using Complex = std::complex<double>;

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <class T>
auto view(Block<T> block)
{
    using Plain = std::conditional_t<std::is_const_v<T>, const Matrix<std::remove_const_t<T>>, Matrix<T>>;
    return Eigen::Map<Plain, Eigen::Unaligned, Eigen::OuterStride<>>(block.data, block.rows, block.columns,
                                                                     Eigen::OuterStride<>(block.stride));
}

/// Eigen's reflections and complex divisions square the entries. If that could overflow or vanish, this
/// divides the matrix by a power of two. It returns the divisor.
template <class T>
double moderate(Block<T> a)
{
    const auto* parts = reinterpret_cast<const double*>(a.data);
    const Eigen::Map<const Eigen::ArrayXd> all(parts, a.rows * a.columns * (sizeof(T) / sizeof(double)));
    const double largest = all.abs().maxCoeff();
    if (largest == 0 || !std::isfinite(largest) || std::abs(std::ilogb(largest)) < 100)
        return 1;
    const int exponent = std::clamp(std::ilogb(largest), -1000, 1000);
    view(a) *= std::ldexp(1.0, -exponent);
    return std::ldexp(1.0, exponent);
}

} // namespace tessera::host
