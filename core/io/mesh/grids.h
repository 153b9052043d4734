#pragma once

#include "core/io/mesh/builder.h"

#include <functional>

/// Meshes whose cells follow from the numbers of points along three axes. The first axis runs fastest.
namespace tessera::io::meshfile {

using GridSize = std::array<std::size_t, 3>;

inline std::size_t pointsIn(const GridSize& size)
{
    return size[0] * size[1] * size[2];
}

/// Refuses a count below 1, and a grid whose simplices memory would not hold beside the builder's: a file of
/// a few lines can ask for any size.
GridSize checkedGridSize(const Scanner& in, const Builder& builder, const Point& counts);

/// Evenly spaced points: origin + direction * (spacing * (start + index)).
struct ImageFrame {
    Point start{};
    Point origin{};
    Point spacing{1, 1, 1};
    std::array<double, 9> direction{1, 0, 0, 0, 1, 0, 0, 0, 1}; // by rows
};

void addImagePoints(const Scanner& in, Builder& builder, const GridSize& size, const ImageFrame& frame);

/// Every choice of one coordinate from each list.
void addRectilinearPoints(const Scanner& in, Builder& builder,
                          const std::array<std::vector<double>, 3>& axes);

/// Visits hexahedra, or quadrangles or segments if an axis has one point. Points count from `first`.
void forEachGridCell(const GridSize& size, std::size_t first, const Progress& progress,
                     const std::function<void(Cell, Corners)>& visit);

} // namespace tessera::io::meshfile
