// TetGen and Triangle keep the points in NAME.node and the cells in NAME.ele.

#include "core/io/mesh/builder.h"
#include "core/io/mesh/formats.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <cmath>
#include <fmt/format.h>

namespace tessera::io::meshfile {
namespace {

std::string partnerExtension(const std::filesystem::path& path)
{
    return extensionOf(path) == ".node" ? "ele" : "node";
}

// The extension may be in any letter case.
std::optional<std::filesystem::path> findPartner(const std::filesystem::path& path)
{
    const std::string extension = partnerExtension(path);
    for (unsigned capitals = 0; capitals < 1U << extension.size(); ++capitals) {
        std::string spelling = extension;
        for (std::size_t k = 0; k < spelling.size(); ++k)
            spelling[k] = static_cast<char>(spelling[k] + (capitals >> k & 1 ? 'A' - 'a' : 0));
        std::filesystem::path partner = std::filesystem::path(path).replace_extension(spelling);
        if (std::error_code unknown; std::filesystem::exists(partner, unknown))
            return partner;
    }
    return std::nullopt;
}

std::filesystem::path tetgenPartner(const std::filesystem::path& path)
{
    if (const std::optional<std::filesystem::path> partner = findPartner(path))
        return *partner;
    if (std::error_code absent; !std::filesystem::exists(path, absent))
        throw FileError(path, "a mesh of two files is not read while it is packed",
                        "Unpack the .node and .ele files into one folder.");
    const std::string extension = partnerExtension(path);
    throw FileError(path,
                    fmt::format("its {} are in {}, which is missing",
                                extension == "node" ? "points" : "cells",
                                quote(path.filename().replace_extension(extension).string())),
                    "Keep the .node and .ele files in one folder.");
}

// Attributes and boundary markers follow what is read of a point's line.
void readTetgenNodes(Scanner& in, Builder& builder)
{
    in.setSyntax({.comments = true});
    in.beginRecord("the number of points");
    const std::size_t count = in.fitting(in.integer("the number of points"), "points", 3, 0);
    if (!in.atLineEnd())
        builder.setDimension(in.integer("the dimension"));
    in.endRecord();
    builder.reservePoints(count);
    for (std::size_t k = 0; k < count; ++k) {
        in.beginRecord("a point");
        builder.label(in.integer("a point's number"));
        builder.readPoint();
        in.endRecord();
    }
}

void readTetgenCells(Scanner& in, Builder& builder)
{
    in.setSyntax({.comments = true});
    in.beginRecord("the number of cells");
    const std::size_t count = in.fitting(in.integer("the number of cells"), "cells", 4, 0);
    const std::int64_t nodes = in.atLineEnd() ? builder.dimension() + 1 : in.integer("a number of corners");
    if (nodes != 3 && nodes != 4 && nodes != 6 && nodes != 10)
        in.fail(fmt::format("unsupported cell type: cell with {} nodes", nodes),
                "A triangle has 3 or 6, and a tetrahedron 4 or 10.");
    CellKind kind{nodes == 3 || nodes == 6 ? Cell::Polygon : Cell::Tetrahedron};
    if (nodes > 4) // as the switch -o2 writes them
        kind.middles = nodes == 6 ? "12 02 01" : "23 03 01 12 13 02";
    const auto attributes = static_cast<std::int64_t>(parseCount(in.wordOnLine()).value_or(0));
    in.endRecord();
    std::vector<std::uint32_t> corners(nodes);
    for (std::size_t k = 0; k < count; ++k) {
        in.beginRecord("a cell");
        in.integer("a cell's number");
        for (std::uint32_t& corner : corners)
            corner = builder.pointLabelled(in.integer("a vertex index"));
        // The first attribute is the region's, as the switch -A writes it.
        const std::size_t record = builder.nextRecord();
        for (std::int64_t place = 0; place < attributes && !in.atLineEnd(); ++place) {
            const std::size_t column =
                builder.columns().numbers(place == 0 ? "group" : fmt::format("attribute_{}", place));
            builder.columns().set(column, record, parseNumber(in.wordOnLine()).value_or(NAN));
        }
        builder.add(kind, corners);
        in.endRecord();
    }
    builder.noteSurplus();
}

LoadedMesh readTetgen(Scanner& in)
{
    const bool nodesNamed = extensionOf(in.path()) == ".node";
    const std::filesystem::path path = tetgenPartner(in.path());
    const std::string bytes = readFile(path);
    const Progress unreported{in.progress().cancelled, {}};
    Scanner partner(path, bytes, unreported);
    Scanner& nodes = nodesNamed ? in : partner;
    Scanner& cells = nodesNamed ? partner : in;
    Builder builder(nodes);
    readTetgenNodes(nodes, builder);
    builder.continueWith(cells);
    readTetgenCells(cells, builder);
    return builder.finish();
}

} // namespace

extern const Format tetgenFormat{".node .ele", [](const Head&) { return false; }, readTetgen};

} // namespace tessera::io::meshfile

namespace tessera::io {

std::vector<std::filesystem::path> companionsOf(const std::filesystem::path& path)
{
    if (const std::string extension = extensionOf(path); extension != ".node" && extension != ".ele")
        return {};
    if (const std::optional<std::filesystem::path> partner = meshfile::findPartner(path))
        return {*partner};
    return {};
}

} // namespace tessera::io
