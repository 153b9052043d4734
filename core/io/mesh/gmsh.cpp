#include "core/io/mesh/builder.h"
#include "core/io/mesh/formats.h"

#include "core/base/text.h"
#include "core/io/mesh/gmsh_data.h"

#include <fmt/format.h>

#include <utility>

namespace tessera::io::meshfile {
namespace {

struct GmshType {
    int dimension;
    std::size_t nodes;            // 0 if it is not known
    std::optional<CellKind> kind; // unless it is unsupported
    std::string name;
};

struct GmshFamily {
    Cell cell;
    const char* name;
    std::vector<std::pair<int, int>> types; // number and nodes; the first is of order 1
};

// The nodes after the corners, for the types of second order.
std::string_view gmshMiddles(int type)
{
    switch (type) {
    case 8: return middles::line3;
    case 9: return middles::triangle6;
    case 10: return middles::quadrangle9;
    case 11: return "01 12 02 03 23 13";
    case 12: return "01 03 04 12 15 23 26 37 45 47 56 67 0123 0145 0347 1256 2367 4567 01234567";
    case 13: return "01 02 03 12 14 25 34 35 45 0134 0235 1245";
    case 14: return "01 03 04 12 14 23 24 34 0123";
    case 16: return middles::quadrangle8;
    case 17: return "01 03 04 12 15 23 26 37 45 47 56 67";
    case 18: return "01 02 03 12 14 25 34 35 45";
    case 19: return "01 03 04 12 14 23 24 34";
    default: return {};
    }
}

// Lines and faces of every order are here, since a binary file cannot be read past one of unknown size.
GmshType gmshType(std::int64_t number)
{
    // clang-format off
    static const GmshFamily families[] = {
        {Cell::Vertex, "point", {{15, 1}}},
        {Cell::Line, "line", {{1, 2}, {8, 3}, {26, 4}, {27, 5}, {28, 6}, {62, 7}, {63, 8}, {64, 9}, {65, 10},
                              {66, 11}}},
        {Cell::Polygon, "triangle", {{2, 3}, {9, 6}, {20, 9}, {21, 10}, {22, 12}, {23, 15}, {24, 15}, {25, 21},
                                     {42, 28}, {43, 36}, {44, 45}, {45, 55}, {46, 66}, {52, 18}, {53, 21},
                                     {54, 24}, {55, 27}, {56, 30}}},
        {Cell::Polygon, "quadrangle", {{3, 4}, {10, 9}, {16, 8}, {36, 16}, {37, 25}, {38, 36}, {39, 12},
                                       {40, 16}, {41, 20}, {47, 49}, {48, 64}, {49, 81}, {50, 100}, {51, 121},
                                       {57, 24}, {58, 28}, {59, 32}, {60, 36}, {61, 40}}},
        {Cell::Tetrahedron, "tetrahedron", {{4, 4}, {11, 10}, {29, 20}, {30, 35}, {31, 56}, {32, 22}, {33, 28},
                                            {137, 16}}},
        {Cell::Hexahedron, "hexahedron", {{5, 8}, {12, 27}, {17, 20}, {92, 64}, {93, 125}, {99, 32}}},
        {Cell::Prism, "prism", {{6, 6}, {13, 18}, {18, 15}}},
        {Cell::Pyramid, "pyramid", {{7, 5}, {14, 14}, {19, 13}, {118, 30}, {125, 21}}}};
    // clang-format on
    for (const auto& [cell, name, types] : families)
        for (const auto& [type, nodes] : types) {
            if (type != number)
                continue;
            if (const CellKind kind{cell, gmshMiddles(type)}; type == types[0].first || !kind.middles.empty())
                return {dimensionOf(cell), static_cast<std::size_t>(nodes), kind, {}};
            return {dimensionOf(cell), static_cast<std::size_t>(nodes), std::nullopt,
                    fmt::format("higher-order {} with {} nodes (Gmsh element type {})", name, nodes, type)};
        }
    return {3, 0, std::nullopt, fmt::format("Gmsh element type {}", number)};
}

class GmshReader {
public:
    explicit GmshReader(Scanner& in) : in_(in), builder_(in), data_(builder_) {}

