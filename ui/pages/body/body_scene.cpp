#include "ui/pages/body/body_scene.h"

#include "core/mesh/creases.h"

#include <QVector2D>

namespace tessera::ui {
namespace {

constexpr std::size_t mostWhileMoving = 60'000;
constexpr std::size_t mostMarks = 30'000;

double inkOf(const Facet& facet)
{
    const auto& [a, b, c] = facet.corners;
    return QVector3D::crossProduct(b - a, c - a).length() / 2;
}

double inkOf(const Stroke& stroke)
{
    return (stroke.ends[1] - stroke.ends[0]).length() / 20;
}

// Keeps evenly spread shapes, of a bounded number and area. Says whether any had to go.
template <class Shape>
bool thinOut(std::vector<Shape>& shapes, std::size_t most, double mostInk)
{
    double ink = 0;
    for (const Shape& shape : shapes)
        ink += inkOf(shape);
    const double step =
        std::max(static_cast<double>(shapes.size()) / static_cast<double>(most), ink / mostInk);
    if (step <= 1)
        return false;
    const auto count = static_cast<std::size_t>(static_cast<double>(shapes.size()) / step);
    for (std::size_t k = 0; k < count; ++k)
        shapes[k] = shapes[k * shapes.size() / count];
    shapes.resize(count);
    shapes.shrink_to_fit();
    return true;
}

// Moves all corners in a cell of a grid to the first of them, and keeps the facets that survive.
std::vector<Facet> clustered(const std::vector<Facet>& facets, int cells)
{
    std::vector<const QVector3D*> firstIn(static_cast<std::size_t>(cells) * cells * cells);
    std::vector<Facet> kept;
    for (const Facet& facet : facets) {
        std::array<const QVector3D*, 3> moved{};
        for (int k = 0; k < 3; ++k) {
            int cell = 0;
            for (int axis = 0; axis < 3; ++axis)
                cell = cell * cells +
                       std::clamp(int((facet.corners[k][axis] + 1) / 2 * float(cells)), 0, cells - 1);
            if (!firstIn[cell])
                firstIn[cell] = &facet.corners[k];
            moved[k] = firstIn[cell];
        }
        if (moved[0] != moved[1] && moved[1] != moved[2] && moved[2] != moved[0])
            kept.push_back({{*moved[0], *moved[1], *moved[2]}, facet.simplex, 7});
    }
    return kept;
}

std::optional<std::uint32_t> strokeNear(const std::vector<Stroke>& strokes, const QMatrix4x4& projection,
                                        const QVector4D& plane, QPointF position, float reach)
{
    std::optional<std::uint32_t> nearest;
    for (const Stroke& whole : strokes)
        if (const std::optional<Stroke> stroke = clipped(whole, plane)) {
            const QVector2D a = projection.map(stroke->ends[0]).toVector2D() - QVector2D(position);
            const QVector2D step = projection.map(stroke->ends[1]).toVector2D() - QVector2D(position) - a;
            const float along = -QVector2D::dotProduct(a, step) / std::max(step.lengthSquared(), 1e-9F);
            const float distance = (a + std::clamp(along, 0.0F, 1.0F) * step).length();
            if (distance < reach) {
                reach = distance;
                nearest = stroke->simplex;
            }
        }
    return nearest;
}

} // namespace

BodyScene::BodyScene(const mesh::Mesh& mesh, const mesh::Body& body, const Progress& progress)
    : solid(body.kind == mesh::Kind::Solid)
{
    for (const std::uint32_t point : mesh.cells)
        box_.add(pointOf(mesh, point));
    const mesh::Vector size = box_.high - box_.low;
    if (const double longest = std::max({size.x, size.y, size.z}); longest > 0) {
        radius_ = longest;
        float farthest = 0;
        for (const std::uint32_t point : mesh.cells)
            farthest = std::max(farthest, place(pointOf(mesh, point)).lengthSquared());
        radius_ *= std::sqrt(farthest);
    }
    if (size.z <= 1e-9 * radius_)
        home = {.yaw = 0, .pitch = 90};

    bottom = place(box_.low).z();
    top = place(box_.high).z();

    addPieces(body, progress);
    for (std::size_t k = 0; k < body.openEdges.size(); ++k)
        addEdges(body.openEdges, k, mesh::Body::noSource, openEdges);
    for (const std::uint32_t simplex : body.flat)
        addEdges(mesh, simplex, simplex, flatEdges);
    progress.check();

    // A heap of simplices that covers the screen a thousand times over would take minutes a frame.
    thinned = thinOut(fine.facets, SIZE_MAX, 1500);
    thinned |= thinOut(fine.strokes, SIZE_MAX, 1500);
    progress.check();
    thinOut(openEdges, mostMarks, 60);
    thinOut(flatEdges, mostMarks, 60);
    if (thinned || fine.facets.size() + fine.strokes.size() > 2 * mostWhileMoving) {
        coarse = {clustered(fine.facets, 96), fine.strokes};
        progress.check();
        if (coarse->facets.size() > mostWhileMoving)
            coarse->facets = clustered(fine.facets, 48);
        thinOut(coarse->facets, 2 * mostWhileMoving, 150);
        thinOut(coarse->strokes, mostWhileMoving, 150);
    }
}

void BodyScene::addPieces(const mesh::Body& body, const Progress& progress)
{
    // The pieces that take overlaps away from simplices come last, and are not drawn.
    const std::size_t n = body.pieces.shape.vertices;
    std::optional<mesh::Mesh> simplices;
    if (!solid && body.overlap > 0) {
        simplices = body.pieces;
        simplices->cells.resize(
            n * (std::ranges::find(body.sources, mesh::Body::noSource) - body.sources.begin()));
    }
    const mesh::Mesh& pieces = simplices ? *simplices : body.pieces;
    const auto corner = [&](std::size_t piece, std::size_t k) {
        if (piece % 4096 == 0)
            progress.check();
        return place(pointOf(pieces, pieces.cells[n * piece + k % n]));
    };
    mesh::Mesh skin{{3, pieces.shape.dimension}, pieces.points};
    const auto addFacet = [&](std::size_t piece, std::size_t first) {
        for (std::size_t k = first; k < first + 3; ++k)
            skin.cells.push_back(pieces.cells[n * piece + k % n]);
        fine.facets.push_back({{corner(piece, first), corner(piece, first + 1), corner(piece, first + 2)},
                               body.sources[piece]});
    };
    if (solid || n == 3) {
        fine.facets.reserve(pieces.size());
        for (std::size_t k = 0; k < pieces.size(); ++k)
            addFacet(k, n - 3);
    } else if (pieces.shape == SimplexShape{4, 3}) {
        for (const std::uint32_t facet : outerFacets(pieces, progress))
            addFacet(facet / 4, facet % 4 + 1);
        tetrahedra_.reserve(pieces.size());
        for (std::size_t k = 0; k < pieces.size(); ++k)
            tetrahedra_.push_back(
                {{corner(k, 0), corner(k, 1), corner(k, 2), corner(k, 3)}, body.sources[k]});
    } else {
        for (std::size_t k = 0; k < pieces.size(); ++k)
            addEdges(pieces, k, body.sources[k], fine.strokes);
    }
    markCreases(skin, progress);
}

// A solid has no border: a side without a neighbour is where one triangle meets the pieces of another.
void BodyScene::markCreases(const mesh::Mesh& triangles, const Progress& progress)
{
    constexpr double creaseDegrees = 35;
    const std::vector<std::uint8_t> creases = creasesOf(triangles, creaseDegrees, !solid, progress);
    for (std::size_t k = 0; k < creases.size(); ++k)
        fine.facets[k].creases = creases[k];
}

void BodyScene::addEdges(const mesh::Mesh& mesh, std::size_t cell, std::uint32_t simplex,
                         std::vector<Stroke>& strokes) const
{
    const std::size_t n = mesh.shape.vertices;
    const auto corner = [&](std::size_t k) { return place(pointOf(mesh, mesh.cells[n * cell + k])); };
    for (std::size_t i = 0; i < n; ++i)
        for (std::size_t j = n == 1 ? 0 : i + 1; j < n; ++j)
            strokes.push_back({{corner(i), corner(j)}, simplex});
}

QVector3D BodyScene::place(const mesh::Vector& point) const
{
    const mesh::Vector p = point - box_.centre();
    return {placeLength(p.x), placeLength(p.y), placeLength(p.z)};
}

double BodyScene::coordinateOf(const Cut& cut) const
{
    return std::lerp(box_.low[cut.axis], box_.high[cut.axis], cut.position);
}

QVector4D BodyScene::plane(const Cut& cut) const
{
    if (cut.axis < 0)
        return {0, 0, 0, -1};
    constexpr float clearance = 1e-5F; // from faces that lie in the plane
    const float sign = cut.keepsHigh ? -1 : 1;
    QVector4D result(0, 0, 0, -sign * placeLength(coordinateOf(cut) - box_.centre()[cut.axis]) - clearance);
    result[cut.axis] = sign;
    return result;
}

std::vector<Facet> BodyScene::section(const Cut& cut) const
{
    std::vector<Facet> facets;
    if (cut.axis < 0)
        return facets;
    const QVector4D knife = plane(cut);
    for (const Tetrahedron& tetrahedron : tetrahedra_) {
        std::array<QVector3D, 4> v = tetrahedron.corners;
        const auto kept = [&](const QVector3D& p) { return heightOver(knife, p) <= 0; };
        const auto below = std::partition(v.begin(), v.end(), kept) - v.begin();
        const auto on = [&](int i, int j) {
            return v[i] + (v[j] - v[i]) *
                              (heightOver(knife, v[i]) / (heightOver(knife, v[i]) - heightOver(knife, v[j])));
        };
        if (below == 1) {
            facets.push_back({{on(0, 1), on(0, 2), on(0, 3)}, tetrahedron.simplex});
        } else if (below == 3) {
            facets.push_back({{on(0, 3), on(1, 3), on(2, 3)}, tetrahedron.simplex});
        } else if (below == 2) {
            facets.push_back({{on(0, 3), on(0, 2), on(1, 3)}, tetrahedron.simplex, 1});
            facets.push_back({{on(1, 2), on(0, 2), on(1, 3)}, tetrahedron.simplex, 1});
        }
    }
    thinOut(facets, SIZE_MAX, 150);
    return facets;
}

std::optional<std::uint32_t> BodyScene::pick(const Orbit& orbit, const Cut& cut, const QRectF& area,
                                             QPointF position) const
{
    const QMatrix4x4 projection = orbit.projection(area);
    const QVector4D across = projection.row(0) - QVector4D(0, 0, 0, static_cast<float>(position.x()));
    const QVector4D down = projection.row(1) - QVector4D(0, 0, 0, static_cast<float>(position.y()));
    std::optional<std::uint32_t> seen;
    float nearest = INFINITY;
    const auto search = [&](const std::vector<Facet>& facets, const QVector4D& knife) {
        for (const Facet& facet : facets) {
            const auto& [a, b, c] = facet.corners;
            const QVector3D x(heightOver(across, a), heightOver(across, b), heightOver(across, c));
            if ((x[0] > 0) == (x[1] > 0) && (x[1] > 0) == (x[2] > 0))
                continue;
            const QVector3D w =
                QVector3D::crossProduct(x, {heightOver(down, a), heightOver(down, b), heightOver(down, c)});
            const float sum = w[0] + w[1] + w[2];
            if (sum == 0 || w[0] / sum < 0 || w[1] / sum < 0 || w[2] / sum < 0)
                continue;
            const QVector3D hit = (w[0] * a + w[1] * b + w[2] * c) / sum;
            const float depth = projection.map(hit).z();
            if (depth >= nearest || heightOver(knife, hit) > 0)
                continue;
            nearest = depth;
            const bool behindTheCut = solid && cut.axis >= 0 && sum > 0;
            seen = behindTheCut || facet.simplex == mesh::Body::noSource ? std::nullopt
                                                                         : std::optional(facet.simplex);
        }
    };
    search(fine.facets, plane(cut));
    search(section(cut), plane({}));
    return seen ? seen
                : strokeNear(fine.strokes.empty() ? flatEdges : fine.strokes, projection, plane(cut),
                             position, 6);
}

std::optional<Stroke> clipped(Stroke stroke, const QVector4D& plane)
{
    auto& [a, b] = stroke.ends;
    const float from = heightOver(plane, a);
    const float to = heightOver(plane, b);
    if (from > 0 && to > 0)
        return std::nullopt;
    if (from > 0 || to > 0)
        (from > 0 ? a : b) = a + (b - a) * (from / (from - to));
    return stroke;
}

} // namespace tessera::ui
