// The built-in functions that make, shape and combine arrays.

#include "core/array/arrays.h"
#include "core/array/graph/node.h"
#include "core/script/builtins.h"

#include <algorithm>

namespace tessera::array {
namespace {

using Table = std::vector<Builtin>;

Array typed(const Array& x, const Value& type)
{
    return type.isNone() ? asarray(x) : fitted(x, type.dtype());
}

Array fullLike(const Array& model, const Array& value, const Value& type)
{
    const Array filler = fitted(value, type.isNone() ? asarray(model).dtype() : type.dtype());
    const Array filled = full(model.shape(), filler);
    return model.node().fromPicture && couldHoldColours(model.shape()) ? picture(filled) : filled;
}

// Integers are rounded down, not towards 0.
Array evenlySpaced(const Values& a)
{
    const Array points = linspace(a[0].array(), a[1].array(), a[2].integer(), a[3].flag());
    const bool whole = !a[4].isNone() && !isInexact(a[4].dtype());
    return moveaxis(typed(whole ? floor(points) : points, a[4]), 0, a[5].integer());
}

std::optional<AxisList> axesIn(const Value& value)
{
    return value.optional(&Value::integers);
}

void addCreation(Table& table)
{
    for (const std::string name : {"array", "asarray"})
        table.emplace_back(name + "(x, dtype=None)",
                           [](const Values& a) { return typed(a[0].array(), a[1]); });
    for (const auto& [name, value] : {std::pair<std::string, double>{"zeros", 0}, {"ones", 1}}) {
        table.emplace_back(name + "(shape, dtype=None)",
                           [x = value](const Values& a) { return full(a[0].integers(), typed(x, a[1])); });
        table.emplace_back(name + "_like(x, dtype=None)",
                           [x = value](const Values& a) { return fullLike(a[0].array(), x, a[1]); });
    }
    table.emplace_back("full(shape, fill_value|value, dtype=None)",
                       [](const Values& a) { return full(a[0].integers(), typed(a[1].array(), a[2])); });
    table.emplace_back("full_like(x, fill_value|value, dtype=None)",
                       [](const Values& a) { return fullLike(a[0].array(), a[1].array(), a[2]); });
    table.emplace_back("eye(rows|N, columns|M=None, k=0, dtype=None)", [](const Values& a) {
        const Array x = eye(a[0].integer(), a[1].optional(&Value::integer), a[2].integer());
        return astype(x, a[3].optional(&Value::dtype).value_or(x.dtype()));
    });
    table.emplace_back("identity(n, dtype=None)", [](const Values& a) {
        const Array x = eye(a[0].integer());
        return astype(x, a[1].optional(&Value::dtype).value_or(x.dtype()));
    });
    table.emplace_back("arange(start, stop=None, step=1, dtype=None)", [](const Values& a) {
        return typed(a[1].isNone() ? arange(0, a[0].array(), a[2].array())
                                   : arange(a[0].array(), a[1].array(), a[2].array()),
                     a[3]);
    });
    table.emplace_back("linspace(start, stop, num=50, endpoint=True, dtype=None, axis=0)", evenlySpaced);
    table.emplace_back("meshgrid(*vectors, indexing=\"xy\")", [](const Values& a) {
        return meshgrid(a[0].arrays(), a[1].choice({"xy", "ij"}) == 1);
    });
}

std::vector<Margin> marginsIn(const Array& widths)
{
    const Shape pairs = broadcastShape(widths.shape(), {1, 2});
    if (pairs.size() > 2)
        throw InputError("margins of shape " + describe(widths.shape()) + " are not pairs");
    const std::vector<std::int64_t> flat = Value(ravel(widths)).integers();
    const std::size_t each = widths.size() == 2 * pairs[0] ? 2 : 1;
    std::vector<Margin> margins;
    for (std::size_t k = 0; k < flat.size(); k += each)
        margins.push_back({flat[k], flat[k + each - 1]});
    return margins;
}

// The values that lie before and after each axis may differ. A later axis takes the corners.
Array padded(const Values& a)
{
    const auto mode = static_cast<Padding>(a[2].choice({"constant", "edge", "reflect", "symmetric", "wrap"}));
    std::vector<Margin> margins = marginsIn(a[1].array());
    Array x = a[0].array();
    if (a[3].array().size() == 1 || (margins.size() != 1 && std::ssize(margins) != x.rank()))
        return pad(x, margins, mode, a[3].array());
    const Array values = broadcastTo(a[3].array(), {x.rank(), 2});
    for (int axis = 0; axis < x.rank(); ++axis) {
        const Margin margin = margins[axis % margins.size()];
        std::vector<Margin> side(x.rank());
        side[axis] = {margin.before, 0};
        x = pad(x, side, mode, values(axis, 0));
        side[axis] = {0, margin.after};
        x = pad(x, side, mode, values(axis, 1));
    }
    return x;
}

Array rolled(const Values& a)
{
    const AxisList shifts = a[1].integers();
    const AxisList axes = a[2].isNone() ? AxisList{0} : a[2].integers();
    Array x = a[2].isNone() ? ravel(a[0].array()) : a[0].array();
    const std::int64_t count = broadcastShape({std::ssize(shifts)}, {std::ssize(axes)})[0];
    for (std::int64_t k = 0; k < count; ++k)
        x = roll(x, shifts[k % shifts.size()], axes[k % axes.size()]);
    return reshape(x, a[0].array().shape());
}

// In Fortran's order the first index runs fastest.
Array reshaped(const Array& x, Shape shape, const Value& order)
{
    if (order.choice({"C", "F"}) == 0)
        return reshape(x, std::move(shape));
    std::reverse(shape.begin(), shape.end());
    return transpose(reshape(transpose(x), std::move(shape)));
}

Array withAxesMoved(const Values& a)
{
    const Array x = a[0].array();
    const std::vector<int> from = axesOf(a[1].integers(), x.rank());
    const std::vector<int> to = axesOf(a[2].integers(), x.rank());
    if (from.size() != to.size())
        throw InputError("moveaxis needs one destination for each source");
    AxisList order(x.rank(), -1);
    for (std::size_t k = 0; k < from.size(); ++k)
        order[to[k]] = from[k];
    for (int axis = 0; axis < x.rank(); ++axis)
        if (std::ranges::count(from, axis) == 0)
            *std::ranges::find(order, -1) = axis;
    return transpose(x, order);
}

Array withNewAxes(const Values& a)
{
    const AxisList wanted = a[1].integers();
    Array x = a[0].array();
    std::vector<int> axes = axesOf(wanted, x.rank() + static_cast<int>(wanted.size()));
    std::sort(axes.begin(), axes.end());
    for (const int axis : axes)
        x = expandDims(x, axis);
    return x;
}

Array taken(const Values& a)
{
    const Array x = a[2].isNone() ? ravel(a[0].array()) : a[0].array();
    const std::int64_t axis = a[2].optional(&Value::integer).value_or(0);
    const Array indices = a[1].array();
    const int mode = a[3].choice({"raise", "wrap", "clip"});
    const std::int64_t length = x.length(axisOf(axis, x.rank()));
    if (mode == 0)
        return take(x, indices, axis);
    return take(x, mode == 1 ? indices % length : clip(indices, 0, length - 1), axis);
}

Array repeated(const Values& a)
{
    const std::optional<std::int64_t> axis = a[2].optional(&Value::integer);
    if (a[1].array().size() == 1)
        return repeat(a[0].array(), a[1].integer(), axis);
    return repeatEach(axis ? a[0].array() : ravel(a[0].array()), a[1].array(), axis.value_or(0));
}

std::vector<Array> withRankOf(std::vector<Array> parts, int rank)
{
    for (Array& part : parts)
        while (part.rank() < rank)
            part = expandDims(part, 0);
    return parts;
}

void addShaping(Table& table)
{
    table.emplace_back("shape(x)", [](const Values& a) {
        const Shape lengths = a[0].array().shape(); // as plain integers, which are exact
        return lengths.empty() ? Value(asarray(lengths))
                               : Value(std::vector<Array>(lengths.begin(), lengths.end()));
    });
    table.emplace_back("ndim(x)", [](const Values& a) { return Array(a[0].array().rank()); });
    table.emplace_back("size(x, axis=None)",
                       [](const Values& a) { return Array(reducedCount(a[0].array(), axesIn(a[1]))); });
    table.emplace_back("len(x)", [](const Values& a) {
        return Array(a[0].list() ? std::ssize(a[0].list()->items) : a[0].array().length(0));
    });
    table.emplace_back("reshape(x, shape|newshape, order=\"C\")",
                       [](const Values& a) { return reshaped(a[0].array(), a[1].integers(), a[2]); });
    for (const std::string name : {"ravel", "flatten"})
        table.emplace_back(name + "(x, order=\"C\")", [](const Values& a) {
            return reshaped(a[0].array(), {a[0].array().size()}, a[1]);
        });
    table.emplace_back("broadcast_to(x, shape)",
                       [](const Values& a) { return broadcastTo(a[0].array(), a[1].integers()); });
    table.emplace_back("transpose(x, axes=None)", [](const Values& a) {
        return a[0].matrix() && a[1].isNone() ? Value(a[0].matrix()->transposed())
                                              : transpose(a[0].array(), axesIn(a[1]));
    });
    table.emplace_back("swapaxes(x, axis1|first, axis2|second)", [](const Values& a) {
        return swapaxes(a[0].array(), a[1].integer(), a[2].integer());
    });
    table.emplace_back("moveaxis(x, source, destination)", withAxesMoved);
    table.emplace_back("expand_dims(x, axis)", withNewAxes);
    table.emplace_back("squeeze(x, axis=None)",
                       [](const Values& a) { return squeeze(a[0].array(), axesIn(a[1])); });
    table.emplace_back("flip(x, axis=None)",
                       [](const Values& a) { return flip(a[0].array(), axesIn(a[1])); });
    table.emplace_back("unstack(x, axis=0)",
                       [](const Values& a) { return unstack(a[0].array(), a[1].integer()); });
    table.emplace_back("stack(arrays, axis=0)",
                       [](const Values& a) { return stack(a[0].arrays(), a[1].integer()); });
    table.emplace_back("concatenate(arrays, axis=0)", [](const Values& a) {
        std::vector<Array> parts = a[0].arrays();
        if (a[1].isNone())
            std::transform(parts.begin(), parts.end(), parts.begin(), ravel);
        return concatenate(parts, a[1].optional(&Value::integer).value_or(0));
    });
    table.emplace_back("vstack(arrays)",
                       [](const Values& a) { return concatenate(withRankOf(a[0].arrays(), 2)); });
    table.emplace_back("hstack(arrays)", [](const Values& a) {
        const std::vector<Array> parts = withRankOf(a[0].arrays(), 1);
        return concatenate(parts, !parts.empty() && parts[0].rank() > 1);
    });
    table.emplace_back("roll(x, shift, axis=None)", rolled);
    table.emplace_back("pad(x, pad_width, mode=\"constant\", constant_values=0)", padded);
    table.emplace_back("tile(x, reps)", [](const Values& a) { return tile(a[0].array(), a[1].integers()); });
    table.emplace_back("repeat(x, repeats, axis=None)", repeated);
    table.emplace_back("take(x, indices, axis=None, mode=\"raise\")", taken);
    table.emplace_back("nonzero(x)", [](const Values& a) { return nonzero(a[0].array()); });
    table.emplace_back("argwhere(x)", [](const Values& a) { return stack(nonzero(a[0].array()), 1); });
    table.emplace_back("diag(x, k=0)", [](const Values& a) { return diag(a[0].array(), a[1].integer()); });
    table.emplace_back("diagonal(x, offset=0, axis1=0, axis2=1)", [](const Values& a) {
        return diagonal(a[0].array(), a[1].integer(), a[2].integer(), a[3].integer());
    });
    table.emplace_back("tril(x, k=0)", [](const Values& a) { return tril(a[0].array(), a[1].integer()); });
    table.emplace_back("triu(x, k=0)", [](const Values& a) { return triu(a[0].array(), a[1].integer()); });
}

} // namespace

std::vector<Builtin> shapeBuiltins()
{
    Table table;
    addCreation(table);
    addShaping(table);
    return table;
}

} // namespace tessera::array
