#pragma once

#include "core/base/files.h"
#include "core/io/matrix/matrices.h"

namespace tessera::io {

/// Whether the comments that the text starts with include the banner.
bool looksLikeMatrixMarket(std::string_view text);

/// Any form of Matrix Market, even without a banner. `path` is for messages.
LoadedMatrix parseMatrixMarket(const std::filesystem::path& path, std::string_view text,
                               const Progress& progress);

/// The coordinate form.
void writeMatrixMarket(Output& output, const sparse::Matrix& matrix, const Progress& progress);

/// The array form, for one or two axes.
void writeMatrixMarket(Output& output, const HostArray& array, const Progress& progress);

/// A line for each entry: its row and column, counted from `base`, and its value in one or two parts.
void writeEntryLines(Output& output, const sparse::Matrix& matrix, int base, char separator,
                     const Progress& progress);

} // namespace tessera::io
