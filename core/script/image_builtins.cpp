// The built-in functions for pictures and other grids.

#include "core/array/arrays.h"
#include "core/array/graph/node.h"
#include "core/base/error.h"
#include "core/script/builtins.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace tessera::array {
namespace {

Sampling samplingIn(const Value& order, const Value& fill)
{
    return {static_cast<int>(std::clamp<std::int64_t>(order.integer(), -1, 2)), fill.real()};
}

// SciPy's names, which differ from those of NumPy's pad.
Padding edgesIn(const Value& mode)
{
    return static_cast<Padding>(mode.choice({"constant", "nearest", "mirror", "reflect", "wrap"}));
}

// The matrix may also be its diagonal alone, or have the offset as a last column.
Array affineIn(const Values& a)
{
    const Array x = a[0].array();
    Array matrix = a[1].array();
    Array offset = a[2].array();
    if (matrix.rank() == 1)
        matrix = diag(matrix);
    if (const int n = x.rank(); matrix.shape() == Shape{n, n + 1} || matrix.shape() == Shape{n + 1, n + 1}) {
        if (matrix.length(0) > n && any(matrix[n] != eye(n + 1)[n]).item() != 0)
            throw InputError("the last row of a homogeneous matrix must be zeros and then 1");
        offset = matrix(Slice{.stop = n}, n);
        matrix = matrix(Slice{.stop = n}, Slice{.stop = n});
    }
    return affineTransform(x, matrix, offset, a[3].optional(&Value::integers), samplingIn(a[4], a[5]));
}

Array mapCoordinatesIn(const Values& a)
{
    const std::vector<std::string> modes{"constant", "grid-constant", "nearest", "mirror",
                                         "reflect",  "grid-wrap",     "wrap"};
    const bool synonym = a[3].text() == "grid-mirror";
    const Beyond mode = synonym ? Beyond::Reflect : static_cast<Beyond>(a[3].choice(modes));
    return mapCoordinates(a[0].array(), a[1].array(), {a[2].integer(), mode, a[4].real(), a[5].flag()});
}

// The signature lacks its last parameter, which names an axis whose layers are filtered each on its own.
void addFilter(std::vector<Builtin>& table, const std::string& signature,
               Array (*filter)(const Array& x, const Values& a))
{
    table.emplace_back(signature + ", channel_axis=None)", [filter](const Values& a) {
        const Array x = a[0].array();
        if (a.back().isNone() || x.size() == 0)
            return filter(x, a);
        Arrays channels = unstack(x, a.back().integer());
        for (Array& channel : channels)
            channel = filter(channel, a);
        const Array result = stack(channels, a.back().integer());
        return axisOf(a.back().integer(), x.rank()) == 2 && couldHoldColours(x.shape()) ? picture(result)
                                                                                        : result;
    });
}

void addWarpsAndFilters(std::vector<Builtin>& table)
{
    table.emplace_back("affine_transform(x, matrix, offset=0, output_shape=None, order=1, cval=0)", affineIn);
    table.emplace_back("translate(x, offsets, order=1, cval=0)", [](const Values& a) {
        return translate(a[0].array(), a[1].array(), samplingIn(a[2], a[3]));
    });
    table.emplace_back("scale(x, factor, order=1, cval=0)", [](const Values& a) {
        return scale(a[0].array(), a[1].array(), samplingIn(a[2], a[3]));
    });
    table.emplace_back("rotate(x, angle|degrees, order=1, cval=0)", [](const Values& a) {
        return rotate(a[0].array(), a[1].real(), samplingIn(a[2], a[3]));
    });
    table.emplace_back("resize(x, shape, order=1)", [](const Values& a) {
        return resize(a[0].array(), a[1].integers(), samplingIn(a[2], Array(0)).order);
    });
    table.emplace_back(
        "map_coordinates(x|input, coordinates, order=3, mode=\"constant\", cval=0, prefilter=True)",
        mapCoordinatesIn);
    addFilter(table, "gaussian_filter(x, sigma, mode=\"reflect\", cval=0, truncate=4",
              [](const Array& x, const Values& a) {
                  return gaussianFilter(x, a[1].reals(), edgesIn(a[2]), a[3].real(), a[4].real());
              });
    addFilter(table, "median_filter(x, size=3, mode=\"reflect\", cval=0",
              [](const Array& x, const Values& a) {
                  return medianFilter(x, a[1].integers(), edgesIn(a[2]), a[3].real());
              });
    addFilter(table, "erode(x, footprint=3",
              [](const Array& x, const Values& a) { return erode(x, a[1].array()); });
    addFilter(table, "dilate(x, footprint=3",
              [](const Array& x, const Values& a) { return dilate(x, a[1].array()); });
    addFilter(table, "sobel(x, axis=-1, mode=\"reflect\", cval=0", [](const Array& x, const Values& a) {
        return sobel(x, a[1].integer(), edgesIn(a[2]), a[3].real());
    });
    table.emplace_back("picture(x)", [](const Values& a) { return picture(a[0].array()); });
    table.emplace_back("rgb2gray(x)", [](const Values& a) { return rgb2gray(a[0].array()); });
    table.emplace_back("harris(x, k=0.05, sigma=1)",
                       [](const Values& a) { return harris(a[0].array(), a[1].real(), a[2].real()); });
    table.emplace_back("harris_corners(x, threshold=0.1, radius=2)", [](const Values& a) {
        return harrisCorners(a[0].array(), a[1].real(), a[2].integer());
    });
    table.emplace_back("match_template(x, template)",
                       [](const Values& a) { return matchTemplate(a[0].array(), a[1].array()); });
}

Array cannyIn(const Values& a)
{
    CannyOptions options{.sigma = a[1].real(),
                         .mask = a[4].optional(&Value::array),
                         .quantiles = a[5].flag(),
                         .mode = edgesIn(a[6]),
                         .fill = a[7].real()};
    options.low = a[2].optional(&Value::real).value_or(options.low);
    options.high = a[3].optional(&Value::real).value_or(options.high);
    return canny(a[0].array(), options);
}

// Its modes have the names of NumPy's pad.
Array bilateralIn(const Values& a)
{
    const BilateralOptions options{
        .window = a[1].optional(&Value::integer),
        .sigmaColour = a[2].optional(&Value::real),
        .sigmaSpatial = a[3].real(),
        .bins = a[4].optional(&Value::integer),
        .mode = static_cast<Padding>(a[5].choice({"constant", "edge", "reflect", "symmetric", "wrap"})),
        .fill = a[6].real()};
    const Array x = a[0].array();
    const bool named = !a[7].isNone();
    if (named ? x.rank() != 3 : x.rank() == 3 && !x.node().fromPicture)
        throw InputError("denoise_bilateral needs two axes beside the colours, not shape " +
                             describe(x.shape()),
                         "Give a channel_axis if there are three axes, and only then.");
    if (!named)
        return denoiseBilateral(x, options);
    const std::int64_t axis = a[7].integer();
    return moveaxis(denoiseBilateral(moveaxis(x, axis, -1), options), -1, axis);
}

void addTonesAndEdges(std::vector<Builtin>& table)
{
    table.emplace_back("rgb2hsv(x|rgb, channel_axis=-1)",
                       [](const Values& a) { return rgb2hsv(a[0].array(), a[1].integer()); });
    table.emplace_back("hsv2rgb(x|hsv, channel_axis=-1)",
                       [](const Values& a) { return hsv2rgb(a[0].array(), a[1].integer()); });
    table.emplace_back("equalize_hist(x|image, nbins=256, mask=None)", [](const Values& a) {
        return equalizeHist(a[0].array(), a[1].integer(), a[2].optional(&Value::array));
    });
    table.emplace_back(
        "denoise_bilateral(x|image, win_size=None, sigma_color=None, sigma_spatial=1, bins=10000, "
        "mode=\"constant\", cval=0, channel_axis=None)",
        bilateralIn);
    table.emplace_back("canny(x|image, sigma=1, low_threshold=None, high_threshold=None, mask=None, "
                       "use_quantiles=False, mode=\"constant\", cval=0)",
                       cannyIn);
    table.emplace_back("label(x|input, structure=None)", [](const Values& a) {
        const auto [labels, count] = label(a[0].array(), a[1].optional(&Value::array));
        return Arrays{labels, count};
    });
}

Array cornerPeaksIn(const Values& a)
{
    PeakOptions options{.distance = a[1].integer(),
                        .threshold = a[2].optional(&Value::real),
                        .relative = a[3].optional(&Value::real)};
    const bool asWideAsTheDistance = a[4].array().dtype() == DType::Bool && a[4].flag();
    if (!asWideAsTheDistance)
        options.border = a[4].integer();
    if (!a[6].isNone() && a[6].real() != INFINITY)
        options.most = a[6].integer();
    const Array response = a[0].array();
    Array peaks = cornerPeaks(response, options);
    if (a[5].flag())
        return peaks;
    return zeros(response.shape(), DType::Bool).set({peaks(Slice{}, 0), peaks(Slice{}, 1)}, true);
}

Arrays orbIn(const Values& a)
{
    const Features found = orb(a[0].array(), {a[1].real(), a[2].integer(), a[3].integer(), a[4].integer(),
                                              a[5].real(), a[6].real()});
    return {found.keypoints, found.descriptors, found.scales, found.orientations, found.responses};
}

Array matchDescriptorsIn(const Values& a)
{
    MatchOptions options{.p = a[3].real(),
                         .farthest = a[4].optional(&Value::real).value_or(INFINITY),
                         .crossCheck = a[5].flag(),
                         .ratio = a[6].real()};
    if (!a[2].isNone())
        options.metric = static_cast<Metric>(a[2].choice({"hamming", "euclidean", "minkowski"}));
    return matchDescriptors(a[0].array(), a[1].array(), options);
}

void addFeatures(std::vector<Builtin>& table)
{
    table.emplace_back("corner_fast(x|image, n=12, threshold=0.15)",
                       [](const Values& a) { return cornerFast(a[0].array(), a[1].integer(), a[2].real()); });
    table.emplace_back("corner_peaks(x|image, min_distance=1, threshold_abs=None, threshold_rel=None, "
                       "exclude_border=True, indices=True, num_peaks=None)",
                       cornerPeaksIn);
    table.emplace_back("orb(x|image, downscale=1.2, n_scales=8, n_keypoints=500, fast_n=9, "
                       "fast_threshold=0.08, harris_k=0.04)",
                       orbIn);
    table.emplace_back("match_descriptors(descriptors1, descriptors2, metric=None, p=2, max_distance=None, "
                       "cross_check=True, max_ratio=1)",
                       matchDescriptorsIn);
}

} // namespace

std::vector<Builtin> imageBuiltins()
{
    std::vector<Builtin> table;
    for (const auto add : {addWarpsAndFilters, addTonesAndEdges, addFeatures})
        add(table);
    return table;
}

} // namespace tessera::array
