#include "core/io/mesh/formats.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/io/simplices.h"
#include "core/io/text_input.h"
#include "core/io/unpacking.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <numeric>

namespace tessera::io::meshfile {
namespace {

using MeshReader = LoadedMesh (*)(Scanner&);

constexpr std::size_t meshHeadBytes = 4096;

// A table could start with the label v too, so the first vertex must have just three numbers.
bool startsLikeObj(Scanner& in)
{
    std::string_view word = in.word();
    for (; word == "mtllib" || word == "usemtl" || word == "o" || word == "g" || word == "s";
         word = in.word())
        in.line();
    return word == "v" && parseNumber(in.wordOnLine()) && parseNumber(in.wordOnLine()) &&
           parseNumber(in.wordOnLine()) && in.atLineEnd();
}

MeshReader readerForHead(std::string_view head, std::uintmax_t size)
{
    if (hasStlSize(head, size))
        return readStl;
    const Progress none;
    Scanner in({}, head, none);
    if (isKeyword(in.rest().substr(0, 14), "# vtk DataFile"))
        return readVtk;
    if (trim(in.rest()).starts_with('<') && head.find("<VTKFile") != std::string_view::npos)
        return readVtkXml;
    in.setSyntax({.comments = true});
    const std::string_view first = in.word();
    const std::size_t start = in.mark();
    const std::string_view second = in.word();
    if (first == "ply" && (second == "format" || second == "comment"))
        return readPly;
    if (first == "$MeshFormat")
        return readGmsh;
    if (first == "MeshVersionFormatted")
        return readMedit;
    if (isOffHeader(first) && (parseCount(second) || second == "BINARY"))
        return readOff;
    if (first == "solid" && head.find("facet normal") != std::string_view::npos)
        return readStl;
    in.seek(start);
    return startsLikeObj(in) ? readObj : nullptr;
}

MeshReader readerForName(const std::filesystem::path& path)
{
    constexpr std::pair<std::string_view, MeshReader> readers[] = {{".obj", readObj},
                                                                   {".stl", readStl},
                                                                   {".ply", readPly},
                                                                   {".off", readOff},
                                                                   {".msh", readGmsh},
                                                                   {".vtk", readVtk},
                                                                   {".mesh", readMedit},
                                                                   {".node", readTetgen},
                                                                   {".ele", readTetgen},
                                                                   {".vtu", readVtkXml},
                                                                   {".vtp", readVtkXml},
                                                                   {".vts", readVtkXml},
                                                                   {".vtr", readVtkXml},
                                                                   {".vti", readVtkXml},
                                                                   // This gets its reader's advice.
                                                                   {".meshb", readMedit}};
    const std::string extension = extensionOf(path);
    for (const auto& [name, reader] : readers)
        if (name == extension)
            return reader;
    return nullptr;
}

void fitDimension(const std::filesystem::path& path, mesh::Mesh& mesh, int dimension)
{
    if (dimension == 0 || dimension == mesh.shape.dimension)
        return;
    bool flat = dimension == 2 && mesh.shape.vertices <= 3;
    const auto atZero = [&](std::size_t point) { return mesh.points[3 * point + 2] == 0; };
    flat = flat && std::ranges::all_of(mesh.cells, atZero);
    for (const mesh::CurvedCells& cells : mesh.curved)
        flat = flat && std::ranges::all_of(cells.nodes, atZero);
    if (!flat)
        throw ParseError(
            path, 0,
            fmt::format("the file has dimension {}, but --dim says {}", mesh.shape.dimension, dimension),
            "Leave --dim out.");
    const std::size_t count = mesh.pointCount();
    for (std::size_t k = 0; k < 2 * count; ++k)
        mesh.points[k] = mesh.points[k + k / 2];
    mesh.points.resize(2 * count);
    mesh.shape.dimension = 2;
}

} // namespace

std::optional<LoadedMesh> parse(const std::filesystem::path& path, std::string_view bytes, int dimension,
                                const Progress& progress)
{
    MeshReader reader = readerForHead(bytes.substr(0, meshHeadBytes), bytes.size());
    if (!reader)
        reader = readerForName(path);
    if (!reader)
        return std::nullopt;
    if (trim(bytes).empty())
        throw ParseError(path, 0, "the file is empty", "Copy or export it again.");
    std::string decoded;
    if ((bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) && !hasStlSize(bytes, bytes.size()))
        bytes = decodeText(path, bytes, decoded);
    Scanner in(path, bytes, progress);
    LoadedMesh loaded = reader(in);
    fitDimension(path, loaded.mesh, dimension);
    return loaded;
}

LoadedSimplices simplicesOf(const std::filesystem::path& path, LoadedMesh loaded)
{
    if (loaded.fit == Fit::Curved)
        throw ParseError(path, 0,
                         "the mesh has second-order cells that are curved, and a simplex is straight",
                         "tessera moments takes them as they are. For rows, export a mesh of first order.");
    if (loaded.fit == Fit::Tangled)
        throw ParseError(
            path, 0,
            "some cell is twisted, or thinner than its faces are warped, and cannot be split into "
            "tetrahedra",
            "tessera moments takes a thin cell as it is. For rows, export a mesh of tetrahedra.");
    const mesh::Mesh& mesh = loaded.mesh;
    const std::size_t dimension = mesh.shape.dimension;
    SimplexSet set;
    set.shape = mesh.shape;
    set.coordinates.resize(mesh.cells.size() * dimension);
    for (std::size_t k = 0; k < mesh.cells.size(); ++k)
        for (std::size_t axis = 0; axis < dimension; ++axis)
            set.coordinates[k * dimension + axis] = mesh.points[mesh.cells[k] * dimension + axis];
    set.fromWarpedCells = loaded.fit == Fit::SameVolume;
    if (set.fromWarpedCells)
        loaded.notes.emplace_back(
            "warped outer faces were split about their centres, which keeps the volume");
    return {std::move(set), std::move(loaded.notes)};
}

} // namespace tessera::io::meshfile

