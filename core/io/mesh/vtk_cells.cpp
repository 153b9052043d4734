#include "core/io/mesh/vtk_cells.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tessera::io::meshfile {
namespace {

struct VtkType {
    int number;
    const char* name;
    Cell cell;
    std::size_t nodes; // 0 if the type is unsupported
    std::string_view middles{};
};

constexpr int vtkPixel = 8;
constexpr int vtkVoxel = 11;
constexpr int vtkFirstLagrange = 68;
constexpr int vtkLagrangeHexahedron = 72;
constexpr std::size_t anyCount = SIZE_MAX;

constexpr std::string_view vtkWedge18 = "01 12 02 34 45 35 03 14 25 0134 1245 0235";
constexpr std::string_view vtkHexahedron27 =
    "01 12 23 03 45 56 67 47 04 15 26 37 0347 1256 0145 2367 0123 4567 01234567";

// A Lagrange type has a row for each number of nodes that is read.
constexpr VtkType vtkTypes[] = {
    {10, "tetrahedron", Cell::Tetrahedron, 4},
    {5, "triangle", Cell::Polygon, 3},
    {12, "hexahedron", Cell::Hexahedron, 8},
    {0, "empty cell", Cell::Vertex, anyCount},
    {1, "vertex", Cell::Vertex, 1},
    {2, "poly-vertex", Cell::Vertex, anyCount},
    {3, "line", Cell::Line, 2},
    {4, "polyline", Cell::Line, anyCount},
    {6, "triangle strip", Cell::Strip, anyCount},
    {7, "polygon", Cell::Polygon, anyCount},
    {vtkPixel, "pixel", Cell::Polygon, 4},
    {9, "quad", Cell::Polygon, 4},
    {vtkVoxel, "voxel", Cell::Hexahedron, 8},
    {13, "wedge", Cell::Prism, 6},
    {14, "pyramid", Cell::Pyramid, 5},
    {21, "quadratic edge", Cell::Line, 3, middles::line3},
    {22, "quadratic triangle", Cell::Polygon, 6, middles::triangle6},
    {23, "quadratic quad", Cell::Polygon, 8, middles::quadrangle8},
    {24, "quadratic tetrahedron", Cell::Tetrahedron, 10, middles::tetrahedron10},
    {25, "quadratic hexahedron", Cell::Hexahedron, 20, "01 12 23 03 45 56 67 47 04 15 26 37"},
    {26, "quadratic wedge", Cell::Prism, 15, "01 12 02 34 45 35 03 14 25"},
    {27, "quadratic pyramid", Cell::Pyramid, 13, "01 12 23 03 04 14 24 34"},
    {28, "biquadratic quad", Cell::Polygon, 9, middles::quadrangle9},
    {29, "triquadratic hexahedron", Cell::Hexahedron, 27, vtkHexahedron27},
    {30, "quadratic-linear quad", Cell::Polygon, 6, "01 23"},
    {31, "quadratic-linear wedge", Cell::Prism, 12, "01 12 02 34 45 35"},
    {32, "biquadratic-quadratic wedge", Cell::Prism, 18, vtkWedge18},
    {33, "biquadratic-quadratic hexahedron", Cell::Hexahedron, 24,
     "01 12 23 03 45 56 67 47 04 15 26 37 0347 1256 0145 2367"},
    {34, "biquadratic triangle", Cell::Polygon, 7, "01 12 02 012"},
    {37, "triquadratic pyramid", Cell::Pyramid, 19, "01 12 23 03 04 14 24 34 0123 014 124 234 034 01234"},
    {68, "Lagrange curve", Cell::Line, 2},
    {68, "Lagrange curve", Cell::Line, 3, middles::line3},
    {69, "Lagrange triangle", Cell::Polygon, 3},
    {69, "Lagrange triangle", Cell::Polygon, 6, middles::triangle6},
    {69, "Lagrange triangle", Cell::Polygon, 7, "01 12 02 012"},
    {70, "Lagrange quadrilateral", Cell::Polygon, 4},
    {70, "Lagrange quadrilateral", Cell::Polygon, 9, middles::quadrangle9},
    {71, "Lagrange tetrahedron", Cell::Tetrahedron, 4},
    {71, "Lagrange tetrahedron", Cell::Tetrahedron, 10, middles::tetrahedron10},
    {71, "Lagrange tetrahedron", Cell::Tetrahedron, 15, "01 12 02 03 13 23 012 013 123 023 0123"},
    {72, "Lagrange hexahedron", Cell::Hexahedron, 8},
    {72, "Lagrange hexahedron", Cell::Hexahedron, 27, vtkHexahedron27},
    {73, "Lagrange wedge", Cell::Prism, 6},
    {73, "Lagrange wedge", Cell::Prism, 18, vtkWedge18},
    {73, "Lagrange wedge", Cell::Prism, 21, "01 12 02 34 45 35 03 14 25 012 345 0134 1245 0235 012345"},
    {15, "pentagonal prism", Cell::Prism, 0},
    {16, "hexagonal prism", Cell::Prism, 0},
    {35, "cubic line", Cell::Line, 0},
    {36, "quadratic polygon", Cell::Polygon, 0},
    {41, "convex point set", Cell::Hexahedron, 0},
    {42, "polyhedron", Cell::Hexahedron, 0},
    {74, "Lagrange pyramid", Cell::Pyramid, 0},
    {75, "Bezier curve", Cell::Line, 0},
    {76, "Bezier triangle", Cell::Polygon, 0},
    {77, "Bezier quadrilateral", Cell::Polygon, 0},
    {78, "Bezier tetrahedron", Cell::Tetrahedron, 0},
    {79, "Bezier hexahedron", Cell::Hexahedron, 0},
    {80, "Bezier wedge", Cell::Prism, 0},
    {81, "Bezier pyramid", Cell::Pyramid, 0},
};

bool hasGhostBits(const std::vector<double>& flags, std::size_t index, unsigned bits)
{
    const double flag = index < flags.size() ? flags[index] : 0;
    return flag > 0 && flag < 256 && (static_cast<unsigned>(flag) & bits) != 0;
}

} // namespace

