#pragma once

#include "core/array/ops/assembly.h"

#include <cstdint>
#include <optional>

/// Filters that find the edges in a picture, or that keep them.
namespace tessera::array {

struct CannyOptions {
    double sigma = 1;
    double low = 0.1; // the thresholds, on the length of the Sobel gradient
    double high = 0.2;
    std::optional<Array> mask{}; // of the pixels to use
    bool quantiles = false;      // the thresholds are quantiles of that length
    Padding mode = Padding::Constant;
    double fill = 0;
};

/// Canny's edges of a grey picture, as bools: the ridges of the smoothed gradient that reach the low
/// threshold, and are connected to a pixel that reaches the high one.
Array canny(const Array& x, const CannyOptions& options = {});

struct BilateralOptions {
    std::optional<std::int64_t> window{}; // odd; if empty, it reaches 3 spatial sigmas, and is at least 5
    std::optional<double> sigmaColour{};  // if empty, the picture's standard deviation
    double sigmaSpatial = 1;
    std::optional<std::int64_t> bins = 10000; // steps to which a difference of colours is rounded down
    Padding mode = Padding::Constant;
    double fill = 0;
};

/// The mean of each pixel's neighbours, with Gaussian weights for their distance and for their difference in
/// colour. The shape is (height, width) or (height, width, channels).
Array denoiseBilateral(const Array& x, const BilateralOptions& options = {});

} // namespace tessera::array
