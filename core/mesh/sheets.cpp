#include "core/mesh/sheets.h"

#include <set>

namespace tessera::mesh {
namespace {

// An edge of the outline of some triangles' shadow.
struct OutlineEdge {
    std::array<std::uint32_t, 2> points; // the left end first
    std::array<Vector, 2> ends;          // with z = 0
    bool shadowAbove;
};

// If all triangles face the light, the number of them over a point is how often their outline winds round
// it. That is at most one if no edges cross, and if those over any x enter and leave the shadow by turns.
class OutlineSweep {
public:
    explicit OutlineSweep(const std::vector<OutlineEdge>& edges) : edges_(edges), active_(Lower{this}) {}

    bool coversOnce()
    {
        struct Event {
            double x;
            std::uint32_t point;
            bool starts;
            std::uint32_t edge;
        };
        std::vector<Event> events;
        for (std::uint32_t k = 0; k < edges_.size(); ++k) {
            if (edges_[k].ends[0].x == edges_[k].ends[1].x)
                return false;
            for (const int end : {0, 1})
                events.push_back({edges_[k].ends[end].x, edges_[k].points[end], end == 0, k});
        }
        std::ranges::sort(events, [](const Event& a, const Event& b) {
            return std::tie(a.x, a.point, a.starts) < std::tie(b.x, b.point, b.starts);
        });

        std::vector<Active::iterator> places(edges_.size());
        for (std::size_t first = 0, end = 0; first < events.size() && sound_; first = end) {
            for (; end < events.size() && events[end].point == events[first].point && sound_; ++end) {
                Active::iterator& place = places[events[end].edge];
                if (events[end].starts)
                    place = active_.insert(events[end].edge);
                else
                    checkApart(active_.erase(place));
            }
            for (std::size_t k = first; k < end && sound_; ++k)
                if (events[k].starts)
                    for (const auto upper : {places[events[k].edge], std::next(places[events[k].edge])}) {
                        checkApart(upper);
                        checkByTurns(upper);
                    }
        }
        return sound_;
    }

private:
    struct Lower {
        OutlineSweep* sweep;

        bool operator()(std::uint32_t a, std::uint32_t b) const { return sweep->lowerAt(0, a, b); }
    };
    using Active = std::multiset<std::uint32_t, Lower>;

    bool above(const Vector& point, const OutlineEdge& edge)
    {
        const int side = Plane(edge.ends[0], edge.ends[1], point).sideOf(edge.ends[0] + Vector{0, 0, 1});
        sound_ = sound_ && side != 0;
        return side > 0;
    }

    // Whether one edge is below another at the left or right end of the range that they share.
    bool lowerAt(int end, std::uint32_t first, std::uint32_t second)
    {
        const OutlineEdge& a = edges_[first];
        const OutlineEdge& b = edges_[second];
        if (a.points[end] == b.points[end])
            end = 1 - end;
        const bool endsWithin = (a.ends[end].x > b.ends[end].x) == (end == 0);
        return endsWithin ? !above(a.ends[end], b) : above(b.ends[end], a);
    }

    // These two compare an edge with the one below it.
    void checkApart(Active::iterator upper)
    {
        if (upper != active_.begin() && upper != active_.end() && !lowerAt(1, *std::prev(upper), *upper))
            sound_ = false;
    }

    void checkByTurns(Active::iterator upper)
    {
        const bool fromBelow = upper != active_.begin() && edges_[*std::prev(upper)].shadowAbove;
        const bool fromAbove = upper != active_.end() && !edges_[*upper].shadowAbove;
        sound_ = sound_ && fromBelow == fromAbove;
    }

    const std::vector<OutlineEdge>& edges_;
    Active active_; // the edges over the sweep's x, from the lowest up
    bool sound_ = true;
};

// The ways that a triangle faces, each as twice an axis, plus 1 for down that axis.
struct Facings {
    std::uint8_t best = 0;
    std::uint8_t good = 0; // a bit for each way
};

// The weights keep a flat face at 45 degrees in one piece.
Facings facingsOf(const std::array<Vector, 3>& corners)
{
    const auto& [a, b, c] = corners;
    const Vector normal = cross(b - a, c - a);
    const std::array<double, 3> sizes{std::fabs(normal.x), 1.0137 * std::fabs(normal.y),
                                      1.0291 * std::fabs(normal.z)};
    const double largest = std::max({sizes[0], sizes[1], sizes[2]});
    Facings facings;
    if (largest * largest <= 256 * figureMargin * figureMargin * (dot(b - a, b - a) + dot(c - a, c - a)))
        return facings;
    for (int axis = 0; axis < 3; ++axis) {
        const auto way = static_cast<std::uint8_t>(2 * axis + (normal[axis] < 0));
        facings.best = sizes[axis] == largest ? way : facings.best;
        facings.good |= (sizes[axis] > 0.55 * largest) << way;
    }
    return facings;
}

// The shadow is turned, so that no edge of a regular mesh stands upright in the sweep.
OutlineEdge outlineEdgeOf(const Figure& triangles, std::uint32_t side, int facing)
{
    OutlineEdge edge{{}, {}, facing % 2 == 0};
    for (std::uint32_t k = 0; k < 2; ++k) {
        edge.points[k] = triangles.cells[side / 3 * 3 + (side + 1 + k) % 3];
        const double u = triangles.points[edge.points[k]][(facing / 2 + 1) % 3];
        const double v = triangles.points[edge.points[k]][(facing / 2 + 2) % 3];
        edge.ends[k] = {0.6143793 * u - 0.3371911 * v, 0.3371911 * u + 0.6143793 * v, 0};
    }
    if (edge.ends[0].x > edge.ends[1].x)
        return {{edge.points[1], edge.points[0]}, {edge.ends[1], edge.ends[0]}, !edge.shadowAbove};
    return edge;
}

// Grows each sheet from a seed, over the neighbours that face the seed's way well enough.
class SheetGrower {
public:
    SheetGrower(const Figure& triangles, Indices neighbours, std::vector<std::uint32_t>& sheets,
                const Progress& progress)
        : triangles_(triangles), neighbours_(neighbours), sheets_(sheets), progress_(progress),
          facings_(triangles.size())
    {
        for (std::size_t k = 0; k < facings_.size(); ++k)
            if (sheets[k] == none)
                facings_[k] = facingsOf(triangles.corners(k));
    }

