#pragma once

#include "core/io/mesh/splitting.h"

namespace tessera::io::meshfile {

using PlanePoint = std::array<double, 2>;

/// Positive if c is to the left of the line from a to b.
inline double turnOf(const PlanePoint& a, const PlanePoint& b, const PlanePoint& c)
{
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

/// Adds the triangles of a simple polygon that runs anticlockwise, in n log n steps. For others it may
/// add nothing and return false.
bool sweepPolygon(const std::vector<PlanePoint>& points, Corners corners, std::vector<std::uint32_t>& cells,
                  const Progress& progress);

} // namespace tessera::io::meshfile
