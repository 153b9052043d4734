#pragma once

#include <span>

namespace tessera {

/// As fast as memory can be read.
bool allFinite(std::span<const double> values);
bool allFinite(std::span<const float> values);

} // namespace tessera
