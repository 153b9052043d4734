#pragma once

#include "core/io/mesh/scanner.h"
#include "core/io/meshes.h"
#include "core/io/simplices.h"

#include <optional>

namespace tessera::io::meshfile {

/// The mesh in these bytes, or nothing if neither they nor the extension are a mesh format's. Only TetGen's
/// other file is read from the disk. `dimension` is 0 or the mesh's; 2 also drops a z that is zero
/// throughout.
std::optional<LoadedMesh> parse(const std::filesystem::path& path, std::string_view bytes, int dimension,
                                const Progress& progress);

/// The simplices of a mesh, each with its own coordinates. Throws ParseError if they cannot stand for its
/// cells.
LoadedSimplices simplicesOf(const std::filesystem::path& path, LoadedMesh loaded);

/// Whether a file of `size` bytes that starts with `head` is as long as a binary STL file says it is.
bool hasStlSize(std::string_view head, std::uintmax_t size);

/// Such as OFF, COFF or STCNOFF, perhaps with the first count joined to it.
bool isOffHeader(std::string_view word);

/// Each takes a scanner at the start of its file.
LoadedMesh readGmsh(Scanner& in);
LoadedMesh readMedit(Scanner& in);
LoadedMesh readObj(Scanner& in);
LoadedMesh readOff(Scanner& in);
LoadedMesh readPly(Scanner& in);
LoadedMesh readStl(Scanner& in);
LoadedMesh readTetgen(Scanner& in);
LoadedMesh readVtk(Scanner& in);
LoadedMesh readVtkXml(Scanner& in);

} // namespace tessera::io::meshfile
