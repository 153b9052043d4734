#include "core/array/ops/tones.h"

#include "core/array/ops/algorithms.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/checks.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/signal.h"
#include "core/array/ops/views.h"
#include "core/base/error.h"

#include <fmt/format.h>

#include <array>

namespace tessera::array {
namespace {

std::array<Array, 3> threeChannelsOf(const Array& x, std::int64_t axis, const char* function)
{
    requireReal(x.dtype(), function);
    if (x.length(axisOf(axis, x.rank())) != 3)
        throw InputError(fmt::format("{} needs 3 channels along axis {}, not shape {}", function, axis,
                                     describe(x.shape())),
                         "Drop an alpha channel with x[..., :3], or name another channel_axis.");
    const Arrays channels = unstack(inexact(x), axis);
    return {channels[0], channels[1], channels[2]};
}

// The fraction of the samples, which are sorted reals, in each bin and those before it, interpolated at x.
Array fractionsByBins(const Array& x, const Array& samples, std::int64_t bins)
{
    const Array finite = checked(samples, isfinite(samples), "equalize_hist needs finite numbers",
                                 "Leave the others out with mask=isfinite(x).");
    const Array widening = astype(finite[0] == finite[-1], samples.dtype()) / 2; // as in a histogram
    const Array edges = linspace(finite[0] - widening, finite[-1] + widening, bins + 1).evaluate();
    const Array centres = (edges[Slice{.stop = -1}] + edges[Slice{.start = 1}]) / 2;
    // The last bin holds its upper edge too.
    const Array below = searchsorted(finite, edges[Slice{1, -1}]);
    const Array counts = pad(below, {{0, 1}}, Padding::Constant, samples.size());
    return astype(interp(x, centres, counts / samples.size()), x.dtype());
}

} // namespace

Array rgb2hsv(const Array& x, std::int64_t channelAxis)
{
    const auto [red, green, blue] = threeChannelsOf(x, channelAxis, "rgb2hsv");
    const Array value = maximum(maximum(red, green), blue);
    const Array chroma = value - minimum(minimum(red, green), blue);
    const Array grey = chroma == 0;
    const Array divisor = where(grey, 1, chroma);

    // In sixths of a turn, from the strongest of the three.
    Array sixths = (green - blue) / divisor;
    sixths = where(green == value, 2 + (blue - red) / divisor, sixths);
    sixths = where(blue == value, 4 + (red - green) / divisor, sixths);
    const Array hue = where(grey, 0, (sixths / 6) % 1);
    return stack({hue, chroma / where(grey, 1, value), value}, channelAxis);
}

Array hsv2rgb(const Array& x, std::int64_t channelAxis)
{
    const auto [hue, saturation, value] = threeChannelsOf(x, channelAxis, "hsv2rgb");
    // A channel is full within a sixth of a turn of its own hue, and fades over the next sixth.
    Arrays channels;
    for (const int own : {0, 2, 4}) {
        const Array sixthsAway = abs((6 * hue + (3 - own)) % 6 - 3);
        channels.push_back(value * (1 - saturation * clip(sixthsAway - 1, 0, 1)));
    }
    return stack(channels, channelAxis);
}

Array equalizeHist(const Array& x, std::int64_t bins, const std::optional<Array>& mask)
{
    requireReal(x.dtype(), "equalize_hist");
    if (bins < 1)
        throw InputError(fmt::format("a histogram cannot have {} bins", bins), "Give at least one.");
    elementCount({bins});
    if (x.size() == 0)
        return inexact(x);
    const Array samples = sort(ravel(mask ? x[astype(*mask, DType::Bool)] : x));
    if (samples.size() == 0)
        throw InputError("the mask leaves nothing to make a histogram of", "Mark at least one element.");
    if (isInexact(x.dtype()))
        return fractionsByBins(asarray(x), samples, bins);
    return searchsorted(samples, maximum(x, samples[0]), Side::Right) / samples.size();
}

} // namespace tessera::array
