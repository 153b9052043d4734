#include "core/io/mesh/builder.h"
#include "core/io/mesh/formats.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::io::meshfile {
namespace {

struct MeditSection {
    std::string_view name;
    Cell cell;
    std::size_t corners; // 0 if it is unsupported
};

constexpr MeditSection meditSections[] = {
    {"Edges", Cell::Line, 2},
    {"Triangles", Cell::Polygon, 3},
    {"Quadrilaterals", Cell::Polygon, 4},
    {"Quadrangles", Cell::Polygon, 4},
    {"Tetrahedra", Cell::Tetrahedron, 4},
    {"Tetraedra", Cell::Tetrahedron, 4},
    {"Pyramids", Cell::Pyramid, 5},
    {"Prisms", Cell::Prism, 6},
    {"Pentahedra", Cell::Prism, 6},
    {"Hexahedra", Cell::Hexahedron, 8},
    {"Hexaedra", Cell::Hexahedron, 8},
    {"Polygons", Cell::Polygon, 0},
    {"Polyhedra", Cell::Hexahedron, 0},
};

// How the names of sections start that have no points or cells.
constexpr std::string_view otherMeditSections[] = {
    "Corners", "Ridges",     "Required", "Normal", "Tangent", "SubDomain", "VertexOn", "VerticesOn", "EdgeOn",
    "EdgesOn", "Identifier", "Geometry", "Angle",  "Crack",   "Equivalen", "Parallel", "BoundingBox"};

bool startsWithKeyword(std::string_view word, std::string_view keyword)
{
    return isKeyword(word.substr(0, keyword.size()), keyword);
}

// Also for higher orders, as in TrianglesP2 or HexahedraQ3.
const MeditSection* meditSectionNamed(std::string_view word)
{
    for (const MeditSection& section : meditSections)
        if (startsWithKeyword(word, section.name) &&
            (word.size() == section.name.size() || parseCount(word.substr(section.name.size() + 1))))
            return &section;
    return nullptr;
}

void readMeditVertices(Scanner& in, Builder& builder)
{
    const std::size_t count = in.fitting(in.integer("the number of vertices"), "vertices", 3, 0);
    builder.reservePoints(count);
    for (std::size_t k = 0; k < count; ++k) {
        builder.readPoint();
        in.integer("a vertex's reference number");
    }
}

void readMeditCells(Scanner& in, Builder& builder, const MeditSection& section)
{
    std::vector<std::uint32_t> corners(section.corners);
    for (std::size_t left =
             in.fitting(in.integer("a number of cells"), lowerCase(section.name), section.corners + 1, 0);
         left > 0; --left) {
        for (std::uint32_t& corner : corners)
            corner = builder.readPointNumber(Scalar::I64, 1);
        in.integer("a cell's reference number");
        builder.add(section.cell, corners);
    }
}

// Passes over numbers, and lines in quotes.
void skipMeditSection(Scanner& in)
{
    for (std::string_view word = in.peek(); word.starts_with('"') || parseNumber(word); word = in.peek())
        if (in.word().starts_with('"'))
            in.line();
}

} // namespace

LoadedMesh readMedit(Scanner& in)
{
    in.setSyntax({.comments = true});
    Builder builder(in);
    if (!startsWithKeyword(in.word(), "MeshVersion"))
        in.fail("this is not a Medit text file, which starts with MeshVersionFormatted",
                "Export the mesh as Medit text, Gmsh or legacy VTK.");
    in.integer("the version");
    std::vector<std::string_view> unknown;
    for (std::string_view word = in.word(); !isKeyword(word, "End"); word = in.word()) {
        if (word.empty()) { // some programs write no End
            builder.note("the file has no End, so it may be truncated; took the cells that it has");
            break;
        }
        const MeditSection* section = meditSectionNamed(word);
        if (isKeyword(word, "Dimension")) {
            builder.setDimension(in.integer("the dimension"));
        } else if (isKeyword(word, "Vertices")) {
            readMeditVertices(in, builder);
        } else if (section && section->corners != 0 && word.size() == section->name.size()) {
            readMeditCells(in, builder, *section);
        } else if (parseNumber(word)) {
            in.unexpected(word, "a keyword");
        } else if (in.atEnd()) {
            in.unexpected({}, "the section " + quote(word));
        } else {
            if (section && in.peek() != "0")
                builder.addUnsupported(dimensionOf(section->cell), quote(word));
            else if (!section && std::ranges::none_of(otherMeditSections, [&](std::string_view start) {
                         return startsWithKeyword(word, start);
                     }))
                unknown.push_back(word);
            skipMeditSection(in);
        }
    }
    if (!unknown.empty())
        builder.note(fmt::format("left out {}; the first is {}", counted(unknown.size(), "unknown section"),
                                 quote(unknown[0])));
    return builder.finish();
}

} // namespace tessera::io::meshfile
