#pragma once

#include "core/io/arrays.h"

#include <optional>

namespace tessera::io {

/// The numbers of a text table, without its header and labels. `path` is for messages.
LoadedArray parseArrayTable(const std::filesystem::path& path, std::string_view text,
                            const Progress& progress);

/// The same, with two axes even if it has a single row or column.
LoadedArray parseMatrixTable(const std::filesystem::path& path, std::string_view text,
                             const Progress& progress);

/// Whether parseArray() takes the file for a table, since it is in none of the other formats.
bool isArrayTable(const std::filesystem::path& path, std::string_view bytes);

/// 2j, 1+2j or (1+2j).
std::optional<std::complex<double>> parseComplex(std::string_view cell);

/// CSV without a header or labels. Throws InputError for more than two axes. Returns notes.
std::vector<std::string> writeArrayTable(const std::filesystem::path& path, Output& output,
                                         const HostArray& array, const Progress& progress);

} // namespace tessera::io
