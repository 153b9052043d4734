#include "core/array/ops/corners.h"

#include "core/array/graph/node.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/counting.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/grey_pictures.h"
#include "core/array/ops/image.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/reductions.h"
#include "core/base/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace tessera::array {
namespace {

constexpr int fastRadius = 3;
constexpr int fastPixels = 16;

// How far down pixel k of the circle lies. It lies as far to the right as the one a quarter turn on lies
// down.
int fastOffset(int k)
{
    constexpr int quarter[] = {0, 1, 2, 3, 3};
    const int inHalf = k % (fastPixels / 2);
    const int size = quarter[std::min(inHalf, fastPixels / 2 - inHalf)];
    return k % fastPixels < fastPixels / 2 ? size : -size;
}

// Whether so many bits in a row are set, in a ring with a bit for each pixel of the circle.
Array hasArcOfBits(const Array& ring, std::int64_t arc)
{
    // Each round doubles the run of ones that a bit stands for.
    Array runs = ring | (ring << fastPixels);
    for (std::int64_t length = 1; length < arc; length *= 2)
        runs = runs & (runs >> std::min(length, arc - length));
    return runs != 0;
}

// The row-major positions of the pixels that are highest in their windows, the highest first.
std::vector<std::int64_t> localMaxima(const Array& response, std::int64_t distance,
                                      const PeakOptions& options)
{
    // NaN is no peak, and hides none.
    const Array heights = where(isnan(response), -INFINITY, response).evaluate();
    const std::int64_t window = 2 * distance + 1;
    const Array highest = heights == dilate(dilate(heights, ones({window, 1})), ones({1, window}));
    Array threshold = options.threshold ? Array(*options.threshold) : min(heights);
    if (options.relative)
        threshold = maximum(threshold, *options.relative * max(heights));
    const Array inside = awayFromBorder(heights.shape(), options.border.value_or(distance));
    const Array flat = all(highest.evaluate()) & Array(distance > 0 && heights.size() > 1);
    const Array places = flatnonzero(highest & ~flat & inside & (heights > threshold));
    const Array order = topk(elementsAt(heights, places), places.size()).indices;
    return elementsAt(places, order).toVector<std::int64_t>();
}

// Keeps each peak that no kept one lies within `distance` of. Each choice rests on those before, so the host
// makes them.
std::vector<std::int64_t> spacedPeaks(const std::vector<std::int64_t>& peaks, const Shape& shape,
                                      std::int64_t distance)
{
    std::vector<bool> covered(elementCount(shape));
    std::vector<std::int64_t> kept;
    for (const std::int64_t peak : peaks) {
        if (covered[peak])
            continue;
        kept.push_back(peak);
        const std::int64_t row = peak / shape[1];
        const std::int64_t column = peak % shape[1];
        const std::int64_t top = std::max<std::int64_t>(row - distance, 0);
        const std::int64_t left = std::max<std::int64_t>(column - distance, 0);
        const std::int64_t width = std::min(column + distance + 1, shape[1]) - left;
        for (std::int64_t r = top; r <= row + distance && r < shape[0]; ++r)
            std::fill_n(covered.begin() + r * shape[1] + left, width, true);
    }
    return kept;
}

} // namespace

Array cornerFast(const Array& x, std::int64_t arc, double threshold)
{
    const Array grey = asGreyPicture(x, "corner_fast").evaluate();
    if (arc < 1 || arc > fastPixels)
        throw InputError(fmt::format("the circle of FAST has no arc of {} pixels", arc),
                         fmt::format("Give from 1 to {}.", fastPixels));
    if (!(threshold >= 0))
        throw InputError(fmt::format("FAST cannot take a threshold of {}", threshold), "Give 0 or more.");
    const Surroundings around(grey, fastRadius);
    Array brighter = 0;
    Array darker = 0;
    Array contrast = 0;
    for (int k = 0; k < fastPixels; ++k) {
        const Array pixel = around(fastOffset(k), fastOffset(k + fastPixels / 4));
        brighter = 2 * brighter + astype(pixel > grey + threshold, DType::I64);
        darker = 2 * darker + astype(pixel < grey - threshold, DType::I64);
        contrast = contrast + abs(pixel - grey);
    }
    const Array corner = hasArcOfBits(brighter, arc) | hasArcOfBits(darker, arc);
    return where(corner & awayFromBorder(x.shape(), fastRadius), contrast, 0);
}

Array cornerPeaks(const Array& response, const PeakOptions& options)
{
    const Array heights = asGreyPicture(response, "corner_peaks");
    if (options.distance < 0 || options.border.value_or(0) < 0 || options.most.value_or(0) < 0)
        throw InputError("a distance, a border or a number of peaks cannot be negative", "Give 0 or more.");
    const Use use(engineOf(response));
    if (response.size() == 0)
        return zeros({0, 2}, DType::I64);
    const Shape& shape = response.shape();
    const std::int64_t distance = std::min(options.distance, std::max(shape[0], shape[1]));

    // scikit-image thins a plateau twice, first allowing the distance itself, and that decides which stay.
    std::vector<std::int64_t> peaks = localMaxima(heights, distance, options);
    if (distance > 1)
        peaks = spacedPeaks(peaks, shape, distance - 1);
    peaks = spacedPeaks(peaks, shape, distance);
    const Array places = asarray(peaks)[Slice{.stop = options.most}];
    return stack({floorDivide(places, shape[1]), places % shape[1]}, 1);
}

} // namespace tessera::array
