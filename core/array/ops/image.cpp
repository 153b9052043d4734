#include "core/array/ops/image.h"

#include "core/array/graph/copy.h"
#include "core/array/graph/node.h"
#include "core/array/ops/algorithms.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/signal.h"
#include "core/array/ops/statistics.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

int spatialAxes(const Array& x)
{
    return x.node().fromPicture && couldHoldColours(x.shape()) ? 2 : x.rank();
}

void requirePictureShape(const Array& x)
{
    if (x.rank() != 2 && !couldHoldColours(x.shape()))
        throw InputError("shape " + describe(x.shape()) + " is not that of a picture",
                         "Give (height, width), or (height, width, 3 or 4).");
}

// One setting becomes one for each spatial axis, and the axes that are left get `neutral`.
template <class T>
std::vector<T> forEachAxis(std::vector<T> settings, const Array& x, T neutral)
{
    if (x.rank() == 0 || std::ssize(settings) > x.rank())
        throw InputError(
            fmt::format("a filter of {} axes does not suit shape {}", settings.size(), describe(x.shape())),
            "Give it at most as many axes as the array has.");
    if (settings.size() == 1)
        settings.resize(spatialAxes(x), T(settings[0]));
    settings.resize(x.rank(), neutral);
    return settings;
}

std::vector<Margin> marginsAround(const Shape& size)
{
    std::vector<Margin> margins;
    for (const std::int64_t n : size) {
        if (n < 1)
            throw InputError("a window of shape " + describe(size) + " is empty", "Give lengths from 1 up.");
        margins.push_back({n / 2, n - 1 - n / 2});
    }
    return margins;
}

Array correlateAlong(const Array& x, int axis, const Array& weights, Padding mode, double fill)
{
    Shape size(x.rank(), 1);
    size[axis] = weights.size();
    if (x.size() == 0)
        return x;
    return correlateInside(pad(x, marginsAround(size), mode, fill),
                           reshape(astype(weights, x.dtype()), size));
}

Array withTrailingOnes(const Array& x, int rank)
{
    Shape shape = x.shape();
    shape.resize(rank, 1);
    return reshape(x, std::move(shape));
}

Array extremeOfType(DType type, bool highest)
{
    if (isInexact(type))
        return highest ? INFINITY : -INFINITY;
    const std::int64_t limit = type == DType::I32 ? INT32_MAX : INT64_MAX;
    return type == DType::Bool ? Array(highest) : astype(highest ? limit : -limit - 1, type);
}

Array morphed(const Array& x, const Array& footprint, Reduction reduction)
{
    requireReal(x.dtype(), "morphology");
    const Array given = footprint.rank() == 0 ? ones(Shape(spatialAxes(x), footprint.integer())) : footprint;
    forEachAxis<std::int64_t>(given.shape(), x, 1);
    const bool erosion = reduction == Reduction::Minimum;
    const Array mask =
        withTrailingOnes(astype(erosion ? given : flip(given), DType::Bool).evaluate(), x.rank());
    std::vector<Margin> margins = marginsAround(mask.shape());
    if (x.size() == 0)
        return x;
    for (Margin& margin : margins)
        margin = erosion ? margin : Margin{margin.after, margin.before};
    const Array ignored = extremeOfType(x.dtype(), erosion);
    const Array under = windows(pad(x, margins, Padding::Constant, ignored), mask.shape());
    return reduceLeading(where(withTrailingOnes(mask, 2 * x.rank()), under, ignored), x.rank(), reduction);
}

// The least element that more than half of its window does not exceed.
Array medianByCounting(const Array& under, int rank, std::int64_t count)
{
    Shape apart = under.shape();
    apart.insert(apart.begin() + rank, rank, 1);
    const Array notAbove =
        reduceLeading(astype(reshape(under, apart) <= under, DType::I32), rank, Reduction::Sum);
    const Array candidates =
        where((notAbove > count / 2) | isnan(under), under, extremeOfType(under.dtype(), true));
    return reduceLeading(candidates, rank, Reduction::Minimum);
}

} // namespace

Array picture(const Array& x)
{
    if (x.rank() == 2)
        return x;
    if (x.rank() < 3 || !couldHoldColours({x.shape().end() - 3, x.shape().end()}))
        requirePictureShape(x);
    return mapped(Copy{x.dtype()}, {.dtype = x.dtype(), .shape = x.shape(), .picture = true}, {x});
}

