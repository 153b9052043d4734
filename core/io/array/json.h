#pragma once

#include "core/base/host_array.h"
#include "core/base/progress.h"
#include "core/io/array/dense_array.h"

#include <filesystem>
#include <string_view>

namespace tessera::io {

bool looksLikeJson(std::string_view text);

/// Evenly nested lists of numbers. `path` is for messages.
DenseArray parseJsonArray(const std::filesystem::path& path, std::string_view text);

/// Nested lists, in the type that NumPy would give them, or the object that printArrayAsJson() writes.
/// Python's bare NaN and Infinity are numbers.
HostArray parseTypedJson(const std::filesystem::path& path, std::string_view text, const Progress& progress);

} // namespace tessera::io
