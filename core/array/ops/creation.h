#pragma once

#include "core/array/graph/array.h"

#include <optional>

/// New arrays. They take no memory until something needs them stored.
namespace tessera::array {

/// Zeros, ones, and ones on a diagonal. Without a type, these are in the engine's precision.
Array zeros(const Shape& shape, std::optional<DType> type = {});
Array ones(const Shape& shape, std::optional<DType> type = {});
Array eye(std::int64_t rows, std::optional<std::int64_t> columns = {}, std::int64_t diagonal = 0);

/// The value, broadcast to the shape.
Array full(const Shape& shape, const Array& value);

/// From `start` up to, and without, `stop`. Integers if all the arguments are.
Array arange(const Array& stop);
Array arange(const Array& start, const Array& stop, const Array& step = 1);

/// Evenly spaced reals, of which the last is `stop` if `endpoint` is set.
Array linspace(const Array& start, const Array& stop, std::int64_t count = 50, bool endpoint = true);

/// Each element's row-major position.
Array positions(const Shape& shape);

/// Each element's place along one axis.
Array coordinates(const Shape& shape, int axis);

/// Each vector along an axis of its own. With `matrixOrder` false, the first two change places.
std::vector<Array> meshgrid(const std::vector<Array>& vectors, bool matrixOrder = false);

/// A copy of the elements, as a vector or in row-major order.
template <class T>
Array asarray(const std::vector<T>& elements)
{
    return HostArray::of(elements);
}

template <class T>
Array asarray(const std::vector<T>& elements, const Shape& shape)
{
    return HostArray::of(elements, shape);
}

} // namespace tessera::array
