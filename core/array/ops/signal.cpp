#include "core/array/ops/signal.h"

#include "core/array/ops/algorithms.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/checks.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/reductions.h"
#include "core/array/runtime/fusion.h"
#include "core/array/runtime/library.h"
#include "core/array/runtime/outline.h"

#include <fmt/format.h>

#include <bit>

namespace tessera::array {
namespace {

Array padAlong(const Array& x, std::int64_t axis, Margin margin)
{
    std::vector<Margin> margins(x.rank());
    margins[axisOf(axis, x.rank())] = margin;
    return pad(x, margins);
}

Array withLength(const Array& x, std::optional<std::int64_t> length, std::int64_t axis)
{
    const std::int64_t own = x.shape()[axisOf(axis, x.rank())];
    const std::int64_t n = length.value_or(own);
    if (n < 1)
        throw InputError(fmt::format("a transform of length {} has no meaning", n),
                         "Give at least one point.");
    return n < own ? sliceAlong(x, axis, {.stop = n}) : padAlong(x, axis, {0, n - own});
}

Array transformed(const Array& x, std::int64_t axis, bool inverse);

// Along the last axis, without a factor either way.
struct Fourier {
    static constexpr std::string_view name = "fft";
    static constexpr bool lazy = true;
    static constexpr bool takesBatches = true;
    bool inverse;

    auto attributes() const { return inverse; }

    // Its matrix is symmetric.
    Array pullback(const Reverse& reverse, int) const { return transformed(reverse.g(), -1, inverse); }

    Array run(const Arrays& x) const
    {
        return alongLines(x[0], "fft", [this](Routines& routines, Lines lines, const Buffer& values) {
            return routines.fft(lines, inverse, values);
        });
    }

    // exp(2 pi i k / n), which is exact at the quarter turns.
    static Term rootOfUnity(TermWriter& writer, std::size_t k, std::size_t n)
    {
        constexpr double cosines[] = {1, 0, -1, 0};
        if (4 * k % n == 0)
            return complexOf(writer.constant(cosines[4 * k / n]),
                             writer.constant(cosines[(4 * k / n + 3) % 4]));
        const Term pi = function(kernel::Op::Acos, writer.constant(-1));
        const Term angle = pi * pi.like(2 * static_cast<double>(k)) / pi.like(static_cast<double>(n));
        return complexOf(function(kernel::Op::Cos, angle), function(kernel::Op::Sin, angle));
    }

    Terms series(const SeriesCall& call) const
    {
        return forEachPart(call.operands[0], 1, [&](const Terms& line) {
            const std::size_t n = line.size();
            Terms sums(n, call.writer.constant(0));
            for (std::size_t k = 0; k < n; ++k)
                for (std::size_t j = 0; j < n; ++j)
                    sums[k] = sums[k] + line[j] * rootOfUnity(call.writer, (inverse ? j : n - j) * k % n, n);
            return sums;
        });
    }
};

Array transformed(const Array& x, std::int64_t axis, bool inverse)
{
    Array values = astype(x, commonType({x, std::complex<double>()}));
    const Array lines = moveaxis(values, axis, -1);
    if (x.size() == 0)
        return values;
    constexpr std::int64_t longRow = 64;
    if (const Lines rows = rowsAlong(values, axisOf(axis, x.rank()));
        rows.length >= longRow && isOnHost(values))
        return madeOnHost("fft", workOnLines(lines), {values}, rows.type, x.shape(),
                          [&](HostRoutines& on, auto given, void* results) {
                              on.fourier().transformColumns(on.workers(),
                                                            x.size() / (rows.count * rows.length), rows,
                                                            inverse, given[0], results);
                          });
    return moveaxis(routine(Fourier{inverse}, {{lines.dtype(), lines.shape()}}, {lines})[0], -1, axis);
}

Array shifted(Array x, const std::optional<AxisList>& axes, int direction)
{
    for (const int axis : axesOf(axes, x.rank()))
        x = roll(x, direction * (x.shape()[axis] / 2), axis);
    return x;
}

// The operands of a convolution, the larger first where the mode allows it, and the part of the full
// result that the mode keeps. Same keeps the first one's shape.
struct Convolution {
    Convolution(const Array& first, const Array& second, Overlap mode) : x(first), weights(second)
    {
        const std::string shapes = "shapes " + describe(x.shape()) + " and " + describe(weights.shape());
        if (x.rank() != weights.rank() || x.rank() == 0 || x.size() == 0 || weights.size() == 0)
            throw InputError(shapes + " cannot be convolved",
                             "Give two arrays that have elements, and as many axes.");
        if (weights.size() > x.size() && mode != Overlap::Same)
            std::swap(x, weights);
        for (int axis = 0; axis < x.rank(); ++axis) {
            const std::int64_t n = x.shape()[axis];
            const std::int64_t spare = weights.shape()[axis] - 1;
            if (mode == Overlap::Valid && spare >= n)
                throw InputError("neither of " + shapes + " lies within the other", "Use another mode.");
            const std::int64_t start = mode == Overlap::Full ? 0 : mode == Overlap::Same ? spare / 2 : spare;
            const std::int64_t stop = mode == Overlap::Full   ? n + spare
                                      : mode == Overlap::Same ? n + start
                                                              : n;
            kept.emplace_back(Slice{start, stop});
            margins.push_back({spare - start, stop - n});
        }
    }

