#include "core/mesh/cuts.h"

#include <random>

namespace tessera::mesh {
namespace {

using Corners = std::array<Vector, 3>;
using Heights = std::array<double, 3>;

// Nearer than this to a line is on it. What that misjudges is as small a part of its triangle.
constexpr double onCutLine = 0x1p-49;

// The corners of one triangle, and which of them the other triangle names too.
struct PairedTriangle {
    Indices points;
    Corners corners;
    std::array<bool, 3> shared{};
};

// Whether all of a triangle but its shared corners is surely on one side of a plane.
bool clearOf(const Plane& plane, const PairedTriangle& triangle)
{
    int side = 0;
    for (int k = 0; k < 3; ++k) {
        if (triangle.shared[k])
            continue;
        const int here = plane.sideOf(triangle.corners[k]);
        if (here == 0 || here == -side)
            return false;
        side = here;
    }
    return true;
}

// Whether b is surely beyond a wall that stands on an edge of a. This parts neighbours in a flat face.
bool beyondAnEdge(const PairedTriangle& a, const Vector& normal, const PairedTriangle& b)
{
    const double size = length(normal);
    if (size == 0)
        return false;
    const Vector up = normal * (1 / size);
    for (int k = 0; k < 3; ++k) {
        if (a.shared[k])
            continue;
        const Vector& start = a.corners[(k + 1) % 3];
        const Plane wall(start, a.corners[(k + 2) % 3], start + up);
        const auto beyond = [&](int j) { return b.shared[j] || wall.sideOf(b.corners[j]) > 0; };
        if (beyond(0) && beyond(1) && beyond(2) && wall.sideOf(a.corners[k]) < 0)
            return true;
    }
    return false;
}

// The two spots where a triangle's edges meet a plane, from the heights of its corners over that.
std::optional<TriangleCut> chordOf(const Heights& heights)
{
    const auto [least, most] = std::ranges::minmax(heights);
    if (least >= 0 || most <= 0)
        return std::nullopt;
    const double unit = 1 / (most - least);
    TriangleCut cut{{heights[0] * unit, (heights[1] - heights[0]) * unit, (heights[2] - heights[0]) * unit},
                    {}};
    constexpr Spot corners[] = {{0, 0}, {1, 0}, {0, 1}};
    for (int i = 0, found = 0; i < 3; ++i) {
        const int j = (i + 1) % 3;
        if (heights[i] != 0 && heights[i] * heights[j] >= 0)
            continue;
        const double t = heights[i] / (heights[i] - heights[j]);
        cut.ends[found++] = {std::lerp(corners[i].u, corners[j].u, t),
                             std::lerp(corners[i].v, corners[j].v, t)};
    }
    return cut;
}

Spot spotBetween(const Spot& a, const Spot& b, double t)
{
    return {a.u + t * (b.u - a.u), a.v + t * (b.v - a.v)};
}

// Two chords lie on one line in space. Shortens the first to what they share, and says if that is anything.
bool trimChord(TriangleCut& cut, const std::array<Vector, 2>& own, const std::array<Vector, 2>& other,
               double margin)
{
    const Vector along = own[1] - own[0];
    const double size = length(along);
    if (size <= 8 * margin)
        return true;
    const double first = dot(other[0] - own[0], along) / size;
    const double second = dot(other[1] - own[0], along) / size;
    // An error in the chord's direction matters only in its square, so the margin covers that as well.
    const double low = std::max(0.0, std::min(first, second) - margin);
    const double high = std::min(size, std::max(first, second) + margin);
    if (low > high)
        return false;
    cut.ends = {spotBetween(cut.ends[0], cut.ends[1], low / size),
                spotBetween(cut.ends[0], cut.ends[1], high / size)};
    return true;
}

// Splits a convex polygon along its cuts, one line at a time.
class PolygonSplitter {
public:
    explicit PolygonSplitter(const std::function<void(const TrianglePiece&)>& visit) : visit_(visit) {}

