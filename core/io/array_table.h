#pragma once

#include "core/io/arrays.h"

namespace tessera::io {

/// The numbers of a text table, without its header and labels. `path` is for messages.
LoadedArray parseArrayTable(const std::filesystem::path& path, std::string_view text,
                            const Progress& progress);

/// CSV without a header or labels. Throws InputError for more than two axes. Returns notes.
std::vector<std::string> writeArrayTable(const std::filesystem::path& path, Output& output,
                                         const HostArray& array, const Progress& progress);

} // namespace tessera::io
