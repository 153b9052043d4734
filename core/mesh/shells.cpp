// From triangles to the solid that they bound. No winding in the file is trusted: patches are oriented
// from within, then against each other round their seams, and whole shells by how deep they are nested.

#include "core/mesh/shells.h"

#include "core/base/text.h"
#include "core/mesh/nesting.h"
#include "core/mesh/seams.h"

#include <fmt/format.h>

#include <numbers>
#include <utility>

namespace tessera::mesh {
namespace {

using Seam = Seams::Seam;
using Use = Seams::Use;

// Without their points.
Mesh segmentsOfOpenSeams(const Mesh& triangles, const Seams& seams)
{
    Mesh edges{{2, triangles.shape.dimension}};
    for (const Seam& seam : seams.all())
        if (seam.open())
            edges.cells.insert(edges.cells.end(), {seam.from, seam.to});

    return edges;
}

class Encloser {
public:
    Encloser(Skin skin, const Extent& extent, Body& body, const Progress& progress)
        : mesh_(std::move(skin.mesh)), copies_(std::move(skin.copies)), extent_(extent), body_(body),
          progress_(progress), seams_(mesh_, progress)
    {
    }

    bool run(bool capHoles)
    {
        if (!seams_.closed() && !close(capHoles))
            return false;
        joinRoundSeams();
        if (const auto triangle = seams_.twisted())
            throw OrientationError(
                fmt::format("the surface is closed but has no consistent orientation, near {}, so it has no "
                            "inside",
                            placeOf(mesh_.cells[std::size_t{3} * *triangle])),
                "Repair the mesh there, or take the moments of its area with --as surface.");
        findShells();
        if (shells_.empty()) {
            body_.warnings.emplace_back("the surface is closed but encloses no volume, so it is taken as a "
                                        "surface, and both of its sides count.");
            return false;
        }
        makeCones();
        return true;
    }

private:
    std::string placeOf(std::uint32_t point) const
    {
        const Vector p = pointOf(mesh_, point);
        return fmt::format("({:.9g}, {:.9g}, {:.9g})", p.x, p.y, p.z);
    }

    std::uint32_t patchOf(std::uint32_t triangle) { return seams_.patches().find(triangle).index; }

    bool close(bool capHoles)
    {
        body_.openEdges = segmentsOfOpenSeams(mesh_, seams_);
        const auto branches = std::ranges::count_if(
            seams_.all(), [](const Seam& seam) { return seam.open() && seam.count > 1; });
        const bool twisted = seams_.twisted().has_value();
        dropWallsAndSlivers();
        if (seams_.closed() || closeTJunctions()) {
            body_.openEdges = {};
            return true;
        }
        body_.openEdges.points = mesh_.points;
        const std::string open =
            fmt::format("{}, the first at {}", counted(body_.openEdges.size(), "open edge"),
                        placeOf(body_.openEdges.cells[0]));
        if (capHoles) {
            body_.warnings.push_back(fmt::format(
                "the surface has {}. Each hole was closed by a fan from its middle, which is exact only "
                "for a flat hole.",
                open));
            cap();
            return true;
        }
        body_.notes.push_back(fmt::format("the surface has {}, so its measure is area. --as solid closes its "
                                          "holes.",
                                          open));
        if (branches > 0)
            body_.warnings.push_back(fmt::format(
                "the surface branches along {}, as at a fin or an inner wall.", counted(branches, "edge")));
        if (twisted)
            body_.warnings.emplace_back("the surface has only one side and so no orientation, which the "
                                        "moments of its area do not need.");
        return false;
    }

    // For each patch, by its root: whether its triangles fail to cancel each other along some seam.
    std::vector<bool> patchesWithRims()
    {
        std::vector<bool> rimmed(mesh_.size());
        std::vector<int> balance(seams_.all().empty() ? 0 : mesh_.size());
        for (const Seam& seam : seams_.all()) {
            for (const Use& use : seams_.usesOf(seam)) {
                const SignedSets::Root root = seams_.patches().find(use.triangle());
                balance[root.index] += use.forward != root.opposite ? 1 : -1;
            }
            for (const Use& use : seams_.usesOf(seam))
                if (std::exchange(balance[patchOf(use.triangle())], 0) != 0)
                    rimmed[patchOf(use.triangle())] = true;
        }
        return rimmed;
    }

