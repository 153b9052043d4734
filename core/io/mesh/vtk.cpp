#include "core/io/mesh/builder.h"
#include "core/io/mesh/formats.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tessera::io::meshfile {
namespace {

struct VtkType {
    int number;
    const char* name;
    int dimension;
    std::optional<Cell> cell{};
    std::size_t corners = 0;
    bool orMore = false;
};

constexpr int vtkPixel = 8;
constexpr int vtkVoxel = 11;

constexpr VtkType vtkTypes[] = {
    {1, "vertex", 0, Cell::Vertex, 1},
    {2, "poly-vertex", 0, Cell::Vertex, 0, true},
    {3, "line", 1, Cell::Line, 2},
    {4, "polyline", 1, Cell::Line, 2, true},
    {5, "triangle", 2, Cell::Polygon, 3},
    {6, "triangle strip", 2, Cell::Strip, 3, true},
    {7, "polygon", 2, Cell::Polygon, 3, true},
    {vtkPixel, "pixel", 2, Cell::Polygon, 4},
    {9, "quad", 2, Cell::Polygon, 4},
    {10, "tetrahedron", 3, Cell::Tetrahedron, 4},
    {vtkVoxel, "voxel", 3, Cell::Hexahedron, 8},
    {12, "hexahedron", 3, Cell::Hexahedron, 8},
    {13, "wedge", 3, Cell::Prism, 6},
    {14, "pyramid", 3, Cell::Pyramid, 5},
    {0, "empty cell", 0, Cell::Vertex, 0, true},
    {15, "pentagonal prism", 3},
    {16, "hexagonal prism", 3},
    {21, "quadratic edge", 1},
    {22, "quadratic triangle", 2},
    {23, "quadratic quad", 2},
    {24, "quadratic tetrahedron", 3},
    {25, "quadratic hexahedron", 3},
    {26, "quadratic wedge", 3},
    {27, "quadratic pyramid", 3},
    {28, "biquadratic quad", 2},
    {29, "triquadratic hexahedron", 3},
    {30, "quadratic-linear quad", 2},
    {31, "quadratic-linear wedge", 3},
    {32, "biquadratic-quadratic wedge", 3},
    {33, "biquadratic-quadratic hexahedron", 3},
    {34, "biquadratic triangle", 2},
    {35, "cubic line", 1},
    {36, "quadratic polygon", 2},
    {37, "triquadratic pyramid", 3},
    {41, "convex point set", 3},
    {42, "polyhedron", 3},
    {68, "Lagrange curve", 1},
    {69, "Lagrange triangle", 2},
    {70, "Lagrange quadrilateral", 2},
    {71, "Lagrange tetrahedron", 3},
    {72, "Lagrange hexahedron", 3},
    {73, "Lagrange wedge", 3},
    {74, "Lagrange pyramid", 3},
    {75, "Bezier curve", 1},
    {76, "Bezier triangle", 2},
    {77, "Bezier quadrilateral", 2},
    {78, "Bezier tetrahedron", 3},
    {79, "Bezier hexahedron", 3},
    {80, "Bezier wedge", 3},
    {81, "Bezier pyramid", 3},
};

class VtkReader {
public:
    explicit VtkReader(Scanner& in) : in_(in), builder_(in) {}

    LoadedMesh read()
    {
        readHeader();
        while (!in_.atEnd()) {
            const std::string_view word = in_.word();
            const auto is = [&](std::string_view keyword) { return isKeyword(word, keyword); };
            if (is("POINT_DATA") || is("CELL_DATA"))
                break;
            if (is("POINTS"))
                readPoints();
            else if (is("FIELD"))
                skipField();
            else if (is("CELLS"))
                readGrid();
            else if (is("VERTICES") || is("LINES") || is("POLYGONS") || is("TRIANGLE_STRIPS"))
                readPolyData(is("VERTICES")   ? Cell::Vertex
                             : is("LINES")    ? Cell::Line
                             : is("POLYGONS") ? Cell::Polygon
                                              : Cell::Strip);
            else
                in_.unexpected(word, "a keyword such as POINTS, CELLS or POLYGONS");
        }
        return builder_.finish();
    }

private:
    void readHeader()
    {
        in_.atEnd();
        if (lowerCase(in_.line().substr(0, 256)).find("vtk datafile") == std::string::npos)
            in_.fail("this is not a legacy VTK file, which starts with '# vtk DataFile Version'",
                     "Save it as 'Legacy VTK' in ParaView; the XML formats are unsupported.");
        in_.line(); // the title
        const std::string_view format = in_.word();
        if (!isKeyword(format, "ASCII") && !isKeyword(format, "BINARY"))
            in_.unexpected(format, "'ASCII' or 'BINARY'");
        in_.expect("DATASET");
        const std::string_view kind = in_.word();
        if (kind.empty())
            in_.unexpected(kind, "the kind of data set");
        if (!isKeyword(kind, "UNSTRUCTURED_GRID") && !isKeyword(kind, "POLYDATA"))
            in_.fail("unsupported kind of data set: " + quote(kind),
                     "Save it as an unstructured grid; ParaView's Tetrahedralize filter makes one.");
        if (isKeyword(format, "BINARY"))
            in_.setBinary(true);
    }

