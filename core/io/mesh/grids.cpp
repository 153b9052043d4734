#include "core/io/mesh/grids.h"

#include "core/base/host.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tessera::io::meshfile {
namespace {

template <class Visit>
void forEachGridIndex(const GridSize& size, const Progress& progress, Visit visit)
{
    std::size_t done = 0;
    for (std::size_t k = 0; k < size[2]; ++k)
        for (std::size_t j = 0; j < size[1]; ++j)
            for (std::size_t i = 0; i < size[0]; ++i) {
                if (done++ % 65536 == 0)
                    progress.check();
                visit(GridSize{i, j, k});
            }
}

} // namespace

GridSize checkedGridSize(const Scanner& in, const Builder& builder, const Point& counts)
{
    if (!std::ranges::all_of(counts, [](double count) { return count >= 1 && count == std::floor(count); }))
        in.fail(fmt::format("the grid has {} points", fmt::join(counts, " x ")),
                "Give each axis a whole number of points, 1 or more.");
    constexpr double bytesPerPoint = 1000; // of six tetrahedra, and what a body keeps of them
    constexpr double alwaysFits = 1e4;
    constexpr double mostPoints = 3e8; // their tetrahedra can still be numbered
    const double points = counts[0] * counts[1] * counts[2] + static_cast<double>(builder.pointCount());
    if (points > alwaysFits &&
        (points > mostPoints || points * bytesPerPoint > static_cast<double>(availableMemory())))
        throw LimitError(fmt::format("the simplices of a grid of {} points would take {:.3g} GB, which is "
                                     "past the limit",
                                     fmt::join(counts, " x "), 1e-9 * points * bytesPerPoint),
                         "Check its size, or take a coarser grid.", in.path().string());
    return {static_cast<std::size_t>(counts[0]), static_cast<std::size_t>(counts[1]),
            static_cast<std::size_t>(counts[2])};
}

void addImagePoints(const Scanner& in, Builder& builder, const GridSize& size, const ImageFrame& frame)
{
    builder.reservePoints(pointsIn(size));
    forEachGridIndex(size, in.progress(), [&](const GridSize& index) {
        Point point = frame.origin;
        for (int axis = 0; axis < 3; ++axis) {
            const double along = frame.spacing[axis] * (frame.start[axis] + static_cast<double>(index[axis]));
            for (int row = 0; row < 3; ++row)
                point[row] += frame.direction[3 * row + axis] * along;
        }
        builder.addPoint(point);
    });
}

void addRectilinearPoints(const Scanner& in, Builder& builder, const std::array<std::vector<double>, 3>& axes)
{
    const GridSize size{axes[0].size(), axes[1].size(), axes[2].size()};
    builder.reservePoints(pointsIn(size));
    forEachGridIndex(size, in.progress(), [&](const GridSize& index) {
        builder.addPoint({axes[0][index[0]], axes[1][index[1]], axes[2][index[2]]});
    });
}

void forEachGridCell(const GridSize& size, std::size_t first, const Progress& progress,
                     const std::function<void(Cell, Corners)>& visit)
{
    const GridSize strides{1, size[0], size[0] * size[1]};
    GridSize cells{1, 1, 1};
    GridSize steps{}; // the strides of the axes that have cells
    int dimension = 0;
    for (int axis = 0; axis < 3; ++axis)
        if (size[axis] > 1) {
            cells[axis] = size[axis] - 1;
            steps[dimension++] = strides[axis];
        }
    constexpr Cell shapes[] = {Cell::Vertex, Cell::Line, Cell::Polygon, Cell::Hexahedron};
    const auto [x, y, z] = steps;
    const std::array<std::size_t, 8> offsets{0, x, x + y, y, z, z + x, z + x + y, z + y};
    forEachGridIndex(cells, progress, [&](const GridSize& index) {
        const std::size_t least = first + index[0] + index[1] * strides[1] + index[2] * strides[2];
        std::array<std::uint32_t, 8> corners{};
        for (std::size_t k = 0; k < corners.size(); ++k)
            corners[k] = static_cast<std::uint32_t>(least + offsets[k]);
        visit(shapes[dimension], Corners(corners).first(1U << dimension));
    });
}

} // namespace tessera::io::meshfile
