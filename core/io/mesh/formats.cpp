#include "core/io/mesh/formats.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/io/archive/unpacking.h"
#include "core/io/mesh/cell_data.h"
#include "core/io/simplices.h"
#include "core/io/text/text_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <numeric>

namespace tessera::io::meshfile {

extern const Format stlFormat, vtkFormat, vtkXmlFormat, plyFormat, gmshFormat, meditFormat, offFormat,
    objFormat, tetgenFormat;

namespace {

// The first that recognises a file reads it.
constexpr const Format* meshFormats[] = {&stlFormat,   &vtkFormat, &vtkXmlFormat, &plyFormat,   &gmshFormat,
                                         &meditFormat, &offFormat, &objFormat,    &tetgenFormat};

constexpr std::size_t meshHeadBytes = 4096;

const Format* formatOfHead(std::string_view bytes, std::uintmax_t size)
{
    const Progress none;
    Scanner in({}, bytes, none);
    in.setSyntax({.comments = true});
    const Head head{bytes, size, in.word(), in.word()};
    for (const Format* format : meshFormats)
        if (format->recognises(head))
            return format;
    return nullptr;
}

const Format* formatOfName(const std::filesystem::path& path)
{
    const std::string extension = extensionOf(path);
    for (const Format* format : meshFormats)
        for (std::string_view rest = format->extensions; !rest.empty();)
            if (takeWord(rest) == extension)
                return format;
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
            fmt::format("the file has dimension {}, but `dim` says {}", mesh.shape.dimension, dimension),
            "Leave `dim` out.");
    const std::size_t count = mesh.pointCount();
    for (std::size_t k = 0; k < 2 * count; ++k)
        mesh.points[k] = mesh.points[k + k / 2];
    mesh.points.resize(2 * count);
    mesh.shape.dimension = 2;
}

} // namespace

std::optional<LoadedMesh> parse(const std::filesystem::path& path, std::string_view bytes, int dimension,
                                const Progress& progress, PointData pointData)
{
    const Format* format = formatOfHead(bytes.substr(0, meshHeadBytes), bytes.size());
    if (!format)
        format = formatOfName(path);
    if (!format)
        return std::nullopt;
    if (trim(bytes).empty())
        throw ParseError(path, 0, "the file is empty", "Copy or export it again.");
    std::string decoded;
    if ((bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) && !hasStlSize(bytes, bytes.size()))
        bytes = decodeText(path, bytes, decoded);
    Scanner in(path, bytes, progress);
    in.wantPointData(pointData == PointData::Keep);
    LoadedMesh loaded = format->read(in);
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
    addColumns(loaded.cellData, set, loaded.notes);
    set.fromWarpedCells = loaded.fit == Fit::SameVolume;
    if (set.fromWarpedCells)
        loaded.notes.emplace_back(
            "warped outer faces were split about their centres, which keeps the volume");
    return {std::move(set), std::move(loaded.notes)};
}

} // namespace tessera::io::meshfile

namespace tessera::io {

std::vector<std::string> meshExtensions()
{
    std::vector<std::string> extensions;
    for (const meshfile::Format* format : meshfile::meshFormats)
        for (std::string_view rest = format->extensions; !rest.empty();)
            extensions.emplace_back(takeWord(rest));
    return extensions;
}

bool looksLikeMeshFile(const std::filesystem::path& path)
{
    if (meshfile::formatOfName(withoutCompression(path)))
        return true;
    std::error_code irregular; // a pipe would lose what is read from it
    const std::uintmax_t size = std::filesystem::file_size(path, irregular);
    if (irregular)
        return false;
    std::string head(meshfile::meshHeadBytes, '\0');
    std::ifstream file(path, std::ios::binary);
    head.resize(file.read(head.data(), std::ssize(head)).gcount());
    return meshfile::formatOfHead(head, size) != nullptr;
}

LoadedMesh readMesh(const std::filesystem::path& path, int dimension, const Progress& progress,
                    const TableOptions& options, PointData pointData)
{
    const PlainFile file = readPlainFile(path, {}, progress);
    if (std::optional<LoadedMesh> loaded =
            meshfile::parse(file.path, file.bytes, dimension, progress, pointData)) {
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
