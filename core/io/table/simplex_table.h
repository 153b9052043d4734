#pragma once

#include "core/io/simplices.h"
#include "core/io/table/table_options.h"

namespace tessera::io {

/// A table with a simplex or a vertex in each row. `dimension` is 0 unless the user gave one.
LoadedSimplices parseSimplexTable(const std::filesystem::path& path, std::string_view text, int dimension,
                                  const Progress& progress, const TableOptions& options = {});

} // namespace tessera::io
