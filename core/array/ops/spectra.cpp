#include "core/array/ops/spectra.h"

#include "core/array/ops/elementwise.h"
#include "core/array/ops/signal.h"
#include "core/base/error.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tessera::array {
namespace {

struct FftAxis {
    int axis;
    std::int64_t length;
};

std::vector<FftAxis> axesToTransform(const Array& x, const FftOptions& options)
{
    AxisList axes;
    if (options.axes) {
        axes = *options.axes;
    } else {
        const std::int64_t count = options.lengths ? std::ssize(*options.lengths) : x.rank();
        for (std::int64_t axis = -count; axis < 0; ++axis)
            axes.push_back(axis);
    }
    const Shape lengths = options.lengths.value_or(Shape(axes.size(), -1));
    if (lengths.size() != axes.size())
        throw InputError("s needs one length for each axis", "Name the axes with axes=.");
    std::vector<FftAxis> steps;
    for (std::size_t k = 0; k < axes.size(); ++k) {
        const int axis = axisOf(axes[k], x.rank());
        steps.push_back({axis, lengths[k] == -1 ? x.length(axis) : lengths[k]});
    }
    return steps;
}

// Takes out the axis along which a real array has half a spectrum.
FftAxis takeHalvedAxis(std::vector<FftAxis>& steps)
{
    if (steps.empty())
        throw InputError("a real transform needs an axis", "Give it at least one.");
    const FftAxis last = steps.back();
    steps.pop_back();
    return last;
}

// The last axis goes first, as in NumPy.
Array transformedAlong(Array x, std::vector<FftAxis> steps, bool inverse, FftNorm norm)
{
    std::ranges::reverse(steps);
    for (const auto [axis, length] : steps)
        x = renormalised(inverse ? ifft(x, length, axis) : fft(x, length, axis), length, inverse, norm);
    return x;
}

} // namespace

Array renormalised(const Array& transform, std::int64_t length, bool inverse, FftNorm norm)
{
    if (norm == FftNorm::Backward)
        return transform;
    const double power = norm == FftNorm::Ortho ? 0.5 : 1;
    return transform * std::pow(static_cast<double>(length), inverse ? power : -power);
}

Array fftn(const Array& x, const FftOptions& options)
{
    return transformedAlong(x, axesToTransform(x, options), false, options.norm);
}

Array ifftn(const Array& x, const FftOptions& options)
{
    return transformedAlong(x, axesToTransform(x, options), true, options.norm);
}

Array rfftn(const Array& x, const FftOptions& options)
{
    std::vector<FftAxis> steps = axesToTransform(x, options);
    const auto [axis, length] = takeHalvedAxis(steps);
    const Array half = renormalised(rfft(x, length, axis), length, false, options.norm);
    return transformedAlong(half, steps, false, options.norm);
}

Array irfftn(const Array& x, const FftOptions& options)
{
    std::vector<FftAxis> steps = axesToTransform(x, options);
    const FftAxis halved = takeHalvedAxis(steps);
    const std::int64_t length = options.lengths ? halved.length : 2 * (halved.length - 1);
    const Array half = transformedAlong(x, steps, true, options.norm);
    return renormalised(irfft(half, length, halved.axis), length, true, options.norm);
}

Array rfft2(const Array& x)
{
    return rfftn(x, {.axes = AxisList{-2, -1}});
}

Array irfft2(const Array& x)
{
    return irfftn(x, {.axes = AxisList{-2, -1}});
}

} // namespace tessera::array