Array gaussianFilter(const Array& x, const std::vector<double>& sigma, Padding mode, double fill,
                     double reach)
{
    constexpr double widest = 1e6;
    constexpr double farthest = 100;
    Array result = inexact(x);
    for (int axis = 0; const double width : forEachAxis(sigma, x, 0.0)) {
        if (!(width >= 0 && width <= widest))
            throw InputError(fmt::format("sigma lies from 0 to {}, and {} does not", widest, width));
        if (!(reach >= 0 && reach <= farthest))
            throw InputError(fmt::format("the weights reach from 0 to {} sigmas, not {}", farthest, reach));
        const auto radius = static_cast<std::int64_t>(std::floor(reach * width + 0.5));
        std::vector<double> weights;
        double total = 0;
        for (std::int64_t k = -radius; k <= radius && radius > 0; ++k)
            total += weights.emplace_back(std::exp(-0.5 * static_cast<double>(k * k) / (width * width)));
        for (double& weight : weights)
            weight /= total;
        if (radius > 0)
            result = correlateAlong(result, axis, asarray(weights), mode, fill);
        ++axis;
    }
    return result;
}

Array medianFilter(const Array& x, Shape size, Padding mode, double fill)
{
    constexpr std::int64_t mostToCount = 25;
    requireReal(x.dtype(), "a median");
    size = forEachAxis<std::int64_t>(size, x, 1);
    const std::vector<Margin> margins = marginsAround(size);
    if (x.size() == 0)
        return x;
    const Array under = windows(pad(x, margins, mode, fill).evaluate(), size);
    const std::int64_t count = elementCount(size);
    if (count <= mostToCount)
        return medianByCounting(under, x.rank(), count);
    const Array sorted = sort(transpose(reshape(under, {count, x.size()})));
    const Array last = sorted(Slice{}, -1);
    return reshape(where(isnan(last), last, sorted(Slice{}, count / 2)), x.shape());
}

Array erode(const Array& x, const Array& footprint)
{
    return morphed(x, footprint, Reduction::Minimum);
}

Array dilate(const Array& x, const Array& footprint)
{
    return morphed(x, footprint, Reduction::Maximum);
}

Array sobel(const Array& x, std::int64_t axis, Padding mode, double fill)
{
    const int along = axisOf(axis, spatialAxes(x));
    Array result = correlateAlong(inexact(x), along, asarray<double>({-1, 0, 1}), mode, fill);
    for (int other = 0; other < spatialAxes(x); ++other)
        if (other != along)
            result = correlateAlong(result, other, asarray<double>({1, 2, 1}), mode, fill);
    return result;
}

Array rgb2gray(const Array& x)
{
    requirePictureShape(x);
    const auto channel = [&](int k) { return x(Ellipsis(), k); };
    return x.rank() == 2 ? x : 0.2126 * channel(0) + 0.7152 * channel(1) + 0.0722 * channel(2);
}

Array harris(const Array& x, double k, double sigma)
{
    const Array grey = rgb2gray(x);
    const Array down = sobel(grey, 0);
    const Array across = sobel(grey, 1);
    evaluate({down, across});
    const Array a = gaussianFilter(down * down, {sigma});
    const Array b = gaussianFilter(down * across, {sigma});
    const Array c = gaussianFilter(across * across, {sigma});
    return a * c - b * b - k * (a + c) * (a + c);
}

Array harrisCorners(const Array& x, double threshold, std::int64_t radius)
{
    const Array response = harris(x).evaluate();
    const Array strong = (response > 0) & (response >= threshold * max(response));
    return stack(nonzero(strong & (response == dilate(response, 2 * radius + 1))), 1);
}

Array matchTemplate(const Array& x, const Array& pattern)
{
    const DType type = inexactType({x, pattern});
    requireReal(type, "match_template");
    const Array under = windows(astype(x, type).evaluate(), pattern.shape());
    const auto total = [&](const Array& terms) { return reduceLeading(terms, x.rank(), Reduction::Sum); };
    // Each is taken from one of its own elements first, so that a flat one is exactly zero.
    const Array relative = under - under.index(std::vector<Subscript>(x.rank(), Slice{0, 1}));
    const Array centred = relative - (total(relative) / pattern.size()).evaluate();
    const Array own = astype(pattern, type) - ravel(pattern)[0];
    const Array wanted = (own - mean(own)).evaluate();
    const Array spread = sqrt(total(centred * centred)) * sqrt(sum(wanted * wanted)).evaluate();
    const Array score =
        where(spread == 0, 0, total(centred * withTrailingOnes(wanted, 2 * x.rank())) / spread);
    const bool allColours = spatialAxes(x) < x.rank() && score.length(-1) == 1;
    return allColours ? squeeze(score, AxisList{-1}) : score;
}

} // namespace tessera::array
