#pragma once

#include "core/mesh/arrangement.h"
#include "core/mesh/box_tree.h"

namespace tessera::mesh {

/// Goes from point to point in straight lines, and counts the triangles that it passes. Every decision is
/// exact, so the count never drifts. A ray to infinity from each point would pass far more of them.
class WindingTour {
public:
    /// Starts outside everything.
    WindingTour(const Boundary& boundary, const Figure& figure, const NudgedPoints& points, BoxTree& tree);

    /// Goes to just in front of a spot of a triangle. `between` may list all that can be in the way, once
    /// each.
    void goTo(std::uint32_t triangle, const Spot& spot, std::optional<Indices> between);

    /// Tells by how much each shell's winding number has changed since the last report, if it has.
    void report(const std::function<void(std::uint32_t shell, int change)>& visit);

private:
    struct Place {
        ExactPoint exact;
        Vector near;
    };

    void moveTo(const Place& next, std::optional<Indices> between);
    int passage(std::uint32_t triangle, const Place& from, const Place& to) const;
    ExactPlane planeOf(Indices triangle) const;

    const Boundary& boundary_;
    const Figure& figure_;
    const NudgedPoints& points_;
    BoxTree& tree_;
    Place here_;
    std::vector<int> changes_; // for each shell
    std::vector<std::uint32_t> changed_;
};

} // namespace tessera::mesh
