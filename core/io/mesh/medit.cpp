#include "core/io/mesh/builder.h"
#include "core/io/mesh/formats.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace tessera::io::meshfile {
namespace {

struct MeditSection {
    std::string_view name;
    Cell cell;
    std::size_t nodes; // 0 if it is unsupported
    std::string_view middles{};
};

constexpr MeditSection meditSections[] = {
    {"EdgesP2", Cell::Line, 3, middles::line3},
    {"TrianglesP2", Cell::Polygon, 6, middles::triangle6},
    {"QuadrilateralsQ2", Cell::Polygon, 9, middles::quadrangle9},
    {"TetrahedraP2", Cell::Tetrahedron, 10, middles::tetrahedron10},
    {"HexahedraQ2", Cell::Hexahedron, 27,
     "01 12 23 03 45 56 67 47 04 15 26 37 0123 4567 0145 1256 2367 0347 01234567"},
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

// Also for higher orders, as in TrianglesP3 or HexahedraQ4.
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

// The corners that a node lies amid, from its row of an Ordering section: twice its barycentric coordinates
// in a triangle or a tetrahedron, and otherwise twice its parameters.
unsigned readMeditCornerSet(Scanner& in, const MeditSection& section, int corners)
{
    const int dimension = dimensionOf(section.cell);
    const bool barycentric = dimension > 1 && corners == dimension + 1;
    // The corners at the end of each axis.
    constexpr std::array<unsigned, 3> atOne{0b01100110, 0b11001100, 0b11110000};
    unsigned set = barycentric ? 0 : (1U << corners) - 1;
    for (int k = 0; k < dimension + barycentric; ++k) {
        const std::int64_t index = in.integer("an index of a node");
        if (barycentric)
            set |= index != 0 ? 1U << k : 0;
        else if (index != 1)
            set &= index == 2 ? atOne.at(k) : ~atOne.at(k);
    }
    return set;
}

// Where each node that the file lists goes in the usual order. A section before or after the cells, such as
// TrianglesP2Ordering, may state the file's own.
std::vector<std::size_t> meditNodeOrder(Scanner in, const MeditSection& section)
{
    std::vector<std::size_t> order(section.nodes);
    std::iota(order.begin(), order.end(), 0);
    const std::string name = std::string(section.name) + "Ordering";
    const std::size_t found = section.middles.empty() ? std::string_view::npos : in.bytes().find(name);
    if (found == std::string_view::npos)
        return order;
    std::vector<unsigned> sets = cornerSetsOf(section.middles);
    const auto corners = static_cast<int>(section.nodes - sets.size());
    for (int k = corners; k-- > 0;)
        sets.insert(sets.begin(), 1U << k);
    in.seek(found + name.size());
    in.expect(std::to_string(section.nodes));
    std::vector<std::size_t> stated;
    while (stated.size() < sets.size())
        stated.push_back(std::ranges::find(sets, readMeditCornerSet(in, section, corners)) - sets.begin());
    if (!std::ranges::is_permutation(stated, order))
        in.failAt(found, fmt::format("{} does not name each node once", name), "Export the mesh again.");
    return stated;
}

void readMeditCells(Scanner& in, Builder& builder, const MeditSection& section,
                    const std::vector<std::size_t>& order)
{
    const std::size_t group = builder.columns().numbers("group");
    std::vector<std::uint32_t> nodes(section.nodes);
    for (std::size_t left =
             in.fitting(in.integer("a number of cells"), lowerCase(section.name), section.nodes + 1, 0);
         left > 0; --left) {
        for (const std::size_t place : order)
            nodes[place] = builder.readPointNumber(Scalar::I64, 1);
        builder.columns().set(group, builder.nextRecord(),
                              static_cast<double>(in.integer("a cell's reference number")));
        builder.add({section.cell, section.middles}, nodes);
    }
}

// Passes over numbers, and lines in quotes.
void skipMeditSection(Scanner& in)
{
    for (std::string_view word = in.peek(); word.starts_with('"') || parseNumber(word); word = in.peek())
        if (in.word().starts_with('"'))
            in.line();
}

LoadedMesh readMedit(Scanner& in)
{
    in.setSyntax({.comments = true});
    Builder builder(in);
    if (!startsWithKeyword(in.word(), "MeshVersion"))
        in.fail("this is not a Medit text file, which starts with MeshVersionFormatted",
                "Export the mesh as Medit text, Gmsh or legacy VTK.");
    in.integer("the version");
    std::vector<std::string_view> unknown;
    std::array<std::vector<std::size_t>, std::size(meditSections)> orders;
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
        } else if (section && section->nodes != 0 && word.size() == section->name.size()) {
            std::vector<std::size_t>& order = orders[section - meditSections];
            if (order.empty())
                order = meditNodeOrder(in, *section);
            readMeditCells(in, builder, *section, order);
        } else if (parseNumber(word)) {
            in.unexpected(word, "a keyword");
        } else if (in.atEnd()) {
            in.unexpected({}, "the section " + quote(word));
        } else {
            if (section && in.peek() != "0")
                builder.addUnsupported(dimensionOf(section->cell), quote(word));
            else if (!section && !word.ends_with("Ordering") &&
                     std::ranges::none_of(otherMeditSections, [&](std::string_view start) {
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

bool looksLikeMeditFile(const Head& head)
{
    return head.firstWord == "MeshVersionFormatted";
}

} // namespace

// A binary .meshb file gets the reader's advice.
extern const Format meditFormat{".mesh .meshb", looksLikeMeditFile, readMedit};

} // namespace tessera::io::meshfile
