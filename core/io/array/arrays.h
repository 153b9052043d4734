#pragma once

#include "core/base/host_array.h"
#include "core/base/progress.h"
#include "core/io/table/table_options.h"

#include <filesystem>

/// Whole arrays, from and to files and text.
namespace tessera::io {

struct LoadedArray {
    HostArray array;
    std::vector<std::string> notes{}; // what was assumed or left out
};

/// Reads .npy, .npz, .mat, Matrix Market, PNG, JSON or a text table, whichever the contents are, and perhaps
/// compressed or in an archive. Of a file with several arrays, it takes the one that the path names, as in
/// data.npz:x, or else the one called `name`. Throws FileError, ParseError or LimitError.
LoadedArray readArray(const std::filesystem::path& path, const Progress& progress = {},
                      const TableOptions& options = {}, const std::string& name = {});
/// The same for bytes in memory. `path` is for messages.
LoadedArray parseArray(const std::filesystem::path& path, std::string_view bytes,
                       const Progress& progress = {}, const TableOptions& options = {});

/// Throws InputError unless the name ends in .csv, .npy, .png or .json.
void checkArrayExtension(const std::filesystem::path& path);

/// Writes the format that the extension names, whole or not at all. Returns notes on what was assumed.
std::vector<std::string> writeArray(const std::filesystem::path& path, const HostArray& array,
                                    const Progress& progress = {});

} // namespace tessera::io
