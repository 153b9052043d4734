#pragma once

#include "core/base/files.h"
#include "core/io/array/arrays.h"

namespace tessera::io {

bool looksLikePng(std::string_view bytes);

/// The stored samples as f64 from 0 to 1, of shape (h, w), (h, w, 3) or (h, w, 4), marked as a picture.
/// `path` is for messages.
HostArray parsePng(const std::filesystem::path& path, std::string_view bytes, const Progress& progress);

/// Eight bits a sample. Throws InputError for an array that is no picture. Returns notes on the scaling.
std::vector<std::string> writePng(const std::filesystem::path& path, Output& output, const HostArray& array,
                                  const Progress& progress);

} // namespace tessera::io
