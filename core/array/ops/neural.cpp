#include "core/array/ops/neural.h"

#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/operation.h"
#include "core/array/ops/reductions.h"

namespace tessera::array {
namespace {

Array pooled(const Array& x, std::int64_t size, std::optional<std::int64_t> stride, Reduction reduction)
{
    if (x.rank() < 2)
        throw InputError("pooling needs rows and columns, not shape " + describe(x.shape()));
    requireReal(x.dtype(), "pooling");
    Shape window(x.rank() - 2, 1);
    Shape strides = window;
    window.resize(x.rank(), size);
    strides.resize(x.rank(), stride.value_or(size));
    return reduceLeading(windows(x, window, strides), x.rank(), reduction);
}

// The patches have the axes (1, in, rows, columns, batch, 1, height, width).
Array filteredTermByTerm(const Array& patches, const Array& weights)
{
    const Array filters =
        moveaxis(weights, 0, -1)(NewAxis(), Ellipsis(), NewAxis(), Slice{}, NewAxis(), NewAxis());
    return reduceLeading(patches * filters, 4, Reduction::Sum);
}

// Copying the patches out takes memory, and pays where many filters share them.
bool suitsAProduct(const Array& patches, const Array& weights)
{
    constexpr std::int64_t fewestFilters = 8;
    constexpr std::int64_t mostElements = 1 << 27;
    return weights.length(0) >= fewestFilters && patches.size() > 0 && patches.size() <= mostElements;
}

// Each filter is a row, and each patch of a picture a column.
Array filteredByProduct(const Array& patches, const Array& weights)
{
    const std::int64_t batch = patches.length(4);
    const std::int64_t filters = weights.length(0);
    const Array columns = reshape(moveaxis(patches, 4, 0), {batch, weights.size() / filters, -1});
    return reshape(matmul(reshape(weights, {filters, -1}), columns),
                   {batch, filters, patches.length(-2), patches.length(-1)});
}

} // namespace

Array relu(const Array& x)
{
    return maximum(x, 0);
}

Array sigmoid(const Array& x)
{
    requireReal(x.dtype(), "sigmoid");
    const Array decay = exp(where(x < 0, x, -x)); // unlike abs, this leaves no corner at 0
    return where(x < 0, decay, 1) / (1 + decay);
}

Array softmax(const Array& x, const Over& over)
{
    const Array values = astype(x, inexactType({x})); // a difference of integers could wrap around
    const Array powers = exp(values - heldFixed(max(values, {over.axes, true})));
    return powers / sum(powers, {over.axes, true});
}

Array logSoftmax(const Array& x, const Over& over)
{
    const Array values = astype(x, inexactType({x}));
    const Array greatest = heldFixed(max(values, {over.axes, true}));
    const Array shifted = values - where(isfinite(greatest), greatest, 0);
    return shifted - log(sum(exp(shifted), {over.axes, true}));
}

Array oneHot(const Array& labels, std::int64_t classes)
{
    return eye(classes)[labels.dtype() == DType::Bool ? astype(labels, DType::I64) : labels];
}

Array conv2d(const Array& x, const Array& weights, const std::optional<Array>& bias, std::int64_t stride,
             std::int64_t padding)
{
    if (x.rank() == 2 && weights.rank() == 2)
        return squeeze(conv2d(expandDims(x, 0), weights(NewAxis(), NewAxis()), bias, stride, padding),
                       AxisList{0});
    if ((x.rank() != 3 && x.rank() != 4) || weights.rank() != 4 || weights.length(1) != x.length(-3))
        throw InputError("shapes " + describe(x.shape()) + " and " + describe(weights.shape()) +
                             " do not match for conv2d",
                         "Give (batch, in, height, width) and (out, in, rows, columns).");
    if (x.rank() == 3)
        return squeeze(conv2d(expandDims(x, 0), weights, bias, stride, padding), AxisList{0});

    const Array padded =
        pad(astype(x, inexactType({x, weights})), {{}, {}, {padding, padding}, {padding, padding}});
    const Shape window{1, weights.length(1), weights.length(2), weights.length(3)};
    const Array patches = windows(padded, window, {1, 1, stride, stride});
    const Array result = suitsAProduct(patches, weights) ? filteredByProduct(patches, weights)
                                                         : filteredTermByTerm(patches, weights);
    return bias ? result + reshape(*bias, {-1, 1, 1}) : result;
}

Array maxPool(const Array& x, std::int64_t size, std::optional<std::int64_t> stride)
{
    return pooled(x, size, stride, Reduction::Maximum);
}

Array avgPool(const Array& x, std::int64_t size, std::optional<std::int64_t> stride)
{
    return pooled(astype(x, inexactType({x})), size, stride, Reduction::Sum) / (Array(size) * size);
}

} // namespace tessera::array
