#include "core/array/statistics.h"

#include "core/array/algorithms.h"
#include "core/array/assembly.h"
#include "core/array/creation.h"
#include "core/array/elementwise.h"
#include "core/array/indexing.h"
#include "core/array/linalg.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

Array inexact(const Array& x)
{
    return astype(x, inexactType({asarray(x)}));
}

// The reduced axes become one, which is last and sorted. The others have the shape of the result.
Array sortedSamples(const Array& x, const Over& over)
{
    const std::vector<int> reducing = axesOf(over.axes, x.rank());
    AxisList order;
    Shape shape;
    for (int axis = 0; axis < x.rank(); ++axis) {
        const bool stays = std::find(reducing.begin(), reducing.end(), axis) == reducing.end();
        if (stays)
            order.push_back(axis);
        if (stays || over.keep)
            shape.push_back(stays ? x.shape()[axis] : 1);
    }
    order.insert(order.end(), reducing.begin(), reducing.end());
    shape.push_back(reducedCount(x, over));
    if (shape.back() > 0)
        return sort(reshape(transpose(inexact(x), order), shape));
    shape.back() = 1;
    return full(shape, NAN);
}

Array nanIfAny(const Array& sorted, const Array& result)
{
    const Array last = sorted(Ellipsis(), -1);
    return where(isnan(last), last, result);
}

Array edgesFor(const Array& sorted, std::int64_t bins, std::optional<std::pair<double, double>> range)
{
    if (bins < 1)
        throw InputError("a histogram needs at least one bin");
    auto [low, high] = range               ? *range
                       : sorted.size() > 0 ? std::pair(sorted[0].item(), sorted[-1].item())
                                           : std::pair(0.0, 1.0);
    if (!std::isfinite(low) || !std::isfinite(high) || low > high)
        throw InputError(fmt::format("the range from {} to {} cannot be cut into bins", low, high),
                         "Give a finite, rising one with range=[low, high].");
    const double margin = low == high ? 0.5 : 0;
    return linspace(low - margin, high + margin, bins + 1);
}

} // namespace

Array mean(const Array& x, const Over& over)
{
    return sum(inexact(x), over) / static_cast<double>(reducedCount(x, over));
}

Array var(const Array& x, const Over& over, double ddof)
{
    const Array deviation = x - mean(x, {over.axes, true});
    return sum(real(deviation * conj(deviation)), over) /
           std::max(0.0, static_cast<double>(reducedCount(x, over)) - ddof);
}

Array stddev(const Array& x, const Over& over, double ddof)
{
    return sqrt(var(x, over, ddof));
}

Array median(const Array& x, const Over& over)
{
    const Array sorted = sortedSamples(x, over);
    const std::int64_t n = sorted.length(-1);
    const Array upper = sorted(Ellipsis(), n / 2);
    return nanIfAny(sorted, n % 2 ? upper : (sorted(Ellipsis(), n / 2 - 1) + upper) / 2);
}

Array quantile(const Array& x, const Array& q, const Over& over)
{
    const Array sorted = moveaxis(sortedSamples(x, over), -1, 0);
    const std::int64_t last = sorted.length(0) - 1;
    std::vector<std::int64_t> below;
    std::vector<std::int64_t> above;
    std::vector<double> fractions;
    requireReal(q.dtype(), "quantile");
    const HostArray levels = q.toHost();
    for (std::int64_t k = 0; k < levels.size(); ++k) {
        const double level = levels.at(k).real();
        if (!(level >= 0 && level <= 1))
            throw InputError(fmt::format("a quantile lies from 0 to 1, and {} does not", level));
        const double place = level * static_cast<double>(last);
        below.push_back(static_cast<std::int64_t>(place));
        above.push_back(std::min(last, below.back() + 1));
        fractions.push_back(place - std::floor(place));
    }
    Shape spread = q.shape();
    spread.resize(q.rank() + sorted.rank() - 1, 1);
    const Array low = sorted[asarray(below, q.shape())];
    const Array high = sorted[asarray(above, q.shape())];
    const Array t = astype(asarray(fractions, spread), sorted.dtype());
    const Array between = where(t < 0.5, low + (high - low) * t, high - (high - low) * (1 - t));
    return nanIfAny(moveaxis(sorted, 0, -1), where((t == 0) | (low == high), low, between));
}

Array cov(const Array& x, double ddof)
{
    if (x.rank() != 1 && x.rank() != 2)
        throw InputError("cov takes a vector or a matrix, not shape " + describe(x.shape()),
                         "Put each variable in a row.");
    const Array deviation = (x - mean(x, {-1, true})).evaluate();
    return squeeze(matmul(deviation, conj(transpose(deviation))) /
                   std::max(0.0, static_cast<double>(x.length(-1)) - ddof));
}

Array corrcoef(const Array& x)
{
    const Array c = cov(x);
    if (c.rank() == 0)
        return c / c; // NOLINT(misc-redundant-expression): NaN for a constant, as in NumPy
    const Array spread = sqrt(real(diagonal(c)));
    const Array r = c / expandDims(spread, 1) / spread;
    return isComplex(r.dtype()) ? r : clip(r, -1, 1);
}

Histogram histogram(const Array& x, const Array& bins, std::optional<std::pair<double, double>> range)
{
    const Array sorted = sort(ravel(inexact(x)));
    const Array edges = (bins.rank() == 0 ? edgesFor(sorted, bins.integer(), range) : bins).evaluate();
    if (bins.rank() > 0 && (bins.rank() > 1 || bins.size() < 2 || all(diff(bins) >= 0).item() == 0))
        throw InputError("the edges of bins must be a rising vector of two or more");
    const Array below = concatenate({searchsorted(sorted, edges[Slice{.stop = -1}]),
                                     searchsorted(sorted, edges[Slice{.start = -1}], Side::Right)});
    return {diff(below.evaluate()), edges};
}

} // namespace tessera::array
