#pragma once

#include "core/array/ops/views.h"

/// Reductions, fused with what feeds them. Their order depends on the shape alone, so it is the same on
/// every device and for any number of threads.
namespace tessera::array {

/// Which axes a reduction takes, all by default, and whether they stay with length 1.
struct Over {
    Over(std::optional<AxisList> which = {}, bool keepDims = false) : axes(std::move(which)), keep(keepDims)
    {
    }
    Over(std::int64_t axis, bool keepDims = false) : Over(AxisList{axis}, keepDims) {}

    std::optional<AxisList> axes;
    bool keep;
};

/// Bools and integers add and multiply as i64.
Array sum(const Array& x, const Over& over = {});
Array prod(const Array& x, const Over& over = {});

/// NaN wins. Throws InputError if there is nothing to choose from.
Array min(const Array& x, const Over& over = {});
Array max(const Array& x, const Over& over = {});

/// Whether some element, or each, is not zero.
Array any(const Array& x, const Over& over = {});
Array all(const Array& x, const Over& over = {});

/// The first such place along one axis, or in row-major order.
Array argmin(const Array& x, const Over& over = {});
Array argmax(const Array& x, const Over& over = {});

/// How many elements go into each result.
std::int64_t reducedCount(const Array& x, const Over& over);

/// The shape of the result.
Shape reducedShape(const Array& x, const Over& over);

using Reduction = kernel::Folding;

/// Reduces the first `axes` axes in one loop for each result, which suits the taps of a filter.
Array reduceLeading(const Array& x, int axes, Reduction reduction);

struct ReduceOptions {
    std::optional<std::int64_t> axis{}; // all the elements in row-major order if empty
    bool associative = false;           // lets parts run side by side; the operands still keep their order
};

/// f(...f(f(initial, x[0]), x[1])..., x[n - 1]), for an element-wise f. The initial value is used once.
Array reduce(const std::function<Array(const Array&, const Array&)>& f, const Array& x,
             const std::optional<Array>& initial = {}, const ReduceOptions& options = {});

} // namespace tessera::array
