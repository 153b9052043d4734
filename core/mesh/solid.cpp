#include "core/mesh/solid.h"

#include "core/base/text.h"
#include "core/mesh/cones.h"

#include <fmt/format.h>

namespace tessera::mesh {
namespace {

class SolidMaker {
public:
    SolidMaker(const ClosedSkin& closed, const Extent& extent, Body& body, const Progress& progress)
        : closed_(closed), mesh_(closed.skin.mesh), extent_(extent), body_(body), progress_(progress),
          reversed_(mesh_.size()), shellOf_(mesh_.size(), none)
    {
    }

    bool run(Overlaps overlaps)
    {
        std::vector<std::uint32_t> patches(mesh_.size());
        for (std::uint32_t k = 0; k < patches.size(); ++k) {
            const SignedSets::Root root = closed_.seams.patches().find(k);
            patches[k] = root.index;
            reversed_[k] = root.opposite;
        }
        forEachGroup(
            patches, patches.size(), [&](Indices triangles) { addShell(triangles); }, progress_);
        patches = {};
        if (listings_.empty())
            return false;
        makeBoundary();

        const Arrangement arrangement = arrange(overlaps);
        const std::vector<ShellRole> roles = rolesOf(arrangement, listings_);
        if (std::ranges::count(roles, ShellRole::Solid, &ShellRole::kind) == 0)
            return false;
        takeSolid(arrangement, roles, overlaps, sources_, body_);
        describe(roles);
        return true;
    }

private:
    // The triangles of a shell that are listed one way only.
    struct Census {
        std::size_t outwards = 0;
        std::size_t inwards = 0;
        std::size_t all = 0;
    };

    // Turns a shell outwards. One that lies in a plane, as between two faces that touch, is left out.
    void addShell(Indices triangles)
    {
        if (closed_.weights[triangles[0]] == 0)
            return;
        const Vector apex = cornersOf(mesh_, triangles[0])[0];
        long double content = 0;
        double bulk = 0; // stays large where the lobes of a shell that crosses itself cancel
        double area = 0;
        for (const std::uint32_t k : triangles) {
            const ConeSize cone(apex, cornersOf(mesh_, k), extent_.scale);
            content += (reversed_[k] ? -cone.content : cone.content) * closed_.weights[k];
            bulk += std::fabs(cone.content);
            area += length(cone.normal);
        }
        if (bulk <= extent_.rounding * area)
            return;

        Census census{.all = triangles.size()};
        bool twoSided = true;
        bool merged = false;
        for (const std::uint32_t k : triangles) {
            reversed_[k] = reversed_[k] != (content < 0);
            shellOf_[k] = static_cast<std::uint32_t>(listings_.size());
            const Copies& copies = closed_.skin.copies[k];
            twoSided = twoSided && copies.twoSided;
            merged = merged || copies.merged;
            if (!copies.twoSided && copies.first != Body::noSource)
                ++(reversed_[k] ? census.inwards : census.outwards);
        }
        listings_.push_back({twoSided, (census.inwards == 0) - (census.outwards == 0), merged});
        censuses_.push_back(census);
    }

    // Adds a triangle that is wound like one of the skin's, and belongs with it.
    void addTriangle(const std::uint32_t* points, std::uint32_t like, std::uint32_t source)
    {
        if (shellOf_[like] == none)
            return;
        for (const int k : {0, reversed_[like] ? 2 : 1, reversed_[like] ? 1 : 2})
            boundary_.mesh.cells.push_back(points[k]);
        boundary_.weights.push_back(closed_.weights[like]);
        boundary_.shellOf.push_back(shellOf_[like]);
        sources_.push_back(source);
    }

    void makeBoundary()
    {
        boundary_.shells = static_cast<std::uint32_t>(listings_.size());
        boundary_.mesh.points = mesh_.points;
        boundary_.mesh.cells.reserve(mesh_.cells.size());
        boundary_.weights.reserve(mesh_.size());
        boundary_.shellOf.reserve(mesh_.size());
        sources_.reserve(mesh_.size());
        for (std::uint32_t k = 0; k < mesh_.size(); ++k)
            addTriangle(&mesh_.cells[std::size_t{3} * k], k, closed_.skin.copies[k].first);
        const bool allKept = sources_.size() == mesh_.size();
        for (const Seams::Sliver& sliver : closed_.seams.slivers())
            addTriangle(sliver.points.data(), sliver.beside, Body::noSource);
        if (!allKept || sources_.size() > mesh_.size())
            return;
        boundary_.neighbours = closed_.seams.takeNeighbours();
        for (std::size_t k = 0; k < reversed_.size(); ++k)
            if (reversed_[k])
                std::swap(boundary_.neighbours[3 * k + 1], boundary_.neighbours[3 * k + 2]);
    }

    // To add parts up needs cuts only to tell which are cavities, and a heap can do without.
    Arrangement arrange(Overlaps overlaps) const
    {
        try {
            return {boundary_, extent_, !closed_.skin.bent, progress_};
        } catch (const TooTangled&) {
            if (overlaps == Overlaps::Union)
                throw;
            return {boundary_, extent_, false, progress_};
        }
    }

    void describe(const std::vector<ShellRole>& roles)
    {
        std::size_t walls = closed_.sharedWalls;
        std::size_t right = 0;
        std::size_t wrong = 0;
        for (std::size_t shell = 0; shell < roles.size(); ++shell) {
            const Census& census = censuses_[shell];
            if (roles[shell].kind == ShellRole::Solid) {
                ++body_.solids;
                right += census.outwards;
                wrong += census.inwards;
            } else if (roles[shell].kind == ShellRole::Cavity) {
                ++body_.cavities;
                right += census.inwards;
                wrong += census.outwards;
            } else if (roles[shell].kind == ShellRole::Filled) {
                walls += census.all;
            }
        }
        body_.repeated -= std::min(body_.repeated, walls);
        if (walls > 0)
            body_.notes.push_back(
                fmt::format("parts that touch share {}, inside the solid.", counted(walls, "triangle")));
        body_.reversed = std::min(right, wrong);
        if (body_.reversed > 0)
            body_.warnings.push_back(
                fmt::format("the winding is inconsistent: the orientation of {} of {} was repaired.",
                            body_.reversed, counted(body_.simplices, "triangle")));
    }

    const ClosedSkin& closed_;
    const Mesh& mesh_;
    const Extent& extent_;
    Body& body_;
    const Progress& progress_;
    std::vector<bool> reversed_; // whether a triangle faces into its shell
    std::vector<std::uint32_t> shellOf_;
    std::vector<ShellListing> listings_;
    std::vector<Census> censuses_;
    Boundary boundary_;
    std::vector<std::uint32_t> sources_; // for each triangle of the boundary
};

} // namespace

bool makeSolid(const ClosedSkin& closed, const Extent& extent, Overlaps overlaps, Body& body,
               const Progress& progress)
{
    return SolidMaker(closed, extent, body, progress).run(overlaps);
}

} // namespace tessera::mesh
