// The products and norms of linalg.h.

#include "core/array/graph/node.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/measures.h"
#include "core/array/ops/view_primitives.h"
#include "core/array/runtime/library.h"
#include "core/array/runtime/replay.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

Shape batchOf(const Array& x)
{
    return {x.shape().begin(), x.shape().end() - 2};
}

Array productOfMatrices(const Array& a, const Array& b);

Array sumOfProducts(const Array& a, const Array& b)
{
    const Array terms = expandDims(a, -1) * expandDims(b, -3);
    return terms.dtype() == DType::Bool ? any(terms, -2) : astype(sum(terms, -2), terms.dtype());
}

Shape shapeOfProduct(const Array& a, const Array& b)
{
    Shape shape = broadcastShape(batchOf(a), batchOf(b));
    shape.insert(shape.end(), {a.length(-2), b.length(-1)});
    return shape;
}

// Elements of an array that lie at even steps along each axis.
struct Strided {
    Array source;
    std::int64_t first = 0;
    Shape steps;
};

// Looks through views, as far as the array that they are made of.
Strided stridedOf(const Array& x)
{
    const auto definition = x.node().definition();
    const View* made = definition->madeBy<View>();
    Strided found{x, 0, Shape(x.rank(), made ? 0 : 1)};
    if (!made) {
        for (int axis = x.rank() - 1; axis > 0; --axis)
            found.steps[axis - 1] = found.steps[axis] * x.shape()[axis];
        return found;
    }
    const Strided inner = stridedOf(definition->operands[0].array);
    found.source = inner.source;
    found.first = inner.first;
    for (std::size_t axis = 0; axis < made->maps.size(); ++axis) {
        found.first += made->maps[axis].offset.value_or(0) * inner.steps[axis];
        for (const auto [own, step] : made->maps[axis].terms)
            found.steps[own] += step * inner.steps[axis];
    }
    return found;
}

// A factor as the library takes it. Its rows here are columns there.
struct LibraryFactor {
    Buffer buffer;
    std::optional<Placement> place{};
};

// OpenBLAS and cuBLAS read a slice or a transpose where it lies, if its rows or its columns are contiguous.
std::optional<LibraryFactor> asItLies(const Array& x)
{
    const auto [source, first, steps] = stridedOf(x);
    const bool costsNoMore = source.node().definition()->as<Stored>() || source.size() <= x.size();
    const DeviceInfo& device = engineOf(x)->device().info();
    if (source.handle() == x.handle() || !costsNoMore ||
        !(device.sharesHostMemory || device.dialect == kernel::Dialect::Cuda))
        return std::nullopt;

    // The batch must go in even steps too.
    Placement place{first};
    std::int64_t members = 1;
    for (int axis = x.rank() - 3; axis >= 0; members *= x.shape()[axis--]) {
        if (members == 1 && x.shape()[axis] > 1)
            place.apart = steps[axis];
        if (x.shape()[axis] > 1 && (steps[axis] < 0 || steps[axis] != place.apart * members))
            return std::nullopt;
    }
    for (const bool flipped : {false, true}) {
        const int along = x.rank() - 1 - flipped;
        const int across = x.rank() - 2 + flipped;
        place.flipped = flipped;
        place.stride = x.shape()[across] == 1 ? x.shape()[along] : steps[across];
        if ((steps[along] == 1 || x.shape()[along] == 1) && place.stride >= x.shape()[along] &&
            place.stride <= INT32_MAX)
            return LibraryFactor{bufferOf(source), place};
    }
    return std::nullopt;
}

// Its operands have one inexact type, and their batches broadcast.
struct MatrixProduct {
    static constexpr std::string_view name = "matmul";
    static constexpr bool lazy = true;

    static Array plain(const Arrays& x) { return sumOfProducts(x[0], x[1]); }

