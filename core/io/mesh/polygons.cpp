// However a polygon is cut along diagonals, the signed triangles add up to it. They therefore tile it exactly
// if none of them is wound backwards.

#include "core/io/mesh/plane.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

namespace tessera::io::meshfile {
namespace {

using PlaneTriangle = std::array<PlanePoint, 3>;

struct PlaneBox {
    PlanePoint low{HUGE_VAL, HUGE_VAL};
    PlanePoint high{-HUGE_VAL, -HUGE_VAL};

    void include(const PlanePoint& p)
    {
        low = {std::min(low[0], p[0]), std::min(low[1], p[1])};
        high = {std::max(high[0], p[0]), std::max(high[1], p[1])};
    }

    bool meets(const PlaneTriangle& t) const
    {
        for (int axis = 0; axis < 2; ++axis)
            if (std::max({t[0][axis], t[1][axis], t[2][axis]}) < low[axis] ||
                std::min({t[0][axis], t[1][axis], t[2][axis]}) > high[axis])
                return false;
        for (int k = 0; k < 3; ++k) {
            const PlanePoint& a = t[k];
            const PlanePoint& b = t[(k + 1) % 3];
            if (turnOf(a, b, {b[1] > a[1] ? low[0] : high[0], b[0] > a[0] ? high[1] : low[1]}) < 0)
                return false;
        }
        return true;
    }
};

// A k-d tree of points that can be switched on and off. The node of a range of `order_` is at its middle.
class CornerTree {
public:
    explicit CornerTree(const std::vector<PlanePoint>& points)
        : points_(points), order_(points.size()), position_(points.size()), nodes_(points.size())
    {
        std::iota(order_.begin(), order_.end(), 0);
        build(0, order_.size());
    }

    void set(std::size_t point, bool on)
    {
        const std::size_t position = position_[point];
        if (std::exchange(nodes_[position].on, on) == on)
            return;
        for (std::size_t begin = 0, end = order_.size();;) {
            const std::size_t middle = std::midpoint(begin, end);
            nodes_[middle].onBelow += on ? 1 : -1;
            if (middle == position)
                return;
            if (position < middle)
                end = middle;
            else
                begin = middle + 1;
        }
    }

    // Whether `test` holds for a point that is on, and in the triangle or on its edge.
    template <class Test>
    bool any(const PlaneTriangle& triangle, const Test& test, std::size_t begin, std::size_t end) const
    {
        const std::size_t middle = std::midpoint(begin, end);
        if (begin == end || nodes_[middle].onBelow == 0 || !nodes_[middle].box.meets(triangle))
            return false;
        const PlanePoint& p = points_[order_[middle]];
        return (nodes_[middle].on && PlaneBox{p, p}.meets(triangle) && test(order_[middle])) ||
               any(triangle, test, begin, middle) || any(triangle, test, middle + 1, end);
    }

private:
    struct Node {
        PlaneBox box;
        std::ptrdiff_t onBelow = 0; // itself included
        bool on = false;
    };

    void build(std::size_t begin, std::size_t end)
    {
        if (begin == end)
            return;
        const std::size_t middle = std::midpoint(begin, end);
        PlaneBox& box = nodes_[middle].box;
        for (std::size_t k = begin; k < end; ++k)
            box.include(points_[order_[k]]);
        const int axis = box.high[1] - box.low[1] > box.high[0] - box.low[0];
        std::nth_element(order_.data() + begin, order_.data() + middle, order_.data() + end,
                         [&](std::size_t a, std::size_t b) { return points_[a][axis] < points_[b][axis]; });
        position_[order_[middle]] = middle;
        build(begin, middle);
        build(middle + 1, end);
    }

    const std::vector<PlanePoint>& points_;
    std::vector<std::size_t> order_;
    std::vector<std::size_t> position_;
    std::vector<Node> nodes_;
};

// Cuts off ears, shortest cut first, from a polygon that runs anticlockwise. Only a corner that is not convex
// can keep another from being an ear, and a cut changes only its two ends.
class EarClipper {
public:
    EarClipper(std::vector<PlanePoint> points, Corners corners, std::vector<std::uint32_t>& cells)
        : points_(std::move(points)), corners_(corners), cells_(cells), tree_(points_), ring_(points_.size()),
          left_(points_.size())
    {
        for (std::size_t k = 0; k < left_; ++k)
            ring_[k] = {(k + left_ - 1) % left_, (k + 1) % left_};
        for (std::size_t k = 0; k < left_; ++k)
            classify(k);
    }

    bool run(const Progress& progress)
    {
        // A simple polygon needs one round. The others are for those that touch themselves.
        constexpr int rounds = 6;
        for (int round = 0; round < rounds && left_ > 3; ++round) {
            lenient_ = round >= 2;
            for (std::size_t k = 0, corner = start_; k < left_; ++k, corner = ring_[corner].next)
                consider(corner, progress);
            while (!ears_.empty() && left_ > 3) {
                const auto [length, corner, version] = ears_.top();
                ears_.pop();
                if (version != ring_[corner].version)
                    continue;
                cut(corner);
                consider(ring_[corner].previous, progress);
                consider(ring_[corner].next, progress);
            }
        }
        while (left_ > 2)
            cut(start_);
        return backwards_ <= 1e-10 * forwards_;
    }

private:
    struct Link {
        std::size_t previous = 0;
        std::size_t next = 0;
        std::size_t version = 0; // of the entry in ears_ that still holds
    };
    using Ear = std::tuple<double, std::size_t, std::size_t>;

