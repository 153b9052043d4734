#pragma once

#include "core/base/simplex_set.h"
#include "core/taylor/estimates.h"

namespace tessera::taylor {

/// The work item's simplex.
class Geometry {
public:
    /// Declares the kernel's input of vertices. In f32 each row goes on with the edges, taken before
    /// rounding.
    Geometry(Estimates& numbers, SimplexShape shape);

    SimplexShape shape() const { return shape_; }

    Estimate coordinate(int vertex, int axis);

    /// v[vertex] - v[0], which is exact for a small simplex far from the origin.
    Estimate edge(int vertex, int axis);

    Estimate centroid(int axis);

    /// The k-dimensional measure of a k-simplex; 1 for a point.
    Estimate volume();

private:
    Estimate input(int column);
    Estimate content();

    Estimates& numbers_;
    SimplexShape shape_;
    kernel::BufferId vertices_;
    std::map<int, Estimate> inputs_; // by column, so that a number keeps its identity
    std::map<int, Estimate> centroid_;
};

/// The numbers in a row of the kernel's vertices.
inline std::size_t vertexRowWidth(SimplexShape shape, Type real)
{
    return shape.coordinates() + (real == Type::F32 ? shape.coordinates() - shape.dimension : 0);
}

/// A number of the kernel's input, which is rounded in f32.
Estimate inputOf(Estimates& numbers, kernel::BufferId buffer, int column);

/// Of an n by n matrix given row by row.
Estimate determinant(Estimates& numbers, std::span<const Estimate> entries, int n);

} // namespace tessera::taylor
