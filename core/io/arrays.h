#pragma once

#include "core/base/files.h"
#include "core/base/host_array.h"
#include "core/base/progress.h"
#include "core/io/table_options.h"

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
LoadedArray parseArray(const std::filesystem::path& path, std::string_view bytes,
                       const Progress& progress = {}, const TableOptions& options = {});

/// Throws InputError unless the name ends in .csv, .npy, .png or .json.
void checkArrayExtension(const std::filesystem::path& path);

/// Writes the format that the extension names, whole or not at all. Returns notes on what was assumed.
std::vector<std::string> writeArray(const std::filesystem::path& path, const HostArray& array,
                                    const Progress& progress = {});

/// The element at a row-major position, as printArray() writes it.
std::string formatElement(const HostArray& array, std::int64_t position);

/// One line of nested lists, as in [[42.0,42.0],[42.0,42.0]].
void printArray(Output& output, const HostArray& array, const Progress& progress = {});

/// One line of JSON: an object with shape, dtype and value, and then `moreMembers`, such as ,"key":1.
void printArrayAsJson(Output& output, const HostArray& array, std::string_view moreMembers = {},
                      const Progress& progress = {});

} // namespace tessera::io
