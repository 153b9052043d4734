#include "core/mesh/body.h"

#include "core/base/text.h"
#include "core/mesh/bends.h"
#include "core/mesh/cell_union.h"
#include "core/mesh/curved_overlaps.h"
#include "core/mesh/incidence.h"
#include "core/mesh/locality.h"
#include "core/mesh/shells.h"
#include "core/mesh/weld.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tessera::mesh {
namespace {

constexpr SimplexShape trianglesInSpace{3, 3};
constexpr SimplexShape tetrahedraInSpace{4, 3};

void validateMesh(const Mesh& mesh, Treatment treatment)
{
    mesh.shape.validate();
    if (mesh.size() == 0 || mesh.cells.size() % mesh.shape.vertices != 0)
        throw InputError("a body needs one or more whole simplices");
    if (mesh.cells.size() > INT32_MAX || mesh.pointCount() > INT32_MAX)
        throw LimitError(fmt::format("the mesh is past the limit of {} vertices", INT32_MAX), "Split it.");
    if (std::ranges::max(mesh.cells) >= mesh.pointCount())
        throw InputError("a simplex names a point that the mesh does not have");
    const std::size_t d = mesh.shape.dimension;
    for (const std::uint32_t point : mesh.cells)
        for (std::size_t j = 0; j < d; ++j)
            if (!std::isfinite(mesh.points[point * d + j]))
                throw InputError(fmt::format("point {} is not finite", point), "Correct its coordinates.");
    if (treatment == Treatment::Solid && mesh.shape != trianglesInSpace && mesh.shape.vertices < 4)
        throw InputError(fmt::format("{} bound no solid", mesh.shape.describe()),
                         "`as=solid` is for triangles in 3-D.");
    if (treatment == Treatment::Solid && d > 3 && mesh.shape.vertices <= mesh.shape.dimension)
        throw InputError(fmt::format("the solid that {} bound cannot be found", mesh.shape.describe()),
                         "`as=solid` is for triangles in 3-D. Give simplices that fill the solid, or leave "
                         "the option out for the moments of these.");
    if (treatment == Treatment::Surface && mesh.shape != tetrahedraInSpace && mesh.shape.vertices != 3)
        throw InputError(fmt::format("{} make no surface", mesh.shape.describe()),
                         "`as=surface` is for triangles, or for the boundary of tetrahedra in 3-D.");
}

bool evenlyPermuted(const std::uint32_t* triangle)
{
    return ((triangle[0] < triangle[1]) + (triangle[1] < triangle[2]) + (triangle[2] < triangle[0])) == 2;
}

// The simplices of a welded mesh, each once.
struct Distinct {
    Distinct(Mesh welded, const Progress& progress) : repeats(welded.size())
    {
        const std::size_t n = welded.shape.vertices;
        std::vector<Copies> copies(welded.size());
        const auto mark = [&](Indices same) {
            if (same.size() == 1 || collapsed(welded, same[0]))
                return;
            copies[same[0]].even = same.size() % 2 == 0;
            for (const std::uint32_t k : same.subspan(1)) {
                repeats[k] = true;
                const bool opposite = n == 3 && evenlyPermuted(&welded.cells[n * k]) !=
                                                    evenlyPermuted(&welded.cells[n * same[0]]);
                copies[same[0]].twoSided |= opposite;
                copies[same[0]].net += opposite ? -1 : 1;
            }
        };
        forEachEqualSet(welded.cells, welded.shape.vertices, welded.pointCount(), mark, progress);
        std::size_t kept = 0;
        for (std::size_t k = 0; k < repeats.size(); ++k) {
            if (repeats[k] || collapsed(welded, k))
                continue;
            for (std::size_t i = 0; i < n; ++i)
                welded.cells[n * kept + i] = welded.cells[n * k + i];
            copies[k].first = static_cast<std::uint32_t>(k);
            copies[kept++] = copies[k];
        }
        welded.cells.resize(n * kept);
        copies.resize(kept);
        skin = {std::move(welded), std::move(copies)};
    }

