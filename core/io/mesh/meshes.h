#pragma once

#include "core/base/progress.h"
#include "core/io/table/table_options.h"
#include "core/mesh/mesh.h"

#include <filesystem>

namespace tessera::io {

/// How well a mesh's simplices, taken without its curved cells, stand for the cells of its file.
enum class Fit {
    SameBody,
    SameVolume, // some outer faces are warped
    Tangled,    // some solid cell is too thin, for its warp, to be split into tetrahedra
    Curved      // some second-order cell is not straight
};

/// A value for each record of a file, which is mostly a cell.
struct CellColumn {
    std::string name;
    std::vector<double> values{};     // NaN, or absent from the end, where a record has none
    std::vector<std::string> texts{}; // if there are any, each value is a position among them
};

/// The groups of a file's cells, and the data that it gives for them.
struct CellData {
    std::vector<CellColumn> columns{};
    std::vector<std::uint32_t> records{}; // of each simplex
    std::vector<std::string> notes{};     // what was left out of them
};

struct LoadedMesh {
    mesh::Mesh mesh;
    std::vector<std::string> notes{}; // what was assumed or left out
    Fit fit = Fit::SameBody;
    CellData cellData{};
    std::vector<CellColumn> pointData{}; // whose records are the mesh's points
};

/// Data at points can be most of a file, and only a picture has a use for it.
enum class PointData { Skip, Keep };

/// The extensions of the mesh formats, each with its dot.
std::vector<std::string> meshExtensions();

/// Whether the extension or the first bytes are those of a mesh format. Never throws.
bool looksLikeMeshFile(const std::filesystem::path& path);

/// The other files that reading this one reads, such as TetGen's second file; those that exist. Never throws.
std::vector<std::filesystem::path> companionsOf(const std::filesystem::path& path);

/// Reads a mesh file's cells of the highest dimension, split into simplices, or else whatever
/// readSimplices() takes, to which `dimension` and `options` are passed. There is a simplex or more, every
/// coordinate is finite, and nothing is welded. Throws FileError or ParseError.
LoadedMesh readMesh(const std::filesystem::path& path, int dimension = 0, const Progress& progress = {},
                    const TableOptions& options = {}, PointData pointData = PointData::Skip);

} // namespace tessera::io
