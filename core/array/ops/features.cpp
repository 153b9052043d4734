#include "core/array/ops/features.h"

#include "core/array/graph/node.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/corners.h"
#include "core/array/ops/counting.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/grey_pictures.h"
#include "core/array/ops/image.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/random.h"
#include "core/array/ops/reductions.h"
#include "core/array/ops/views.h"
#include "core/array/ops/warps.h"
#include "core/base/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace tessera::array {
namespace {

constexpr std::int64_t descriptorBits = 256;
constexpr std::int64_t patchRadius = 15;

// A keypoint has this many pixels below it and to its right, and one more above it and to its left.
constexpr std::int64_t keypointMargin = 19;

// Offsets of shape (down or right, first or second of a pair, bits). A sum of three uniform integers is
// nearly Gaussian, and is the same on every device. Turned any way, they stay within the margin: 13 sqrt(2)
// < 19.
Array briefPattern(DType type)
{
    constexpr std::int64_t seed = 31;
    const Array draws = randint(-6, 7, {3, 2, 2, descriptorBits}, seed);
    return astype(clip(sum(draws, 0), -13, 13), type).evaluate();
}

// The pixels at whole offsets from each keypoint. The offsets have a row for each, or one for all.
Array pixelsNear(const Array& grey, const Array& keypoints, const Array& down, const Array& right)
{
    const Array rows = keypoints(Slice{}, Slice{0, 1}) + astype(down, DType::I64);
    const Array columns = keypoints(Slice{}, Slice{1, 2}) + astype(right, DType::I64);
    return elementsAt(grey, rows * grey.length(1) + columns);
}

// The direction of the first moments of brightness in a disc.
Array orientationsAt(const Array& grey, const Array& keypoints)
{
    std::vector<std::int64_t> downs;
    std::vector<std::int64_t> rights;
    for (std::int64_t down = -patchRadius; down <= patchRadius; ++down)
        for (std::int64_t right = -patchRadius; right <= patchRadius; ++right)
            if (std::hypot(down, right) < patchRadius + 0.5) {
                downs.push_back(down);
                rights.push_back(right);
            }
    const Array down = astype(asarray(downs), grey.dtype());
    const Array right = astype(asarray(rights), grey.dtype());
    const Array disc = pixelsNear(grey, keypoints, down, right);
    return atan2(sum(disc * down, 1), sum(disc * right, 1)).evaluate();
}

// Each bit compares two pixels of the pattern, which turns with the keypoint. Smoothing keeps noise and the
// rounding of their places from deciding it.
Array descriptorsAt(const Array& grey, const Array& keypoints, const Array& orientations)
{
    constexpr double sigma = 2;
    const Array smooth = gaussianFilter(grey, {sigma}).evaluate();
    const Array pattern = briefPattern(grey.dtype());
    // Moments that overflow give no direction, and nothing checks the places that are read.
    const Array angles = expandDims(where(isnan(orientations), 0, orientations), 1);
    const Array cosine = cos(angles).evaluate();
    const Array sine = sin(angles).evaluate();
    Arrays pixels;
    for (const int member : {0, 1}) {
        const Array down = pattern(0, member);
        const Array right = pattern(1, member);
        pixels.push_back(pixelsNear(smooth, keypoints, round(cosine * down + sine * right),
                                    round(cosine * right - sine * down)));
    }
    return (pixels[0] < pixels[1]).evaluate();
}

Array keypointsOfLevel(const Array& grey, const OrbOptions& options)
{
    const Array peaks = cornerPeaks(cornerFast(grey, options.fastArc, options.fastThreshold));
    const Array ends = asarray(grey.shape()) - keypointMargin;
    return peaks[all((peaks > keypointMargin) & (peaks < ends), 1)].evaluate();
}

Features featuresOfLevel(const Array& grey, double scale, const OrbOptions& options)
{
    Array keypoints = keypointsOfLevel(grey, options);
    if (keypoints.size() == 0) {
        const Array none = zeros({0}, grey.dtype());
        return {zeros({0, 2}, grey.dtype()), zeros({0, descriptorBits}, DType::Bool), none, none, none};
    }
    // Only the strongest of a level can be among the strongest of all, so only those are described.
    const Array strengths = harris(grey, options.harrisK)(keypoints(Slice{}, 0), keypoints(Slice{}, 1));
    const auto [responses, strongest] = topk(strengths, std::min(options.most, strengths.size()));
    keypoints = keypoints[strongest].evaluate();
    const Array orientations = orientationsAt(grey, keypoints);
    return {astype(keypoints, grey.dtype()) * scale, descriptorsAt(grey, keypoints, orientations),
            full(responses.shape(), astype(scale, grey.dtype())), orientations, responses};
}

Array joinedLevels(const std::vector<Features>& levels, Array Features::*member)
{
    Arrays parts;
    for (const Features& level : levels)
        parts.push_back(level.*member);
    return concatenate(parts).evaluate();
}

// Of shape (rows of a, rows of b).
Array descriptorDistances(const Array& a, const Array& b, const MatchOptions& options)
{
    const Metric metric =
        options.metric.value_or(a.dtype() == DType::Bool ? Metric::Hamming : Metric::Euclidean);
    if (metric != Metric::Hamming)
        return norm(expandDims(inexact(a), 1) - inexact(b), metric == Metric::Euclidean ? 2 : options.p, 2);
    const std::int64_t length = a.length(1);
    if (a.dtype() != DType::Bool || b.dtype() != DType::Bool)
        return sum(expandDims(a, 1) != b, 2) / length;
    // With bits as -1 and 1, a dot product is the number that agree less the number that differ.
    const Array agreement = matmul(2 * inexact(a) - 1, transpose(2 * inexact(b) - 1));
    return (length - agreement) / (2 * length);
}

} // namespace