namespace tessera::io {

bool looksLikeMeshFile(const std::filesystem::path& path)
{
    if (meshfile::readerForName(withoutCompression(path)))
        return true;
    std::error_code irregular; // a pipe would lose what is read from it
    const std::uintmax_t size = std::filesystem::file_size(path, irregular);
    if (irregular)
        return false;
    std::string head(meshfile::meshHeadBytes, '\0');
    std::ifstream file(path, std::ios::binary);
    head.resize(file.read(head.data(), std::ssize(head)).gcount());
    return meshfile::readerForHead(head, size) != nullptr;
}

LoadedMesh readMesh(const std::filesystem::path& path, int dimension, const Progress& progress,
                    const TableOptions& options)
{
    const PlainFile file = readPlainFile(path, {}, progress);
    if (std::optional<LoadedMesh> loaded = meshfile::parse(file.path, file.bytes, dimension, progress)) {
        loaded->notes.insert(loaded->notes.end(), file.notes.begin(), file.notes.end());
        return std::move(*loaded);
    }
    LoadedSimplices input = parseSimplices(file, dimension, progress, options);
    if (const auto& parameters = input.simplices.parameters; !parameters.empty())
        input.notes.push_back("only the vertices are used, and not other columns such as " +
                              quote(parameters.begin()->first));
    const std::size_t corners = input.simplices.size() * input.simplices.shape.vertices;
    if (corners > UINT32_MAX)
        throw LimitError("the file is past the limit of 4 billion vertices", "Split it into several.",
                         path.string());
    mesh::Mesh mesh{input.simplices.shape, std::move(input.simplices.coordinates)};
    mesh.cells.resize(corners);
    std::iota(mesh.cells.begin(), mesh.cells.end(), 0);
    return {std::move(mesh), std::move(input.notes)};
}

} // namespace tessera::io
