#pragma once

#include "core/sparse/matrix.h"

#include <algorithm>
#include <cmath>

/// What lets one piece of code serve real and complex matrices.
namespace tessera::sparse {

using Complex = std::complex<double>;

/// Numbers of a matrix's field: two reals for each if it is complex.
using Vector = std::vector<double>;

/// Calls `function` with a zero of the matrix's type.
template <class Function>
decltype(auto) withField(const Matrix& a, Function function)
{
    return a.isComplex() ? function(Complex()) : function(0.0);
}

inline std::size_t partsOf(const Matrix& a)
{
    return a.isComplex() ? 2 : 1;
}

template <class T>
std::span<T> as(Vector& reals)
{
    return {reinterpret_cast<T*>(reals.data()), reals.size() * sizeof(double) / sizeof(T)};
}

template <class T>
std::span<const T> as(const Vector& reals)
{
    return {reinterpret_cast<const T*>(reals.data()), reals.size() * sizeof(double) / sizeof(T)};
}

/// The reals of an f64 or c128 array.
inline std::span<double> realsOf(const HostArray& array)
{
    return {static_cast<double*>(array.memory().get()), array.bytes() / sizeof(double)};
}

inline double magnitude(double x)
{
    return std::abs(x);
}

/// As std::abs, which is several times slower for guarding against overflow in every call.
inline double magnitude(Complex x)
{
    if (x.imag() == 0)
        return std::abs(x.real());
    const double square = x.real() * x.real() + x.imag() * x.imag();
    return std::isnormal(square) ? std::sqrt(square) : std::abs(x);
}

inline double conjugate(double x)
{
    return x;
}

inline Complex conjugate(Complex x)
{
    return std::conj(x);
}

/// The power of two that brings a size to about 1, and so scales without rounding.
inline double scaleFor(double size)
{
    constexpr int largestExponent = 1000;
    return size > 0 ? std::ldexp(1.0, -std::clamp(std::ilogb(size), -largestExponent, largestExponent)) : 1;
}

/// The larger of two, or NaN if either is.
inline double larger(double a, double b)
{
    return a < b || b != b ? b : a;
}

} // namespace tessera::sparse
