// Simplices may overlap where the curved cells that they stand in for only touch, and the other way round. So
// the cells' true surface is searched, in fine triangles. What overlaps there only for their being straight
// falls to a quarter when they are made twice as fine, while a real overlap stays.

#include "core/mesh/curved_overlaps.h"

#include "core/mesh/cell_pairs.h"
#include "core/mesh/cell_union.h"
#include "core/mesh/curved_skin.h"

#include <fmt/format.h>

#include <numeric>

namespace tessera::mesh {
namespace {

// A file of six digits cannot make parts touch more exactly than to this part of their measure.
constexpr double filmOfContact = 1e-6;

// The more cells there are, the less each of them bulges.
std::uint32_t stepsFor(std::size_t facets)
{
    std::uint32_t steps = 16;
    while (steps > 2 && facets * steps * steps > 40'000)
        steps /= 2;
    return facets > 125'000 ? 1 : steps;
}

// The middle of the last three corners of a piece: of a triangle, or of the base of a cone.
std::array<double, 3> middleOfBase(const Mesh& pieces, std::size_t piece)
{
    const std::uint32_t* end = pieces.cells.data() + (piece + 1) * pieces.shape.vertices;
    const Vector middle =
        (pointOf(pieces, end[-1]) + pointOf(pieces, end[-2]) + pointOf(pieces, end[-3])) * (1.0 / 3);
    return {middle.x, middle.y, middle.z};
}

// The simplex that holds a point best, of those that are allowed.
std::uint32_t holderOf(const double* point, const Mesh& mesh, double scale,
                       const std::function<bool(std::uint32_t)>& allowed)
{
    CellFrame frame(mesh, scale);
    std::vector<double> weights(mesh.shape.vertices);
    std::pair<double, std::uint32_t> best{INFINITY, 0};
    for (std::uint32_t k = 0; k < mesh.size(); ++k)
        if (allowed(k) && frame.take(k)) {
            const double distance = frame.locate(point, weights);
            best = std::min(best, {distance / frame.thickness() - std::ranges::min(weights), k});
        }
    return best.second;
}

class CurvedCheck {
public:
    CurvedCheck(const Mesh& mesh, const std::vector<bool>& repeats, const Extent& extent, Body& body,
                const Progress& progress)
        : mesh_(mesh), body_(body), progress_(progress), skin_(mesh, repeats, extent, progress),
          measureName_(mesh.shape.vertices == 4 || body.kind == Kind::Solid ? "a volume" : "an area")
    {
    }

    void run(Overlaps overlaps, long double measure)
    {
        const std::uint32_t steps = stepsFor(skin_.size());
        const double coarse = overlapWith(steps, overlaps);
        const double fine = coarse > 1e-12 * measure ? overlapWith(2 * steps, overlaps) : 0;
        if (fine > filmOfContact * measure && fine > 0.6 * coarse)
            refuse();
        if (body_.kind == Kind::Solid && (trial_.solids != body_.solids || trial_.cavities != body_.cavities))
            throw InputError("curved shells lie so near each other that their cavities cannot be found",
                             "Export a finer mesh, or one of first order.");
        if (fine > 1e-12 * measure)
            body_.notes.push_back(fmt::format("curved cells touch along faces that do not match. Each counts "
                                              "whole, and they share at most {} of {:.2g}.",
                                              measureName_, fine));
    }

private:
    // Beyond that of the straight cells.
    double overlapWith(std::uint32_t steps, Overlaps overlaps)
    {
        fine_ = skin_.refined(steps);
        if (fine_.mesh.size() == 0)
            return 0;
        if (mesh_.shape.vertices == 4) {
            const Extent extent(fine_.mesh);
            trial_ = {.pieces = {mesh_.shape}, .scale = extent.scale};
            uniteWithin(fine_.mesh, fine_.weights, extent, trial_, progress_);
        } else {
            const Treatment treatment = body_.kind == Kind::Solid ? Treatment::Solid : Treatment::Surface;
            trial_ = makeBody(fine_.mesh, treatment, {}, progress_, overlaps);
        }
        return trial_.overlap - body_.overlap;
    }

    // Where the simplices of a cell end, from where they begin.
    std::uint32_t endOfCell(std::uint32_t first) const
    {
        for (const CurvedCells& cells : mesh_.curved)
            for (const CurvedCells::StandIns& standIns : cells.standIns)
                if (standIns.first == first)
                    return standIns.end;
        return first + 1;
    }

    [[noreturn]] void refuse() const
    {
        const std::string remedy =
            "Export a mesh of straight simplices, or count shared space for each part with `overlaps=add`.";
        if (body_.kind == Kind::Solid)
            throw InputError(fmt::format("shells with curved cells overlap by a volume of about {:.3g}, and "
                                         "only straight ones can be united",
                                         trial_.overlap),
                             remedy);

        // The largest piece that takes away lies in one cell's surface, and within another cell.
        std::pair<double, std::size_t> largest{0, 0};
        for (std::size_t k = 0; k < trial_.sources.size(); ++k)
            if (trial_.sources[k] == Body::noSource)
                largest = std::max(largest, {std::fabs(trial_.contents[k]), k});
        const std::array<double, 3> point = middleOfBase(trial_.pieces, largest.second);
        const std::uint32_t first =
            fine_
                .sources[holderOf(point.data(), fine_.mesh, body_.scale, [](std::uint32_t) { return true; })];
        const std::uint32_t end = endOfCell(first);
        const std::uint32_t second = holderOf(point.data(), mesh_, body_.scale,
                                              [&](std::uint32_t k) { return k < first || k >= end; });
        throw InputError(
            fmt::format("the cells of simplices {} and {}, counted from 0, overlap near ({:.6g}), "
                        "and warped or curved cells cannot be united",
                        std::min(first, second), std::max(first, second),
                        fmt::join(std::span(point).first(mesh_.shape.dimension), ", ")),
            remedy);
    }

    const Mesh& mesh_;
    Body& body_;
    const Progress& progress_;
    CurvedSkin skin_;
    const char* measureName_;
    CurvedSkin::Triangles fine_;
    Body trial_; // of the fine triangles
};

} // namespace

Skin straightPartOf(const Skin& skin, const Mesh& mesh)
{
    const std::vector<bool> standsIn = standInsOf(mesh);
    const std::size_t n = mesh.shape.vertices;
    Skin part{{mesh.shape, skin.mesh.points}};
    for (std::size_t k = 0; k < skin.copies.size(); ++k)
        if (!standsIn[skin.copies[k].first]) {
            const Indices cell{&skin.mesh.cells[n * k], n};
            part.mesh.cells.insert(part.mesh.cells.end(), cell.begin(), cell.end());
            part.copies.push_back(skin.copies[k]);
        }
    return part;
}

void checkCurvedCells(const Mesh& mesh, const std::vector<bool>& repeats, const Extent& extent,
                      Overlaps overlaps, Body& body, const Progress& progress)
{
    if (body.kind == Kind::Curve || (overlaps == Overlaps::Add && body.kind != Kind::Solid))
        return;
    long double measure = 0;
    if (body.pieces.shape.vertices >= mesh.shape.vertices)
        measure = std::accumulate(body.contents.begin(), body.contents.end(), 0.0L);
    else
        for (std::size_t k = 0; k < mesh.size(); ++k)
            measure += sizeOfSimplex(mesh, k, body.scale).content;
    for (int k = 1; k < std::max(mesh.shape.vertices, body.pieces.shape.vertices); ++k)
        measure /= static_cast<long double>(k) * body.scale;
    CurvedCheck(mesh, repeats, extent, body, progress).run(overlaps, measure);
}

} // namespace tessera::mesh
