#include "core/array/reductions.h"

#include "core/array/creation.h"
#include "core/array/elementwise.h"
#include "core/array/emitter.h"
#include "core/array/fusion.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

constexpr std::int64_t longestLoop = 128; // of one work item; it bounds the rounding error too
constexpr std::int64_t neighbours = 16;   // items that read side by side

Element startOf(Site& site, Reduction reduction, DType type)
{
    if (reduction == Reduction::Sum || reduction == Reduction::Product)
        return site.fixed(reduction == Reduction::Product, type);
    const bool highest = reduction == Reduction::Minimum;
    if (isInexact(type) || type == DType::Bool)
        return site.fixed(highest ? INFINITY : type == DType::Bool ? 0 : -INFINITY, type);
    const std::int64_t limit = type == DType::I32 ? INT32_MAX : INT64_MAX;
    return site.emitter.literal(type, {{.integer = highest ? limit : -limit - 1}});
}

Element combine(Reduction reduction, Element sofar, Element x)
{
    switch (reduction) {
    case Reduction::Sum: return sofar + x;
    case Reduction::Product: return sofar * x;
    case Reduction::Minimum: return minimum(sofar, x);
    default: return maximum(sofar, x);
    }
}

// One loop for each result. The axis stays, with length 1.
Array inOneLoop(const Array& x, int axis, Reduction reduction)
{
    const std::int64_t n = x.shape()[axis];
    if (n == 1)
        return x;
    if (n > INT32_MAX)
        throw LimitError(fmt::format("a window of {} elements is too long", n));
    Shape shape = x.shape();
    shape[axis] = 1;
    const auto read = [=, type = x.dtype()](Site& site) {
        Elements axes = site.axes();
        return site.fold(site.length(n), startOf(site, reduction, type), [&](Element k, Element sofar) {
            axes[axis] = k;
            return combine(reduction, sofar, site.read(0, axes));
        });
    };
    const auto steps = static_cast<double>(n);
    return gathered(x.dtype(), std::move(shape), {{x, steps}}, {6, 2 * steps}, {read});
}

// Shortens a long axis to partial results, which are stored. Along the last axis, neighbouring items
// read neighbouring elements.
Array shortened(const Array& x, int axis, Reduction reduction)
{
    const std::int64_t n = x.shape()[axis];
    const std::int64_t width =
        elementCount({x.shape().begin() + axis + 1, x.shape().end()}) == 1 ? neighbours : 1;
    const auto parts = [](std::int64_t total, std::int64_t each) { return (total - 1) / each + 1; };
    const std::int64_t steps = parts(n, width * parts(n, width * longestLoop));
    const std::int64_t blocks = parts(n, width * steps);
    Shape shape = x.shape();
    shape[axis] = blocks;
    shape.insert(shape.begin() + axis + 1, width);
    const auto read = [=, type = x.dtype()](Site& site) {
        Elements axes = site.axes();
        const Element count = site.integer(steps);
        const Element first = axes[axis] * count * site.fixed(width) + axes[axis + 1];
        const Element last = site.integer(n - 1);
        axes.erase(axes.begin() + axis + 1);
        return site.fold(count, startOf(site, reduction, type), [&](Element k, Element sofar) {
            const Element place = first + k * site.fixed(width);
            axes[axis] = select(place <= last, place, last);
            const Element next = site.read(0, axes);
            return combine(reduction, sofar, select(place <= last, next, startOf(site, reduction, type)));
        });
    };
    const auto reads = static_cast<double>(n) / static_cast<double>(blocks * width);
    const Array partials =
        gathered(x.dtype(), shape, {{x, reads}}, {10 + 2 * argumentWeight, 3 * reads}, {read});
    try {
        partials.evaluate();
    } catch (const LimitError&) {
        throw LimitError("an array of shape " + describe(x.shape()) +
                             " is too large for memory, even to reduce",
                         "Work on a part at a time.");
    }
    shape = x.shape();
    shape[axis] = blocks * width;
    return reshape(partials, std::move(shape));
}

Array reduced(Array x, const Over& over, Reduction reduction)
{
    std::vector<int> axes = axesOf(over.axes, x.rank());
    std::sort(axes.begin(), axes.end());
    Shape shape = x.shape();
    for (const int axis : axes)
        shape[axis] = over.keep ? 1 : -1;
    std::erase(shape, -1);
    if (x.size() == 0)
        return full(shape,
                    astype(reduction == Reduction::Product || reduction == Reduction::Minimum, x.dtype()));

    // The last axis goes first, unless it is about as long as is best for a row of items.
    if (x.rank() > 0 && (x.length(-1) > longestLoop || x.length(-1) < neighbours))
        std::reverse(axes.begin(), axes.end());
    std::int64_t steps = 1; // that an item of the lazy result takes
    for (const int axis : axes) {
        for (; x.shape()[axis] > longestLoop; steps = 1)
            x = shortened(x, axis, reduction);
        steps *= x.shape()[axis];
        if (steps > longestLoop * neighbours)
            steps = x.evaluate().shape()[axis];
        x = inOneLoop(x, axis, reduction);
    }
    return reshape(x, std::move(shape));
}

Array widened(const Array& x)
{
    return isInexact(x.dtype()) ? asarray(x) : astype(x, DType::I64);
}

Array extreme(const Array& x, const Over& over, Reduction reduction)
{
    const char* name = reduction == Reduction::Minimum ? "minimum" : "maximum";
    requireReal(x.dtype(), fmt::format("a {}", name));
    if (reducedCount(x, over) == 0)
        throw InputError(fmt::format("an empty array, of shape {}, has no {}", describe(x.shape()), name),
                         "Give it at least one element.");
    return reduced(asarray(x), over, reduction);
}

Array placeOfExtreme(const Array& x, const Over& over, Reduction reduction)
{
    if (over.axes && over.axes->size() != 1)
        throw InputError("argmin and argmax take one axis, or none");
    const Array best = extreme(x, {over.axes, true}, reduction);
    const Array places =
        over.axes ? coordinates(x.shape(), axisOf(over.axes->front(), x.rank())) : positions(x.shape());
    return min(where((x == best) | isnan(x), places, x.size()), over);
}

} // namespace

std::int64_t reducedCount(const Array& x, const Over& over)
{
    std::int64_t count = 1;
    for (const int axis : axesOf(over.axes, x.rank()))
        count *= x.shape()[axis];
    return count;
}

Array sum(const Array& x, const Over& over)
{
    return reduced(widened(x), over, Reduction::Sum);
}

Array prod(const Array& x, const Over& over)
{
    return reduced(widened(x), over, Reduction::Product);
}

Array min(const Array& x, const Over& over)
{
    return extreme(x, over, Reduction::Minimum);
}

Array max(const Array& x, const Over& over)
{
    return extreme(x, over, Reduction::Maximum);
}

Array any(const Array& x, const Over& over)
{
    return reduced(astype(x, DType::Bool), over, Reduction::Sum);
}

Array all(const Array& x, const Over& over)
{
    return reduced(astype(x, DType::Bool), over, Reduction::Product);
}

Array argmin(const Array& x, const Over& over)
{
    return placeOfExtreme(x, over, Reduction::Minimum);
}

Array argmax(const Array& x, const Over& over)
{
    return placeOfExtreme(x, over, Reduction::Maximum);
}

Array reduceLeading(const Array& x, int axes, Reduction reduction)
{
    Array result = x;
    for (int axis = axes; axis-- > 0;)
        result = inOneLoop(result, axis, reduction);
    return reshape(result, {x.shape().begin() + axes, x.shape().end()});
}

} // namespace tessera::array
