#pragma once

#include "core/base/progress.h"
#include "core/mesh/mesh.h"

#include <array>
#include <span>

namespace tessera::io::meshfile {

/// A line, a polygon and a strip have any number of corners. A pyramid, a prism and a hexahedron list their
/// base in a ring, and then what lies above it in the same order.
enum class Cell { Vertex, Line, Polygon, Strip, Tetrahedron, Pyramid, Prism, Hexahedron };

using Corners = std::span<const std::uint32_t>;
using Point = std::array<double, 3>;

inline int dimensionOf(Cell cell)
{
    return cell >= Cell::Tetrahedron ? 3 : cell >= Cell::Polygon ? 2 : cell == Cell::Line;
}

inline Point pointOf(const mesh::Mesh& mesh, std::size_t index)
{
    const double* x = &mesh.points[index * mesh.shape.dimension];
    return {x[0], x[1], mesh.shape.dimension == 3 ? x[2] : 0};
}

inline Point minus(const Point& a, const Point& b)
{
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

inline double dot(const Point& a, const Point& b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// (b - a) x (c - a)
inline Point normalOf(const Point& a, const Point& b, const Point& c)
{
    const Point u = minus(b, a);
    const Point v = minus(c, a);
    return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

/// Adds n - 2 triangles, wound as the polygon is. It may touch itself, as where a cut leads to a hole.
/// Returns false if they overlap, because it crosses itself.
bool splitPolygon(Corners corners, mesh::Mesh& mesh, const Progress& progress);

/// For a flat polygon that crosses itself: adds triangles, with points of their own, that cover once all that
/// it winds round. Time and triangles may grow with the cube of its corners.
void slicePolygon(Corners corners, const Point& normal, mesh::Mesh& mesh, const Progress& progress);

using SolidFace = std::array<int, 4>; // a triangle repeats its last corner

/// The faces of a pyramid, a prism or a hexahedron, and none for other cells.
std::span<const SolidFace> facesOf(Cell cell);

enum class SolidSplit {
    AsAsked,
    Uncentred, // the tetrahedra would have overlapped, so every face was split along a diagonal
    Tangled    // they overlap even so
};

/// Adds the tetrahedra of a pyramid, a prism or a hexahedron, and any new points that they need. Cells that
/// share a face split it alike. `centred` has a bit for each face to be split about its centre: four
/// triangles there bound the same volume as the bilinear face does.
SolidSplit splitSolid(Cell cell, Corners corners, unsigned centred, mesh::Mesh& mesh);

} // namespace tessera::io::meshfile