    LoadedMesh read()
    {
        if (!in_.peek().starts_with('$') || in_.peek() == "$NOD")
            in_.fail("this is not a Gmsh file of version 2 or 4, which starts with $MeshFormat",
                     "Export the mesh from Gmsh in one of those.");
        while (!in_.atEnd()) {
            const std::string_view section = in_.word();
            if (!section.starts_with('$')) { // Gmsh too passes over text between sections
                in_.line();
                continue;
            }
            const std::string end = "$End" + std::string(section.substr(1));
            const bool parametric = isKeyword(section, "$ParametricNodes");
            const bool nodes = parametric || isKeyword(section, "$Nodes");
            const bool elements = isKeyword(section, "$Elements");
            if ((nodes || elements) && version_ == 0)
                in_.unexpected(section, "'$MeshFormat'");
            in_.line();
            if (isKeyword(section, "$MeshFormat"))
                readFormat();
            else if (nodes && version_ == 2)
                readNodeList(parametric);
            else if (elements && version_ == 2)
                readElementList();
            else if (nodes || elements)
                readBlocks(nodes);
            else
                readOther(section, end);
            in_.expect(end);
        }
        // Version 2 lists an element once for each of its physical groups.
        builder_.dropRepeats([&](std::size_t kept, std::size_t dropped) { data_.merge(kept, dropped); });
        data_.finish();
        return builder_.finish();
    }

private:
    void readOther(std::string_view section, const std::string& end)
    {
        data_.readSection(section, in_, sizeType_, version40_);
        const std::size_t found = in_.bytes().find(end, in_.offset());
        if (found == std::string_view::npos)
            in_.fail(fmt::format("the file ends before {} closes this section", quote(end)),
                     "It is truncated: copy or export it again.");
        in_.seek(found);
    }

    void readFormat()
    {
        const double version = in_.real("the version");
        if (!(version >= 2 && version < 3) && version != 4 && version != 4.1)
            in_.fail(fmt::format("version {:.1f} of the Gmsh format is unsupported", version),
                     "Save the mesh as version 4.1 or 2.2: gmsh FILE -save -format msh41 -o NEW.msh");
        version_ = static_cast<int>(version);
        version40_ = version == 4;
        const bool binary = in_.integer("0 for text or 1 for binary") != 0;
        const std::int64_t size = in_.integer("the size of a number");
        if (!binary)
            return;
        if (size != 8 && (size != 4 || version_ == 2))
            in_.fail(fmt::format("numbers of {} bytes are unsupported", size), "Save the mesh as text.");
        sizeType_ = size == 8 ? Scalar::U64 : Scalar::U32;
        in_.line();
        in_.setBinary(in_.rest().starts_with('\0'));
        if (in_.integer(Scalar::I32, "the number 1") != 1)
            in_.fail("the byte-order mark is not the number 1", "Copy or export the file again.");
    }

    // Counts are text even in a binary file of version 2.
    std::size_t readListLength(const char* items, std::size_t numbers, std::size_t bytes)
    {
        const std::size_t count = in_.fitting(in_.integer("a count"), items, numbers, bytes);
        in_.line();
        return count;
    }

    void readNodeList(bool parametric)
    {
        const std::size_t count = readListLength("nodes", 4, 28);
        builder_.reservePoints(count);
        for (std::size_t k = 0; k < count; ++k) {
            in_.beginRecord("a node");
            builder_.label(in_.integer(Scalar::I32, "a node's number"));
            builder_.readPoint();
            if (parametric && in_.binary()) {
                const std::int64_t dimension = in_.integer(Scalar::I32, "a dimension");
                in_.skip(Scalar::I32, 1, "an entity");
                in_.skip(Scalar::F64, dimension == 1 || dimension == 2 ? dimension : 0, "a parameter");
            }
            in_.endRecord();
        }
    }

    // In a binary file, elements come in groups that share their type and their number of tags.
    void readElementList()
    {
        for (std::size_t left = readListLength("elements", 4, 8); left > 0;) {
            in_.beginRecord("an element");
            std::int64_t number = in_.binary() ? 0 : in_.integer("an element's number");
            readType();
            const std::int64_t group = in_.binary() ? in_.integer(Scalar::U32, "a number of elements") : 1;
            if (std::cmp_greater(group, left))
                in_.fail(fmt::format("a group has {} elements, but the section has {} left", group, left),
                         "Copy or export the file again.");
            const std::size_t tags = in_.fitting(in_.integer(Scalar::I32, "a number of tags"), "tags", 1, 4);
            for (std::int64_t k = 0; k < group; ++k, --left) {
                if (in_.binary())
                    number = in_.integer(Scalar::I32, "an element's number");
                const std::int64_t physical = tags > 0 ? in_.integer(Scalar::I32, "a tag") : 0;
                const std::int64_t entity = tags > 1 ? in_.integer(Scalar::I32, "a tag") : 0;
                in_.skip(Scalar::I32, std::max<std::size_t>(tags, 2) - 2, "a tag");
                data_.beginElement(number, type_.dimension, entity, physical);
                readCorners(Scalar::I32);
            }
        }
    }

