#pragma once

#include "core/routines/dense.h"

#include <Eigen/Core>

// Eigen divides vectors of complex numbers by way of the divisor's square, which can overflow or vanish.
template <>
struct Eigen::internal::functor_traits<
    Eigen::internal::div_assign_op<std::complex<double>, std::complex<double>>> {
    enum { Cost = 20, PacketAccess = false };
};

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

} // namespace tessera::host
