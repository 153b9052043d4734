// Only this file includes CGAL, which is slow to compile.
#include "core/io/mesh/triangulation.h"

#define CGAL_DISABLE_GMP 1 // its own exact numbers serve the few predicates that intervals leave open
#define CGAL_DO_NOT_USE_BOOST_MP 1
#include <CGAL/Constrained_Delaunay_triangulation_2.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Triangulation_face_base_with_info_2.h>
#include <CGAL/Triangulation_vertex_base_with_info_2.h>

#include <algorithm>
#include <numeric>

namespace tessera::io::meshfile {
namespace {

struct FaceWinding {
    std::array<int, 3> rise{}; // of the winding number, on entering across each edge
    std::optional<int> winding;
};

using Geometry = CGAL::Exact_predicates_inexact_constructions_kernel;
using VertexBase = CGAL::Triangulation_vertex_base_with_info_2<std::size_t, Geometry>; // the corner
using FaceBase = CGAL::Constrained_triangulation_face_base_2<
    Geometry, CGAL::Triangulation_face_base_with_info_2<FaceWinding, Geometry>>;
using Delaunay = CGAL::Constrained_Delaunay_triangulation_2<
    Geometry, CGAL::Triangulation_data_structure_2<VertexBase, FaceBase>, CGAL::Exact_predicates_tag>;
using Vertex = Delaunay::Vertex_handle;
using Face = Delaunay::Face_handle;

// The vertex of each corner. They go in along a space-filling curve, so that each is found from the last.
std::vector<Vertex> insertCorners(Delaunay& delaunay, std::span<const PlanePoint> outline,
                                  const Progress& progress)
{
    std::vector<Geometry::Point_2> points;
    for (const auto& [x, y] : outline)
        points.emplace_back(x, y);
    std::vector<std::ptrdiff_t> order(points.size());
    std::iota(order.begin(), order.end(), 0);
    using Traits = CGAL::Spatial_sort_traits_adapter_2<Geometry, const Geometry::Point_2*>;
    CGAL::spatial_sort(order.begin(), order.end(), Traits(points.data()));

    std::vector<Vertex> vertices(points.size());
    Face near;
    for (const std::ptrdiff_t corner : order) {
        if (corner % 1024 == 0)
            progress.check();
        vertices[corner] = delaunay.insert(points[corner], near);
        vertices[corner]->info() = corner;
        near = vertices[corner]->face();
    }
    return vertices;
}

// Gives each face its winding number, from the outside in.
void spreadWindings(const Delaunay& delaunay)
{
    std::vector<Face> pending{delaunay.infinite_face()};
    pending[0]->info().winding = 0;
    while (!pending.empty()) {
        const Face face = pending.back();
        pending.pop_back();
        for (int edge = 0; edge < 3; ++edge) {
            const Face other = face->neighbor(edge);
            if (other->info().winding)
                continue;
            other->info().winding = *face->info().winding - face->info().rise.at(edge);
            pending.push_back(other);
        }
    }
}

int windingAbout(const Geometry::Point_2& p, std::span<const PlanePoint> outline)
{
    int winding = 0;
    for (std::size_t k = 0; k < outline.size(); ++k) {
        const PlanePoint& a = outline[k];
        const PlanePoint& b = outline[(k + 1) % outline.size()];
        const bool upwards = b[1] > p.y();
        if ((a[1] > p.y()) == upwards)
            continue;
        const bool onTheLeft =
            CGAL::left_turn(Geometry::Point_2(a[0], a[1]), Geometry::Point_2(b[0], b[1]), p);
        if (onTheLeft == upwards)
            winding += upwards ? 1 : -1;
    }
    return winding;
}

} // namespace

std::optional<std::vector<std::array<std::size_t, 3>>> tileOutline(std::span<const PlanePoint> outline,
                                                                   const Progress& progress)
{
    Delaunay delaunay;
    std::vector<Vertex> ring = insertCorners(delaunay, outline, progress);
    if (delaunay.dimension() < 2)
        return std::nullopt;
    ring.push_back(ring.front());
    const std::size_t corners = delaunay.number_of_vertices();
    for (std::size_t k = 0; k < outline.size(); ++k) {
        if (k % 256 == 0)
            progress.check();
        if (ring[k] != ring[k + 1])
            delaunay.insert_constraint(ring[k], ring[k + 1]);
        if (delaunay.number_of_vertices() != corners) // two edges cross
            return std::nullopt;
    }

    std::vector<std::array<std::size_t, 3>> triangles;
    for (std::size_t k = 0; k < outline.size(); ++k)
        for (Vertex from = ring[k], to; from != ring[k + 1]; from = to) { // other corners may lie on an edge
            Face right;
            int edge = 0;
            if (!delaunay.includes_edge(from, ring[k + 1], to, right, edge))
                return std::nullopt;
            --right->info().rise.at(edge);
            ++right->neighbor(edge)->info().rise.at(delaunay.mirror_index(right, edge));
            if (from != ring[k])
                triangles.push_back({ring[k]->info(), to->info(), from->info()});
        }
    spreadWindings(delaunay);
    for (const Face face : delaunay.finite_face_handles()) {
        const int winding = *face->info().winding;
        if (winding != 0 && winding != 1)
            return std::nullopt;
        if (winding == 1)
            triangles.push_back({face->vertex(0)->info(), face->vertex(1)->info(), face->vertex(2)->info()});
    }
    return triangles;
}

std::vector<std::array<PlanePoint, 3>> coverOutline(std::span<const PlanePoint> outline,
                                                    const Progress& progress)
{
    Delaunay delaunay;
    const std::vector<Vertex> ring = insertCorners(delaunay, outline, progress);
    for (std::size_t k = 0; k < ring.size(); ++k)
        if (const Vertex next = ring[(k + 1) % ring.size()]; next != ring[k])
            delaunay.insert_constraint(ring[k], next);
    std::vector<std::array<PlanePoint, 3>> triangles;
    for (const Face face : delaunay.finite_face_handles()) {
        const Geometry::Triangle_2 t = delaunay.triangle(face);
        if (windingAbout(CGAL::centroid(t[0], t[1], t[2]), outline) != 0)
            triangles.push_back({{{t[0].x(), t[0].y()}, {t[1].x(), t[1].y()}, {t[2].x(), t[2].y()}}});
    }
    return triangles;
}

} // namespace tessera::io::meshfile
