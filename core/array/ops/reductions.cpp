#include "core/array/ops/reductions.h"

#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/reduce.h"

#include <fmt/format.h>

#include <numeric>

namespace tessera::array {
namespace {

Array reduced(const Array& x, const Over& over, Reduction reduction)
{
    std::vector<int> axes = axesOf(over.axes, x.rank());
    std::sort(axes.begin(), axes.end());
    Shape shape = reducedShape(x, over);
    if (x.size() == 0)
        return full(shape,
                    astype(reduction == Reduction::Product || reduction == Reduction::Minimum, x.dtype()));
    return reshape(Reduce{reduction, std::move(axes)}(x), std::move(shape));
}

Array widened(const Array& x)
{
    return isInexact(x.dtype()) ? asarray(x) : astype(x, DType::I64);
}

Array extremeOver(const Array& x, const Over& over, Reduction reduction)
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
    const Array best = extremeOver(x, {over.axes, true}, reduction);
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

Shape reducedShape(const Array& x, const Over& over)
{
    Shape shape = x.shape();
    for (const int axis : axesOf(over.axes, x.rank()))
        shape[axis] = over.keep ? 1 : -1;
    std::erase(shape, -1);
    return shape;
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
    return extremeOver(x, over, Reduction::Minimum);
}

Array max(const Array& x, const Over& over)
{
    return extremeOver(x, over, Reduction::Maximum);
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
    std::vector<int> leading(axes);
    std::iota(leading.begin(), leading.end(), 0);
    return reshape(Reduce{reduction, std::move(leading), true}(x),
                   {x.shape().begin() + axes, x.shape().end()});
}

} // namespace tessera::array
