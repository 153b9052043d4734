#include "core/array/ops/statistics.h"

#include "core/array/graph/node.h"
#include "core/array/ops/algorithms.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/measures.h"
#include "core/array/ops/neural.h"
#include "core/array/ops/scatter.h"
#include "core/array/runtime/emitter.h"
#include "core/array/runtime/library.h"
#include "core/routines/passes.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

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
    return full(shape, astype(NAN, inexact(x).dtype()));
}

double freedomOf(const Array& x, const Over& over, double ddof)
{
    return std::max(0.0, static_cast<double>(reducedCount(x, over)) - ddof);
}

// Where a quantile lies among the sorted samples, given the place that linear interpolation would use.
double placeBy(QuantileMethod method, double place)
{
    switch (method) {
    case QuantileMethod::Lower: return std::floor(place);
    case QuantileMethod::Higher: return std::ceil(place);
    case QuantileMethod::Nearest: return std::nearbyint(place);
    case QuantileMethod::Midpoint: return (std::floor(place) + std::ceil(place)) / 2;
    default: return place;
    }
}

Array nanIfAny(const Array& sorted, const Array& result)
{
    const Array last = sorted(Ellipsis(), -1);
    return where(isnan(last), last, result);
}

// The two middle values of a long array, in their order, unless it must be sorted to find them.
std::optional<Array> middleOnHost(const Array& values)
{
    constexpr std::int64_t fewest = 50'000;
    if (values.size() < fewest || isComplex(values.dtype()) || !isOnHost(values))
        return std::nullopt;
    const std::int64_t n = values.size();
    bool found = false;
    const auto select = [&](HostRoutines& on, auto given, void* middle) {
        found = host::findRanks(on.workers(), {values.dtype(), 1, n}, given[0], (n - 1) / 2, n / 2, middle);
    };
    const Array middle =
        madeOnHost("median", 4 * static_cast<double>(n), {values}, values.dtype(), {2}, select);
    return found ? std::optional(middle) : std::nullopt;
}

Array countedOnHost(const Array& values, const Array& edges)
{
    const DType type = commonType({values, edges});
    const std::int64_t bins = edges.size() - 1;
    const auto count = [&](HostRoutines& on, auto given, void* counts) {
        host::countInBins(on.workers(), {type, 1, values.size()}, given[0], given[1],
                          std::span(static_cast<std::int64_t*>(counts), bins));
    };
    return madeOnHost("histogram", 8 * static_cast<double>(values.size()),
                      {astype(values, type), astype(edges, type)}, DType::I64, {bins}, count);
}

// A number outside the bins gets their count.
Array binsOf(const Array& values, const Array& edges)
{
    const DType type = commonType({values, edges});
    const std::int64_t bins = edges.size() - 1;
    if (values.size() == 0 || !isOnHost(values) || !isOnHost(edges)) {
        const Array before = searchsorted(edges[Slice{.stop = -1}], values, Side::Right) - 1;
        return where((before >= 0) & (values <= edges[-1]), before, bins);
    }
    const auto find = [&](HostRoutines& on, auto given, void* found) {
        host::findBins(on.workers(), {type, 1, values.size()}, given[0], given[1], bins,
                       static_cast<std::int64_t*>(found));
    };
    return madeOnHost("histogram", 8 * static_cast<double>(values.size()),
                      {astype(values, type), astype(edges, type)}, DType::I64, values.shape(), find);
}

std::pair<double, double> extremesOf(const Array& values)
{
    return {min(values).item(), max(values).item()};
}

Array edgesFor(const Array& values, std::int64_t bins, std::optional<std::pair<double, double>> range)
{
    if (bins < 1)
        throw InputError("a histogram needs at least one bin");
    auto [low, high] = range ? *range : values.size() > 0 ? extremesOf(values) : std::pair(0.0, 1.0);
    if (!std::isfinite(low) || !std::isfinite(high) || low > high)
        throw InputError(fmt::format("the range from {} to {} cannot be cut into bins", low, high),
                         "Give a finite, rising one with range=[low, high].");
    const double margin = low == high ? 0.5 : 0;
    // As in NumPy, a range that comes from the numbers is cut up in their type.
    const auto end = [&](double x) { return range ? Array(x) : astype(x, values.dtype()); };
    return astype(linspace(end(low - margin), end(high + margin), bins + 1), values.dtype());
}

// The axes stay.
struct LogSumExp {
    static constexpr std::string_view name = "logsumexp";
    static constexpr bool takesBatches = true;
    static constexpr bool lazy = true;
    AxisList axes; // from the end, so that they serve a batch too

    auto attributes() const { return std::tie(axes); }

    Array run(const Arrays& x) const
    {
        const Over over(axes, true);
        const Array highest = max(x[0], over);
        // The greatest terms are counted apart from the others, so that log1p keeps the digits of those.
        const Array ties = sum(astype(x[0] == highest, x[0].dtype()), over);
        const Array others = sum(where(x[0] == highest, 0, exp(x[0] - highest)), over);
        return highest + (log(ties) + log1p(others / ties));
    }

