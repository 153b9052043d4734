#pragma once

#include "core/array/ops/views.h"

#include <tuple>

/// Arrays put together from others, or from parts of one.
namespace tessera::array {

/// Joins the parts along an axis that they have.
Array concatenate(const std::vector<Array>& parts, std::int64_t axis = 0);
/// Joins parts of one shape along a new axis.
Array stack(const std::vector<Array>& parts, std::int64_t axis = 0);

/// Shifts the elements, which come round at the end. Without an axis, the array rolls in row-major order.
Array roll(const Array& x, std::int64_t shift, std::optional<std::int64_t> axis = {});

/// As NumPy names them. For a b c: Edge a a | a b c, Reflect c b | a b c, Symmetric b a | a b c.
enum class Padding { Constant, Edge, Reflect, Symmetric, Wrap };

struct Margin {
    std::int64_t before = 0;
    std::int64_t after = 0;

    auto attributes() const { return std::tie(before, after); }
};

/// Adds elements round the array. There is one margin for each axis, or one for all.
Array pad(const Array& x, std::vector<Margin> margins, Padding mode = Padding::Constant,
          const Array& value = 0);

/// Repeats the whole array so often along each axis.
Array tile(const Array& x, Shape counts);

/// Repeats each element. Without an axis, the result is flat.
Array repeat(const Array& x, std::int64_t count, std::optional<std::int64_t> axis = {});

/// Zeros above, or below, a diagonal of the last two axes.
Array tril(const Array& x, std::int64_t diagonal = 0);
Array triu(const Array& x, std::int64_t diagonal = 0);

/// A matrix's diagonal, or the matrix that has a vector there. A positive offset lies above the main one.
Array diag(const Array& x, std::int64_t offset = 0);

} // namespace tessera::array
