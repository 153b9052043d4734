#include "core/mesh/winding_tour.h"

#include <utility>

namespace tessera::mesh {

WindingTour::WindingTour(const Boundary& boundary, const Figure& figure, const NudgedPoints& points,
                         BoxTree& tree)
    : boundary_(boundary), figure_(figure), points_(points), tree_(tree), changes_(boundary.shells)
{
    Box box;
    for (const std::uint32_t point : figure.cells)
        box.add(figure.points[point]);
    const Vector outside = box.high + Vector{0.0731416, 0.0427183, 0.0618034};
    here_ = {exactly(outside), outside};
}

ExactPlane WindingTour::planeOf(Indices triangle) const
{
    return {points_[triangle[0]], points_[triangle[1]], points_[triangle[2]]};
}

void WindingTour::goTo(std::uint32_t triangle, const Spot& spot, std::optional<Indices> between)
{
    const Indices v = figure_.cell(triangle);
    const ExactPlane plane = planeOf(v);
    const ExactPoint within = pointWithin(points_[v[0]], points_[v[1]], points_[v[2]], spot.u, spot.v);

    // That point is within three units of the triangle, so a step of sixteen along some axis is clear of it.
    for (int way = 0; way < 6; ++way) {
        ExactPoint next = within;
        next[way / 2] += way % 2 == 0 ? 16 : -16;
        if (plane.heightOf(next) > 0)
            return moveTo({next, rounded(next)}, between);
    }
}

void WindingTour::moveTo(const Place& next, std::optional<Indices> between)
{
    const auto count = [&](std::uint32_t triangle) {
        if (const int way = passage(triangle, here_, next); way != 0) {
            changes_[boundary_.shellOf[triangle]] += way * boundary_.weights[triangle];
            changed_.push_back(boundary_.shellOf[triangle]);
        }
    };
    if (between)
        std::ranges::for_each(*between, count);
    else
        tree_.forEachAlong(here_.near, next.near, count);
    here_ = next;
}

// 1 if a segment passes a triangle from its front, -1 if from behind, and otherwise 0.
int WindingTour::passage(std::uint32_t triangle, const Place& from, const Place& to) const
{
    const Indices v = figure_.cell(triangle);
    const std::array<Vector, 3> corners = figure_.corners(triangle);
    const Plane plane(corners[0], corners[1], corners[2]);
    int start = plane.sideOf(from.near);
    int end = plane.sideOf(to.near);
    if (start == 0 || end == 0) {
        const ExactPlane exact = planeOf(v);
        start = start != 0 ? start : exact.heightOf(from.exact) > 0 ? 1 : -1;
        end = end != 0 ? end : exact.heightOf(to.exact) > 0 ? 1 : -1;
    }
    if (start == end)
        return 0;
    for (int i = 0; i < 3; ++i) {
        const int j = (i + 1) % 3;
        int turn = Plane(from.near, to.near, corners[i]).sideOf(corners[j]);
        if (turn == 0) {
            // A tie goes to one of the two triangles of the edge.
            const double height = ExactPlane(from.exact, to.exact, points_[v[i]]).heightOf(points_[v[j]]);
            turn = (height == 0 ? v[i] < v[j] : height > 0) ? 1 : -1;
        }
        if (turn == start)
            return 0;
    }
    return start;
}

void WindingTour::report(const std::function<void(std::uint32_t, int)>& visit)
{
    for (const std::uint32_t shell : changed_)
        if (const int change = std::exchange(changes_[shell], 0); change != 0)
            visit(shell, change);
    changed_.clear();
}

} // namespace tessera::mesh