Features orb(const Array& x, const OrbOptions& options)
{
    Array grey = asGreyPicture(x, "orb");
    if (!(options.downscale > 1))
        throw InputError(fmt::format("a downscale of {} makes no pyramid", options.downscale),
                         "Give more than 1.");
    if (options.levels < 1 || options.most < 0)
        throw InputError("orb needs at least one scale, and a number of keypoints from 0 up",
                         "Raise n_scales or n_keypoints.");
    if (all(isfinite(grey)).item() == 0)
        throw InputError("orb needs finite numbers", "Replace the others, as with where(isfinite(x), x, 0).");
    const Use use(engineOf(x));
    std::vector<Features> levels{featuresOfLevel(grey, 1, options)};
    while (std::ssize(levels) < options.levels) {
        Shape smaller;
        for (const std::int64_t n : grey.shape())
            smaller.push_back(
                static_cast<std::int64_t>(std::ceil(static_cast<double>(n) / options.downscale)));
        if (smaller == grey.shape() || std::min(smaller[0], smaller[1]) < 2 * keypointMargin + 2)
            break;
        grey = resize(gaussianFilter(grey, {options.downscale / 3}), smaller).evaluate();
        levels.push_back(featuresOfLevel(grey, std::pow(options.downscale, levels.size()), options));
    }

    const Array strengths = joinedLevels(levels, &Features::responses);
    const auto [responses, best] = topk(strengths, std::min(options.most, strengths.size()));
    return {joinedLevels(levels, &Features::keypoints)[best],
            joinedLevels(levels, &Features::descriptors)[best], joinedLevels(levels, &Features::scales)[best],
            joinedLevels(levels, &Features::orientations)[best], responses};
}

Array matchDescriptors(const Array& a, const Array& b, const MatchOptions& options)
{
    if (a.rank() != 2 || b.rank() != 2 || a.length(1) != b.length(1))
        throw InputError(fmt::format("descriptors of shapes {} and {} cannot be matched", describe(a.shape()),
                                     describe(b.shape())),
                         "Give two matrices with a descriptor in each row, all of one length.");
    requireReal(commonType({a, b}), "match_descriptors");
    if (!(options.p > 0))
        throw InputError(fmt::format("there is no distance of order {}", options.p), "Give a p above 0.");
    if (a.size() == 0 || b.size() == 0)
        return zeros({0, 2}, DType::I64);
    const Array measured = descriptorDistances(a, b, options);
    const Array distances = where(isnan(measured), INFINITY, measured).evaluate(); // NaN matches nothing

    const Array rows = positions({a.length(0)});
    const Array nearest = argmin(distances, 1).evaluate();
    const Array least = min(distances, 1);
    Array good = least < options.farthest;
    if (options.crossCheck)
        good = good & (elementsAt(argmin(distances, 0).evaluate(), nearest) == rows);
    if (options.ratio < 1) {
        const Array others = where(positions({b.length(0)}) == expandDims(nearest, 1), INFINITY, distances);
        // As in scikit-image, an exact match passes even if it has a twin.
        good = good & (where(least == 0, 0, least / min(others, 1)) < options.ratio);
    }
    return stack({rows, nearest}, 1)[good];
}

} // namespace tessera::array
