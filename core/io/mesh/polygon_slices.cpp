// Between two of its corners or crossings, a polygon's edges keep their order, and bound trapezia.

#include "core/io/mesh/splitting.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tessera::io::meshfile {
namespace {

struct SlicedEdge {
    Point from;
    Point to;

    Point at(int axis, double place) const
    {
        const double t = (place - from[axis]) / (to[axis] - from[axis]);
        return {std::lerp(from[0], to[0], t), std::lerp(from[1], to[1], t), std::lerp(from[2], to[2], t)};
    }
};

// Where corners and crossings lie along an axis, in rising order.
std::vector<double> placesOfSlices(std::span<const SlicedEdge> edges, const Point& normal, int axis,
                                   const Progress& progress)
{
    const auto sideOf = [&](const SlicedEdge& edge, const Point& point) {
        return dot(normalOf(edge.from, edge.to, point), normal);
    };
    std::vector<double> places;
    for (std::size_t k = 0; k < edges.size(); ++k) {
        progress.check();
        const SlicedEdge& a = edges[k];
        places.push_back(a.from[axis]);
        for (const SlicedEdge& b : edges.first(k)) {
            const double start = sideOf(b, a.from);
            const double end = sideOf(b, a.to);
            if ((start < 0) != (end < 0) && (sideOf(a, b.from) < 0) != (sideOf(a, b.to) < 0))
                places.push_back(std::lerp(a.from[axis], a.to[axis], start / (start - end)));
        }
    }
    std::erase_if(places, [](double place) { return std::isnan(place); }); // of products that overflowed
    std::ranges::sort(places);
    places.erase(std::ranges::unique(places).begin(), places.end());
    return places;
}

void addLooseTriangle(const std::array<Point, 3>& corners, mesh::Mesh& mesh)
{
    if (normalOf(corners[0], corners[1], corners[2]) == Point{})
        return;
    for (const Point& corner : corners) {
        mesh.cells.push_back(static_cast<std::uint32_t>(mesh.pointCount()));
        mesh.points.insert(mesh.points.end(), corner.begin(), corner.begin() + mesh.shape.dimension);
    }
}

} // namespace

void slicePolygon(Corners corners, const Point& normal, mesh::Mesh& mesh, const Progress& progress)
{
    const auto across = std::ranges::max_element(normal, {}, [](double x) { return std::fabs(x); });
    const auto x = static_cast<int>((across - normal.begin() + 1) % 3);
    const int y = (x + 1) % 3;
    std::vector<SlicedEdge> edges;
    for (std::size_t k = 0; k < corners.size(); ++k)
        edges.push_back({pointOf(mesh, corners[k]), pointOf(mesh, corners[(k + 1) % corners.size()])});
    const std::vector<double> places = placesOfSlices(edges, normal, x, progress);
    std::vector<SlicedEdge> spanning;
    for (std::size_t slice = 1; slice < places.size(); ++slice) {
        progress.check();
        const double left = places[slice - 1];
        const double right = places[slice];
        spanning.clear();
        for (const SlicedEdge& edge : edges)
            if (std::min(edge.from[x], edge.to[x]) <= left && right <= std::max(edge.from[x], edge.to[x]))
                spanning.push_back(edge);
        std::ranges::stable_sort(
            spanning, {}, [&](const SlicedEdge& edge) { return edge.at(x, std::midpoint(left, right))[y]; });
        int winding = 0;
        const SlicedEdge* floor = spanning.data();
        for (const SlicedEdge& edge : spanning) {
            if (winding == 0)
                floor = &edge;
            winding += edge.from[x] < edge.to[x] ? 1 : -1;
            if (winding != 0)
                continue;
            addLooseTriangle({floor->at(x, left), floor->at(x, right), edge.at(x, right)}, mesh);
            addLooseTriangle({floor->at(x, left), edge.at(x, right), edge.at(x, left)}, mesh);
        }
    }
}

} // namespace tessera::io::meshfile
