// Legacy VTK files.

#include "core/io/mesh/formats.h"
#include "core/io/mesh/vtk_cells.h"

#include "core/base/text.h"
#include "core/io/mesh/vtk_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tessera::io::meshfile {
namespace {

class VtkReader {
public:
    explicit VtkReader(Scanner& in) : in_(in), builder_(in), cells_(in, builder_) {}

    LoadedMesh read()
    {
        readHeader();
        cells_.beginPiece(ghostsIn("\nCELL_DATA", "\nPOINT_DATA"), ghostsIn("\nPOINT_DATA", "\nCELL_DATA"));
        const bool listed = kind_ == "unstructured_grid" || kind_ == "polydata";
        while (!in_.atEnd()) {
            const std::string_view word = in_.word();
            if (isKeyword(word, "POINT_DATA") || isKeyword(word, "CELL_DATA")) {
                in_.seek(in_.mark());
                readVtkAttributes(in_, "CELL_DATA", builder_.columns());
                if (CellColumns* columns = builder_.pointColumns())
                    readVtkAttributes(in_, "POINT_DATA", *columns);
                break;
            }
            if (isKeyword(word, "FIELD"))
                readVtkField(in_, nullptr);
            else if (listed)
                readListedPart(word);
            else
                readGridPart(word);
        }
        if (!listed)
            finishGrid();
        builder_.columns().requireLength(cells_.count(), "cell");
        if (CellColumns* columns = builder_.pointColumns())
            columns->requireLength(builder_.pointCount(), "point");
        return cells_.finish();
    }

private:
    void readHeader()
    {
        in_.atEnd();
        const std::string first = lowerCase(in_.line().substr(0, 256));
        if (first.find("vtk datafile") == std::string::npos)
            in_.fail("this is not a VTK file, which starts with '# vtk DataFile Version' or is XML",
                     "Export the mesh again.");
        if (const std::size_t digit = first.find_first_of("0123456789");
            digit != std::string::npos && first[digit] < '5')
            cells_.useOldLagrangeOrder();
        in_.line(); // the title
        const std::string_view format = in_.word();
        if (!isKeyword(format, "ASCII") && !isKeyword(format, "BINARY"))
            in_.unexpected(format, "'ASCII' or 'BINARY'");
        in_.expect("DATASET");
        const std::string_view kind = in_.word();
        if (kind.empty())
            in_.unexpected(kind, "the kind of data set");
        kind_ = lowerCase(kind);
        constexpr std::string_view kinds[] = {"unstructured_grid", "polydata", "structured_grid",
                                              "rectilinear_grid", "structured_points"};
        if (std::ranges::count(kinds, kind_) == 0)
            in_.fail("unsupported kind of data set: " + quote(kind), "Save it as an unstructured grid.");
        if (isKeyword(format, "BINARY"))
            in_.setBinary(true);
    }

    // Looks ahead for the one array of data that bears on the mesh, in a section that `other` may end.
    std::vector<double> ghostsIn(std::string_view section, std::string_view other)
    {
        constexpr std::string_view name = "\nvtkGhostType ";
        const std::string_view bytes = in_.bytes();
        const std::size_t start = bytes.find(section, in_.offset());
        const std::size_t found = bytes.find(name, start);
        if (found == std::string_view::npos || found > bytes.find(other, start))
            return {};
        const std::size_t back = in_.offset();
        in_.seek(found + name.size());
        in_.expect("1");
        const std::int64_t count = in_.integer("a number of tuples");
        std::vector<double> flags = readNumbers(count, "flags");
        in_.seek(back);
        return flags;
    }

    // Their type comes first.
    std::vector<double> readNumbers(std::int64_t count, const char* items)
    {
        const Scalar type = readVtkType(in_);
        std::vector<double> numbers(in_.fitting(count, items, 1, bytesOf(type)));
        for (double& number : numbers)
            number = in_.coordinate(type);
        skipVtkMetadata(in_, 1);
        return numbers;
    }

    void readListedPart(std::string_view word)
    {
        constexpr std::pair<std::string_view, Cell> lists[] = {{"VERTICES", Cell::Vertex},
                                                               {"LINES", Cell::Line},
                                                               {"POLYGONS", Cell::Polygon},
                                                               {"TRIANGLE_STRIPS", Cell::Strip}};
        if (isKeyword(word, "POINTS"))
            return readPoints();
        if (isKeyword(word, "CELLS"))
            return readTypedCells();
        for (const auto& [name, cell] : lists)
            if (isKeyword(word, name))
                return readPolyData(cell);
        in_.unexpected(word, "a keyword such as POINTS, CELLS or POLYGONS");
    }

