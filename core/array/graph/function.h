#pragma once

#include "core/array/graph/array.h"

#include <functional>

namespace tessera::array {

/// A function that is traced: it is called on placeholders, any number of times, and so must do nothing but
/// return its results.
using ArrayFunction = std::function<Arrays(const Arrays&)>;

} // namespace tessera::array
