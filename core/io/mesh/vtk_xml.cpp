// VTK's XML files of one data set: .vtu, .vtp, .vts, .vtr and .vti. Each piece numbers its own points.

#include "core/io/mesh/formats.h"
#include "core/io/mesh/vtk_arrays.h"
#include "core/io/mesh/vtk_cells.h"

#include "core/base/text.h"
#include "core/io/text/text_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tessera::io::meshfile {
namespace {

class VtkXmlReader {
public:
    explicit VtkXmlReader(Scanner& in) : in_(in), document_(in), builder_(in), cells_(in, builder_) {}

    LoadedMesh read()
    {
        const pugi::xml_node root = document_.root();
        const std::string kind = root.attribute("type").value();
        const bool listed = kind == "UnstructuredGrid" || kind == "PolyData";
        if (!listed && kind != "StructuredGrid" && kind != "RectilinearGrid" && kind != "ImageData")
            in_.fail("unsupported kind of data set: " + quote(kind),
                     "If it lists other files, merge them in ParaView and save one .vtu file.");
        if (parseNumber(root.attribute("version").value()).value_or(0) < 2.1)
            cells_.useOldLagrangeOrder();
        const pugi::xml_node set = child(root, kind.c_str());
        for (const pugi::xml_node piece : set.children("Piece")) {
            if (listed)
                readListedPiece(piece, kind == "PolyData");
            else
                readGridPiece(piece, kind);
            in_.progress().report(static_cast<double>(in_.mark()) / static_cast<double>(in_.bytes().size()));
        }
        return cells_.finish();
    }

private:
    pugi::xml_node child(pugi::xml_node parent, const char* name) const
    {
        if (const pugi::xml_node found = parent.child(name))
            return found;
        document_.mark(parent);
        in_.fail(fmt::format("{} has no {}", parent.name(), name), "Export the mesh again.");
    }

    pugi::xml_node arrayNamed(pugi::xml_node parent, const char* name) const
    {
        for (const pugi::xml_node array : parent.children("DataArray"))
            if (isKeyword(array.attribute("Name").value(), name))
                return array;
        document_.mark(parent);
        in_.fail(fmt::format("{} has no array named '{}'", parent.name(), name), "Export the mesh again.");
    }

    // An absent count is 0.
    std::size_t countIn(pugi::xml_node piece, const std::string& name) const
    {
        const std::string_view text = trim(piece.attribute(name.c_str()).as_string("0"));
        const std::optional<std::size_t> count = parseCount(text);
        document_.mark(piece);
        if (!count || *count > UINT32_MAX)
            in_.fail(fmt::format("{} is {}", name, quote(text)), "Give a count below 4 billion.");
        return *count;
    }

