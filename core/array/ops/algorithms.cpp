#include "core/array/ops/algorithms.h"

#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/exact_arithmetic.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/product_derivatives.h"
#include "core/array/ops/reductions.h"
#include "core/array/ops/scatter.h"
#include "core/array/runtime/library.h"
#include "core/array/runtime/outline.h"
#include "core/routines/passes.h"
#include "core/routines/sort.h"

#include <bit>
#include <numeric>

namespace tessera::array {
namespace {

// Along the first axis, with one work item for each line, since the libraries scan no complex numbers.
Array runningProducts(const Array& x)
{
    if (x.size() == 0)
        return x;
    if (x.length(0) > INT32_MAX)
        throw LimitError("a complex cumprod is limited to 2^31 elements along its axis");
    const std::shared_ptr<Engine> engine = engineOf(x);
    const Buffer result = engine->allocate(x.dtype(), x.shape());
    const std::int64_t lines = x.size() / x.length(0);
    x.evaluate();
    const auto write = [&](Emitter& emitter) {
        const Element line = *emitter.layOut({lines}, false).flat;
        const kernel::BufferId output = emitter.output(x.dtype());
        const Element one = constant(emitter.builder(), x.dtype(), 1);
        emitter.loop(emitter.length(x.length(0)), {one}, [&](Element k, const Elements& sofar) {
            const Element place = k * emitter.length(lines) + line;
            const Element next = emitter.read(x, {.flat = place});
            const Element product = select(k == 0, next, sofar[0] * next);
            emitter.write(output, place, product);
            return Emitter::Iteration{{product}};
        });
        return lines;
    };
    launchKernel(*engine, {x}, {result}, std::tuple(), 8.0 * static_cast<double>(x.length(0)), write);
    return storedOn(engine, x.dtype(), x.shape(), {result});
}

// These primitives work along the last axis, of an array that is not empty.

struct RunningSum {
    static constexpr std::string_view name = "cumsum";
    static constexpr bool lazy = true;
    static constexpr bool takesBatches = true;

    static Array run(const Arrays& x)
    {
        return alongLines(x[0], "cumsum", [](Routines& routines, Lines lines, const Buffer& values) {
            return routines.scan(Scan::Sum, lines, values);
        });
    }

    static Array pullback(const Reverse& reverse, int)
    {
        return flip(cumsum(flip(reverse.g(), AxisList{-1}), -1), AxisList{-1});
    }

    static Terms series(const SeriesCall& call)
    {
        return forEachPart(call.operands[0], 1, [](Terms line) {
            std::partial_sum(line.begin(), line.end(), line.begin());
            return line;
        });
    }
};

Array productsByLibrary(const Array& x)
{
    return alongLines(x, "cumprod", [](Routines& routines, Lines lines, const Buffer& values) {
        return routines.scan(Scan::Product, lines, values);
    });
}

// A GPU multiplies in any order, so it gets short blocks of fractions, whose products cannot overflow.
Scaled productsInBlocks(const Array& x)
{
    const Scaled factors = Scaled{x}.split();
    const Array exponent = cumsum(factors.exponent, -1);
    const std::int64_t n = x.length(-1);
    if (n <= Scaled::mostFactors)
        return {productsByLibrary(factors.fraction), exponent};

    const auto withOnes = [](const Array& lines, Margin margin) {
        std::vector<Margin> margins(lines.rank());
        margins.back() = margin;
        return pad(lines, margins, Padding::Constant, 1);
    };
    const Array padded =
        withOnes(factors.fraction, {0, Scaled::mostFactors - 1 - (n - 1) % Scaled::mostFactors});
    Shape shape = padded.shape();
    shape.back() /= Scaled::mostFactors;
    shape.push_back(Scaled::mostFactors);
    const auto inLines = [&](const Array& blocks) {
        return sliceAlong(reshape(broadcastTo(blocks, shape), padded.shape()), -1, {.stop = n});
    };

    const Array within = productsByLibrary(reshape(padded, shape));
    const Array totals = within(Ellipsis(), Slice{.stop = -1}, -1);
    const Scaled before = productsInBlocks(withOnes(totals, {1, 0})).split();
    return {inLines(within * expandDims(before.fraction, -1)),
            exponent + inLines(expandDims(before.exponent, -1))};
}

struct RunningProduct {
    static constexpr std::string_view name = "cumprod";
    static constexpr bool lazy = true;
    static constexpr bool takesBatches = true;

