#pragma once

#include "core/base/progress.h"
#include "core/base/simplex_set.h"
#include "core/io/table/table_options.h"

#include <filesystem>
#include <string_view>

namespace tessera::io {

struct LoadedSimplices {
    SimplexSet simplices;
    std::vector<std::string> notes; // assumptions that the user should hear of
};

/// Reads a .npy, .npz, .mat or JSON file, a mesh or a text table, perhaps packed; the contents decide which.
/// `dimension` settles a table without a header, and is 0 otherwise. Throws FileError or ParseError.
LoadedSimplices readSimplices(const std::filesystem::path& path, int dimension = 0,
                              const Progress& progress = {}, const TableOptions& options = {});

/// The same for bytes in memory. `path` is for messages.
LoadedSimplices parseSimplices(const std::filesystem::path& path, std::string_view bytes, int dimension = 0,
                               const Progress& progress = {}, const TableOptions& options = {});

/// Reads only the simplices from `first` up to `second` of the pair that `part` gives for their total. That
/// takes a large .npy file with many of them in row-major order, and gives nothing for any other.
std::optional<SimplexSet>
readExcerpt(const std::filesystem::path& path, int dimension,
            const std::function<std::pair<std::size_t, std::size_t>(std::size_t total)>& part,
            const Progress& progress = {});

struct PlainFile;

/// The same for a file that is unpacked already.
LoadedSimplices parseSimplices(const PlainFile& file, int dimension, const Progress& progress,
                               const TableOptions& options);

} // namespace tessera::io