    void split(const std::vector<Spot>& polygon, std::vector<TriangleCut> cuts)
    {
        if (polygon.size() < 3)
            return;
        if (cuts.empty())
            return finish(polygon);
        std::swap(cuts[random_() % cuts.size()], cuts.back());
        CutLine line = cuts.back().line;

        // Cuts that go round a curve all lie on one side of each other. A line across one halves them.
        const Spot middle = spotBetween(cuts.back().ends[0], cuts.back().ends[1], 0.5);
        const CutLine across{line.perV * middle.u - line.perU * middle.v, -line.perV, line.perU};
        const bool spent = cuts.size() <= 8 ||
                           fullerSide(across, cuts) >= std::min(fullerSide(line, cuts), cuts.size() * 7 / 8);
        if (!spent)
            line = across;

        for (const double sign : {1.0, -1.0}) {
            const CutLine facing{sign * line.atZero, sign * line.perU, sign * line.perV};
            if (sign < 0 && walls_.size() < depthOfBetween_) {
                depthOfBetween_ = walls_.size();
                between_.resize(cuts.size());
                std::ranges::transform(cuts, between_.begin(), &TriangleCut::by);
            }
            walls_.push_back(facing);
            split(polygonBefore(facing, polygon),
                  cutsBefore(facing, std::span(cuts).first(cuts.size() - spent)));
            walls_.pop_back();
        }
    }

private:
    void finish(const std::vector<Spot>& polygon)
    {
        // Where faces nearly coincide, a point just off the triangle sees their cut this far from its place.
        constexpr double wide = 0x1p-26;
        const double weight = 1.0 / static_cast<double>(polygon.size());
        Spot middle;
        for (const Spot& corner : polygon)
            middle = {middle.u + weight * corner.u, middle.v + weight * corner.v};
        double clearance = INFINITY;
        for (const CutLine& wall : walls_)
            clearance = std::min(clearance, wall.at(middle));
        if (clearance <= onCutLine / 8)
            return;
        const bool known = lastWasWide_ && clearance > wide;
        visit_({polygon, middle, known ? std::optional<Indices>(between_) : std::nullopt});
        lastWasWide_ = clearance > wide;
        depthOfBetween_ = SIZE_MAX;
    }

    static std::size_t fullerSide(const CutLine& line, const std::vector<TriangleCut>& cuts)
    {
        std::size_t before = 0;
        std::size_t behind = 0;
        for (const TriangleCut& cut : cuts) {
            const auto [low, high] = std::minmax({line.at(cut.ends[0]), line.at(cut.ends[1])});
            before += high > onCutLine;
            behind += low < -onCutLine;
        }
        return std::max(before, behind);
    }

    static std::vector<Spot> polygonBefore(const CutLine& line, const std::vector<Spot>& polygon)
    {
        std::vector<Spot> kept;
        kept.reserve(polygon.size() + 1);
        for (std::size_t k = 0; k < polygon.size(); ++k) {
            const Spot& next = polygon[(k + 1) % polygon.size()];
            const double from = line.at(polygon[k]);
            const double to = line.at(next);
            if (from >= 0)
                kept.push_back(polygon[k]);
            if ((from > 0 && to < 0) || (from < 0 && to > 0))
                kept.push_back(spotBetween(polygon[k], next, from / (from - to)));
        }
        return kept;
    }

    static std::vector<TriangleCut> cutsBefore(const CutLine& line, std::span<const TriangleCut> cuts)
    {
        std::vector<TriangleCut> kept;
        for (TriangleCut cut : cuts) {
            const double from = line.at(cut.ends[0]);
            const double to = line.at(cut.ends[1]);
            if (std::max(from, to) <= onCutLine)
                continue;
            if (std::min(from, to) < 0)
                cut.ends[from < 0 ? 0 : 1] = spotBetween(cut.ends[0], cut.ends[1], from / (from - to));
            kept.push_back(cut);
        }
        return kept;
    }