    // They stay as they are if the attribute is absent.
    void readNumbers(pugi::xml_node node, const char* name, std::span<double> numbers) const
    {
        if (!node.attribute(name))
            return;
        document_.mark(node);
        std::string_view text = node.attribute(name).value();
        for (double& number : numbers)
            number = parseNumber(takeWord(text)).value_or(NAN);
        if (!trim(text).empty() || !std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }))
            in_.fail(fmt::format("{} is {}", name, quote(node.attribute(name).value())),
                     fmt::format("Give it {} numbers.", numbers.size()));
    }

    std::vector<double> ghostsIn(pugi::xml_node data, std::size_t count)
    {
        const pugi::xml_node array = data.find_child_by_attribute("DataArray", "Name", "vtkGhostType");
        return array ? document_.values(array, count) : std::vector<double>();
    }

    // The piece's points are the builder's last.
    void readData(pugi::xml_node piece, std::size_t cells, std::size_t points)
    {
        readArrays(piece.child("CellData"), "the cell data ", builder_.columns(), cells_.firstRecord(),
                   cells);
        if (CellColumns* columns = builder_.pointColumns())
            readArrays(piece.child("PointData"), "the point data ", *columns, builder_.pointCount() - points,
                       points);
    }

    void readArrays(pugi::xml_node list, const char* what, CellColumns& columns, std::size_t first,
                    std::size_t count)
    {
        for (const pugi::xml_node array : list.children("DataArray")) {
            const std::string name = array.attribute("Name").as_string("data");
            const std::size_t components = array.attribute("NumberOfComponents").as_uint(1);
            if (name == "vtkGhostType")
                continue;
            try {
                columns.setArray(name, first, document_.values(array, count * components), components);
            } catch (const ParseError& error) {
                columns.leaveOut(what + quote(name), error);
            }
        }
    }

    void readPoints(pugi::xml_node piece, std::size_t count)
    {
        const std::vector<double> x = document_.values(child(child(piece, "Points"), "DataArray"), 3 * count);
        builder_.reservePoints(count);
        for (std::size_t k = 0; k < x.size(); k += 3)
            builder_.addPoint({x[k], x[k + 1], x[k + 2]});
    }

    // Calls add(index, nodes) for each cell of a list. The piece's points are the builder's last.
    template <class Add>
    void readCells(pugi::xml_node list, std::size_t count, std::size_t points, Add add)
    {
        const std::vector<double> ends = document_.values(arrayNamed(list, "offsets"), count);
        double last = 0;
        for (const double end : ends) {
            if (!(end >= last && end < 0x1p53) || end != std::floor(end))
                in_.fail(fmt::format("the offset {} is out of order", end),
                         "Each offset is where a cell ends, so they must rise.");
            last = end;
        }
        const std::vector<double> indices =
            document_.values(arrayNamed(list, "connectivity"), static_cast<std::size_t>(last));
        const std::size_t first = builder_.pointCount() - points;
        std::vector<std::uint32_t> nodes;
        for (std::size_t cell = 0, next = 0; cell < count; ++cell) {
            if (cell % 65536 == 0)
                in_.progress().check();
            for (nodes.clear(); static_cast<double>(next) < ends[cell]; ++next) {
                const double index = indices[next];
                if (!(index >= 0 && index < static_cast<double>(points)) || index != std::floor(index))
                    in_.fail(
                        fmt::format("the vertex index {} is out of range: the piece has {}, counted from 0",
                                    index, counted(points, "vertex", "vertices")),
                        fmt::format("Correct cell {}.", cell));
                nodes.push_back(static_cast<std::uint32_t>(first + static_cast<std::size_t>(index)));
            }
            add(cell, nodes);
        }
    }

    void readListedPiece(pugi::xml_node piece, bool polygonal)
    {
        constexpr std::pair<const char*, Cell> lists[] = {{"Verts", Cell::Vertex},
                                                          {"Lines", Cell::Line},
                                                          {"Polys", Cell::Polygon},
                                                          {"Strips", Cell::Strip}};
        const auto countOf = [&](const char* items) {
            return countIn(piece, std::string("NumberOf") + items);
        };
        const std::size_t points = countOf("Points");
        const std::size_t count =
            polygonal ? countOf("Verts") + countOf("Lines") + countOf("Polys") + countOf("Strips")
                      : countOf("Cells");
        if (points > 0)
            readPoints(piece, points);
        if (count == 0)
            return;
        cells_.beginPiece(ghostsIn(piece.child("CellData"), count), {});
        readData(piece, count, points);
        if (!polygonal)
            return readTypedCells(child(piece, "Cells"), count, points);
        for (const std::pair<const char*, Cell>& list : lists)
            if (const std::size_t listed = countOf(list.first); listed > 0)
                readCells(child(piece, list.first), listed, points,
                          [&](std::size_t, Corners corners) { cells_.addListed(list.second, corners); });
    }

    void readTypedCells(pugi::xml_node list, std::size_t count, std::size_t points)
    {
        const std::vector<double> types = document_.values(arrayNamed(list, "types"), count);
        for (const double type : types)
            if (!(type >= 0 && type < 256) || type != std::floor(type))
                in_.unexpected(fmt::to_string(type), "a cell type");
        readCells(list, count, points, [&](std::size_t cell, std::span<std::uint32_t> nodes) {
            cells_.add(static_cast<std::int64_t>(types[cell]), nodes);
        });
    }

    void readGridPiece(pugi::xml_node piece, const std::string& kind)
    {
        std::array<double, 6> extent{};
        readNumbers(piece.parent(), "WholeExtent", extent);
        readNumbers(piece, "Extent", extent);
        const Point start{extent[0], extent[2], extent[4]};
        const Point counts = minus({extent[1] + 1, extent[3] + 1, extent[5] + 1}, start);
        if (std::ranges::min(counts) == 0) // as VTK writes an empty piece
            return;
        const GridSize size = checkedGridSize(in_, builder_, counts);
        if (kind == "StructuredGrid") {
            readPoints(piece, pointsIn(size));
        } else if (kind == "RectilinearGrid") {
            readCoordinates(child(piece, "Coordinates"), size);
        } else {
            ImageFrame frame{start};
            readNumbers(piece.parent(), "Origin", frame.origin);
            readNumbers(piece.parent(), "Spacing", frame.spacing);
            readNumbers(piece.parent(), "Direction", frame.direction);
            addImagePoints(in_, builder_, size, frame);
        }
        std::size_t count = 1;
        for (const std::size_t points : size)
            count *= std::max<std::size_t>(points - 1, 1);
        std::vector<double> cellGhosts = ghostsIn(piece.child("CellData"), count);
        cells_.beginPiece(std::move(cellGhosts), ghostsIn(piece.child("PointData"), pointsIn(size)));
        readData(piece, count, pointsIn(size));
        cells_.addGrid(size);
    }

    void readCoordinates(pugi::xml_node coordinates, const GridSize& size)
    {
        std::array<std::vector<double>, 3> axes;
        pugi::xml_node array = coordinates.child("DataArray");
        for (int axis = 0; axis < 3; ++axis, array = array.next_sibling("DataArray")) {
            document_.mark(coordinates);
            if (!array)
                in_.fail("Coordinates has fewer than three arrays", "Give it one for each axis.");
            axes[axis] = document_.values(array, size[axis]);
        }
        addRectilinearPoints(in_, builder_, axes);
    }

    Scanner& in_;
    VtkDocument document_;
    Builder builder_;
    VtkCells cells_;
};

LoadedMesh readVtkXml(Scanner& in)
{
    return VtkXmlReader(in).read();
}

bool looksLikeVtkXmlFile(const Head& head)
{
    return head.firstWord.starts_with('<') && head.bytes.find("<VTKFile") != std::string_view::npos;
}

} // namespace

extern const Format vtkXmlFormat{".vtu .vtp .vts .vtr .vti", looksLikeVtkXmlFile, readVtkXml};

} // namespace tessera::io::meshfile