    // Binary numbers start on the next line.
    void beginData()
    {
        if (in_.binary())
            in_.line();
    }

    Scalar readType()
    {
        constexpr std::pair<std::string_view, Scalar> names[] = {
            {"float", Scalar::F32},          {"double", Scalar::F64},        {"char", Scalar::I8},
            {"signed_char", Scalar::I8},     {"unsigned_char", Scalar::U8},  {"short", Scalar::I16},
            {"unsigned_short", Scalar::U16}, {"int", Scalar::I32},           {"unsigned_int", Scalar::U32},
            {"long", Scalar::I64},           {"unsigned_long", Scalar::U64}, {"vtkIdType", Scalar::I32},
            {"vtktypeint8", Scalar::I8},     {"vtktypeuint8", Scalar::U8},   {"vtktypeint16", Scalar::I16},
            {"vtktypeuint16", Scalar::U16},  {"vtktypeint32", Scalar::I32},  {"vtktypeuint32", Scalar::U32},
            {"vtktypeint64", Scalar::I64},   {"vtktypeuint64", Scalar::U64}};
        const std::string_view word = in_.word();
        for (const auto& [name, type] : names)
            if (isKeyword(word, name)) {
                beginData();
                return type;
            }
        in_.unexpected(word, "a type such as 'double' or 'int'");
    }

    // It ends at a blank line, but the name of a component may be blank too.
    void skipMetadata(std::size_t components)
    {
        if (!isKeyword(in_.peek(), "METADATA"))
            return;
        in_.word();
        in_.line();
        for (std::string_view line = trim(in_.line()); !line.empty(); line = trim(in_.line()))
            for (std::size_t k = 0;
                 isKeyword(line, "COMPONENT_NAMES") && k < components && !in_.rest().empty(); ++k)
                in_.line();
    }

    // In a binary file, the top two bits of a string's length say how many bytes that length has.
    void skipString()
    {
        if (!in_.binary()) {
            in_.line();
            return;
        }
        const std::int64_t first = in_.integer(Scalar::U8, "a string");
        std::size_t length = first & 0x3F;
        for (int k = 1; k < 8 >> (first >> 6); ++k)
            length = length << 8 | in_.integer(Scalar::U8, "a string");
        in_.take(length, "a string");
    }

    void skipField()
    {
        in_.word(); // its name
        for (std::size_t arrays = in_.fitting(in_.integer("a number of arrays"), "arrays", 1, 1); arrays > 0;
             --arrays) {
            if (isKeyword(in_.word(), "NULL_ARRAY"))
                continue;
            const std::size_t components =
                in_.fitting(in_.integer("a number of components"), "components", 0, 0);
            const std::size_t tuples = in_.fitting(in_.integer("a number of tuples"), "tuples", 0, 0);
            const bool strings = isKeyword(in_.peek(), "string") || isKeyword(in_.peek(), "utf8_string");
            const bool bits = isKeyword(in_.peek(), "bit");
            if (tuples != 0 && components > 8 * in_.rest().size() / tuples)
                in_.fail(fmt::format("the file is too short for {} tuples of {}", tuples, components),
                         "It is truncated, or these counts are wrong: copy or export it again.");
            const std::size_t count = components * tuples;
            if (strings || bits)
                in_.line();
            if (strings)
                for (std::size_t k = 0; k < count; ++k)
                    skipString();
            else
                in_.skip(bits ? Scalar::U8 : readType(), bits && in_.binary() ? (count + 7) / 8 : count,
                         "field data");
            skipMetadata(components);
        }
    }

    void readPoints()
    {
        const std::int64_t declared = in_.integer("the number of points");
        const Scalar type = readType();
        const std::size_t count = in_.fitting(declared, "points", 3, 3 * bytesOf(type));
        builder_.reservePoints(count);
        for (std::size_t k = 0; k < count; ++k)
            builder_.readPoint(type);
        skipMetadata(3);
    }

