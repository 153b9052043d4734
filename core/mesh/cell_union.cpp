#include "core/mesh/cell_union.h"

#include "core/mesh/cell_pairs.h"
#include "core/mesh/cell_search.h"
#include "core/mesh/cones.h"

#include <fmt/format.h>

namespace tessera::mesh {
namespace {

// The work that a union of cells may take: this many overlapping pairs, and splits of triangles.
constexpr std::size_t mostOverlappingPairs = 1'000'000;
constexpr std::size_t mostTriangleSplits = 4'000'000;

[[noreturn]] void refusePair(const Skin& cells, std::uint32_t first, std::uint32_t second,
                             std::string_view fault)
{
    throw InputError(fmt::format("simplices {} and {}, counted from 0, {}", cells.copies[first].first,
                                 cells.copies[second].first, fault),
                     "Repair the mesh, or count shared space for each simplex with `overlaps=add`.");
}

// False unless the cells are tetrahedra in space, whose boundary is not too tangled.
bool uniteByBoundary(const Mesh& cells, const Extent& extent, Body& body, const Progress& progress)
{
    if (cells.shape != SimplexShape{4, 3})
        return false;
    const std::vector<int> senses = sensesOf(cells, extent.scale, progress);
    Mesh triangles{{3, 3}, cells.points};
    std::vector<int> weights;
    for (const auto& [facet, weight] : looseFacetsOf(cells, senses, progress)) {
        std::array<std::uint32_t, 3> v{};
        for (std::uint32_t k = 0; k < 3; ++k)
            v[k] = cells.cells[facet / 4 * 4 + (facet + 1 + k) % 4];
        if (senses[facet / 4] * weight * (facet % 2 == 0 ? 1 : -1) < 0)
            std::swap(v[1], v[2]);
        triangles.cells.insert(triangles.cells.end(), v.begin(), v.end());
        weights.push_back(std::abs(weight));
    }
    try {
        uniteWithin(std::move(triangles), std::move(weights), extent, body, progress);
        return true;
    } catch (const TooTangled&) {
        return false;
    }
}

// Takes from each cell what it shares with those before it. That serves any dimension, but its work grows
// with the cells that overlap, where that of a boundary grows only with the triangles that cross.
class CellUniter {
public:
    CellUniter(const Skin& cells, const Extent& extent, Body& body, const Progress& progress)
        : cells_(cells), mesh_(cells.mesh), n_(mesh_.shape.vertices), extent_(extent), body_(body),
          progress_(progress), pair_(mesh_, extent, (mostTriangleSplits + 16 * mesh_.size()) * 9 / (n_ * n_))
    {
    }

    void run()
    {
        try {
            forEachSuspectPair(
                mesh_, extent_, [&](std::uint32_t a, std::uint32_t b) { compare(a, b); }, progress_);
            std::ranges::sort(pairs_);
            for (std::size_t next = 0; next < pairs_.size();)
                next = trimCell(next);
        } catch (const CellPair::Exhausted&) {
            refuse();
        }
        if (overlap_ == 0)
            return;
        for (std::size_t k = 1; k < n_; ++k)
            overlap_ /= static_cast<long double>(k) * extent_.scale;
        body_.overlap = std::max(static_cast<double>(overlap_), std::numeric_limits<double>::denorm_min());
    }

private:
    using Pair = std::pair<std::uint32_t, std::uint32_t>; // the later cell first

    void compare(std::uint32_t a, std::uint32_t b)
    {
        latest_ = {std::max(a, b), std::min(a, b)};
        if (pair_.overlaps(latest_.second, latest_.first))
            pairs_.push_back(latest_);
        if (pairs_.size() > mostOverlappingPairs + mesh_.size())
            refuse();
    }

    [[noreturn]] void refuse() const
    {
        const auto [later, earlier] = pairs_.empty() ? latest_ : std::ranges::min(pairs_);
        if (pairs_.empty())
            refusePair(cells_, earlier, later, "may overlap, and to find out is past the limit of work");
        refusePair(cells_, earlier, later, "overlap, and the union of all that do is past the limit of work");
    }

