#pragma once

#include "core/base/simplex_set.h"
#include "core/taylor/scalars.h"

namespace tessera::taylor {

/// The work item's simplex.
class Geometry {
public:
    /// Declares the kernel's input of vertices.
    Geometry(Scalars& scalars, SimplexShape shape);

    SimplexShape shape() const { return shape_; }

    Scalar coordinate(int vertex, int axis);

    /// v[vertex] - v[0], which is exact for a small simplex far from the origin.
    Scalar edge(int vertex, int axis);

    Scalar centroid(int axis);

    /// The k-dimensional measure of a k-simplex; 1 for a point.
    Scalar volume();

private:
    Scalars& scalars_;
    SimplexShape shape_;
    kernel::BufferId vertices_;
};

/// Of an n by n matrix given row by row, by elimination with pivoting.
Scalar determinant(Scalars& scalars, std::span<const Scalar> entries, int n);

} // namespace tessera::taylor
