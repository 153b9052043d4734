#pragma once

#include "core/array/ops/views.h"

/// Fourier transforms, convolution, filters and interpolation.
namespace tessera::array {

/// The discrete Fourier transform and its inverse. With a length, the axis is first cut or padded with zeros
/// to that.
Array fft(const Array& x, std::optional<std::int64_t> length = {}, std::int64_t axis = -1);
Array ifft(const Array& x, std::optional<std::int64_t> length = {}, std::int64_t axis = -1);

/// Over the last two axes.
Array fft2(const Array& x);
Array ifft2(const Array& x);

/// The half of a real signal's spectrum that decides the other.
Array rfft(const Array& x, std::optional<std::int64_t> length = {}, std::int64_t axis = -1);
Array irfft(const Array& x, std::optional<std::int64_t> length = {}, std::int64_t axis = -1);

/// The frequency of each element of a transform, in cycles per unit of `spacing`.
Array fftfreq(std::int64_t length, double spacing = 1);
/// Moves frequency zero to the middle, and back.
Array fftshift(const Array& x, const std::optional<AxisList>& axes = {});
Array ifftshift(const Array& x, const std::optional<AxisList>& axes = {});

enum class Overlap { Full, Same, Valid };

/// Term by term, in any number of dimensions, with zeros outside. For vectors the modes are NumPy's, and
/// for more axes SciPy's, where Same keeps the first array's shape.
Array convolve(const Array& x, const Array& weights, Overlap mode = Overlap::Full);

/// The same through Fourier transforms, with SciPy's modes. It is faster for long weights, and its error is
/// relative to the largest result.
Array fftconvolve(const Array& x, const Array& weights, Overlap mode = Overlap::Full);

/// a[0] y[n] = b[0] x[n] + b[1] x[n - 1] + ... - a[1] y[n - 1] - ..., from rest. One `a` makes it FIR.
Array lfilter(const Array& b, const Array& a, const Array& x, std::int64_t axis = -1);

/// Linear between the points (xp, fp), whose xp must rise. Outside them it keeps the end values.
Array interp(const Array& x, const Array& xp, const Array& fp);

/// Sums, at each place where the weights lie within x, of the products with them.
Array correlateInside(const Array& x, const Array& weights);

} // namespace tessera::array