    std::vector<bool> repeats; // of a simplex before them
    Skin skin;                 // neither those nor the collapsed
};

// The points keep their own coordinates, which welding would move.
void takeSimplices(const Mesh& mesh, const std::vector<bool>& repeats, const std::vector<double>& contents,
                   Body& body)
{
    const std::size_t n = mesh.shape.vertices;
    body.pieces = {mesh.shape, mesh.points};
    body.pieces.cells.reserve(mesh.cells.size());
    body.contents.reserve(mesh.size());
    for (std::size_t k = 0; k < repeats.size(); ++k)
        if (!repeats[k]) {
            body.pieces.cells.insert(body.pieces.cells.end(), &mesh.cells[n * k], &mesh.cells[n * k] + n);
            body.contents.push_back(contents[k]);
            body.sources.push_back(static_cast<std::uint32_t>(k));
        }
}

void takeBoundary(const Mesh& tetrahedra, Body& body, const Progress& progress)
{
    body.pieces = {trianglesInSpace, tetrahedra.points};
    for (const std::uint32_t facet : outerFacets(tetrahedra, progress)) {
        for (int k = 1; k < 4; ++k)
            body.pieces.cells.push_back(tetrahedra.cells[facet / 4 * 4 + (facet + k) % 4]);
        body.contents.push_back(sizeOfSimplex(body.pieces, body.contents.size(), body.scale).content);
        body.sources.push_back(facet / 4);
    }
    body.notes.push_back(fmt::format("the surface is the boundary of the tetrahedra: {}.",
                                     counted(body.pieces.size(), "triangle")));
}

Kind kindOfSimplices(SimplexShape shape, const Extent& extent, Treatment treatment)
{
    if (treatment == Treatment::Surface)
        return Kind::Surface;
    if (shape.vertices != 3)
        return shape.vertices == 1 ? Kind::Points : shape.vertices == 2 ? Kind::Curve : Kind::Volume;
    const bool level =
        shape.dimension == 2 ||
        (shape.dimension == 3 && (extent.high[2] - extent.low[2]) * extent.scale <= extent.tolerance);
    return level ? Kind::Planar : Kind::Surface;
}

std::vector<double> measureSimplices(const Mesh& mesh, const Extent& extent, Body& body,
                                     const Progress& progress)
{
    std::vector<double> contents(mesh.size(), 1);
    if (body.kind == Kind::Points)
        return contents;
    double thickest = 0;
    for (std::uint32_t k = 0; k < contents.size(); ++k) {
        if (k % 4096 == 0)
            progress.check();
        const SimplexSize size = sizeOfSimplex(mesh, k, extent.scale);
        contents[k] = size.content;
        thickest = std::max(thickest, size.thickness);
        if (size.thickness <= std::max(extent.tolerance, extent.rounding))
            body.flat.push_back(k);
    }
    if (thickest <= extent.rounding)
        throw InputError(fmt::format("the body has zero measure, and so no moments: every {} is flat",
                                     mesh.shape.describe(false)),
                         "Check the coordinates, and the order of the columns.");
    return contents;
}

void noteOverlap(Body& body)
{
    if (body.overlap == 0)
        return;
    const std::string_view parts = body.kind == Kind::Solid ? "parts of the solid" : "simplices";
    body.notes.push_back(fmt::format(
        "{} overlap by {} of {:.9g}, and what they share counts once. `overlaps=add` counts it for each.",
        parts,
        body.kind == Kind::Curve             ? "a length"
        : nameOfMeasure(body.kind) == "area" ? "an area"
                                             : "a volume",
        body.overlap));
}

// Makes the body a solid if its triangles bound one, and otherwise finds their open edges.
void seekSolid(Skin& triangles, const Extent& extent, Treatment treatment, Overlaps overlaps, Body& body,
               const Progress& progress)
{
    const bool inSpace = triangles.mesh.shape == trianglesInSpace;
    if (!inSpace || body.kind != Kind::Surface || treatment == Treatment::Surface)
        body.openEdges = openEdgesOf(triangles.mesh, progress);
    else if (enclose(triangles, extent, treatment == Treatment::Solid, overlaps, body, progress))
        body.kind = Kind::Solid;
    if (treatment == Treatment::Solid && body.kind != Kind::Solid)
        throw InputError("the surface encloses no volume", "Take the moments of its area with `as=surface`.");
}

Body analyse(const Mesh& mesh, Treatment treatment, Overlaps overlaps, const Progress& progress)
{
    progress.check();
    validateMesh(mesh, treatment);
    progress.check();
    const Extent extent(mesh);
    if (!std::isfinite(extent.diagonal))
        throw InputError("the body's size overflows f64", "Use a larger unit of length.");
    Body body{.kind = kindOfSimplices(mesh.shape, extent, treatment),
              .simplices = mesh.size(),
              .scale = extent.scale};
    const std::vector<double> contents = measureSimplices(mesh, extent, body, progress);
    if (body.kind == Kind::Points) {
        takeSimplices(mesh, std::vector<bool>(mesh.size()), contents, body);
        return body;
    }

    Distinct distinct(weld(mesh, extent, progress), progress);
    const bool bent = !mesh.curved.empty() && !mesh.curved[0].slight;
    distinct.skin.bent = bent;
    sortByPlace(distinct.skin, extent, progress);
    if (treatment == Treatment::Surface && mesh.shape == tetrahedraInSpace) {
        if (overlaps == Overlaps::Union && !bent)
            refuseOverlaps(distinct.skin, extent, "their outer faces are not the body's surface", progress);
        takeBoundary(mesh, body, progress);
    } else {
        body.repeated = std::ranges::count(distinct.repeats, true);
        const std::size_t distinctCount = distinct.skin.mesh.size();
        if (mesh.shape.vertices == 3)
            seekSolid(distinct.skin, extent, treatment, overlaps, body, progress);
        if (body.kind != Kind::Solid)
            takeSimplices(mesh, distinct.repeats, contents, body);
        if (body.kind != Kind::Solid && overlaps == Overlaps::Union) {
            if (distinct.skin.mesh.size() != distinctCount) // the search for a solid dropped some
                distinct = Distinct(weld(mesh, extent, progress), progress);
            if (bent)
                distinct.skin = straightPartOf(distinct.skin, mesh);
            uniteCells(distinct.skin, extent, body, progress);
        }
    }
    distinct.skin = {};
    if (!(std::accumulate(body.contents.begin(), body.contents.end(), 0.0L) > 0))
        throw InputError("the body has zero measure, and so no moments", "Check the mesh for overlaps.");
    bendPieces(mesh, body, progress);
    if (bent)
        checkCurvedCells(mesh, distinct.repeats, extent, overlaps, body, progress);
    noteOverlap(body);
    if (body.repeated > 0)
        body.warnings.push_back(
            fmt::format("{} left out, as each counts only once.",
                        counted(body.repeated, "repeated simplex was", "repeated simplices were")));
    return body;
}

} // namespace