    PlaneTriangle triangleAt(std::size_t corner) const
    {
        return {points_[ring_[corner].previous], points_[corner], points_[ring_[corner].next]};
    }

    void classify(std::size_t corner)
    {
        const auto [a, b, c] = triangleAt(corner);
        tree_.set(corner, !(turnOf(a, b, c) > 0));
    }

    bool blocks(std::size_t other, const PlaneTriangle& ear) const
    {
        const auto& [a, b, c] = ear;
        const auto withinTip = [&](const PlanePoint& p) {
            return turnOf(a, b, p) > 0 && turnOf(b, c, p) > 0;
        };
        const auto [before, p, after] = triangleAt(other);
        if (p == a || p == c)
            return false;
        if (p == b)
            return withinTip(before) || withinTip(after);
        if (!lenient_ || withinTip(p))
            return true;
        // On one of the two edges, it matters only if the outline goes on into the ear.
        return turnOf(a, b, p) > 0 ? turnOf(b, c, before) > 0 || turnOf(b, c, after) > 0
                                   : turnOf(a, b, before) > 0 || turnOf(a, b, after) > 0;
    }

    void consider(std::size_t corner, const Progress& progress)
    {
        if (++considered_ % 4096 == 0)
            progress.check();
        const std::size_t version = ++ring_[corner].version;
        const PlaneTriangle ear = triangleAt(corner);
        const auto& [a, b, c] = ear;
        const double turn = turnOf(a, b, c);
        const auto blocking = [&](std::size_t other) { return blocks(other, ear); };
        if (turn == 0 && (b[0] - a[0]) * (c[0] - b[0]) + (b[1] - a[1]) * (c[1] - b[1]) <= 0)
            ears_.emplace(-1, corner, version); // a repeated corner or a spike, which has no area
        else if (turn == 0 && lenient_)
            ears_.emplace(HUGE_VAL, corner, version);
        else if (turn > 0 && !tree_.any(ear, blocking, 0, points_.size()))
            ears_.emplace((c[0] - a[0]) * (c[0] - a[0]) + (c[1] - a[1]) * (c[1] - a[1]), corner, version);
    }

    void cut(std::size_t corner)
    {
        const auto [a, b, c] = triangleAt(corner);
        const double turn = turnOf(a, b, c);
        (turn < 0 ? backwards_ : forwards_) += std::fabs(turn);
        const std::size_t previous = ring_[corner].previous;
        const std::size_t next = ring_[corner].next;
        cells_.insert(cells_.end(), {corners_[previous], corners_[corner], corners_[next]});
        ring_[previous].next = next;
        ring_[next].previous = previous;
        start_ = next;
        --left_;
        tree_.set(corner, false);
        classify(previous);
        classify(next);
    }

    std::vector<PlanePoint> points_;
    Corners corners_;
    std::vector<std::uint32_t>& cells_;
    CornerTree tree_;
    std::vector<Link> ring_;
    std::priority_queue<Ear, std::vector<Ear>, std::greater<>> ears_;
    std::size_t left_;
    std::size_t start_ = 0;
    std::size_t considered_ = 0;
    bool lenient_ = false;
    double forwards_ = 0;
    double backwards_ = 0;
};

} // namespace

bool splitPolygon(Corners corners, mesh::Mesh& mesh, const Progress& progress)
{
    const std::size_t n = corners.size();
    const auto corner = [&](std::size_t k) { return corners[k < n ? k : k - n]; };
    const auto blade = [&](std::size_t hub, std::size_t k) {
        return normalOf(pointOf(mesh, corners[hub]), pointOf(mesh, corner(hub + k)),
                        pointOf(mesh, corner(hub + k + 1)));
    };
    Point normal{};
    Point spread{}; // it shows the plane even if the parts of a crossed polygon cancel
    for (std::size_t k = 1; k + 1 < n; ++k) {
        const Point part = blade(0, k);
        for (int axis = 0; axis < 3; ++axis) {
            normal[axis] += part[axis];
            spread[axis] += std::fabs(part[axis]);
        }
    }

    // A fan from the first corner is what other programs make of a face that is not flat.
    for (std::size_t hub = 0; hub < (n == 4 ? 2 : 1); ++hub) {
        std::size_t k = 1;
        while (k + 1 < n && dot(blade(hub, k), normal) > 0)
            ++k;
        if (k + 1 < n)
            continue;
        for (k = 1; k + 1 < n; ++k)
            mesh.cells.insert(mesh.cells.end(), {corners[hub], corner(hub + k), corner(hub + k + 1)});
        return true;
    }

    // Leaving out an axis, unlike a rotation, keeps corners in line exactly.
    const Point& facing = normal == Point{} ? spread : normal;
    const auto across =
        std::ranges::max_element(facing, {}, [](double x) { return std::fabs(x); }) - facing.begin();
    std::vector<PlanePoint> flat(n);
    for (std::size_t k = 0; k < n; ++k) {
        const Point p = pointOf(mesh, corners[k]);
        flat[k] = {p[(across + 1) % 3], facing[across] < 0 ? -p[(across + 2) % 3] : p[(across + 2) % 3]};
    }
    // Ears make better shapes and bear degenerate outlines, but a large jagged one takes n^1.5 steps.
    constexpr std::size_t large = 256;
    return (n > large && sweepPolygon(flat, corners, mesh.cells, progress)) ||
           EarClipper(std::move(flat), corners, mesh.cells).run(progress);
}

} // namespace tessera::io::meshfile