    // A wall is a patch that two touching solids both list. It has a rim, but no free edge, and is
    // attached to something that is not a wall.
    std::vector<bool> findWalls()
    {
        if (std::ranges::none_of(copies_, &Copies::even))
            return std::vector<bool>(mesh_.size());
        std::vector<bool> wall = patchesWithRims();
        for (std::uint32_t k = 0; k < mesh_.size(); ++k)
            if (!copies_[k].even)
                wall[patchOf(k)] = false;
        SignedSets clusters(mesh_.size());
        for (const Seam& seam : seams_.all()) {
            const std::uint32_t first = patchOf(seams_.usesOf(seam)[0].triangle());
            if (seam.count == 1)
                wall[first] = false;
            for (const Use& use : seams_.usesOf(seam))
                clusters.join(first, patchOf(use.triangle()));
        }
        std::vector<bool> anchored(mesh_.size());
        for (std::uint32_t k = 0; k < mesh_.size(); ++k)
            if (!wall[patchOf(k)])
                anchored[clusters.find(patchOf(k)).index] = true;
        std::vector<bool> walls(mesh_.size());
        for (std::uint32_t k = 0; k < mesh_.size(); ++k)
            walls[k] = wall[patchOf(k)] && anchored[clusters.find(patchOf(k)).index];
        return walls;
    }

    // A sliver that is no more than a line either dangles or fills a T-junction.
    void dropWallsAndSlivers()
    {
        const std::vector<bool> walls = findWalls();
        std::size_t kept = 0;
        for (std::size_t k = 0; k < walls.size(); ++k) {
            if (walls[k] || sizeOfSimplex(mesh_, k, extent_.scale).thickness <= extent_.rounding)
                continue;
            for (int i = 0; i < 3; ++i)
                mesh_.cells[3 * kept + i] = mesh_.cells[3 * k + i];
            copies_[kept++] = copies_[k];
        }
        if (kept == walls.size())
            return;
        sharedWalls_ = std::ranges::count(walls, true);
        mesh_.cells.resize(3 * kept);
        copies_.resize(kept);
        seams_ = Seams(mesh_, progress_);
    }

    bool closeTJunctions()
    {
        const auto within = [&](double distance) {
            return seams_.closeTJunctions(mesh_, extent_.scale, distance, progress_);
        };
        // A file of floats cannot put a point more exactly on a slanting edge.
        const bool floats = std::ranges::all_of(
            mesh_.points, [](double x) { return std::fabs(x) < 1e38 && static_cast<float>(x) == x; });
        const double floatRounding = std::min(extent_.rounding * 0x1p27, 1e-6);
        if (!within(std::max(extent_.tolerance, extent_.rounding)) && !(floats && within(floatRounding)))
            return false;
        body_.notes.emplace_back("the surface is closed, although some vertices lie on the edges of other "
                                 "triangles (T-junctions).");
        return true;
    }

    void cap()
    {
        SignedSets holes(mesh_.pointCount());
        const Mesh rims = segmentsOfOpenSeams(mesh_, seams_);
        for (std::size_t k = 0; k < rims.size(); ++k)
            holes.join(rims.cells[2 * k], rims.cells[2 * k + 1]);
        std::vector<std::uint32_t> holeOf(rims.size());
        for (std::size_t k = 0; k < rims.size(); ++k)
            holeOf[k] = holes.find(rims.cells[2 * k]).index;
        const auto addFan = [&](Indices edges) {
            const Vector start = pointOf(mesh_, rims.cells[std::size_t{2} * edges[0]]);
            Vector sum;
            for (const std::size_t edge : edges) {
                const std::uint32_t* ends = &rims.cells[2 * edge];
                sum = sum + (pointOf(mesh_, ends[0]) - start) + (pointOf(mesh_, ends[1]) - start);
                mesh_.cells.insert(mesh_.cells.end(),
                                   {ends[1], ends[0], static_cast<std::uint32_t>(mesh_.pointCount())});
            }
            const Vector middle = start + sum * (0.5 / static_cast<double>(edges.size()));
            mesh_.points.insert(mesh_.points.end(), {middle.x, middle.y, middle.z});
        };
        forEachEqualSet(std::move(holeOf), 1, mesh_.pointCount(), addFan, progress_);
        copies_.resize(mesh_.size());

        seams_ = Seams(mesh_, progress_);
    }