    Scalar tagType() const { return version40_ ? Scalar::I32 : sizeType_; }

    // Version 4.0 has no range of tags, and names a block's entity before its dimension.
    void readBlocks(bool nodes)
    {
        const char* items = nodes ? "nodes" : "elements";
        const std::size_t size = bytesOf(sizeType_);
        const std::size_t tagSize = bytesOf(tagType());
        const auto readCount = [&] {
            return in_.fitting(in_.integer(sizeType_, "a count"), items, nodes ? 4 : 2,
                               tagSize + (nodes ? 24 : tagSize));
        };
        const std::size_t blocks =
            in_.fitting(in_.integer(sizeType_, "a number of blocks"), "blocks", 4, 12 + size);
        const std::size_t declared = readCount();
        const std::size_t declaredAt = in_.mark();
        in_.skip(sizeType_, version40_ ? 0 : 2, "the range of tags");
        builder_.reservePoints(nodes ? declared : 0);
        std::size_t found = 0;
        for (std::size_t block = 0; block < blocks; ++block) {
            std::int64_t entity = version40_ ? in_.integer(Scalar::I32, "a block's entity") : 0;
            const std::int64_t dimension = in_.integer(Scalar::I32, "a block's dimension");
            if (dimension < 0 || dimension > 3)
                in_.unexpected(std::to_string(dimension), "a block's dimension");
            if (!version40_)
                entity = in_.integer(Scalar::I32, "a block's entity");
            const bool parametric = nodes && in_.integer(Scalar::I32, "0 or 1") != 0;
            if (!nodes)
                readType();
            const std::size_t count = readCount();
            found += count;
            if (nodes)
                readNodeBlock(count, parametric ? dimension : 0);
            else
                readElementBlock(count, static_cast<int>(dimension), entity);
        }
        if (found != declared)
            in_.failAt(declaredAt,
                       fmt::format("the file declares {} {}, but its blocks have {}", declared, items, found),
                       "Correct the counts, or export the mesh again.");
    }

    // Version 4.0 has each node's number before its coordinates, and 4.1 all the numbers first.
    void readNodeBlock(std::size_t count, std::size_t parameters)
    {
        const auto readLabel = [&] { builder_.label(in_.integer(tagType(), "a node's number")); };
        for (std::size_t k = 0; k < count && !version40_; ++k)
            readLabel();
        for (std::size_t k = 0; k < count; ++k) {
            if (version40_)
                readLabel();
            builder_.readPoint();
            in_.skip(Scalar::F64, parameters, "a parameter");
        }
    }

    void readElementBlock(std::size_t count, int dimension, std::int64_t entity)
    {
        if (type_.nodes == 0)
            type_.dimension = dimension;
        for (std::size_t k = 0; k < count; ++k) {
            in_.beginRecord("an element");
            data_.beginElement(in_.integer(tagType(), "an element's number"), dimension, entity, 0);
            readCorners(tagType());
        }
    }

    void readType()
    {
        const std::int64_t number = in_.integer(Scalar::I32, "an element type");
        if (number != typeNumber_)
            type_ = gmshType(number);
        typeNumber_ = number;
        if (type_.nodes == 0 && in_.binary())
            in_.fail("unsupported cell type: " + type_.name,
                     "Export the mesh with elements of order 1 or 2.");
    }

    // Ends the record.
    void readCorners(Scalar type)
    {
        if (type_.kind) {
            std::array<std::uint32_t, 27> corners;
            for (std::size_t k = 0; k < type_.nodes; ++k)
                corners[k] = builder_.pointLabelled(in_.integer(type, "a vertex index"));
            if (!in_.binary() && !in_.atLineEnd())
                in_.fail(fmt::format("this element has more than the {} of its type",
                                     counted(type_.nodes, "node")),
                         "Correct its type or its number of tags.");
            builder_.add(*type_.kind, {corners.data(), type_.nodes});
        } else {
            builder_.addUnsupported(type_.dimension, type_.name);
            in_.skip(type, type_.nodes, "a vertex index");
        }
        in_.endRecord();
    }

    Scanner& in_;
    Builder builder_;
    GmshData data_;
    int version_ = 0;
    bool version40_ = false;
    Scalar sizeType_ = Scalar::U64;
    std::int64_t typeNumber_ = 0;
    GmshType type_ = gmshType(typeNumber_);
};

LoadedMesh readGmsh(Scanner& in)
{
    return GmshReader(in).read();
}

bool looksLikeGmshFile(const Head& head)
{
    return head.firstWord == "$MeshFormat";
}

} // namespace

extern const Format gmshFormat{".msh", looksLikeGmshFile, readGmsh};

} // namespace tessera::io::meshfile
