#pragma once

#include "core/array/graph/array.h"

#include <optional>
#include <tuple>

/// The same elements in other places. Nothing here copies.
namespace tessera::array {

/// Axes, each of which may be counted from the end.
using AxisList = std::vector<std::int64_t>;

/// The place along one axis of a source: the offset, plus each term's step times the place along the
/// view's axis.
struct AxisMap {
    struct Term {
        int axis;
        std::int64_t step = 1;

        auto attributes() const { return std::tie(axis, step); }
    };
    std::vector<Term> terms{};
    std::optional<std::int64_t> offset{};

    auto attributes() const { return std::tie(terms, offset); }
};

/// There is one map for each axis of x, and all of them must stay within it.
Array view(const Array& x, Shape shape, std::vector<AxisMap> maps);

/// x with `part` in the place of such a view, each of whose maps has one term at most, with an axis of its
/// own.
Array withViewReplaced(const Array& x, std::vector<AxisMap> maps, const Array& part);

/// The same elements in row-major order. One length may be -1.
Array reshape(const Array& x, Shape shape);
/// The elements as a vector, in row-major order.
Array ravel(const Array& x);
/// Repeats x along new first axes and along those of length 1.
Array broadcastTo(const Array& x, const Shape& shape);

/// Reverses the axes if none are given.
Array transpose(const Array& x, const std::optional<AxisList>& axes = {});
/// Two axes change places.
Array swapaxes(const Array& x, std::int64_t first, std::int64_t second);
/// One axis moves, and the others keep their order.
Array moveaxis(const Array& x, std::int64_t from, std::int64_t to);
/// A new axis of length 1.
Array expandDims(const Array& x, std::int64_t axis);

/// Drops axes of length 1, and reverses axes. These take every axis that they can if none are given.
Array squeeze(const Array& x, const std::optional<AxisList>& axes = {});
Array flip(const Array& x, const std::optional<AxisList>& axes = {});

/// A slice along one axis, and all of the others.
Array sliceAlong(const Array& x, std::int64_t axis, const Slice& slice);
/// The layers along an axis, each without that axis.
std::vector<Array> unstack(const Array& x, std::int64_t axis = 0);

/// Moves axes, which count from 0, behind the others in the order given.
Array withAxesLast(const Array& x, const std::vector<int>& axes);

/// The elements whose column is `offset` past their row, along a new last axis.
Array diagonal(const Array& x, std::int64_t offset = 0, std::int64_t rows = -2, std::int64_t columns = -1);

/// Every window of the given size that lies within x. The result has the window's axes, and then as many
/// for where it starts, `strides` apart.
Array windows(const Array& x, const Shape& size, const Shape& strides = {});

/// The positions of the axes, or all of them if none are given. Throws InputError if one comes twice.
std::vector<int> axesOf(const std::optional<AxisList>& axes, int rank);

} // namespace tessera::array