    // Up to version 4.2, each cell's number of corners comes before them.
    void readCountedCells(std::int64_t cells, std::size_t size)
    {
        beginData();
        const std::size_t declaredAt = in_.mark();
        for (std::size_t left = in_.fitting(cells, "cells", 1, 4); left > 0; --left) {
            const std::size_t count =
                in_.fitting(in_.integer(Scalar::I32, "a number of corners"), "corners", 1, 4);
            for (std::size_t k = 0; k < count; ++k)
                corners_.push_back(builder_.readPointNumber(Scalar::I32, 0));
            starts_.push_back(corners_.size());
        }
        if (corners_.size() + cells != size)
            in_.failAt(declaredAt,
                       fmt::format("the file declares {} numbers for its cells, but they have {}", size,
                                   corners_.size() + cells),
                       "Correct the counts, or export the mesh again.");
    }

    void readOffsetCells(std::int64_t offsets, std::size_t size)
    {
        in_.expect("OFFSETS");
        Scalar type = readType();
        const std::size_t count = in_.fitting(offsets, "offsets", 1, bytesOf(type));
        for (std::size_t k = 0; k < count; ++k) {
            const auto offset = static_cast<std::size_t>(in_.integer(type, "an offset"));
            if (offset < starts_.back() || offset > (k == 0 ? 0 : size) || (k + 1 == count && offset != size))
                in_.fail(fmt::format("the offset {} is out of order", static_cast<std::int64_t>(offset)),
                         fmt::format("The offsets must rise from 0 to {}.", size));
            if (k != 0)
                starts_.push_back(offset);
        }
        skipMetadata(1);
        in_.expect("CONNECTIVITY");
        type = readType();
        while (corners_.size() < size)
            corners_.push_back(builder_.readPointNumber(type, 0));
        skipMetadata(1);
    }

    // Returns the number of cells.
    std::size_t readCells()
    {
        starts_ = {0};
        corners_.clear();
        const std::int64_t cells = in_.integer("the number of cells");
        const std::size_t size =
            in_.fitting(in_.integer("the size of the cells"), "numbers for its cells", 1, 1);
        if (isKeyword(in_.peek(), "OFFSETS"))
            readOffsetCells(cells, size);
        else
            readCountedCells(cells, size);
        return starts_.size() - 1;
    }

    std::span<std::uint32_t> cornersOf(std::size_t cell)
    {
        return std::span(corners_).subspan(starts_[cell], starts_[cell + 1] - starts_[cell]);
    }

    void readPolyData(Cell cell)
    {
        const std::size_t count = readCells();
        for (std::size_t k = 0; k < count; ++k)
            if (std::ssize(cornersOf(k)) > dimensionOf(cell))
                builder_.add(cell, cornersOf(k));
            else
                builder_.addFace(cornersOf(k));
    }

    void readGrid()
    {
        const std::size_t count = readCells();
        in_.expect("CELL_TYPES");
        if (const std::int64_t types = in_.integer("the number of cells"); !std::cmp_equal(types, count))
            in_.fail(fmt::format("the file declares {} cell types for {}", types, counted(count, "cell")),
                     "Give one for each.");
        beginData();
        for (std::size_t k = 0; k < count; ++k)
            addCell(in_.integer(Scalar::I32, "a cell type"), k);
    }

    void addCell(std::int64_t number, std::size_t index)
    {
        const VtkType* type = std::ranges::find(vtkTypes, number, &VtkType::number);
        if (type == std::end(vtkTypes))
            return builder_.addUnsupported(3, fmt::format("VTK cell type {}", number));
        if (!type->cell)
            return builder_.addUnsupported(type->dimension,
                                           fmt::format("{} (VTK cell type {})", type->name, number));
        const std::span<std::uint32_t> corners = cornersOf(index);
        if (corners.size() < type->corners || (corners.size() > type->corners && !type->orMore))
            in_.fail(fmt::format("cell {} is a {}, but has {}", index, type->name,
                                 counted(corners.size(), "corner")),
                     "Correct its type or its corners.");
        if (number == vtkPixel || number == vtkVoxel) // their corners go row by row
            for (std::size_t k = 0; k < corners.size(); k += 4)
                std::swap(corners[k + 2], corners[k + 3]);
        builder_.add(*type->cell, corners);
    }

    Scanner& in_;
    Builder builder_;
    std::vector<std::size_t> starts_; // of each cell in corners_, and then their end
    std::vector<std::uint32_t> corners_;
};

} // namespace

LoadedMesh readVtk(Scanner& in)
{
    return VtkReader(in).read();
}

} // namespace tessera::io::meshfile