    // Deals with the pairs of one cell, and returns where those of the next begin.
    std::size_t trimCell(std::size_t next)
    {
        const std::uint32_t cell = pairs_[next].first;
        CellParts left = CellParts::whole(n_);
        CellParts taken;
        for (; next < pairs_.size() && pairs_[next].first == cell; ++next) {
            progress_.check();
            pair_.subtract(pairs_[next].second, cell, left, taken);
        }
        takeAway(cell, left.shares.empty() ? CellParts::whole(n_) : taken);
        return next;
    }

    void takeAway(std::size_t cell, const CellParts& parts)
    {
        const std::size_t d = mesh_.shape.dimension;
        const std::uint32_t* v = &mesh_.cells[cell * n_];
        for (std::size_t first = 0; first < parts.weights.size(); first += n_) {
            body_.pieces.cells.push_back(static_cast<std::uint32_t>(body_.pieces.pointCount()));
            for (std::size_t j = 0; j < d; ++j) {
                const double origin = mesh_.points[v[0] * d + j];
                double step = 0;
                for (std::size_t i = 1; i < n_; ++i)
                    step += parts.weights[first + i] * (mesh_.points[v[i] * d + j] - origin);
                body_.pieces.points.push_back(origin + step);
            }
        }
        const double content = sizeOfSimplex(mesh_, cell, extent_.scale).content;
        for (const double share : parts.shares) {
            body_.contents.push_back(-share * content);
            body_.sources.push_back(Body::noSource);
            overlap_ += share * content;
        }
    }

    const Skin& cells_;
    const Mesh& mesh_;
    std::size_t n_;
    const Extent& extent_;
    Body& body_;
    const Progress& progress_;
    CellPair pair_;
    Pair latest_;
    std::vector<Pair> pairs_; // that overlap
    long double overlap_ = 0;
};

} // namespace

void uniteCells(const Skin& cells, const Extent& extent, Body& body, const Progress& progress)
{
    if (!uniteByBoundary(cells.mesh, extent, body, progress))
        CellUniter(cells, extent, body, progress).run();
}

void uniteWithin(Mesh triangles, std::vector<int> weights, const Extent& extent, Body& body,
                 const Progress& progress)
{
    // Each connected part of the boundary is a shell.
    Boundary boundary{std::move(triangles), std::move(weights)};
    const std::vector<std::uint32_t>& corners = boundary.mesh.cells;
    SignedSets parts(boundary.mesh.pointCount());
    for (std::size_t k = 0; k < corners.size(); ++k)
        parts.join(corners[k / 3 * 3], corners[k]);
    std::vector<std::uint32_t> shellOfRoot(boundary.mesh.pointCount(), none);
    for (std::size_t k = 0; k < corners.size(); k += 3) {
        std::uint32_t& shell = shellOfRoot[parts.find(corners[k]).index];
        if (shell == none)
            shell = boundary.shells++;
        boundary.shellOf.push_back(shell);
    }
    if (boundary.shells > 0)
        takeAwayRepeats(Arrangement(boundary, extent, true, progress), body);
}

void refuseOverlaps(const Skin& cells, const Extent& extent, std::string_view consequence,
                    const Progress& progress)
{
    if (Body trial{.pieces = {cells.mesh.shape}, .scale = extent.scale};
        uniteByBoundary(cells.mesh, extent, trial, progress) && trial.overlap == 0)
        return;
    CellPair pair(cells.mesh, extent, SIZE_MAX);
    const auto compare = [&](std::uint32_t a, std::uint32_t b) {
        if (pair.overlaps(a, b))
            refusePair(cells, std::min(a, b), std::max(a, b), fmt::format("overlap, so {}", consequence));
    };
    forEachSuspectPair(cells.mesh, extent, compare, progress);
}

} // namespace tessera::mesh
