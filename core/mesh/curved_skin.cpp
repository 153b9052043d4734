#include "core/mesh/curved_skin.h"

#include "core/mesh/figure.h"
#include "core/mesh/weld.h"

#include <unordered_map>
#include <utility>

namespace tessera::mesh {
namespace {

// Which node of a cell lies at each corner of the unit square or cube.
std::vector<std::size_t> cornerNodesOf(const CurvedCells& cells)
{
    std::vector<std::size_t> nodes;
    const std::size_t n = cells.degree + 1;
    for (std::size_t k = 0; k < std::size_t{1} << cells.dimension; ++k) {
        const std::size_t gridPoint = (n - 1) * ((k & 1) + (k >> 1 & 1) * n + (k >> 2) * n * n);
        const double* weights = &cells.weights[gridPoint * cells.nodesPerCell];
        nodes.push_back(std::max_element(weights, weights + cells.nodesPerCell) - weights);
    }
    return nodes;
}

// The corners of the unit square, anticlockwise.
constexpr std::array<Vector, 4> squareRing{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};

} // namespace

CurvedSkin::CurvedSkin(const Mesh& mesh, const std::vector<bool>& repeats, const Extent& extent,
                       const Progress& progress)
    : mesh_(mesh), scale_(extent.scale), progress_(progress)
{
    weldCorners(extent);
    const std::vector<bool> standsIn = standInsOf(mesh);
    for (std::uint32_t simplex = 0; simplex < mesh.size(); ++simplex)
        if (!standsIn[simplex] && !repeats[simplex])
            addStraight(simplex);
    for (std::size_t kind = 0; kind < mesh.curved.size(); ++kind) {
        const CurvedCells& cells = mesh.curved[kind];
        const std::vector<std::size_t> cornerNodes = cornerNodesOf(cells);
        for (std::uint32_t cell = 0; cell < cells.standIns.size(); ++cell) {
            if (cell % 4096 == 0)
                progress.check();
            const auto [first, end] = cells.standIns[cell];
            if (std::find(repeats.begin() + first, repeats.begin() + end, false) != repeats.begin() + end)
                addCurved(static_cast<std::uint8_t>(kind), cell, cornerNodes);
        }
    }
    if (mesh.shape.vertices == 4)
        cancelInnerFacets();
}

void CurvedSkin::weldCorners(const Extent& extent)
{
    std::vector<bool> used(mesh_.pointCount());
    for (const std::uint32_t point : mesh_.cells)
        used[point] = true;
    for (const CurvedCells& cells : mesh_.curved)
        for (const std::size_t node : cornerNodesOf(cells))
            for (std::size_t k = node; k < cells.nodes.size(); k += cells.nodesPerCell)
                used[cells.nodes[k]] = true;
    Mesh points{{1, mesh_.shape.dimension}, mesh_.points};
    for (std::uint32_t point = 0; point < used.size(); ++point)
        if (used[point])
            points.cells.push_back(point);
    Mesh welded = weld(points, extent, progress_);
    names_.resize(used.size());
    for (std::size_t k = 0; k < points.cells.size(); ++k)
        names_[points.cells[k]] = welded.cells[k];
    corners_ = {{3, mesh_.shape.dimension}, std::move(welded.points)};
}

void CurvedSkin::addStraight(std::uint32_t simplex)
{
    const std::uint32_t* v = &mesh_.cells[std::size_t{simplex} * mesh_.shape.vertices];
    if (mesh_.shape.vertices == 3)
        return addFacet({simplex}, {names_[v[0]], names_[v[1]], names_[v[2]]});
    const auto edge = [&](int to) { return (pointOf(mesh_, v[to]) - pointOf(mesh_, v[0])) * scale_; };
    const int sense = dot(edge(1), cross(edge(2), edge(3))) < 0 ? -1 : 1;
    for (const auto& [a, b, c] : {std::array{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}})
        addFacet({.source = simplex, .weight = sense}, {names_[v[a]], names_[v[b]], names_[v[c]]});
}

void CurvedSkin::addCurved(std::uint8_t kind, std::uint32_t cell, std::span<const std::size_t> cornerNodes)
{
    const CurvedCells& cells = mesh_.curved[kind];
    const auto at = [&](int corner) {
        return names_[cells.nodes[cell * cells.nodesPerCell + cornerNodes[corner]]];
    };
    Facet face{cells.standIns[cell].first, cell, kind};
    if (cells.dimension == 2)
        return addFace(face, {at(0), at(1), at(3), at(2)});

    const int sense = CurvedMap(mesh_, cells, cell, scale_).at({0.5, 0.5, 0.5}).element.x < 0 ? -1 : 1;
    for (face.side = 0; face.side < 6; ++face.side) {
        const int axis = face.side / 2;
        const int start = face.side % 2 << axis;
        const int u = 1 << (axis + 1) % 3;
        const int v = 1 << (axis + 2) % 3;
        face.weight = face.side % 2 == 0 ? -sense : sense;
        addFace(face, {at(start), at(start + u), at(start + u + v), at(start + v)});
    }
}

void CurvedSkin::addFace(Facet face, const std::array<std::uint32_t, 4>& points)
{
    const auto add = [&](std::size_t first, std::size_t lastStep) {
        for (std::size_t k = 0; k < 4; ++k)
            face.ring[k] = static_cast<std::uint8_t>((first + std::min(k, lastStep)) % 4);
        addFacet(face, {points[face.ring[0]], points[face.ring[1]], points[face.ring[2]]});
    };
    for (std::size_t k = 0; k < 4; ++k)
        if (points[k] == points[(k + 1) % 4])
            return add(k + 2, 3);

    // A straight neighbour splits the face from its least corner too.
    const auto coordinates = [&](std::uint32_t point) {
        const Vector p = pointOf(corners_, point);
        return std::array{p.x, p.y, p.z};
    };
    const std::size_t least = std::ranges::min_element(points, {}, coordinates) - points.begin();
    add(least, 2);
    add(least + 2, 2);
}

void CurvedSkin::addFacet(const Facet& facet, const std::array<std::uint32_t, 3>& points)
{
    if (points[0] == points[1] || points[1] == points[2] || points[2] == points[0])
        return;
    facets_.push_back(facet);
    corners_.cells.insert(corners_.cells.end(), points.begin(), points.end());
}

void CurvedSkin::cancelInnerFacets()
{
    const std::vector<Facet> facets = std::exchange(facets_, {});
    const std::vector<std::uint32_t> cells = std::exchange(corners_.cells, {});
    const auto pointsOf = [&](std::size_t k) {
        return std::array{cells[3 * k], cells[3 * k + 1], cells[3 * k + 2]};
    };
    const auto turnOf = [&](std::size_t k) {
        const auto [a, b, c] = pointsOf(k);
        return (a < b) + (b < c) + (c < a) == 2 ? 1 : -1;
    };
    const auto keepRest = [&](Indices same) {
        Facet facet = facets[same[0]];
        for (const std::uint32_t k : same.subspan(1))
            facet.weight += facets[k].weight * turnOf(k) * turnOf(same[0]);
        if (facet.weight != 0)
            addFacet(facet, pointsOf(same[0]));
    };
    forEachEqualSet(cells, 3, corners_.pointCount(), keepRest, progress_);
}

std::optional<CurvedMap> CurvedSkin::mapOf(const Facet& facet) const
{
    if (facet.kind == straight)
        return std::nullopt;
    const CurvedMap map(mesh_, mesh_.curved[facet.kind], facet.cell, scale_);
    return map.dimension() == 3 ? map.face(facet.side) : map;
}

// The point with the weights b and c on a facet's second and third corners. It is no corner itself.
Vector CurvedSkin::placeOn(std::size_t facet, const std::optional<CurvedMap>& map, double b, double c) const
{
    if (!map) {
        const auto [p, q, r] = cornersOf(corners_, facet);
        return p + ((q - p) * b + (r - p) * c);
    }
    const auto corner = [&](int k) { return squareRing[facets_[facet].ring[k]]; };
    const double across = b / (1 - c);
    const Vector base = corner(0) + (corner(1) - corner(0)) * across;
    const Vector apex = corner(3) + (corner(2) - corner(3)) * across;
    return map->origin() + map->at(base + (apex - base) * c).place * (1 / scale_);
}

CurvedSkin::Triangles CurvedSkin::refined(std::uint32_t steps) const
{
    Triangles fine{{corners_.shape, corners_.points}};
    const std::size_t d = corners_.shape.dimension;
    const auto reserve = [&](std::size_t count) {
        const auto first = static_cast<std::uint32_t>(fine.mesh.pointCount());
        fine.mesh.points.resize((first + count) * d);
        return first;
    };
    std::unordered_map<std::uint64_t, std::uint32_t> edges; // their first points, from the lower end
    std::vector<std::uint32_t> grid(std::size_t{steps + 1} * (steps + 1));
    const auto at = [&](std::size_t i, std::size_t j) -> std::uint32_t& { return grid[j * (steps + 1) + i]; };
    for (std::size_t k = 0; k < facets_.size(); ++k) {
        if (k % 256 == 0)
            progress_.check();
        const std::optional<CurvedMap> map = mapOf(facets_[k]);
        const auto put = [&](std::uint32_t i, std::uint32_t j, std::uint32_t point) {
            const Vector p = placeOn(k, map, double(i) / steps, double(j) / steps);
            std::copy_n(std::array{p.x, p.y, p.z}.begin(), d, &fine.mesh.points[point * d]);
            at(i, j) = point;
        };
        const auto alongEdge = [&](std::uint32_t from, std::uint32_t to, std::uint32_t step) {
            const auto [edge, added] =
                edges.try_emplace(std::uint64_t{std::min(from, to)} << 32 | std::max(from, to));
            if (added)
                edge->second = reserve(steps - 1);
            return edge->second + (from < to ? step : steps - step) - 1;
        };
        const std::uint32_t* v = &corners_.cells[3 * k];
        at(0, 0) = v[0];
        at(steps, 0) = v[1];
        at(0, steps) = v[2];
        for (std::uint32_t i = 1; i < steps; ++i) {
            put(i, 0, alongEdge(v[0], v[1], i));
            put(0, i, alongEdge(v[0], v[2], i));
            put(steps - i, i, alongEdge(v[1], v[2], i));
            for (std::uint32_t j = 1; i + j < steps; ++j)
                put(i, j, reserve(1));
        }

        const auto add = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
            if (facets_[k].weight < 0)
                std::swap(b, c);
            fine.mesh.cells.insert(fine.mesh.cells.end(), {a, b, c});
            fine.weights.push_back(std::abs(facets_[k].weight));
            fine.sources.push_back(facets_[k].source);
        };
        for (std::uint32_t j = 0; j < steps; ++j)
            for (std::uint32_t i = 0; i + j < steps; ++i) {
                add(at(i, j), at(i + 1, j), at(i, j + 1));
                if (i + j + 1 < steps)
                    add(at(i + 1, j), at(i + 1, j + 1), at(i, j + 1));
            }
    }
    return fine;
}

} // namespace tessera::mesh