    static Array run(const Arrays& x)
    {
        if (isComplex(x[0].dtype()))
            return moveaxis(runningProducts(moveaxis(x[0], -1, 0)), 0, -1);
        const bool inOrder = engineOf(x[0])->device().info().sharesHostMemory;
        return inOrder || !isInexact(x[0].dtype()) ? productsByLibrary(x[0]) : productsInBlocks(x[0]).value();
    }

    static Array pullback(const Reverse& reverse, int)
    {
        return cotangentOfFactors(reverse.operands[0], reverse.g());
    }

    static Terms series(const SeriesCall& call)
    {
        return forEachPart(call.operands[0], 1, [](Terms line) {
            std::partial_sum(line.begin(), line.end(), line.begin(), std::multiplies());
            return line;
        });
    }
};

// Neighbours change places where they are out of order, and so do their labels.
void exchangeSort(Terms& keys, Terms& labels)
{
    for (std::size_t end = 1; end < keys.size(); ++end)
        for (std::size_t k = end; k > 0; --k) {
            const Term swaps = less(keys[k], keys[k - 1]);
            for (Terms* terms : {&keys, &labels}) {
                const Term earlier = (*terms)[k - 1];
                (*terms)[k - 1] = select(swaps, (*terms)[k], earlier);
                (*terms)[k] = select(swaps, earlier, (*terms)[k]);
            }
        }
}

struct Sort {
    static constexpr std::string_view name = "sort";
    static constexpr bool lazy = true;
    static constexpr bool takesBatches = true;

    static Array run(const Arrays& x)
    {
        if (const Lines lines = linesOf(x[0]); isOnHost(x[0]) && host::suitsSpreading(lines))
            return madeOnHost("sort", workOnLines(x[0]), x, lines.type, x[0].shape(),
                              [&](HostRoutines& on, auto given, void* sorted) {
                                  host::sortBySpreading(on.workers(), lines, given[0], sorted);
                              });
        return alongLines(x[0], "sort", [](Routines& routines, Lines lines, const Buffer& values) {
            return routines.sort(lines, values);
        });
    }

    // Each element takes the cotangent at its rank.
    static Array pullback(const Reverse& reverse, int)
    {
        const Array& x = reverse.operands[0];
        Shape lines = x.shape();
        lines.back() = 1;
        return elementsAt(reverse.g(), argsort(argsort(x)) + positions(lines) * x.length(-1));
    }

    static Terms series(const SeriesCall& call)
    {
        return forEachPart(call.operands[0], 1, [](Terms line) {
            Terms unused(line.size(), line[0]);
            exchangeSort(line, unused);
            return line;
        });
    }
};

struct SortingOrder {
    static constexpr std::string_view name = "argsort";
    static constexpr bool lazy = true;
    static constexpr bool takesBatches = true;

    static Array run(const Arrays& x)
    {
        const std::shared_ptr<Engine> engine = engineOf(x);
        const Buffer order = engine->allocate(DType::I64, x[0].shape());
        const Buffer values = isOnHost(x[0]) ? bufferOf(x[0]) : copyOf(x[0]); // the host only reads them
        engine->call("argsort", workOnLines(x[0]),
                     [&](Routines& routines) { return routines.argsort(linesOf(x[0]), values, order); });
        return storedOn(engine, DType::I64, x[0].shape(), {order});
    }

