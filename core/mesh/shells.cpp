// From triangles to closed shells. Patches are oriented from within, and then against each other round their
// seams. The file's windings are trusted only where they agree with each other and nothing else can tell.

#include "core/mesh/shells.h"

#include "core/base/text.h"
#include "core/mesh/figure.h"
#include "core/mesh/seams.h"
#include "core/mesh/solid.h"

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
    Encloser(Skin& skin, const Extent& extent, Body& body, const Progress& progress)
        : skin_(skin), mesh_(skin.mesh), copies_(skin.copies), extent_(extent), body_(body),
          progress_(progress), seams_(mesh_, progress)
    {
    }

    bool run(bool capHoles, Overlaps overlaps)
    {
        markMergedParts();
        if (!followWindings()) {
            if (!seams_.closed() && !close(capHoles))
                return false;
            if (unsettledOverlap_ != none)
                throw InputError(
                    fmt::format("parts overlap along edges that they share, near {}, and cannot be told "
                                "apart, as the surface has flaws too",
                                placeOf(unsettledOverlap_)),
                    "Repair its holes, T-junctions and flat triangles, or unite the parts in a modeller.");
            joinRoundSeams();
            weights_.assign(mesh_.size(), 1);
        }
        if (const auto triangle = seams_.twisted())
            throw OrientationError(
                fmt::format("the surface is closed but has no consistent orientation, near {}, so it has no "
                            "inside",
                            placeOf(mesh_.cells[std::size_t{3} * *triangle])),
                "Repair the mesh there, or take the moments of its area with `as=surface`.");
        if (!makeSolid({skin_, seams_, weights_, sharedWalls_}, extent_, overlaps, body_, progress_)) {
            body_.warnings.emplace_back(
                "the surface is closed but encloses no volume, so it is taken as a surface.");
            return false;
        }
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
        body_.notes.push_back(fmt::format("the surface has {}, so its measure is area. `as=solid` closes its "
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

    void markMergedParts()
    {
        if (std::ranges::all_of(seams_.all(), [](const Seam& seam) { return seam.count == 1; }))
            return;
        const std::vector<bool> rimmed = patchesWithRims();
        for (const Seam& seam : seams_.all())
            for (const Use& use : seams_.usesOf(seam))
                copies_[use.triangle()].merged |= seam.count > 1 && rimmed[patchOf(use.triangle())];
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
        forEachGroup(holeOf, mesh_.pointCount(), addFan, progress_);
        copies_.resize(mesh_.size());

        seams_ = Seams(mesh_, progress_);
    }

    using Fan = std::vector<std::pair<double, Use>>;

    static bool together(const Fan& fan, std::size_t a, std::size_t b)
    {
        constexpr double sameAngle = 1e-3;
        return std::fabs(std::remainder(fan[a].first - fan[b].first, 2 * std::numbers::pi)) < sameAngle;
    }

    // Some triangles of a seam, by their angle round it.
    Fan fanOf(const Seam& seam, std::span<const Use> uses) const
    {
        const Vector start = pointOf(mesh_, seam.from);
        const auto towards = [&](std::uint32_t point) {
            return (pointOf(mesh_, point) - start) * extent_.scale;
        };
        const Vector axis = towards(seam.to) * (1 / length(towards(seam.to)));
        const Vector east = cross(axis, std::fabs(axis.x) < 0.7 ? Vector{1, 0, 0} : Vector{0, 1, 0});
        const Vector north = cross(axis, east);
        Fan fan;
        fan.reserve(uses.size());
        for (const Use& use : uses) {
            const Vector tip = towards(mesh_.cells[use.side]);
            fan.emplace_back(std::atan2(dot(tip, north), dot(tip, east)), use);
        }
        std::ranges::sort(fan, {}, &std::pair<double, Use>::first);
        if (together(fan, 0, fan.size() - 1))
            std::rotate(fan.begin(), fan.end() - 1, fan.end());
        return fan;
    }

    // Round a seam, inside and outside take turns, so each triangle continues the next. Two that lie on
    // each other have no order: they continue each other, and the rest close ranks.
    void joinRound(const Fan& fan)
    {
        const Use* last = nullptr;
        for (std::size_t k = 0; k < fan.size(); ++k) {
            if (k + 1 < fan.size() && together(fan, k, k + 1)) {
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
                joinRound(fanOf(seam, uses));
        }
    }

    // How often the file lists each triangle of a patch with a rim, less how often it lists it reversed. The
    // patch is taken as most of its triangles are, so that a few reversed ones do no harm.
    std::vector<int> listedWeights(const std::vector<bool>& rimmed)
    {
        struct Tally {
            double net = 0;
            double size = 0;
            double triangles = 0;
        };
        std::vector<Tally> tallies(mesh_.size());
        for (std::uint32_t k = 0; k < mesh_.size(); ++k) {
            const SignedSets::Root root = seams_.patches().find(k);
            tallies[root.index].net += root.opposite ? -copies_[k].net : copies_[k].net;
            tallies[root.index].size += std::abs(copies_[k].net);
            ++tallies[root.index].triangles;
        }
        std::vector<int> weights(mesh_.size());
        for (std::uint32_t k = 0; k < mesh_.size(); ++k)
            if (const SignedSets::Root root = seams_.patches().find(k); rimmed[root.index]) {
                const Tally& tally = tallies[root.index];
                const auto size = static_cast<int>(std::lround(tally.size / tally.triangles));
                weights[k] = (tally.net < 0) != root.opposite ? -size : size;
            }
        return weights;
    }

    struct SeamSurvey {
        bool balanced = true;         // the weights cancel along every seam
        std::uint32_t overlap = none; // a point of a seam where they do, and show space to be covered twice
    };

    SeamSurvey surveySeams(const std::vector<int>& weights) const
    {
        SeamSurvey survey;
        for (const Seam& seam : seams_.all()) {
            progress_.check();
            const Fan fan = fanOf(seam, seams_.usesOf(seam));
            int level = 0;
            int lowest = 0;
            int highest = 0;
            for (std::size_t k = 0; k < fan.size(); ++k) {
                const Use& use = fan[k].second;
                level += use.forward ? weights[use.triangle()] : -weights[use.triangle()];
                if (k + 1 < fan.size() && together(fan, k, k + 1))
                    continue;
                lowest = std::min(lowest, level);
                highest = std::max(highest, level);
            }
            survey.balanced = survey.balanced && level == 0;
            if (level == 0 && highest - lowest > 1)
                survey.overlap = seam.from;
        }
        return survey;
    }

    // Whether each patch is wound one way throughout, as a program would write it.
    bool woundWithCare()
    {
        for (std::uint32_t k = 0; k < mesh_.size(); ++k)
            if (const SignedSets::Root root = seams_.patches().find(k);
                copies_[k].net != (root.opposite ? -1 : 1) * copies_[root.index].net)
                return false;
        return true;
    }

    // Parts that cross along edges which both have, or that share faces, do not take turns round a seam.
    // Their shapes alone would not tell what they share from a void, so they become one shell as the file
    // winds them.
    bool followWindings()
    {
        if (std::ranges::none_of(copies_, &Copies::merged) || seams_.twisted())
            return false;
        const std::vector<bool> rimmed = patchesWithRims();
        const std::vector<int> listed = listedWeights(rimmed);
        const SeamSurvey survey = surveySeams(listed);
        if (!survey.balanced && woundWithCare())
            unsettledOverlap_ = survey.overlap;
        if (!survey.balanced || survey.overlap == none)
            return false;
        weights_.resize(mesh_.size());
        for (std::uint32_t k = 0; k < mesh_.size(); ++k) {
            weights_[k] = rimmed[patchOf(k)] ? std::abs(listed[k]) : 1;
            sharedWalls_ += rimmed[patchOf(k)] && copies_[k].even;
        }
        for (const Seam& seam : seams_.all()) {
            std::uint32_t last = none;
            for (const Use& use : seams_.usesOf(seam))
                if (const std::uint32_t k = use.triangle(); listed[k] != 0) {
                    if (last != none)
                        seams_.patches().join(last, k, (listed[last] < 0) != (listed[k] < 0));
                    last = k;
                }
        }
        return true;
    }

    Skin& skin_;
    Mesh& mesh_;
    std::vector<Copies>& copies_;
    const Extent& extent_;
    Body& body_;
    const Progress& progress_;
    Seams seams_;
    std::size_t sharedWalls_ = 0;
    std::vector<int> weights_;
    std::uint32_t unsettledOverlap_ = none;
};

} // namespace

bool enclose(Skin& skin, const Extent& extent, bool capHoles, Overlaps overlaps, Body& body,
             const Progress& progress)
{
    return Encloser(skin, extent, body, progress).run(capHoles, overlaps);
}

Mesh openEdgesOf(const Mesh& triangles, const Progress& progress)
{
    Mesh edges = segmentsOfOpenSeams(triangles, Seams(triangles, progress));
    edges.points = triangles.points;
    return edges;
}

} // namespace tessera::mesh
