#pragma once

#include "core/base/progress.h"

#include <array>
#include <optional>
#include <span>
#include <vector>

/// Triangles for an outline in the plane, by CGAL's constrained Delaunay triangulation.
namespace tessera::io::meshfile {

using PlanePoint = std::array<double, 2>;

/// Triangles of the outline's own corners that tile it, if it runs anticlockwise and at most touches itself.
/// Flat ones are among them, so that their edges add up to the outline's own.
std::optional<std::vector<std::array<std::size_t, 3>>> tileOutline(std::span<const PlanePoint> outline,
                                                                   const Progress& progress);

/// Anticlockwise triangles that cover once all that an outline winds round. Time may grow with the cube of
/// its corners.
std::vector<std::array<PlanePoint, 3>> coverOutline(std::span<const PlanePoint> outline,
                                                    const Progress& progress);

} // namespace tessera::io::meshfile
