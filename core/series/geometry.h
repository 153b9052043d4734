#pragma once

#include "core/base/simplex_set.h"
#include "core/series/estimates.h"

namespace tessera::series {

/// A simplex of the work item.
class Geometry {
public:
    /// The coordinates go vertex by vertex. `edges`, from vertex 0 to the others, may be left out, and so may
    /// the centroid if only the volume is wanted.
    Geometry(Estimates& numbers, SimplexShape shape, std::vector<Estimate> coordinates,
             std::vector<Estimate> edges, std::vector<Estimate> centroid);

    SimplexShape shape() const { return shape_; }
    Estimate coordinate(int vertex, int axis) const { return coordinates_[vertex * shape_.dimension + axis]; }
    Estimate centroid(int axis) const { return centroid_[axis]; }

    /// v[vertex] - v[0], which is exact for a small simplex far from the origin.
    Estimate edge(int vertex, int axis);

    /// The k-dimensional measure of a k-simplex; 1 for a point.
    Estimate volume();

private:
    Estimate content();

    Estimates& numbers_;
    SimplexShape shape_;
    std::vector<Estimate> coordinates_;
    std::vector<Estimate> edges_;
    std::vector<Estimate> centroid_;
};

/// The numbers in a row of the kernel's vertices. In f32 it goes on with the edges, taken before rounding.
inline std::size_t vertexRowWidth(SimplexShape shape, Type real)
{
    const bool withEdges = real == Type::F32 && shape.vertices > 1;
    return shape.coordinates() + (withEdges ? shape.coordinates() - shape.dimension : 0);
}

/// A number of the kernel's input, which is rounded in f32.
Estimate inputOf(Estimates& numbers, kernel::BufferId buffer, int column);

/// Of an n by n matrix given row by row.
Estimate determinant(Estimates& numbers, std::span<const Estimate> entries, int n);

} // namespace tessera::series