    // Round a seam, inside and outside take turns, so each triangle continues the next. Two that lie on
    // each other have no order: they continue each other, and the rest close ranks.
    void joinRound(const Seam& seam, const std::vector<Use>& uses)
    {
        constexpr double sameAngle = 1e-3;
        const Vector start = pointOf(mesh_, seam.from);
        const auto towards = [&](std::uint32_t point) {
            return (pointOf(mesh_, point) - start) * extent_.scale;
        };
        const Vector axis = towards(seam.to) * (1 / length(towards(seam.to)));
        const Vector east = cross(axis, std::fabs(axis.x) < 0.7 ? Vector{1, 0, 0} : Vector{0, 1, 0});
        const Vector north = cross(axis, east);
        std::vector<std::pair<double, Use>> fan;
        fan.reserve(uses.size());
        for (const Use& use : uses) {
            const Vector tip = towards(mesh_.cells[use.side]);
            fan.emplace_back(std::atan2(dot(tip, north), dot(tip, east)), use);
        }
        std::ranges::sort(fan, {}, &std::pair<double, Use>::first);
        const auto together = [&](std::size_t a, std::size_t b) {
            return std::fabs(std::remainder(fan[a].first - fan[b].first, 2 * std::numbers::pi)) < sameAngle;
        };
        if (together(0, fan.size() - 1))
            std::rotate(fan.begin(), fan.end() - 1, fan.end());
        const Use* last = nullptr;
        for (std::size_t k = 0; k < fan.size(); ++k) {
            if (k + 1 < fan.size() && together(k, k + 1)) {
                seams_.join(fan[k].second, fan[k + 1].second);
                ++k;
            } else if (const Use* before = std::exchange(last, &fan[k].second)) {
                seams_.join(*before, *last);
            }
        }
    }

    // A patch that is closed by itself stays a shell of its own.
    void joinRoundSeams()
    {
        if (seams_.all().empty())
            return;
        const std::vector<bool> rimmed = patchesWithRims();
        std::vector<bool> needsJoining(mesh_.size());
        for (std::uint32_t k = 0; k < mesh_.size(); ++k)
            needsJoining[k] = rimmed[patchOf(k)];
        std::vector<Use> uses;
        for (const Seam& seam : seams_.all()) {
            progress_.check();
            uses.clear();
            std::ranges::copy_if(seams_.usesOf(seam), std::back_inserter(uses),
                                 [&](const Use& use) { return needsJoining[use.triangle()]; });
            if (!uses.empty())
                joinRound(seam, uses);
        }
    }

    // Gives each triangle the content of its cone from the middle of its own shell, so that shells far
    // apart cancel nothing, and turns each shell outwards. A shell without volume is left out.
    void findShells()
    {
        std::vector<std::uint32_t> shellOf(mesh_.size());
        reversed_.resize(mesh_.size());
        contents_.resize(mesh_.size());
        for (std::uint32_t k = 0; k < mesh_.size(); ++k) {
            const SignedSets::Root root = seams_.patches().find(k);
            shellOf[k] = root.index;
            reversed_[k] = root.opposite;
        }
        const auto addShell = [&](Indices triangles) {
            Shell shell{{triangles.begin(), triangles.end()}};
            for (const std::uint32_t k : triangles)
                for (const Vector& corner : cornersOf(mesh_, k))
                    shell.box.add(corner);
            const Vector apex = shell.box.centre();
            long double content = 0;
            double area = 0;
            for (const std::uint32_t k : triangles) {
                const auto [a, b, c] = cornersOf(mesh_, k);
                const Vector normal = cross((b - a) * extent_.scale, (c - a) * extent_.scale);
                contents_[k] = dot((a - apex) * extent_.scale, normal);
                content += reversed_[k] ? -contents_[k] : contents_[k];
                area += length(normal);
            }
            if (std::fabs(content) <= extent_.rounding * area)
                return;
            for (const std::uint32_t k : triangles)
                reversed_[k] = reversed_[k] != (content < 0);
            shells_.push_back(std::move(shell));
        };
        forEachEqualSet(std::move(shellOf), 1, mesh_.size(), addShell, progress_);
    }

