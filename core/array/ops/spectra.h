#pragma once

#include "core/array/ops/views.h"

#include <cstdint>
#include <optional>

/// Fourier transforms over several axes.
namespace tessera::array {

/// Which direction is divided by the length: the inverse, each by its root, or the forward one.
enum class FftNorm { Backward, Ortho, Forward };

struct FftOptions {
    std::optional<Shape> lengths{}; // to which the axes are first cut or padded; -1 keeps one as it is
    std::optional<AxisList> axes{}; // if empty, as many of the last as there are lengths, or else all
    FftNorm norm = FftNorm::Backward;
};

/// The discrete Fourier transform along each of the axes, and its inverse.
Array fftn(const Array& x, const FftOptions& options = {});
Array ifftn(const Array& x, const FftOptions& options = {});

/// The same for a real array, with half of the spectrum along the last of the axes.
Array rfftn(const Array& x, const FftOptions& options = {});
Array irfftn(const Array& x, const FftOptions& options = {});

/// Those over the last two axes.
Array rfft2(const Array& x);
Array irfft2(const Array& x);

/// A transform of that length, made with FftNorm::Backward, as it is with another.
Array renormalised(const Array& transform, std::int64_t length, bool inverse, FftNorm norm);

} // namespace tessera::array
