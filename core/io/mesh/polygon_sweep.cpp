// A line sweeps the polygon from left to right, and each corner that it meets cuts off the triangles that
// it can see behind the line.

#include "core/io/mesh/plane.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace tessera::io::meshfile {
namespace {

class PolygonSweep {
public:
    PolygonSweep(const std::vector<PlanePoint>& points, Corners corners, std::vector<std::uint32_t>& cells)
        : points_(points), corners_(corners), cells_(cells), floors_(Below{points}),
          entries_(points.size(), floors_.end()), latest_(points.size())
    {
        const std::size_t n = points.size();
        nodes_.reserve(n);
        for (std::size_t k = 0; k < n; ++k)
            nodes_.push_back({k, (k + n - 1) % n, (k + 1) % n});
    }

    bool run(const Progress& progress)
    {
        std::vector<std::size_t> order(points_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](std::size_t k) { return points_[k]; });
        for (std::size_t k = 0; k < order.size(); ++k) {
            if (k % 65536 == 0)
                progress.check();
            if ((k > 0 && points_[order[k]] == points_[order[k - 1]]) || !visit(order[k]))
                return false;
        }
        // What is left must be pairs of edges that cancel.
        return std::ranges::all_of(nodes_, [](const Node& node) { return node.previous == node.next; });
    }

private:
    struct Node { // of the rings that are left; a diagonal adds one at each of its ends
        std::size_t corner;
        std::size_t previous;
        std::size_t next;
    };

    // A floor is an edge with the polygon above it, and has the number of its left end.
    struct Below {
        using is_transparent = void;
        const std::vector<PlanePoint>& points;

        double side(std::size_t floor, const PlanePoint& p) const
        {
            return turnOf(points[floor], points[(floor + 1) % points.size()], p);
        }
        bool operator()(std::size_t floor, const PlanePoint& p) const { return side(floor, p) > 0; }
        bool operator()(std::size_t a, std::size_t b) const
        {
            return points[a] < points[b] ? side(a, points[b]) > 0 : side(b, points[a]) < 0;
        }
    };
    using Floors = std::set<std::size_t, Below>;

    const PlanePoint& at(std::size_t node) const { return points_[nodes_[node].corner]; }

    void link(std::size_t from, std::size_t to)
    {
        nodes_[from].next = to;
        nodes_[to].previous = from;
    }

    // Cuts off the neighbours of a node on one side, while they are ears behind the line.
    void cutBeside(std::size_t node, std::size_t Node::*side)
    {
        for (;;) {
            const std::size_t tip = nodes_[node].*side;
            const std::size_t before = nodes_[tip].previous;
            const std::size_t after = nodes_[tip].next;
            if (!(at(nodes_[tip].*side) < at(node)) || !(turnOf(at(before), at(tip), at(after)) > 0))
                return;
            for (const std::size_t end : {before, tip, after})
                cells_.push_back(corners_[nodes_[end].corner]);
            link(before, after);
            link(tip, tip);
        }
    }

    // Parts the ring along the diagonal between two nodes. Returns the copy of `node` above it.
    std::size_t divide(std::size_t node, std::size_t earlier)
    {
        const std::size_t copy = nodes_.size();
        nodes_.insert(nodes_.end(), {nodes_[node], nodes_[earlier]});
        link(nodes_[earlier].previous, copy + 1);
        link(copy + 1, copy);
        link(copy, nodes_[node].next);
        link(node, earlier);
        return copy;
    }

    bool visit(std::size_t corner)
    {
        const std::size_t n = points_.size();
        const std::size_t before = (corner + n - 1) % n;
        const PlanePoint& p = points_[corner];
        const PlanePoint& after = points_[(corner + 1) % n];
        const bool endsFloor = points_[before] < p;
        const bool startsFloor = p < after;
        const bool reflex = turnOf(points_[before], p, after) < 0;
        if (endsFloor) {
            floors_.erase(entries_[before]);
            cutBeside(corner, &Node::previous);
        }
        std::size_t upper = corner;
        if (endsFloor == startsFloor ? !endsFloor : reflex) { // the polygon goes on below this corner
            const auto above = floors_.lower_bound(p);
            if (above == floors_.begin())
                return false;
            std::size_t& latest = latest_[*std::prev(above)];
            if (startsFloor) {
                upper = divide(corner, latest);
                cutBeside(upper, &Node::previous);
            }
            cutBeside(corner, &Node::next);
            latest = corner;
        }
        if (!startsFloor)
            return true;
        const auto [entry, added] = floors_.insert(corner);
        entries_[corner] = entry;
        latest_[corner] = upper;
        return added;
    }

    const std::vector<PlanePoint>& points_;
    Corners corners_;
    std::vector<std::uint32_t>& cells_;
    std::vector<Node> nodes_;
    Floors floors_; // those that the line crosses, from the bottom up
    std::vector<Floors::iterator> entries_;
    std::vector<std::size_t> latest_; // the last node met between each floor and its ceiling
};

} // namespace

bool sweepPolygon(const std::vector<PlanePoint>& points, Corners corners, std::vector<std::uint32_t>& cells,
                  const Progress& progress)
{
    const std::size_t had = cells.size();
    if (PolygonSweep(points, corners, cells).run(progress) && cells.size() == had + 3 * (points.size() - 2))
        return true;
    cells.resize(had);
    return false;
}

} // namespace tessera::io::meshfile
