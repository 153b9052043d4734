#include "core/array/ops/splines.h"

#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/reductions.h"
#include "core/array/ops/signal.h"
#include "core/array/ops/views.h"
#include "core/base/error.h"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <vector>

namespace tessera::array {
namespace {

constexpr int highestSplineOrder = 5;

// The values of a B-spline at the integers are a symmetric filter, and so a polynomial in w = z + 1/z. These
// are its roots. For the cubic, (z + 4 + 1/z) / 6 has w = -4.
std::vector<double> splineRoots(std::int64_t order)
{
    switch (order) {
    case 2: return {-6};
    case 3: return {-4};
    case 4: // w^2 + 76 w + 228
        return {-38 + std::sqrt(1216.0), -38 - std::sqrt(1216.0)};
    case 5: // w^2 + 26 w + 64
        return {-13 + std::sqrt(105.0), -13 - std::sqrt(105.0)};
    default: return {};
    }
}

// The filter that undoes one such factor: h[k] = z^|k| (1 - z) / (1 + z), where z + 1/z = w and |z| < 1. It
// is cut off below rounding, so that each element of the result can be worked out on its own.
std::vector<double> inverseSplineFilter(double w)
{
    const double z = 2 / (w - std::sqrt(w * w - 4));
    const auto reach = static_cast<int>(std::ceil(std::log(0x1p-56) / std::log(-z)));
    std::vector<double> weights;
    for (int k = -reach; k <= reach; ++k)
        weights.push_back(std::pow(z, std::abs(k)) * (1 - z) / (1 + z));
    return weights;
}

Padding paddingForPrefilter(Beyond mode)
{
    if (mode == Beyond::GridWrap)
        return Padding::Wrap;
    return mode == Beyond::Reflect || mode == Beyond::Nearest ? Padding::Symmetric : Padding::Reflect;
}

// The coefficients of the spline that passes through the elements.
Array splineCoefficients(Array x, const SplineOptions& options)
{
    for (int axis = 0; axis < x.rank(); ++axis) {
        if (x.length(axis) == 1)
            continue;
        for (const double root : splineRoots(options.order)) {
            const Array weights = astype(asarray(inverseSplineFilter(root)), x.dtype());
            Shape taps(x.rank(), 1);
            taps[axis] = weights.size();
            std::vector<Margin> margins(x.rank());
            margins[axis] = {weights.size() / 2, weights.size() / 2};
            const Array padded = pad(x, margins, paddingForPrefilter(options.mode)).evaluate();
            x = correlateInside(padded, reshape(weights, taps)).evaluate();
        }
    }
    return x;
}

// Brings a coordinate along an axis of length n to the grid, or to within one element of it, where the mode
// repeats the grid. Which side a point half way between two elements falls on is as in SciPy.
Array foldedPlace(const Array& place, std::int64_t n, Beyond mode)
{
    if (mode == Beyond::Constant || mode == Beyond::GridConstant || mode == Beyond::Nearest)
        return place;
    if (n == 1)
        return place * 0;
    Array folded = place % n;
    if (mode == Beyond::Mirror) {
        const Array turn = place % (2 * n - 2);
        folded = where(where(place<0, turn> n - 1, turn >= n), 2 * n - 2 - turn, turn);
    } else if (mode == Beyond::Reflect) {
        const Array turn = place % (2 * n);
        folded = where(turn >= n, 2 * n - 1 - turn, turn);
    } else if (mode == Beyond::Wrap) {
        folded = where(place < 0, n - 1 - (-place) % (n - 1), place % (n - 1));
    }
    return where((place >= 0) & (place <= n - 1), place, folded);
}

// The element that stands for an index, which may lie beyond the axis.
Array foldedIndex(const Array& index, std::int64_t n, Beyond mode)
{
    if (mode == Beyond::Nearest || mode == Beyond::GridConstant || n == 1)
        return clip(index, 0, n - 1);
    if (mode == Beyond::GridWrap)
        return index % n;
    const std::int64_t mirrorSum = mode == Beyond::Reflect ? 2 * n - 1 : 2 * n - 2;
    const Array turn = index % (mode == Beyond::Reflect ? 2 * n : 2 * n - 2);
    return minimum(turn, mirrorSum - turn);
}

// The order + 1 B-splines that are not zero at t, from 0 to 1, by de Boor's recurrence:
// w_d[j] = ((t + d - j) w_(d-1)[j - 1] + (j + 1 - t) w_(d-1)[j]) / d.
Arrays splineWeights(const Array& t, int order)
{
    Arrays weights{ones(t.shape(), t.dtype())};
    for (int degree = 1; degree <= order; ++degree) {
        Arrays next{(1 - t) * weights[0] / degree};
        for (int j = 1; j < degree; ++j)
            next.push_back(((t + (degree - j)) * weights[j - 1] + (j + 1 - t) * weights[j]) / degree);
        next.push_back(t * weights.back() / degree);
        weights = next;
    }
    return weights;
}

// The coefficients that each place needs along one axis, with a row for each.
struct SplineTaps {
    SplineTaps(const Array& place, std::int64_t n, int order)
    {
        // A spline of even order has its knots half way between the elements.
        const Array shifted = order % 2 == 0 ? place + 0.5 : place;
        const Array knot = floor(shifted);
        weights = stack(splineWeights(shifted - knot, order));
        // Far places and NaN come to lie a little outside, where they fit an integer.
        const int far = 2 * highestSplineOrder;
        const Array near = where(knot > -far, minimum(knot, n + far), -far);
        indices = astype(near, DType::I64) - order / 2 + positions({order + 1, 1});
    }

