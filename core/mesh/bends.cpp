#include "core/mesh/bends.h"

#include "core/mesh/body.h"
#include "core/mesh/curved_map.h"
#include "core/mesh/measures.h"

#include <fmt/format.h>

namespace tessera::mesh {
namespace {

// The test of finite-element programs: the Jacobian must keep its direction at the usual Gauss points. A
// corner that is merely dented passes, and the signed integral is then still that of what the faces enclose.
bool foldsOver(const CurvedMap& map, AxisRules& rules, std::vector<MapSample>& samples)
{
    samples.clear();
    const AxisRule& rule = rules(map.degree() + 1, map.degree());
    map.sample(rule, rule, samples);
    Vector total;
    double reach = 0;
    for (const MapSample& sample : samples) {
        total = total + sample.element;
        reach = std::max(reach, dot(sample.place, sample.place));
    }
    const double noise = 1e-13 * std::pow(reach, map.dimension() / 2.0);
    const double size = length(total);
    return std::ranges::any_of(samples, [&](const MapSample& sample) {
        return size > noise ? dot(sample.element, total) < -noise * size : length(sample.element) > noise;
    });
}

void refuseFoldedCells(const Mesh& mesh, double scale, const Progress& progress)
{
    AxisRules rules;
    std::vector<MapSample> samples;
    for (const CurvedCells& cells : mesh.curved)
        for (std::size_t cell = 0; cell < cells.standIns.size(); ++cell) {
            if (cell % 4096 == 0)
                progress.check();
            if (!foldsOver(CurvedMap(mesh, cells, cell, scale), rules, samples))
                continue;
            const std::size_t d = mesh.shape.dimension;
            const double* corner = &mesh.points[cells.nodes[cell * cells.nodesPerCell] * d];
            throw InputError(fmt::format("the cell with its first corner at ({}) is twisted, so that parts "
                                         "of it overlap",
                                         fmt::join(corner, corner + d, ", ")),
                             "Check the order of its nodes, or let the mesher untangle it.");
        }
}

void refuseRepairs(const Mesh& mesh, const Body& body)
{
    // Two curved faces may have the same corners and yet differ.
    if (body.repeated > 0 && mesh.shape.vertices < 4)
        throw InputError("the mesh has curved cells, and cells that repeat the corners of others",
                         "Remove the repeated cells.");
    if (body.kind == Kind::Solid && std::ranges::count(body.sources, Body::noSource) > 0)
        throw InputError("the surface has holes and curved cells, and only a straight one can be closed",
                         "Close it in the mesher, or take its area with `as=surface`.");
}

// Corners may all lie at one z, and the nodes between them not.
bool nodesAreLevel(const Mesh& mesh, double scale)
{
    const double level = pointOf(mesh, mesh.cells[0]).z;
    for (const CurvedCells& cells : mesh.curved)
        for (const std::uint32_t node : cells.nodes)
            if (std::fabs(pointOf(mesh, node).z - level) * scale > 2 * weldingTolerance)
                return false;
    return true;
}

Vector normalOfTriangle(const Mesh& mesh, const std::uint32_t* corners, double scale)
{
    const Vector a = pointOf(mesh, corners[0]);
    return cross((pointOf(mesh, corners[1]) - a) * scale, (pointOf(mesh, corners[2]) - a) * scale);
}

// Finds the patch that each piece stands for.
class Bender {
public:
    Bender(const Mesh& mesh, Body& body) : mesh_(mesh), body_(body), owners_(mesh.size())
    {
        for (std::uint32_t kind = 0; kind < mesh.curved.size(); ++kind) {
            const std::vector<CurvedCells::StandIns>& standIns = mesh.curved[kind].standIns;
            for (std::uint32_t cell = 0; cell < standIns.size(); ++cell)
                std::fill(owners_.begin() + standIns[cell].first, owners_.begin() + standIns[cell].end,
                          Owner{kind, cell});
            taken_.emplace_back(standIns.size());
        }
    }

    // Whether the piece stands in for a curved cell.
    bool replace(std::size_t piece)
    {
        if (body_.sources[piece] == Body::noSource)
            return false;
        const auto [kind, cell] = owners_[body_.sources[piece]];
        if (kind == straight)
            return false;
        Bends::Patch patch{kind, cell};
        const int corners = body_.pieces.shape.vertices;
        const std::uint32_t* vertices = &body_.pieces.cells[piece * corners];
        if (corners < mesh_.shape.vertices) {
            patch.side = sideUnder(vertices, CurvedMap(mesh_, mesh_.curved[kind], cell, body_.scale));
        } else if (body_.kind == Kind::Solid) {
            const std::uint32_t* source = &mesh_.cells[std::size_t{3} * body_.sources[piece]];
            const double facing = dot(normalOfTriangle(body_.pieces, vertices + 1, body_.scale),
                                      normalOfTriangle(mesh_, source, body_.scale));
            if (facing == 0) // it has no area, and the cell's other triangle will tell
                return true;
            patch.apex = vertices[0];
            patch.inward = facing < 0;
        }
        const unsigned bit = 1U << (patch.side + 1);
        if ((taken_[kind][cell] & bit) == 0)
            body_.bends.patches.push_back(patch);
        taken_[kind][cell] |= bit;
        return true;
    }

private:
    static constexpr std::uint32_t straight = UINT32_MAX;

    struct Owner {
        std::uint32_t kind = straight;
        std::uint32_t cell = 0;
    };

    // An outer triangle joins corners of one face, and perhaps their mean.
    int sideUnder(const std::uint32_t* triangle, const CurvedMap& solid) const
    {
        std::array<double, 6> misses{};
        for (int side = 0; side < 6; ++side) {
            const CurvedMap face = solid.face(side);
            for (int k = 0; k < 3; ++k)
                misses[side] += face.distanceToLandmark(pointOf(body_.pieces, triangle[k]));
        }
        return static_cast<int>(std::ranges::min_element(misses) - misses.begin());
    }

    const Mesh& mesh_;
    Body& body_;
    std::vector<Owner> owners_;                    // of each simplex
    std::vector<std::vector<std::uint8_t>> taken_; // [kind][cell]: a bit for the cell, and one for each side
};

} // namespace

void bendPieces(const Mesh& mesh, Body& body, const Progress& progress)
{
    if (mesh.curved.empty() || (mesh.curved[0].slight && body.overlap > 0))
        return;
    refuseFoldedCells(mesh, body.scale, progress);
    refuseRepairs(mesh, body);
    if (body.kind == Kind::Planar && !nodesAreLevel(mesh, body.scale))
        body.kind = Kind::Surface;
    Bender bender(mesh, body);
    for (std::size_t piece = 0; piece < body.sources.size(); ++piece) {
        if (piece % 16384 == 0)
            progress.check();
        body.bends.replaced.push_back(bender.replace(piece));
    }
    body.bends.source = {mesh.shape, mesh.points, {}, mesh.curved};
    body.notes.emplace_back(
        "warped and curved cells count in their true shape; the simplices only stand in for them.");
}

} // namespace tessera::mesh
