#pragma once

#include "core/io/dense_array.h"

#include <filesystem>
#include <string_view>

namespace tessera::io {

/// Evenly nested lists of numbers. `path` is for messages.
DenseArray parseJsonArray(const std::filesystem::path& path, std::string_view text);

} // namespace tessera::io