    static Array run(const Arrays& x)
    {
        const Shape shape = shapeOfProduct(x[0], x[1]);
        const Shape batch(shape.begin(), shape.end() - 2);
        const auto isOne = [](const Array& a) { return elementCount(batchOf(a)) == 1; };
        const auto factor = [&](const Array& a) {
            Shape whole = batch;
            whole.insert(whole.end(), {a.length(-2), a.length(-1)});
            const Array spread = isOne(a) ? a : broadcastTo(a, whole);
            const std::optional<LibraryFactor> lying = asItLies(spread);
            return lying ? *lying : LibraryFactor{bufferOf(spread)};
        };

        // Row-major A B is column-major B A.
        const DType type = x[0].dtype();
        const std::int64_t inner = x[0].length(-1);
        const std::shared_ptr<Engine> engine = engineOf(x);
        const LibraryFactor left = factor(x[1]);
        const LibraryFactor right = factor(x[0]);
        const Product product{{type, elementCount(batch), x[1].length(-1), x[0].length(-2)},
                              inner,
                              isOne(x[1]),
                              isOne(x[0]),
                              left.place,
                              right.place};
        const Buffer result = engine->allocate(type, shape);
        const auto multiply = [product](Routines& routines, std::span<const Argument> on) {
            return routines.multiply(product, std::get<Buffer>(on[0]), std::get<Buffer>(on[1]),
                                     std::get<Buffer>(on[2]));
        };
        const RoutineDemand demand{partOf(type),
                                   static_cast<double>(left.buffer.bytes + right.buffer.bytes + result.bytes),
                                   INT64_MAX};
        engine->perform({.name = "matmul",
                         .routine = multiply,
                         .cost = static_cast<double>(elementCount(shape)) * static_cast<double>(inner),
                         .arguments = {left.buffer, right.buffer, result},
                         .demand = demand});
        return storedOn(engine, type, shape, {result});
    }

    // A matrix that all the members share, times a vector of each, makes one large product.
    static Array batched(const Batch& batch)
    {
        const Array& a = batch.operands[0];
        const Array& b = batch.operands[1];
        const Shape shape = batch.before(batch.results[0].shape);
        if (!batch.mapped[0] && a.rank() == 2 && b.length(-1) == 1)
            return reshape(productOfMatrices(reshape(b, {-1, b.length(-2)}), transpose(a)), shape);
        const int rank = static_cast<int>(shape.size()) - 1;
        return productOfMatrices(batch.aligned(0, rank), batch.mapped[1] ? batch.aligned(1, rank) : b);
    }

    static Array pullback(const Reverse& reverse, int k)
    {
        const Array other = swapaxes(reverse.operands[1 - k], -1, -2);
        return k == 0 ? productOfMatrices(reverse.g(), other) : productOfMatrices(other, reverse.g());
    }
};

Array productOfMatrices(const Array& a, const Array& b)
{
    constexpr std::int64_t small = 8; // a kernel beats a library's overhead for each matrix
    const Shape shape = shapeOfProduct(a, b);
    const DType type = commonType({a, b});
    const std::int64_t rows = a.length(-2);
    const std::int64_t columns = b.length(-1);
    if (!isInexact(type) || std::max({rows, a.length(-1), columns}) <= small || rows * columns == 1 ||
        a.size() == 0 || b.size() == 0)
        return sumOfProducts(a, b);
    if (a.rank() > 2 && b.rank() == 2) // a matrix that the whole batch shares makes one large product
        return reshape(productOfMatrices(reshape(a, {-1, a.length(-1)}), b), shape);
    return routine(MatrixProduct(), {{type, shape}}, {astype(a, type), astype(b, type)})[0];
}

// The greatest size, which is 0 if there is none, or else the least.
Array extremeSize(const Array& sizes, const Over& over, bool greatest)
{
    if (greatest && reducedCount(sizes, over) == 0)
        return sum(sizes, over);
    return greatest ? max(sizes, over) : min(sizes, over);
}

