#pragma once

#include "core/base/files.h"
#include "core/io/matrix/matrices.h"
#include "core/io/table/array_table.h"

namespace tessera::io {

/// The matrix of a table whose header names a row, a column and a value, or nothing for another table.
/// `path` is for messages.
std::optional<LoadedMatrix> parseTripletTable(const std::filesystem::path& path, std::string_view text,
                                              const Progress& progress, const TableOptions& options);

/// The matrix of a table's numbers: triplets if they can hardly be anything else, and otherwise dense.
/// Throws ParseError for a few rows that could well be either, unless `triplets` says which.
LoadedMatrix matrixOfBareTable(const std::filesystem::path& path, MatrixTable bare,
                               std::optional<bool> triplets);

/// Zero-based triplets below a header. A comment gives the size and the base if the entries do not show them.
void writeTripletTable(Output& output, const sparse::Matrix& matrix, const Progress& progress);

} // namespace tessera::io