    const std::function<void(const TrianglePiece&)>& visit_;
    std::minstd_rand random_;
    std::vector<CutLine> walls_{
        {0, 1, 0}, {0, 0, 1}, {1, -1, -1}}; // of the polygon at hand, positive within it
    std::vector<std::uint32_t> between_; // what cuts the least polygon that holds the last piece and the next
    std::size_t depthOfBetween_ = SIZE_MAX;
    bool lastWasWide_ = false;
};

} // namespace

std::optional<std::array<TriangleCut, 2>> crossingOf(const Figure& triangles, const NudgedPoints& points,
                                                     std::uint32_t first, std::uint32_t second)
{
    std::array<PairedTriangle, 2> pair{{{triangles.cell(first), triangles.corners(first)},
                                        {triangles.cell(second), triangles.corners(second)}}};
    auto& [a, b] = pair;
    int shared = 0;
    Vector origin = a.corners[0];
    for (int i = 0; i < 3; ++i)
        for (int j = 0; j < 3; ++j)
            if (a.points[i] == b.points[j]) {
                a.shared[i] = b.shared[j] = true;
                origin = a.corners[i];
                ++shared;
            }
    if (shared > 1)
        return std::nullopt;
    const Plane planeA(a.corners[0], a.corners[1], a.corners[2]);
    if (clearOf(planeA, b))
        return std::nullopt;
    const Plane planeB(b.corners[0], b.corners[1], b.corners[2]);
    if (clearOf(planeB, a) || beyondAnEdge(a, planeA.normal(), b) || beyondAnEdge(b, planeB.normal(), a))
        return std::nullopt;

    std::array<std::array<ExactPoint, 3>, 2> exact;
    for (int k = 0; k < 2; ++k)
        exact[k] = {points[pair[k].points[0]], points[pair[k].points[1]], points[pair[k].points[2]]};
    std::array<TriangleCut, 2> cuts;
    std::array<std::array<Vector, 2>, 2> chords; // in space, from the origin
    double reach = 0;
    for (int k = 0; k < 2; ++k) {
        const ExactPlane plane(exact[1 - k][0], exact[1 - k][1], exact[1 - k][2]);
        const std::optional<TriangleCut> chord =
            chordOf({plane.heightOf(exact[k][0]), plane.heightOf(exact[k][1]), plane.heightOf(exact[k][2])});
        if (!chord)
            return std::nullopt;
        cuts[k] = {chord->line, chord->ends, k == 0 ? second : first};
        const auto& [p, q, r] = pair[k].corners;
        for (int end = 0; end < 2; ++end)
            chords[k][end] = (p - origin) + (q - p) * chord->ends[end].u + (r - p) * chord->ends[end].v;
        reach = std::max({reach, length(p - origin), length(q - origin), length(r - origin)});
    }

    // From a shared corner the chords run the same way, or else they only touch there.
    const double margin = figureMargin * (reach + 0x1p-12);
    const Vector wayA = chords[0][0] + chords[0][1];
    const Vector wayB = chords[1][0] + chords[1][1];
    if (shared == 1 && dot(wayA, wayB) < -margin * (length(wayA) + length(wayB)))
        return std::nullopt;
    if (!trimChord(cuts[0], chords[0], chords[1], margin) ||
        !trimChord(cuts[1], chords[1], chords[0], margin))
        return std::nullopt;
    return cuts;
}

void forEachPiece(std::vector<TriangleCut> cuts, const std::function<void(const TrianglePiece&)>& visit)
{
    PolygonSplitter(visit).split({{0, 0}, {1, 0}, {0, 1}}, std::move(cuts));
}

double shareOf(std::span<const Spot> polygon)
{
    double share = 0;
    for (std::size_t k = 2; k < polygon.size(); ++k)
        share += (polygon[k - 1].u - polygon[0].u) * (polygon[k].v - polygon[0].v) -
                 (polygon[k - 1].v - polygon[0].v) * (polygon[k].u - polygon[0].u);
    return share;
}

} // namespace tessera::mesh
