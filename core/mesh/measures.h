#pragma once

#include "core/mesh/mesh.h"

namespace tessera::mesh {

/// Points closer than this part of the bounding box's diagonal are one point.
constexpr double weldingTolerance = 1e-12;

/// The bounding box of the points that simplices use.
struct Extent {
    explicit Extent(const Mesh& mesh);

    std::vector<double> low;
    std::vector<double> high;
    double diagonal = 0; // infinite if it overflows

    /// A power of two that brings the diagonal near 1. Products of lengths are taken after scaling by
    /// it, so that they stay in range for a body of any size.
    double scale = 1;

    double tolerance = 0; // scaled: the welding distance
    double rounding = 0;  // scaled: how far rounding its coordinates may have moved a point, generously
};

/// In scaled lengths.
struct SimplexSize {
    double content = 1;   // k! times the measure of a k-simplex
    double thickness = 1; // about its least height
};

SimplexSize sizeOfSimplex(const Mesh& mesh, std::size_t simplex, double scale);

} // namespace tessera::mesh