    Array x;
    Array weights;
    std::vector<Subscript> kept;
    std::vector<Margin> margins;
};

Array spreadOverPlaces(const Array& weights)
{
    Shape shape = weights.shape();
    shape.resize(2 * shape.size(), 1);
    return reshape(weights.evaluate(), std::move(shape));
}

// Direct form II transposed, with one work item for each line along the first axis.
Array filterInKernel(const Array& b, const Array& a, const Array& x)
{
    const std::shared_ptr<Engine> engine = engineOf({b, a, x});
    const Buffer result = engine->allocate(x.dtype(), x.shape());
    const std::int64_t lines = x.size() / x.length(0);
    const std::int64_t order = a.size() - 1;
    evaluate({b, a, x});
    const auto write = [&](Emitter& emitter) {
        const Element line = *emitter.layOut({lines}, false).flat;
        const auto coefficient = [&](const Array& of, std::int64_t k) {
            return emitter.read(of, {.flat = emitter.literal(k)});
        };
        for (std::int64_t k = 0; k <= order; ++k) { // once, before the loop
            coefficient(b, k);
            coefficient(a, k);
        }
        const kernel::BufferId output = emitter.output(x.dtype());
        const Elements rest(order, constant(emitter.builder(), x.dtype(), 0));
        emitter.loop(emitter.length(x.length(0)), rest, [&](Element time, const Elements& delayed) {
            const Element place = time * emitter.length(lines) + line;
            const Element in = emitter.read(x, {.flat = place});
            const Element out = delayed[0] + coefficient(b, 0) * in;
            emitter.write(output, place, out);
            Emitter::Iteration iteration;
            for (std::int64_t k = 1; k <= order; ++k) {
                const Element fed = coefficient(b, k) * in;
                iteration.next.push_back((k < order ? delayed[k] + fed : fed) - coefficient(a, k) * out);
            }
            return iteration;
        });
        return lines;
    };
    launchKernel(*engine, {b, a, x}, {result}, std::tuple(), 4.0 * static_cast<double>(order * x.length(0)),
                 write);
    return derivedFrom({x}, storedOn(engine, x.dtype(), x.shape(), {result}));
}

// The operands are b and a, of one length and with a[0] = 1, and the signal along its first axis.
struct RecursiveFilter {
    static constexpr std::string_view name = "lfilter";

    static Array of(const Array& b, const Array& a, const Array& x)
    {
        return routine(RecursiveFilter(), {{x.dtype(), x.shape()}}, {b, a, x})[0];
    }

    static Array run(const Arrays& x) { return filterInKernel(x[0], x[1], x[2]); }