    static Terms series(const SeriesCall& call)
    {
        return forEachPart(call.operands[0], 1, [](Terms line) {
            Terms places;
            while (places.size() < line.size())
                places.push_back(line[0].like(static_cast<double>(places.size())));
            exchangeSort(line, places);
            return places;
        });
    }
};

template <class P>
Array alongAxis(P primitive, const Array& x, std::int64_t axis, DType result)
{
    const Array lines = moveaxis(x, axis, -1);
    if (x.size() == 0)
        return zeros(x.shape(), result);
    return moveaxis(routine(primitive, {{result, lines.shape()}}, {lines})[0], -1, axis);
}

// The rows along the axis are added as they lie, on their way into the result.
Array scannedOnHost(const Array& x, int axis, Scan scan)
{
    const Lines rows = rowsAlong(x, axis);
    return madeOnHost(scan == Scan::Sum ? "cumsum" : "cumprod", static_cast<double>(x.size()), {x}, x.dtype(),
                      x.shape(), [&](HostRoutines& on, auto given, void* results) {
                          host::scanRows(on.workers(), scan, x.size() / (rows.count * rows.length), rows,
                                         given[0], results);
                      });
}

Array scanned(const Array& x, std::optional<std::int64_t> axis, Scan scan)
{
    if (!axis)
        return scanned(ravel(x), 0, scan);
    if (isComplex(x.dtype()) && scan == Scan::Sum)
        return makeComplex(cumsum(real(x), axis), cumsum(imag(x), axis));
    const Array wide = isInexact(x.dtype()) ? x : astype(x, DType::I64);
    constexpr std::int64_t longLine = 100'000;
    const int along = axisOf(*axis, x.rank());
    if ((along < x.rank() - 1 || x.length(along) >= longLine) && x.size() > 0 && !isComplex(x.dtype()) &&
        isOnHost(wide))
        return scannedOnHost(wide, along, scan);
    return scan == Scan::Sum ? alongAxis(RunningSum(), wide, *axis, wide.dtype())
                             : alongAxis(RunningProduct(), wide, *axis, wide.dtype());
}

// Many integers in a narrow range, as labels are, need no sorting.
std::optional<Array> distinctOnHost(const Array& x)
{
    constexpr std::int64_t fewest = 100'000;
    if (x.size() < fewest || isInexact(x.dtype()) || x.dtype() == DType::Bool || !isOnHost(x))
        return std::nullopt;
    const std::int64_t lowest = min(x.evaluate()).integer();
    const std::uint64_t span = static_cast<std::uint64_t>(max(x).integer()) - lowest;
    if (std::cmp_greater(span, 2 * x.size()))
        return std::nullopt;
    const auto mark = [&](HostRoutines&, auto given, void* flags) {
        host::markPresent({x.dtype(), 1, x.size()}, given[0], lowest,
                          std::span(static_cast<std::uint8_t*>(flags), span + 1));
    };
    const Array present = madeOnHost("unique", static_cast<double>(x.size()), {x}, DType::Bool,
                                     {static_cast<std::int64_t>(span) + 1}, mark);
    return astype(flatnonzero(present) + lowest, x.dtype());
}

Array sortable(const Array& x)
{
    requireReal(x.dtype(), "sorting");
    return x.dtype() == DType::Bool ? astype(x, DType::I32) : x;
}

Element sortsBefore(Element x, Element y)
{
    return (x < y) | (isNan(y) & ~isNan(x));
}

// The first operand is sorted along its last axis. Any axes before that are the second's first ones too.
struct Search {
    static constexpr std::string_view name = "searchsorted";
    Side side;
    bool flat;

