// The products and norms of linalg.h.

#include "core/array/assembly.h"
#include "core/array/elementwise.h"
#include "core/array/library.h"
#include "core/array/linalg.h"
#include "core/array/measures.h"
#include "core/array/node.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

Shape batchOf(const Array& x)
{
    return {x.shape().begin(), x.shape().end() - 2};
}

Array productOfMatrices(const Array& a, const Array& b)
{
    constexpr std::int64_t small = 8; // a kernel beats a library's overhead for each matrix
    const Shape batch = broadcastShape(batchOf(a), batchOf(b));
    const DType type = commonType({a, b});
    const std::int64_t rows = a.length(-2);
    const std::int64_t inner = a.length(-1);
    const std::int64_t columns = b.length(-1);
    if (!isInexact(type) || std::max({rows, inner, columns}) <= small || rows * columns == 1 ||
        a.size() == 0 || b.size() == 0) {
        const Array terms = expandDims(a, -1) * expandDims(b, -3);
        return type == DType::Bool ? any(terms, -2) : astype(sum(terms, -2), type);
    }

    const auto shaped = [&](std::int64_t height, std::int64_t width) {
        Shape shape = batch;
        shape.insert(shape.end(), {height, width});
        return shape;
    };
    const auto isOne = [](const Array& x) { return elementCount(batchOf(x)) == 1; };
    const auto factor = [&](const Array& x) {
        return bufferOf(astype(isOne(x) ? x : broadcastTo(x, shaped(x.length(-2), x.length(-1))), type));
    };
    // Row-major A B is column-major B A.
    const Product product{{type, elementCount(batch), columns, rows}, inner, isOne(b), isOne(a)};
    const std::shared_ptr<Engine> engine = engineOf({a, b});
    const Buffer left = factor(b);
    const Buffer right = factor(a);
    const Shape shape = shaped(rows, columns);
    const Buffer result = engine->allocate(type, shape);
    engine->call("matmul", static_cast<double>(elementCount(shape)) * static_cast<double>(inner),
                 [&](Routines& routines) { return routines.multiply(product, left, right, result); });
    return derivedFrom({a, b}, storedOn(engine, type, shape, {result}));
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
    if (a.rank() == 0 || b.rank() == 0 || a.length(-1) != 3 || b.length(-1) != 3)
        throw InputError("cross takes vectors of length 3, not shapes " + describe(a.shape()) + " and " +
                         describe(b.shape()));
    return roll(a, -1, -1) * roll(b, 1, -1) - roll(a, 1, -1) * roll(b, -1, -1);
}

Array trace(const Array& a)
{
    return sum(diagonal(a), -1);
}

Array norm(const Array& x, std::optional<double> order, const Over& over)
{
    const Array values = astype(x, inexactType({asarray(x)}));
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