Array matrixNorm(const Array& x, double order, const std::vector<int>& axes, bool keep)
{
    const Over both(AxisList(axes.begin(), axes.end()), keep);
    const double kind = std::fabs(order);
    if (kind == 1 || kind == INFINITY)
        return extremeSize(sum(abs(x), {axes[kind != 1], true}), both, order > 0);
    if (kind != 2)
        throw InputError(fmt::format("a matrix has no norm of order {}", order),
                         "Use 1, 2, inf, their negatives or none.");
    Shape shape = x.shape();
    shape[axes[0]] = shape[axes[1]] = 1;
    const Array extreme = extremeSize(svdvals(withAxesLast(x, axes)), -1, order > 0);
    return keep ? reshape(extreme, shape) : extreme;
}

// The sizes are divided by that which counts most, so that no power leaves the range.
Array vectorNorm(const Array& sizes, double order, const Over& over)
{
    if (order == 1)
        return sum(sizes, over);
    if (sizes.size() == 0)
        return pow(sum(sizes, over), 1 / order);
    const Array leading = extremeSize(sizes, {over.axes, true}, order > 0);
    const Array unit = where(isfinite(leading) & (leading > 0), leading, 1);
    const Array relative = pow(sum(pow(sizes / unit, order), over), 1 / order);
    return relative * reshape(unit, relative.shape());
}

} // namespace

Array matmul(const Array& a, const Array& b)
{
    if (a.rank() == 0 || b.rank() == 0 || a.length(-1) != b.length(b.rank() == 1 ? 0 : -2))
        throw InputError("shapes " + describe(a.shape()) + " and " + describe(b.shape()) +
                             " do not match for a matrix product",
                         "The first needs as many columns as the second has rows.");
    Array result =
        productOfMatrices(a.rank() == 1 ? expandDims(a, 0) : a, b.rank() == 1 ? expandDims(b, 1) : b);
    if (a.rank() == 1)
        result = squeeze(result, AxisList{-2});
    return b.rank() == 1 ? squeeze(result, AxisList{-1}) : result;
}

Array dot(const Array& a, const Array& b)
{
    if (a.rank() == 0 || b.rank() == 0)
        return a * b;
    if (a.rank() == 1 || b.rank() <= 2 || a.length(-1) != b.length(-2))
        return matmul(a, b);
    // Every row of a meets every column of b, so the two batches do not broadcast but follow each other.
    const Array columns = moveaxis(b, -2, 0);
    const Shape across(columns.shape().begin() + 1, columns.shape().end());
    Shape shape(a.shape().begin(), a.shape().end() - 1);
    shape.insert(shape.end(), across.begin(), across.end());
    return reshape(matmul(a, reshape(columns, {b.length(-2), elementCount(across)})), shape);
}

Array outer(const Array& a, const Array& b)
{
    return expandDims(ravel(a), 1) * ravel(b);
}

Array cross(const Array& a, const Array& b)
{
    if (a.rank() > 0 && b.rank() > 0 && a.length(-1) == 2 && b.length(-1) == 2)
        return a(Ellipsis(), 0) * b(Ellipsis(), 1) - a(Ellipsis(), 1) * b(Ellipsis(), 0);
    if (a.rank() == 0 || b.rank() == 0 || a.length(-1) != 3 || b.length(-1) != 3)
        throw InputError("cross takes two vectors of length 2 or 3, not shapes " + describe(a.shape()) +
                         " and " + describe(b.shape()));
    return roll(a, -1, -1) * roll(b, 1, -1) - roll(a, 1, -1) * roll(b, -1, -1);
}

Array trace(const Array& a)
{
    return sum(diagonal(a), -1);
}

Array norm(const Array& x, std::optional<double> order, const Over& over)
{
    const Array values = inexact(x);
    const std::vector<int> axes = axesOf(over.axes, x.rank());
    if (!order || (order == 2 && axes.size() == 1))
        return measured(Measure::Length, x, over, 1);
    if (axes.size() == 2)
        return matrixNorm(values, *order, axes, over.keep);
    if (axes.size() != 1)
        throw InputError("a norm with an order takes one axis or two", "Name them with axis=.");
    if (std::isinf(*order))
        return extremeSize(abs(values), over, *order > 0);
    if (*order == 0)
        return astype(sum(values != 0, over), dtypeOf(partOf(values.dtype())));
    return vectorNorm(abs(values), *order, over);
}

} // namespace tessera::array
