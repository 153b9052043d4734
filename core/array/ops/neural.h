#pragma once

#include "core/array/ops/reductions.h"

#include <optional>

/// The parts of a neural network.
namespace tessera::array {

/// maximum(x, 0).
Array relu(const Array& x);
/// 1 / (1 + exp(-x)).
Array sigmoid(const Array& x);
/// exp(x) / sum(exp(x)), and its logarithm, without overflow.
Array softmax(const Array& x, const Over& over = -1);
Array logSoftmax(const Array& x, const Over& over = -1);

/// A new last axis, with 1 at each label and 0 elsewhere.
Array oneHot(const Array& labels, std::int64_t classes);

/// Cross-correlation, as in PyTorch. x is (batch, in, height, width) and the weights (out, in, rows,
/// columns); x may lack the batch, and both may be plain matrices. The padding is zeros on each side.
Array conv2d(const Array& x, const Array& weights, const std::optional<Array>& bias = {},
             std::int64_t stride = 1, std::int64_t padding = 0);

/// Over square windows of the last two axes, which lie side by side unless there is a stride.
Array maxPool(const Array& x, std::int64_t size, std::optional<std::int64_t> stride = {});
Array avgPool(const Array& x, std::int64_t size, std::optional<std::int64_t> stride = {});

} // namespace tessera::array