    auto attributes() const { return side; }
    static int stepsFor(std::int64_t n)
    {
        return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n)));
    }

    static Array of(const Array& sorted, const Array& values, Side side)
    {
        const double steps = stepsFor(sorted.length(-1));
        return gathered(Search{side, values.rank() <= 1 && sorted.rank() == 1}, {DType::I64, values.shape()},
                        {{sorted, steps}, values}, {30, 15 * steps});
    }

    // The answer is found a bit at a time, from the highest, so all items take the same steps.
    Element gather(Site& site) const
    {
        const Array& sorted = site.operand(0);
        Elements at = sorted.rank() == 1 ? Elements() : site.axes();
        at.resize(sorted.rank());
        const Element value = site.readHere(1);
        const Element count = site.integer(stepsFor(sorted.length(-1)));
        const Element length = site.integer(sorted.length(-1));
        return site.fold(count, site.fixed(0), [&](Element k, Element before) {
            const Element trial = before + call(kernel::Op::ShiftLeft, site.fixed(1), count - k - 1);
            at.back() = minimum(trial, length) - 1;
            const Element other = site.read(0, at);
            const Element passed =
                side == Side::Left ? sortsBefore(other, value) : ~sortsBefore(value, other);
            return select((trial <= length) & passed, trial, before);
        });
    }

    Array batched(const Batch& batch) const
    {
        const bool shared = !batch.mapped[0] && batch.operands[0].rank() == 1;
        return of(shared ? batch.operands[0] : batch.whole(0), batch.whole(1), side);
    }

    Terms series(const SeriesCall& call) const
    {
        const Terms& sorted = call.operands[0].elements;
        const Terms& values = call.operands[1].elements;
        const Shape& shape = call.operands[0].shape;
        const std::size_t each = values.size() / elementCount({shape.begin(), shape.end() - 1});
        Terms places(values.size(), call.writer.constant(0));
        for (std::size_t k = 0; k < values.size(); ++k)
            for (std::int64_t place = 0; place < shape.back(); ++place) {
                const Term& other = sorted[k / each * shape.back() + place];
                const Term passed = side == Side::Left ? less(other, values[k]) : lessEqual(other, values[k]);
                places[k] = select(passed, other.like(static_cast<double>(place + 1)), places[k]);
            }
        return places;
    }
};

} // namespace

Array cumsum(const Array& x, std::optional<std::int64_t> axis)
{
    return scanned(x, axis, Scan::Sum);
}

Array cumprod(const Array& x, std::optional<std::int64_t> axis)
{
    return scanned(x, axis, Scan::Product);
}

Array diff(const Array& x, std::int64_t times, std::int64_t axis)
{
    if (times < 0)
        throw InputError("the order of a difference cannot be negative");
    Array result = x;
    for (; times > 0 && result.shape()[axisOf(axis, x.rank())] > 0; --times) {
        const Array later = sliceAlong(result, axis, {.start = 1});
        const Array earlier = sliceAlong(result, axis, {.stop = -1});
        result = x.dtype() == DType::Bool ? later != earlier : later - earlier;
    }
    return result;
}

Array sort(const Array& x, std::int64_t axis)
{
    const Array keys = sortable(x);
    return astype(alongAxis(Sort(), keys, axis, keys.dtype()), x.dtype());
}

Array argsort(const Array& x, std::int64_t axis)
{
    return alongAxis(SortingOrder(), sortable(x), axis, DType::I64);
}

Array unique(const Array& x)
{
    if (std::optional<Array> distinct = distinctOnHost(x))
        return *std::move(distinct);
    Array sorted = sort(ravel(x));
    if (x.size() <= 1)
        return sorted;
    const Array earlier = sorted[Slice{.stop = -1}];
    const Array isNew = (sorted[Slice{.start = 1}] != earlier) & ~isnan(earlier);
    return elementsAt(sorted, flatnonzero(pad(isNew, {{1, 0}}, Padding::Constant, true)));
}

Array searchsorted(const Array& sorted, const Array& values, Side side)
{
    if (sorted.rank() != 1)
        throw InputError("searchsorted looks in a vector, not in shape " + describe(sorted.shape()));
    const DType type = commonType({sorted, values});
    requireReal(type, "searchsorted");
    return Search::of(astype(sorted, type), astype(values, type), side);
}

} // namespace tessera::array