    Array plain(const Arrays& x) const
    {
        const Array highest = max(x[0], {axes, true});
        return highest + log(sum(exp(x[0] - highest), {axes, true}));
    }

    Array pullback(const Reverse& reverse, int) const
    {
        return reverse.g() * softmax(reverse.operands[0], {axes, true});
    }
};

} // namespace

Array mean(const Array& x, const Over& over)
{
    return measured(Measure::Mean, x, over, static_cast<double>(reducedCount(x, over)));
}

Array var(const Array& x, const Over& over, double ddof)
{
    return measured(Measure::Variance, x, over, freedomOf(x, over, ddof));
}

Array stddev(const Array& x, const Over& over, double ddof)
{
    return measured(Measure::Spread, x, over, freedomOf(x, over, ddof));
}

Array logsumexp(const Array& x, const Over& over)
{
    const Array values = inexact(x);
    if (x.size() == 0)
        return log(sum(values, over));
    requireReal(x.dtype(), "logsumexp");
    const ArrayType kept{values.dtype(), reducedShape(x, {over.axes, true})};
    return reshape(routine(LogSumExp{axesFromTheEnd(x, over)}, {kept}, {values})[0], reducedShape(x, over));
}

Array median(const Array& x, const Over& over)
{
    const std::optional<Array> middle = !over.keep && std::ssize(axesOf(over.axes, x.rank())) == x.rank()
                                            ? middleOnHost(inexact(x))
                                            : std::nullopt;
    const Array sorted = middle ? *middle : sortedSamples(x, over);
    const std::int64_t n = sorted.length(-1);
    const Array upper = sorted(Ellipsis(), n / 2);
    if (n % 2 == 1)
        return nanIfAny(sorted, upper);
    const Array lower = sorted(Ellipsis(), n / 2 - 1);
    return nanIfAny(sorted, where(isinf(lower + upper), lower / 2 + upper / 2, (lower + upper) / 2));
}

Array quantile(const Array& x, const Array& q, const Over& over, QuantileMethod method)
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
        const double place = placeBy(method, level * static_cast<double>(last));
        below.push_back(static_cast<std::int64_t>(place));
        above.push_back(std::min(last, below.back() + 1));
        fractions.push_back(place - std::floor(place));
    }
    Shape spread = q.shape();
    spread.resize(q.rank() + sorted.rank() - 1, 1);
    const Array low = sorted[asarray(below, q.shape())];
    const Array high = sorted[asarray(above, q.shape())];
    const Array t = astype(asarray(fractions, spread), sorted.dtype());
    const Array gap = high - low;
    const Array near = where(t < 0.5, low + gap * t, high - gap * (1 - t));
    const Array between = where(isinf(gap), low * (1 - t) + high * t, near);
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
    // Each variable is scaled by a power of two, which changes no digit, so that no square leaves the range.
    Array values = inexact(x);
    if (x.rank() > 0 && x.size() > 0) {
        const int widest = partOf(values.dtype()) == Type::F32 ? 120 : 1000;
        const Array size = max(abs(values), {-1, true});
        values = values * pow(2, -clip(round(log2(size)), -widest, widest)).evaluate();
    }
    const Array c = cov(values);
    if (c.rank() == 0)
        return c / c; // NOLINT(misc-redundant-expression): NaN for a constant, as in NumPy
    const Array spread = sqrt(real(diagonal(c)));
    const Array r = c / expandDims(spread, 1) / spread;
    return isComplex(r.dtype()) ? r : clip(r, -1, 1);
}

Histogram histogram(const Array& x, const Array& bins, std::optional<std::pair<double, double>> range,
                    const std::optional<Array>& weights)
{
    if (weights && weights->shape() != x.shape())
        throw InputError("the weights have shape " + describe(weights->shape()) + " and the numbers " +
                             describe(x.shape()),
                         "Give one weight for each number.");
    requireReal(commonType({x, bins}), "histogram");
    const Array values = ravel(inexact(x)).evaluate();
    const Array edges = (bins.rank() == 0 ? edgesFor(values, bins.integer(), range) : bins).evaluate();
    if (bins.rank() > 0 && (bins.rank() > 1 || bins.size() < 2 ||
                            all(bins[Slice{.start = 1}] >= bins[Slice{.stop = -1}]).item() == 0))
        throw InputError("the edges of bins must be a rising vector of two or more");
    if (!weights && x.size() > 0 && isOnHost(values) && isOnHost(edges))
        return {countedOnHost(values, edges), edges};

    if (weights) {
        const std::int64_t count = edges.size() - 1;
        return {sliceAlong(segmentSum(ravel(*weights), binsOf(values, edges), count + 1), 0, {.stop = count}),
                edges};
    }
    const Array sorted = sort(values);
    const Array below = concatenate({searchsorted(sorted, edges[Slice{.stop = -1}]),
                                     searchsorted(sorted, edges[Slice{.start = -1}], Side::Right)});
    return {diff(below.evaluate()), edges};
}

} // namespace tessera::array