    Array weights;
    Array indices;
};

// The spline at places of shape (axes, count). The taps of each axis get an axis of their own, and the sum
// runs over all of those.
Array splineAt(const Array& coefficients, const Array& places, const SplineOptions& options)
{
    const int rank = coefficients.rank();
    const auto order = static_cast<int>(options.order);
    Array position = 0;
    Array weight = 1;
    Array tapIsOnGrid = true;
    Array hasValue = true;
    for (int axis = 0; axis < rank; ++axis) {
        const std::int64_t n = coefficients.length(axis);
        Array place = foldedPlace(places[axis], n, options.mode);
        if (options.mode != Beyond::Nearest && options.mode != Beyond::GridConstant) {
            const Array valid =
                options.mode == Beyond::Constant ? (place >= 0) & (place <= n - 1) : isfinite(place);
            hasValue = hasValue & valid;
            place = where(valid, place, 0);
        }
        const SplineTaps taps(place.evaluate(), n, order);
        const Array indices = foldedIndex(taps.indices, n, options.mode);
        evaluate({indices, taps.weights});

        Shape spread(rank + 1, 1);
        spread[axis] = order + 1;
        spread[rank] = place.size();
        position = position * n + reshape(indices, spread);
        weight = weight * reshape(taps.weights, spread);
        if (options.mode == Beyond::GridConstant)
            tapIsOnGrid = tapIsOnGrid & reshape(indices == taps.indices, spread);
    }
    const Array fill = fitted(options.fill, coefficients.dtype());
    const Array terms = where(tapIsOnGrid, elementsAt(coefficients, position), fill);
    const Array values = order == 0 ? ravel(terms) : reduceLeading(terms * weight, rank, Reduction::Sum);
    return where(hasValue, values, fill);
}

} // namespace

Array mapCoordinates(const Array& x, const Array& places, const SplineOptions& options)
{
    if (options.order < 0 || options.order > highestSplineOrder)
        throw InputError(fmt::format("there is no spline of order {} here", options.order),
                         fmt::format("Give an order from 0 to {}.", highestSplineOrder));
    if (x.rank() == 0 || places.rank() == 0 || places.length(0) != x.rank())
        throw InputError(fmt::format("coordinates of shape {} do not suit an array of shape {}",
                                     describe(places.shape()), describe(x.shape())),
                         "Give an array of coordinates for each axis, as in [rows, columns].");
    requireReal(places.dtype(), "a coordinate");
    const DType type = options.order == 0 ? x.dtype() : inexactType({x});
    const Shape shape(places.shape().begin() + 1, places.shape().end());
    if (places.size() == 0)
        return zeros(shape, type);
    if (x.size() == 0)
        throw InputError("an empty array has nothing to sample", "Give it at least one element.");

    Array flat = reshape(inexact(places), {x.rank(), -1}).evaluate();
    if (options.order == 0)
        return reshape(splineAt(x, flat, options), shape);

    const DType working = inexactType({x, flat});
    flat = astype(flat, dtypeOf(partOf(working)));
    Array coefficients = astype(x, working);
    if (options.prefilter && options.order > 1) {
        // These modes do not repeat the grid, so the filter is given as much of the outside as SciPy gives
        // it.
        constexpr std::int64_t margin = 12;
        if (options.mode == Beyond::Nearest || options.mode == Beyond::GridConstant) {
            const Padding padding = options.mode == Beyond::Nearest ? Padding::Edge : Padding::Constant;
            coefficients = pad(coefficients, {{margin, margin}}, padding, options.fill);
            flat = flat + margin;
        }
        coefficients = splineCoefficients(coefficients, options);
    }
    return reshape(astype(splineAt(coefficients.evaluate(), flat, options), type), shape);
}

} // namespace tessera::array