    // A patch that hides part of itself, as on a coil, is tried again in smaller ones.
    void growFrom(Indices seeds, std::size_t most)
    {
        constexpr std::size_t least = 8;
        std::vector<std::uint32_t> members;
        for (const std::uint32_t seed : seeds) {
            if (sheets_[seed] != none || facings_[seed].good == 0)
                continue;
            progress_.check();
            gather(seed, most, members);
            if (members.size() >= least && OutlineSweep(outline_).coversOnce())
                continue;
            const bool again = members.size() >= 16 * least;
            for (const std::uint32_t member : members) {
                sheets_[member] = none;
                if (!again)
                    facings_[member].good = 0;
            }
            if (again)
                growFrom(members, members.size() / 8);
        }
    }

private:
    void gather(std::uint32_t seed, std::size_t most, std::vector<std::uint32_t>& members)
    {
        const int way = facings_[seed].best;
        sheets_[seed] = seed;
        members.assign(1, seed);
        outline_.clear();
        for (std::size_t next = 0; next < members.size(); ++next)
            for (std::uint32_t k = 0; k < 3; ++k) {
                const std::uint32_t side = 3 * members[next] + k;
                const std::uint32_t beyond = neighbours_[side];
                if (beyond != none && sheets_[beyond] == none && (facings_[beyond].good >> way & 1) != 0 &&
                    members.size() < most) {
                    sheets_[beyond] = seed;
                    members.push_back(beyond);
                } else if (beyond == none || sheets_[beyond] != seed) {
                    outline_.push_back(outlineEdgeOf(triangles_, side, way));
                }
            }
    }

    const Figure& triangles_;
    Indices neighbours_;
    std::vector<std::uint32_t>& sheets_;
    const Progress& progress_;
    std::vector<Facings> facings_;
    std::vector<OutlineEdge> outline_;
};

} // namespace

std::vector<std::uint32_t> neighboursOf(const Figure& triangles, const Progress& progress)
{
    std::vector<std::uint32_t> neighbours(triangles.cells.size(), none);
    const auto startOf = [&](std::uint32_t side) { return triangles.cells[side / 3 * 3 + (side + 1) % 3]; };
    const auto link = [&](Indices sides) {
        if (sides.size() == 2 && startOf(sides[0]) != startOf(sides[1])) {
            neighbours[sides[0]] = sides[1] / 3;
            neighbours[sides[1]] = sides[0] / 3;
        }
    };
    forEachEqualSet(facetsOf({{3, 3}, {}, triangles.cells}), 2, triangles.points.size(), link, progress);
    return neighbours;
}

bool starShaped(const Figure& triangles, Indices shell)
{
    Vector sum;
    for (const std::uint32_t triangle : shell)
        for (const Vector& corner : triangles.corners(triangle))
            sum = sum + corner;
    const Vector middle = sum * (1.0 / static_cast<double>(3 * shell.size()));
    const Vector beyond = middle + Vector{0.3371911, 0.5128307, 0.7893347};

    int facing = 0;
    int hits = 0; // of one ray from the middle, with those in doubt
    for (const std::uint32_t triangle : shell) {
        const auto [a, b, c] = triangles.corners(triangle);
        const int side = Plane(a, b, c).sideOf(middle);
        if (side == 0 || side == -facing)
            return false;
        facing = side;
        const auto passes = [&](const Vector& p, const Vector& q) {
            return Plane(middle, p, q).sideOf(beyond) != side;
        };
        hits += passes(a, b) && passes(b, c) && passes(c, a);
    }
    return hits == 1;
}

void findSheets(const Figure& triangles, Indices neighbours, std::vector<std::uint32_t>& sheets,
                const Progress& progress)
{
    SheetGrower(triangles, neighbours, sheets, progress).growFrom(numbersBelow(triangles.size()), SIZE_MAX);
}

} // namespace tessera::mesh
