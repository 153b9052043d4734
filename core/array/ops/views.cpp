#include "core/array/ops/views.h"

#include "core/array/graph/copy.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/view_primitives.h"
#include "core/array/runtime/emitter.h"
#include "core/array/runtime/fusion.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <numeric>

namespace tessera::array {
namespace {

Shape withoutOnes(Shape shape)
{
    std::erase(shape, 1);
    return shape;
}

Shape completed(Shape shape, const Array& x)
{
    const auto open = std::find(shape.begin(), shape.end(), -1);
    const std::string asked = describe(shape);
    if (open != shape.end() && std::count(open, shape.end(), -1) > 1)
        throw InputError("the shape " + asked + " leaves more than one length open", "Use -1 once.");
    if (open != shape.end()) {
        *open = 1;
        if (elementCount(shape) == 0)
            throw InputError("any length would suit the -1 in " + asked, "Give the length.");
        *open = x.size() / elementCount(shape);
    }
    if (elementCount(shape) != x.size())
        throw InputError("shape " + describe(x.shape()) + " cannot be reshaped into " + asked,
                         "Keep the number of elements.");
    return shape;
}

} // namespace

Array view(const Array& x, Shape shape, std::vector<AxisMap> maps)
{
    int weight = 1;
    for (const AxisMap& map : maps)
        weight += map.offset ? argumentWeight : 1;
    return gathered(View{std::move(maps)}, {x.dtype(), std::move(shape)}, {x}, {weight, 1});
}

Array withViewReplaced(const Array& x, std::vector<AxisMap> maps, const Array& part)
{
    return gathered(ViewReplaced{std::move(maps)}, {x.dtype(), x.shape()}, {x, part},
                    {(2 * argumentWeight + 6) * x.rank(), 6});
}

Array reshape(const Array& x, Shape shape)
{
    shape = completed(std::move(shape), x);
    if (shape == x.shape())
        return x;
    if (const std::optional<HostArray> known = knownValues(asarray(x)); known && x.size() <= 1)
        return HostArray(known->dtype(), shape, known->memory());
    const auto definition = x.node().definition();
    if (definition->madeBy<Reshape>())
        return reshape(definition->operands[0].array, std::move(shape));
    if (const auto* stored = definition->as<Stored>()) {
        Stored values{stored->buffer};
        if (stored->host)
            values.host.emplace(x.dtype(), shape, stored->host->memory());
        return derivedFrom({x}, storedOn(x.node().engine, x.dtype(), std::move(shape), std::move(values)));
    }
    if (withoutOnes(shape) != withoutOnes(x.shape()))
        return gathered(Reshape(), {x.dtype(), std::move(shape)}, {x});
    std::vector<AxisMap> maps(x.rank());
    for (int source = 0, axis = 0; source < x.rank(); ++source) {
        if (x.shape()[source] == 1)
            continue;
        while (shape[axis] == 1)
            ++axis;
        maps[source].terms = {{axis++}};
    }
    return view(asarray(x), std::move(shape), std::move(maps));
}

Array ravel(const Array& x)
{
    return reshape(x, {x.size()});
}

Array broadcastTo(const Array& x, const Shape& shape)
{
    elementCount(shape);
    if (x.shape() == shape)
        return x;
    if (broadcastShape(x.shape(), shape) != shape)
        throw InputError("shape " + describe(x.shape()) + " does not fit into " + describe(shape),
                         "Counting from the last axis, its lengths must be equal or 1.");
    const Array source = asarray(x);
    return mapped(Copy{source.dtype()}, {source.dtype(), shape}, {source});
}

std::vector<int> axesOf(const std::optional<AxisList>& axes, int rank)
{
    std::vector<int> result(axes ? axes->size() : rank);
    for (int k = 0; k < std::ssize(result); ++k) {
        result[k] = axes ? axisOf((*axes)[k], rank) : k;
        if (std::find(result.begin(), result.begin() + k, result[k]) != result.begin() + k)
            throw InputError(fmt::format("axis {} is given twice", result[k]), "Name each axis once.");
    }
    return result;
}

Array transpose(const Array& x, const std::optional<AxisList>& axes)
{
    std::vector<int> order = axesOf(axes, x.rank());
    if (std::ssize(order) != x.rank())
        throw InputError(fmt::format("an array of shape {} needs {}, not {}", describe(x.shape()),
                                     counted(x.rank(), "axis", "axes"), order.size()),
                         "Name each axis once.");
    if (!axes)
        std::reverse(order.begin(), order.end());
    if (std::is_sorted(order.begin(), order.end()))
        return x;
    Shape shape(x.rank());
    std::vector<AxisMap> maps(x.rank());
    for (int axis = 0; axis < x.rank(); ++axis) {
        shape[axis] = x.shape()[order[axis]];
        maps[order[axis]].terms = {{axis}};
    }
    return view(x, std::move(shape), std::move(maps));
}

Array swapaxes(const Array& x, std::int64_t first, std::int64_t second)
{
    AxisList order(x.rank());
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[axisOf(first, x.rank())], order[axisOf(second, x.rank())]);
    return transpose(x, order);
}

