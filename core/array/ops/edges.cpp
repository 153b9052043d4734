#include "core/array/ops/edges.h"

#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/grey_pictures.h"
#include "core/array/ops/image.h"
#include "core/array/ops/reductions.h"
#include "core/array/ops/regions.h"
#include "core/array/ops/sets.h"
#include "core/array/ops/statistics.h"
#include "core/array/ops/views.h"
#include "core/base/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace tessera::array {
namespace {

// Dividing by the smoothed mask makes up for the weights that fall on what is left out.
Array smoothedUnderMask(const Array& grey, const Array& mask, const CannyOptions& options)
{
    const Array masked = gaussianFilter(where(mask, grey, 0), {options.sigma}, options.mode, options.fill);
    const Array share =
        gaussianFilter(astype(mask, grey.dtype()), {options.sigma}, options.mode, options.fill);
    return masked / (share + std::numeric_limits<double>::epsilon());
}

// Whether the gradient is no shorter than it is one pixel ahead and one behind. Each of those places lies
// between a neighbour along an axis and a diagonal one.
Array onGradientRidge(const Array& down, const Array& across, const Array& length)
{
    const Array steep = abs(down) >= abs(across);
    const Array sameSigns = (down >= 0) == (across >= 0);
    const Array slant = minimum(abs(down), abs(across)) / maximum(abs(down), abs(across));
    const Surroundings around(length, 1);
    Array ridge = length > 0;
    for (const int way : {1, -1}) {
        const Array straight = where(steep, around(way, 0), around(0, way));
        const Array rising = where(steep, around(way, -way), around(-way, way));
        const Array diagonal = where(sameSigns, around(way, way), rising);
        ridge = ridge & (diagonal * slant + straight * (1 - slant) <= length);
    }
    return ridge;
}

std::int64_t bilateralWindow(const BilateralOptions& options)
{
    constexpr double widest = 2001;
    if (!(options.sigmaSpatial > 0) || !(options.sigmaColour.value_or(1) > 0))
        throw InputError("the sigmas of a bilateral filter must be above 0",
                         "Raise them, or leave them out.");
    const double suited = std::max(5.0, 2 * std::ceil(3 * options.sigmaSpatial) + 1);
    const double window = options.window ? static_cast<double>(*options.window) : suited;
    if (window < 1 || window > widest || std::fmod(window, 2) == 0)
        throw InputError(fmt::format("a bilateral filter cannot have a window of {} pixels", window),
                         fmt::format("Give an odd win_size from 1 to {}.", widest));
    return static_cast<std::int64_t>(window);
}

// Of shape (window, window, 1, 1), to go with the pixels under each window.
Array weightsByDistance(std::int64_t window, double sigma, DType type)
{
    const Array offsets = (positions({window}) - window / 2) / sigma;
    const Array squares = expandDims(offsets * offsets, 1) + offsets * offsets;
    return reshape(astype(exp(-0.5 * squares), type), {window, window, 1, 1}).evaluate();
}

// A distance between colours, over the number of channels, in whole steps. As in scikit-image, the bins
// divide the range from 0, or from the least value if that is negative, and each channel has a whole number
// of them.
Array differenceInBins(const Array& distance, const Array& image, std::int64_t bins, std::int64_t channels)
{
    const Array range = max(image) - minimum(min(image), 0);
    const Array span = where(range > 0, range, 1).evaluate();
    const std::int64_t binsOfChannel = bins / channels;
    return minimum(floor(distance * (binsOfChannel / span)), bins - 1) * (span / bins);
}

} // namespace

Array canny(const Array& x, const CannyOptions& options)
{
    const Array grey = asGreyPicture(x, "canny");
    if (!(options.low <= options.high))
        throw InputError(fmt::format("the thresholds {} and {} are not in order", options.low, options.high),
                         "Give a low_threshold that is no higher than high_threshold.");
    if (options.quantiles && (options.low < 0 || options.high > 1))
        throw InputError("a quantile lies from 0 to 1", "Give such thresholds, or leave use_quantiles out.");
    const Array mask = astype(options.mask.value_or(ones(x.shape())), DType::Bool);
    if (mask.shape() != x.shape())
        throw InputError("a mask of shape " + describe(mask.shape()) + " does not suit the picture",
                         "Give it shape " + describe(x.shape()) + ".");
    if (x.size() == 0)
        return zeros(x.shape(), DType::Bool);

    const Array smooth = smoothedUnderMask(grey, mask, options).evaluate();
    const Array down = sobel(smooth, 0);
    const Array across = sobel(smooth, 1);
    const Array length = hypot(down, across);
    evaluate({down, across, length});
    const Array low = options.quantiles ? quantile(length, options.low) : Array(options.low);
    const Array high = options.quantiles ? quantile(length, options.high) : Array(options.high);

    // A pixel needs all eight of its neighbours.
    const Array usable = erode(mask, 3) & awayFromBorder(x.shape(), 1);
    const Array weak = (usable & onGradientRidge(down, across, length) & (length >= low)).evaluate();
    const Array chains = label(weak, ones({3, 3})).labels;
    return weak & isin(chains, where(length >= high, chains, 0));
}

Array denoiseBilateral(const Array& x, const BilateralOptions& options)
{
    requireReal(x.dtype(), "denoise_bilateral");
    if (x.rank() != 2 && x.rank() != 3)
        throw InputError("shape " + describe(x.shape()) + " is not that of a picture",
                         "Give (height, width), or (height, width, channels).");
    if (options.bins.value_or(1) < 1)
        throw InputError("a bilateral filter needs at least one bin", "Raise bins, or give None.");
    const std::int64_t window = bilateralWindow(options);
    Array image = inexact(x).evaluate();
    if (x.size() == 0)
        return image;

    const Arrays channels = x.rank() == 2 ? Arrays{image} : unstack(image, 2);
    Arrays neighbours; // of shape (window, window, height, width)
    Array squares = 0;
    for (const Array& channel : channels) {
        const Array padded = pad(channel, {{window / 2, window / 2}}, options.mode, options.fill).evaluate();
        const Array step = neighbours.emplace_back(windows(padded, {window, window})) - channel;
        squares = squares + step * step;
    }
    // The difference of two colours is their distance over the number of channels.
    const std::int64_t count = std::ssize(channels);
    if (options.bins)
        squares = pow(differenceInBins(sqrt(squares), image, *options.bins, count), 2);
    else
        squares = squares / (count * count);

    const Array sigma = (options.sigmaColour ? Array(*options.sigmaColour) : stddev(image)).evaluate();
    const Array weights = weightsByDistance(window, options.sigmaSpatial, image.dtype()) *
                          exp(-0.5 * squares / (sigma * sigma));
    const Array total = reduceLeading(weights, 2, Reduction::Sum).evaluate();
    Arrays means;
    for (const Array& under : neighbours)
        means.push_back(reduceLeading(weights * under, 2, Reduction::Sum) / total);
    // A flat picture has no spread to measure differences by.
    return where(sigma == 0, image, x.rank() == 2 ? means[0] : stack(means, 2));
}

} // namespace tessera::array