void VtkCells::beginPiece(std::vector<double> cellGhosts, std::vector<double> pointGhosts)
{
    cellGhosts_ = std::move(cellGhosts);
    pointGhosts_ = std::move(pointGhosts);
    first_ += std::exchange(next_, 0);
}

// Counts a cell, and says whether it is part of the mesh.
bool VtkCells::admitNext()
{
    constexpr unsigned duplicateRefinedOrHidden = 1 | 8 | 32;
    builder_.setRecord(first_ + next_);
    const bool ghost = hasGhostBits(cellGhosts_, next_++, duplicateRefinedOrHidden);
    ghosts_ += ghost;
    return !ghost;
}

void VtkCells::add(std::int64_t number, std::span<std::uint32_t> nodes)
{
    if (!admitNext())
        return;
    const VtkType* type = std::ranges::find(vtkTypes, number, &VtkType::number);
    if (type == std::end(vtkTypes))
        return builder_.addUnsupported(3, fmt::format("VTK cell type {}", number));
    while (type->nodes != nodes.size() && type + 1 != std::end(vtkTypes) && type[1].number == number)
        ++type;
    const int dimension = dimensionOf(type->cell);
    const bool fits = type->nodes == anyCount ? dimension == 0 || std::ssize(nodes) > dimension
                                              : type->nodes == nodes.size();
    if (type->nodes == 0 || (!fits && number >= vtkFirstLagrange))
        return builder_.addUnsupported(dimension, fmt::format("{} with {} (VTK cell type {})", type->name,
                                                              counted(nodes.size(), "node"), number));
    if (!fits)
        in_.fail(fmt::format("cell {} is a {}, but has {}", next_ - 1, type->name,
                             counted(nodes.size(), type->middles.empty() ? "corner" : "node")),
                 "Correct its type or its corners.");
    if (number == vtkPixel || number == vtkVoxel) // their corners go row by row
        for (std::size_t k = 0; k < nodes.size(); k += 4)
            std::swap(nodes[k + 2], nodes[k + 3]);
    if (oldLagrange_ && number == vtkLagrangeHexahedron && !type->middles.empty())
        std::swap(nodes[18], nodes[19]);
    builder_.add({type->cell, type->middles}, nodes);
}

void VtkCells::addListed(Cell cell, Corners corners)
{
    if (!admitNext())
        return;
    if (std::ssize(corners) > dimensionOf(cell))
        builder_.add(cell, corners);
    else
        builder_.addFace(corners);
}

void VtkCells::addGrid(const GridSize& size)
{
    constexpr unsigned hiddenPoint = 2;
    const std::size_t first = builder_.pointCount() - pointsIn(size);
    forEachGridCell(size, first, in_.progress(), [&](Cell cell, Corners corners) {
        const auto hidden = [&](std::size_t point) {
            return hasGhostBits(pointGhosts_, point - first, hiddenPoint);
        };
        if (!admitNext())
            return;
        if (!pointGhosts_.empty() && std::ranges::any_of(corners, hidden))
            ++ghosts_;
        else
            builder_.add(cell, corners);
    });
}

LoadedMesh VtkCells::finish()
{
    if (ghosts_ != 0)
        builder_.note(
            fmt::format("left out {} that the file marks as ghost or hidden", counted(ghosts_, "cell")));
    return builder_.finish();
}

} // namespace tessera::io::meshfile