Array moveaxis(const Array& x, std::int64_t from, std::int64_t to)
{
    AxisList order(x.rank());
    std::iota(order.begin(), order.end(), 0);
    const int moved = axisOf(from, x.rank());
    std::erase(order, moved);
    order.insert(order.begin() + axisOf(to, x.rank()), moved);
    return transpose(x, order);
}

Array withAxesLast(const Array& x, const std::vector<int>& axes)
{
    AxisList order(x.rank());
    std::iota(order.begin(), order.end(), 0);
    for (const int axis : axes) {
        std::erase(order, axis);
        order.push_back(axis);
    }
    return transpose(x, order);
}

Array expandDims(const Array& x, std::int64_t axis)
{
    Shape shape = x.shape();
    shape.insert(shape.begin() + axisOf(axis, x.rank() + 1), 1);
    return reshape(x, std::move(shape));
}

Array squeeze(const Array& x, const std::optional<AxisList>& axes)
{
    Shape shape = x.shape();
    for (const int axis : axesOf(axes, x.rank())) {
        if (shape[axis] == 1)
            shape[axis] = -1;
        else if (axes)
            throw InputError(
                fmt::format("axis {} of shape {} is not of length 1", axis, describe(x.shape())));
    }
    std::erase(shape, -1);
    return reshape(x, std::move(shape));
}

Array flip(const Array& x, const std::optional<AxisList>& axes)
{
    std::vector<AxisMap> maps = unchangedAxes(x.rank());
    for (const int axis : axesOf(axes, x.rank()))
        maps[axis] = {{{axis, -1}}, x.shape()[axis] - 1};
    return view(asarray(x), x.shape(), std::move(maps));
}

Array sliceAlong(const Array& x, std::int64_t axis, const Slice& slice)
{
    std::vector<Subscript> at(axisOf(axis, x.rank()), Slice{});
    at.emplace_back(slice);
    return x.index(at);
}

std::vector<Array> unstack(const Array& x, std::int64_t axis)
{
    constexpr std::int64_t most = 1'000'000;
    std::vector<Subscript> at(axisOf(axis, x.rank()) + 1, Slice{});
    const std::int64_t count = x.shape()[at.size() - 1];
    if (count > most)
        throw LimitError(fmt::format("{} parts are past the limit of {}", count, most),
                         "Use moveaxis, or a loop.");
    std::vector<Array> parts;
    for (std::int64_t k = 0; k < count; ++k) {
        at.back() = Array(k);
        parts.push_back(x.index(at));
    }
    return parts;
}

Array diagonal(const Array& whole, std::int64_t offset, std::int64_t rows, std::int64_t columns)
{
    Array x = withAxesLast(whole, axesOf(AxisList{rows, columns}, whole.rank()));
    if (offset != 0)
        x = sliceAlong(x, offset > 0 ? -1 : -2, {.start = std::abs(std::max(offset, -INT64_MAX))});
    Shape shape = x.shape();
    shape[axisOf(-2, x.rank())] = std::min(x.length(-2), x.length(-1));
    shape.pop_back();
    std::vector<AxisMap> maps = unchangedAxes(x.rank());
    maps.back().terms = {{x.rank() - 2}};
    return view(x, std::move(shape), std::move(maps));
}

Array windows(const Array& x, const Shape& size, const Shape& strides)
{
    const int rank = x.rank();
    Shape shape = size;
    std::vector<AxisMap> maps;
    for (int axis = 0; axis < rank; ++axis) {
        const std::int64_t stride = strides.empty() ? 1 : strides.at(axis);
        if (std::ssize(size) != rank || size[axis] < 1 || size[axis] > x.shape()[axis])
            throw InputError("a window of shape " + describe(size) + " does not fit into " +
                                 describe(x.shape()),
                             "Give it as many axes, each from 1 to the array's length.");
        if (stride < 1)
            throw InputError("a stride must be 1 or more");
        shape.push_back((x.shape()[axis] - size[axis]) / stride + 1);
        maps.push_back({{{axis}, {rank + axis, stride}}});
    }
    return view(asarray(x), std::move(shape), std::move(maps));
}

} // namespace tessera::array
