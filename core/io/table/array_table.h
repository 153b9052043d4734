#pragma once

#include "core/base/files.h"
#include "core/io/archive/unpacking.h"
#include "core/io/array/arrays.h"

namespace tessera::io {

/// The numbers of a text table, without its header and labels. `path` is for messages.
LoadedArray parseArrayTable(const std::filesystem::path& path, std::string_view text,
                            const Progress& progress, const TableOptions& options,
                            Wanted::Kind purpose = Wanted::Kind::Array);

struct MatrixTable {
    LoadedArray loaded;
    bool hasHeader = false;
};

/// The same, with two axes even if it has a single row or column.
MatrixTable parseMatrixTable(const std::filesystem::path& path, std::string_view text,
                             const Progress& progress, const TableOptions& options);

/// CSV without a header or labels. Throws InputError for more than two axes. Returns notes.
std::vector<std::string> writeArrayTable(const std::filesystem::path& path, Output& output,
                                         const HostArray& array, const Progress& progress);

} // namespace tessera::io