    // 1 for a shell with the solid inside it, and -1 for a cavity. 0 for a two-sided shell within an
    // ordinary one, which is a cavity together with the part that fills it.
    std::vector<int> signsOfShells()
    {
        const Nesting nesting = nest(mesh_, shells_, extent_, progress_);
        if (nesting.crossing)
            body_.warnings.emplace_back("some shells pass through each other, so what they share counts more "
                                        "than once. Unite them first for the moments of their union.");
        std::vector<bool> twoSided(shells_.size());
        for (std::size_t s = 0; s < shells_.size(); ++s)
            twoSided[s] = std::ranges::all_of(shells_[s].triangles,
                                              [&](std::uint32_t k) { return copies_[k].twoSided; });
        std::vector<bool> filled(shells_.size());
        for (std::size_t s = 0; s < shells_.size(); ++s)
            filled[s] =
                twoSided[s] && std::ranges::count_if(nesting.containers[s],
                                                     [&](std::uint32_t outer) { return !twoSided[outer]; }) %
                                       2 !=
                                   0;
        std::vector<int> signs(shells_.size());
        for (std::size_t s = 0; s < shells_.size(); ++s) {
            const auto depth = std::ranges::count_if(nesting.containers[s],
                                                     [&](std::uint32_t outer) { return !filled[outer]; });
            signs[s] = filled[s] ? 0 : depth % 2 == 0 ? 1 : -1;
            sharedWalls_ += filled[s] ? shells_[s].triangles.size() : 0;
        }
        return signs;
    }

    void makeCones()
    {
        const std::vector<int> signs = signsOfShells();
        Mesh cones{{4, 3}, std::move(mesh_.points)};
        cones.cells.reserve(4 * mesh_.size());
        body_.contents.reserve(mesh_.size());
        std::array<std::size_t, 2> windings{}; // outwards and inwards
        for (std::size_t s = 0; s < shells_.size(); ++s) {
            if (signs[s] == 0)
                continue;
            ++(signs[s] > 0 ? body_.solids : body_.cavities);
            const auto apex = static_cast<std::uint32_t>(cones.pointCount());
            const Vector middle = shells_[s].box.centre();
            cones.points.insert(cones.points.end(), {middle.x, middle.y, middle.z});
            for (const std::size_t k : shells_[s].triangles) {
                const bool inwards = reversed_[k] != (signs[s] < 0);
                const std::uint32_t* v = &mesh_.cells[3 * k];
                for (const std::uint32_t point : {apex, v[0], v[inwards ? 2 : 1], v[inwards ? 1 : 2]})
                    cones.cells.push_back(point);
                body_.contents.push_back(inwards ? -contents_[k] : contents_[k]);
                body_.sources.push_back(copies_[k].first);
                windings[inwards] += !copies_[k].twoSided && copies_[k].first != Body::noSource;
            }
        }
        body_.pieces = std::move(cones);
        body_.repeated -= std::min(body_.repeated, sharedWalls_);
        if (sharedWalls_ > 0)
            body_.notes.push_back(fmt::format("parts that touch share {}, inside the solid.",
                                              counted(sharedWalls_, "triangle")));
        body_.reversed = std::min(windings[0], windings[1]);
        if (body_.reversed > 0)
            body_.warnings.push_back(
                fmt::format("the winding is inconsistent: the orientation of {} of {} was repaired.",
                            body_.reversed, counted(body_.simplices, "triangle")));
    }

    Mesh mesh_;
    std::vector<Copies> copies_;
    const Extent& extent_;
    Body& body_;
    const Progress& progress_;
    Seams seams_;
    std::size_t sharedWalls_ = 0;
    std::vector<Shell> shells_;
    std::vector<bool> reversed_;   // whether a triangle faces into its shell
    std::vector<double> contents_; // as it is wound
};

} // namespace

bool enclose(Skin skin, const Extent& extent, bool capHoles, Body& body, const Progress& progress)
{
    return Encloser(std::move(skin), extent, body, progress).run(capHoles);
}

Mesh openEdgesOf(Mesh triangles, const Progress& progress)
{
    Mesh edges = segmentsOfOpenSeams(triangles, Seams(triangles, progress));
    edges.points = std::move(triangles.points);
    return edges;
}

} // namespace tessera::mesh