std::string_view nameOf(Kind kind)
{
    constexpr std::string_view names[] = {"volume", "solid", "surface", "planar", "curve", "points"};
    return names[static_cast<int>(kind)];
}

std::string_view nameOfMeasure(Kind kind)
{
    constexpr std::string_view names[] = {"volume", "volume", "area", "area", "length", "count"};
    return names[static_cast<int>(kind)];
}

Body makeBody(const Mesh& mesh, Treatment treatment, const std::string& file, const Progress& progress,
              Overlaps overlaps)
{
    try {
        Body body = analyse(mesh, treatment, overlaps, progress);
        if (mesh.foldedPolygons && overlaps == Overlaps::Union && body.kind != Kind::Solid)
            throw InputError("a polygon crosses itself, so its triangles overlap and its area is unclear",
                             "Split it where it crosses, or count each triangle with `overlaps=add`.");
        return body;
    } catch (const OrientationError& error) {
        throw OrientationError(error.cause(), error.remedy(), file);
    } catch (const LimitError& error) {
        throw LimitError(error.cause(), error.remedy(), file);
    } catch (const InputError& error) {
        throw InputError(error.cause(), error.remedy(), file);
    }
}

std::vector<std::uint32_t> outerFacets(const Mesh& mesh, const Progress& progress)
{
    const Mesh welded = weld(mesh, Extent(mesh), progress);
    const std::vector<bool> repeats = Distinct(welded, progress).repeats;
    const auto counts = [&](std::uint32_t facet) {
        const std::size_t simplex = facet / mesh.shape.vertices;
        return !repeats[simplex] && !collapsed(welded, simplex);
    };
    std::vector<std::uint32_t> facets;
    const auto keepIfAlone = [&](Indices same) {
        if (std::ranges::count_if(same, counts) == 1)
            facets.push_back(*std::ranges::find_if(same, counts));
    };
    forEachEqualSet(facetsOf(welded), mesh.shape.vertices - 1, welded.pointCount(), keepIfAlone, progress);
    return facets;
}

} // namespace tessera::mesh
