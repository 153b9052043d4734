#pragma once

#include "core/base/simplex_set.h"
#include "core/mesh/curved_cells.h"

#include <cstdint>
#include <string>
#include <vector>

namespace tessera::mesh {

/// Simplices that name their vertices by number. Points may repeat, and some may be unused.
struct Mesh {
    SimplexShape shape;
    std::vector<double> points{};       // [point][axis]
    std::vector<std::uint32_t> cells{}; // [simplex][vertex]
    std::vector<CurvedCells> curved{};  // cells of the file for which some simplices only stand in
    bool foldedPolygons = false;        // some cross themselves, so their triangles cancel only on a solid

    std::size_t size() const { return cells.empty() ? 0 : cells.size() / shape.vertices; }
    std::size_t pointCount() const { return points.empty() ? 0 : points.size() / shape.dimension; }
};

} // namespace tessera::mesh
