#include "core/array/algorithms.h"

#include "core/array/assembly.h"
#include "core/array/elementwise.h"
#include "core/array/emitter.h"
#include "core/array/indexing.h"
#include "core/array/library.h"

#include <bit>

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
    Emitter emitter;
    const Element line = *emitter.layOut({lines}, false).flat;
    const kernel::BufferId output = emitter.output(result, x.dtype());
    const Element one = constant(emitter.builder(), x.dtype(), 1);
    emitter.loop(emitter.length(x.length(0)), {one}, [&](Element k, const Elements& sofar) {
        const Element place = k * emitter.length(lines) + line;
        const Element next = emitter.read(x, {.flat = place});
        const Element product = select(k == 0, next, sofar[0] * next);
        emitter.write(output, place, product);
        return Emitter::Iteration{{product}};
    });
    std::move(emitter).launch(*engine, lines, 8.0 * static_cast<double>(x.length(0)));
    return storedOn(engine, x.dtype(), x.shape(), {result});
}

Array scanned(const Array& x, std::optional<std::int64_t> axis, Scan scan)
{
    if (!axis)
        return scanned(ravel(x), 0, scan);
    if (isComplex(x.dtype()))
        return scan == Scan::Sum ? makeComplex(cumsum(real(x), axis), cumsum(imag(x), axis))
                                 : moveaxis(runningProducts(moveaxis(x, *axis, 0)), 0, *axis);
    return alongLines(isInexact(x.dtype()) ? x : astype(x, DType::I64), *axis,
                      scan == Scan::Sum ? "cumsum" : "cumprod",
                      [scan](Routines& routines, Lines lines, const Buffer& values) {
                          return routines.scan(scan, lines, values);
                      });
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
    const auto run = [](Routines& routines, Lines lines, const Buffer& values) {
        return routines.sort(lines, values);
    };
    return astype(alongLines(sortable(x), axis, "sort", run), x.dtype());
}

Array argsort(const Array& x, std::int64_t axis)
{
    const Array lines = moveaxis(sortable(x), axis, -1);
    const std::shared_ptr<Engine> engine = engineOf(x);
    const Buffer order = engine->allocate(DType::I64, lines.shape());
    if (x.size() > 0) {
        const Buffer values = copyOf(lines);
        engine->call("argsort", workOnLines(lines),
                     [&](Routines& routines) { return routines.argsort(linesOf(lines), values, order); });
    }
    return moveaxis(storedOn(engine, DType::I64, lines.shape(), {order}), -1, axis);
}

Array unique(const Array& x)
{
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
    const std::int64_t n = sorted.size();
    const int steps = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n)));
    // The answer is found a bit at a time, from the highest, so all items take the same steps.
    const auto search = [=](Site& site) {
        const Element value = site.readHere(1);
        const Element count = site.integer(steps);
        const Element length = site.integer(n);
        return site.fold(count, site.fixed(0), [&](Element k, Element before) {
            const Element trial = before + call(kernel::Op::ShiftLeft, site.fixed(1), count - k - 1);
            const Element other = site.readFlat(0, minimum(trial, length) - 1);
            const Element passed =
                side == Side::Left ? sortsBefore(other, value) : ~sortsBefore(value, other);
            return select((trial <= length) & passed, trial, before);
        });
    };
    return gathered(DType::I64, values.shape(),
                    {{astype(sorted, type), static_cast<double>(steps)}, astype(values, type)},
                    {30, 15.0 * steps}, {search, values.rank() <= 1});
}

} // namespace tessera::array
