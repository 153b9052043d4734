#pragma once

#include "core/io/mesh/meshes.h"
#include "core/io/mesh/scanner.h"
#include "core/io/simplices.h"

#include <optional>

namespace tessera::io::meshfile {

/// The mesh in these bytes, or nothing if neither they nor the extension are a mesh format's. Only TetGen's
/// other file is read from the disk. `dimension` is 0 or the mesh's; 2 also drops a z that is zero
/// throughout.
std::optional<LoadedMesh> parse(const std::filesystem::path& path, std::string_view bytes, int dimension,
                                const Progress& progress, PointData pointData = PointData::Skip);

/// The simplices of a mesh, each with its own coordinates. Throws ParseError if they cannot stand for its
/// cells.
LoadedSimplices simplicesOf(const std::filesystem::path& path, LoadedMesh loaded);

/// The start of a file, by which its format is known.
struct Head {
    std::string_view bytes;
    std::uintmax_t fileSize;
    std::string_view firstWord; // after any comments
    std::string_view secondWord;
};

/// A format is one of these in a file of its own, and an entry in the table of formats.cpp.
struct Format {
    std::string_view extensions; // with blanks between
    bool (*recognises)(const Head& head);
    LoadedMesh (*read)(Scanner& in); // which is at the start of the file
};

/// Whether a file of `size` bytes that starts with `head` is as long as a binary STL file says it is.
bool hasStlSize(std::string_view head, std::uintmax_t size);

} // namespace tessera::io::meshfile