    void readGridPart(std::string_view word)
    {
        const auto is = [&](std::string_view keyword) { return isKeyword(word, keyword); };
        const auto readInto = [&](std::span<double> numbers) {
            for (double& number : numbers)
                number = in_.finite(in_.real("a number"));
        };
        const bool image = kind_ == "structured_points";
        if (is("DIMENSIONS")) {
            Point counts{};
            readInto(counts);
            size_ = checkedGridSize(in_, builder_, counts);
        } else if (is("EXTENT")) {
            std::array<double, 6> extent{};
            readInto(extent);
            frame_.start = {extent[0], extent[2], extent[4]};
            size_ = checkedGridSize(in_, builder_,
                                    minus({extent[1] + 1, extent[3] + 1, extent[5] + 1}, frame_.start));
        } else if (image && is("ORIGIN")) {
            readInto(frame_.origin);
        } else if (image && (is("SPACING") || is("ASPECT_RATIO"))) {
            readInto(frame_.spacing);
        } else if (image && is("DIRECTION")) {
            readInto(frame_.direction);
        } else if (kind_ == "structured_grid" && is("POINTS")) {
            readPoints();
        } else if (kind_ == "rectilinear_grid" &&
                   (is("X_COORDINATES") || is("Y_COORDINATES") || is("Z_COORDINATES"))) {
            const std::int64_t count = in_.integer("a number of coordinates");
            axes_[lowerCase(word)[0] - 'x'] = readNumbers(count, "coordinates");
        } else {
            in_.unexpected(word, "a keyword of this kind of grid, such as DIMENSIONS");
        }
    }

    void finishGrid()
    {
        if (!size_)
            in_.fail("the grid has no DIMENSIONS", "Add them, or export it again.");
        const auto require = [&](std::size_t found, std::size_t needed, std::string_view items) {
            if (found != needed)
                in_.fail(fmt::format("a grid of {} needs {} {}, but the file has {}",
                                     fmt::join(*size_, " x "), needed, items, found),
                         "Correct the counts, or export it again.");
        };
        if (kind_ == "structured_points") {
            addImagePoints(in_, builder_, *size_, frame_);
        } else if (kind_ == "rectilinear_grid") {
            for (int axis = 0; axis < 3; ++axis)
                require(axes_[axis].size(), (*size_)[axis], fmt::format("{}_COORDINATES", "XYZ"[axis]));
            addRectilinearPoints(in_, builder_, axes_);
        }
        require(builder_.pointCount(), pointsIn(*size_), "POINTS");
        cells_.addGrid(*size_);
    }

    void readPoints()
    {
        const std::int64_t declared = in_.integer("the number of points");
        const Scalar type = readVtkType(in_);
        const std::size_t count = in_.fitting(declared, "points", 3, 3 * bytesOf(type));
        builder_.reservePoints(count);
        for (std::size_t k = 0; k < count; ++k)
            builder_.readPoint(type);
        skipVtkMetadata(in_, 3);
    }

    // Up to version 4.2, each cell's number of corners comes before them.
    void readCountedCells(std::int64_t cells, std::size_t size)
    {
        beginVtkData(in_);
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
        Scalar type = readVtkType(in_);
        const std::size_t count = in_.fitting(offsets, "offsets", 1, bytesOf(type));
        for (std::size_t k = 0; k < count; ++k) {
            const auto offset = static_cast<std::size_t>(in_.integer(type, "an offset"));
            if (offset < starts_.back() || offset > (k == 0 ? 0 : size) || (k + 1 == count && offset != size))
                in_.fail(fmt::format("the offset {} is out of order", static_cast<std::int64_t>(offset)),
                         fmt::format("The offsets must rise from 0 to {}.", size));
            if (k != 0)
                starts_.push_back(offset);
        }
        skipVtkMetadata(in_, 1);
        in_.expect("CONNECTIVITY");
        type = readVtkType(in_);
        while (corners_.size() < size)
            corners_.push_back(builder_.readPointNumber(type, 0));
        skipVtkMetadata(in_, 1);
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
            cells_.addListed(cell, cornersOf(k));
    }

    void readTypedCells()
    {
        const std::size_t count = readCells();
        in_.expect("CELL_TYPES");
        if (const std::int64_t types = in_.integer("the number of cells"); !std::cmp_equal(types, count))
            in_.fail(fmt::format("the file declares {} cell types for {}", types, counted(count, "cell")),
                     "Give one for each.");
        beginVtkData(in_);
        for (std::size_t k = 0; k < count; ++k)
            cells_.add(in_.integer(Scalar::I32, "a cell type"), cornersOf(k));
    }

    Scanner& in_;
    Builder builder_;
    VtkCells cells_;
    std::string kind_;                // of data set, in lower case
    std::vector<std::size_t> starts_; // of each cell in corners_, and then their end
    std::vector<std::uint32_t> corners_;
    std::optional<GridSize> size_;
    ImageFrame frame_;
    std::array<std::vector<double>, 3> axes_;
};

LoadedMesh readVtk(Scanner& in)
{
    return VtkReader(in).read();
}

bool looksLikeVtkFile(const Head& head)
{
    const Progress none;
    return isKeyword(Scanner({}, head.bytes, none).rest().substr(0, 14), "# vtk DataFile");
}

} // namespace

extern const Format vtkFormat{".vtk", looksLikeVtkFile, readVtk};

} // namespace tessera::io::meshfile