    // A y = B x, and the transpose of a filter is the same filter backwards in time.
    static Array pullback(const Reverse& reverse, int k)
    {
        const Arrays& x = reverse.operands;
        const AxisList time{0};
        const Array first = astype(positions(x[0].shape()) == 0, x[0].dtype());
        Array backwards = flip(of(k == 2 ? x[0] : first, x[1], flip(reverse.g(), time)), time);
        if (k == 2)
            return backwards;
        const Array signal = k == 0 ? x[2] : -reverse.results[0];
        Arrays sums;
        for (std::int64_t lag = 0; lag < x[0].size(); ++lag)
            sums.push_back(
                sum(backwards * sliceAlong(padAlong(signal, 0, {lag, 0}), 0, {.stop = signal.length(0)})));
        return k == 0 ? stack(sums) : stack(sums) * (1 - first);
    }

    static Terms series(const SeriesCall& call)
    {
        const Terms& b = call.operands[0].elements;
        const Terms& a = call.operands[1].elements;
        const Terms& x = call.operands[2].elements;
        const std::size_t lines = x.size() / call.operands[2].shape[0];
        Terms y;
        for (std::size_t n = 0; n < x.size(); ++n) {
            Term total = b[0] * x[n];
            for (std::size_t lag = 1; lag < b.size() && lag * lines <= n; ++lag)
                total = total + b[lag] * x[n - lag * lines] - a[lag] * y[n - lag * lines];
            y.push_back(total);
        }
        return y;
    }
};

} // namespace

Array fft(const Array& x, std::optional<std::int64_t> length, std::int64_t axis)
{
    return transformed(withLength(x, length, axis), axis, false);
}

Array ifft(const Array& x, std::optional<std::int64_t> length, std::int64_t axis)
{
    const Array unscaled = transformed(withLength(x, length, axis), axis, true);
    const std::int64_t n = unscaled.shape()[axisOf(axis, x.rank())];
    return makeComplex(real(unscaled) / n, imag(unscaled) / n);
}

Array fft2(const Array& x)
{
    return fft(fft(x), {}, -2);
}

Array ifft2(const Array& x)
{
    return ifft(ifft(x), {}, -2);
}

Array rfft(const Array& x, std::optional<std::int64_t> length, std::int64_t axis)
{
    requireReal(x.dtype(), "rfft");
    const Array whole = fft(x, length, axis);
    return sliceAlong(whole, axis, {.stop = whole.shape()[axisOf(axis, x.rank())] / 2 + 1});
}

Array irfft(const Array& x, std::optional<std::int64_t> length, std::int64_t axis)
{
    const std::int64_t n = length.value_or(2 * (x.shape()[axisOf(axis, x.rank())] - 1));
    const Array half = withLength(x, n < 1 ? n : n / 2 + 1, axis);
    const Array mirrored = conj(sliceAlong(half, axis, {(n - 1) / 2, 0, -1}));
    return real(ifft(concatenate({half, mirrored}, axis), {}, axis));
}

Array fftfreq(std::int64_t length, double spacing)
{
    if (length < 1)
        throw InputError(fmt::format("a transform of length {} has no frequencies", length));
    const Array k = positions({length});
    return where(2 * k < length, k, k - length) * (1 / (static_cast<double>(length) * spacing));
}

Array fftshift(const Array& x, const std::optional<AxisList>& axes)
{
    return shifted(x, axes, 1);
}

Array ifftshift(const Array& x, const std::optional<AxisList>& axes)
{
    return shifted(x, axes, -1);
}

Array correlateInside(const Array& x, const Array& weights)
{
    return reduceLeading(windows(x, weights.shape()) * spreadOverPlaces(weights), x.rank(), Reduction::Sum);
}

Array convolve(const Array& x, const Array& weights, Overlap mode)
{
    if (x.rank() == 1 && weights.rank() == 1 && weights.size() > x.size())
        return convolve(weights, x, mode);
    const Convolution c(x, weights, mode);
    const std::optional<HostArray> known = knownValues(c.weights);
    bool finite = known.has_value() || !isInexact(c.weights.dtype());
    for (std::int64_t k = 0; known && k < known->size(); ++k)
        finite &= std::isfinite(std::abs(known->at(k)));
    if (finite || mode == Overlap::Valid)
        return correlateInside(pad(c.x, c.margins), flip(c.weights));
    // A weight that is not finite must not meet the zeros outside.
    const Array terms = windows(pad(c.x, c.margins), c.weights.shape()) * spreadOverPlaces(flip(c.weights));
    const Array inside = windows(pad(ones(c.x.shape(), DType::Bool), c.margins), c.weights.shape());
    return reduceLeading(where(inside, terms, 0), x.rank(), Reduction::Sum);
}

Array fftconvolve(const Array& x, const Array& weights, Overlap mode)
{
    Convolution c(x, weights, mode);
    const DType type = inexactType({x, weights});
    c.x = astype(c.x, type);
    c.weights = astype(c.weights, type);
    for (int axis = 0; axis < x.rank(); ++axis) {
        const auto n = static_cast<std::int64_t>(
            std::bit_ceil<std::uint64_t>(x.shape()[axis] + weights.shape()[axis] - 1));
        c.x = fft(c.x, n, axis);
        c.weights = fft(c.weights, n, axis);
    }
    Array result = c.x * c.weights;
    for (int axis = 0; axis < x.rank(); ++axis)
        result = ifft(result, {}, axis);
    return (isComplex(type) ? result : real(result)).index(c.kept);
}

Array lfilter(const Array& b, const Array& a, const Array& x, std::int64_t axis)
{
    constexpr std::int64_t highestOrder = 64;
    constexpr const char* form =
        "lfilter takes two vectors of coefficients, with a[0] not 0, and then the signal";
    if (b.rank() > 1 || a.rank() > 1 || b.size() == 0 || a.size() == 0)
        throw InputError(form);
    const DType type = inexactType({asarray(b), asarray(a), x});
    const Array lead = checked(ravel(a)[0], ravel(a)[0] != 0, form);
    Array signal = astype(x, type);
    const int along = axisOf(axis, x.rank());
    if (x.size() == 0)
        return signal;
    const std::int64_t order = std::max(a.size(), b.size()) - 1;
    const auto scaled = [&](const Array& c) { return astype(ravel(c) / lead, type); };
    if (a.size() == 1) {
        Shape taps(x.rank(), 1);
        taps[along] = b.size();
        return correlateInside(padAlong(signal, axis, {order, 0}), reshape(flip(scaled(b)), taps));
    }
    if (a.size() > highestOrder + 1 || x.shape()[along] > INT32_MAX)
        throw LimitError(
            fmt::format("a recursive filter is limited to order {} and 2^31 samples", highestOrder),
            "Apply it in sections.");
    if (order > highestOrder)
        return lfilter(1, a, lfilter(b, 1, x, axis), axis);
    const auto padded = [&](const Array& c) { return pad(scaled(c), {{0, order + 1 - c.size()}}); };
    return moveaxis(RecursiveFilter::of(padded(b), padded(a), moveaxis(signal, axis, 0)), 0, axis);
}

Array interp(const Array& x, const Array& xp, const Array& fp)
{
    if (xp.rank() != 1 || xp.shape() != fp.shape() || xp.size() == 0)
        throw InputError("interp needs two vectors of one length, not shapes " + describe(xp.shape()) +
                         " and " + describe(fp.shape()));
    if (isComplex(fp.dtype()))
        return makeComplex(interp(x, xp, real(fp)), interp(x, xp, imag(fp)));
    Array knots = astype(xp, inexactType({x, xp}));
    const Array values = astype(fp, inexactType({x, xp, fp}));
    evaluate({knots, values});
    knots = checked(knots, knots[Slice{.start = 1}] >= knots[Slice{.stop = -1}],
                    "the points of interp must rise", "Sort them with argsort.");
    const Array after = searchsorted(knots, x, Side::Right);
    const Array left = maximum(after - 1, 0);
    const Array right = minimum(after, xp.size() - 1);
    const Array start = elementsAt(knots, left);
    const Array first = elementsAt(values, left);
    const Array end = elementsAt(knots, right);
    const Array last = elementsAt(values, right);
    const Array slope = (last - first) / where(left == right, 1, end - start);
    // Beside an infinity, the line from the other end may still have a value.
    const Array forwards = slope * (x - start) + first;
    const Array backwards = where(first == last, first, slope * (x - end) + last);
    const Array between = where(isnan(forwards), backwards, forwards);
    return where(isnan(x), x, where((left == right) | ((x == start) & ~isfinite(slope)), first, between));
}

} // namespace tessera::array
