#include "core/array/ops/counting.h"

#include "core/array/graph/trace.h"
#include "core/array/ops/algorithms.h"
#include "core/array/ops/checks.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/reductions.h"
#include "core/array/ops/scatter.h"
#include "core/array/ops/views.h"
#include "core/base/error.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::array {
namespace {

// The members of a batch must agree on a length, so there the caller's has to do.
std::int64_t binsFor(const Array& ids, std::int64_t leastLength)
{
    if (ids.size() == 0)
        return leastLength;
    const std::optional<Array> highest = decided(max(ids));
    if (!highest)
        return leastLength;
    return std::max(leastLength, elementCount({highest->integer()}) + 1);
}

// Along the last axis. Sorting the reversed line and reversing the answer keeps equal elements in their
// order.
Array fallingOrder(const Array& lines)
{
    const AxisList last{-1};
    return lines.length(-1) - 1 - flip(argsort(flip(lines, last)), last);
}

} // namespace

Array bincount(const Array& x, const std::optional<Array>& weights, std::int64_t leastLength)
{
    if (x.rank() != 1)
        throw InputError("bincount counts in a vector, not in shape " + describe(x.shape()),
                         "Flatten it with ravel.");
    if (weights && weights->shape() != x.shape())
        throw InputError(fmt::format("weights of shape {} do not suit a vector of length {}",
                                     describe(weights->shape()), x.size()),
                         "Give one weight for each element.");
    if (leastLength < 0)
        throw InputError("minlength cannot be negative", "Give 0 or more.");
    requireReal(commonType({x, weights.value_or(0)}), "bincount");

    const Array whole = checked(x, (x >= 0) & (x == floor(x)), "bincount counts whole numbers from 0 up",
                                "For other numbers, use histogram or unique.");
    Array ids = fitted(whole, DType::I64);
    const std::int64_t bins = binsFor(ids, leastLength);
    ids = checked(ids, ids < bins, "under vmap, each number that bincount counts must be below minlength",
                  "Raise minlength.");
    if (weights)
        return scatteredBack(astype(*weights, commonType({*weights, zeros({1})})), ids, {bins});
    return diff(searchsorted(sort(ids), positions({bins + 1})));
}

Ranking topk(const Array& x, std::int64_t k, std::int64_t axis, bool largest)
{
    const Array lines = moveaxis(x, axis, -1);
    const std::int64_t length = lines.length(-1);
    if (k < 0 || k > length)
        throw InputError(fmt::format("topk cannot take {} of {} elements", k, length),
                         fmt::format("Give a k from 0 to {}.", length));
    const Array indices = sliceAlong(largest ? fallingOrder(lines) : argsort(lines), -1, {.stop = k});
    Shape starts = lines.shape();
    starts.back() = 1;
    const Array values = elementsAt(lines, positions(starts) * length + indices);
    return {moveaxis(values, -1, axis), moveaxis(indices, -1, axis)};
}

} // namespace tessera::array
