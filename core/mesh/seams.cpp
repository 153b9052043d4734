#include "core/mesh/seams.h"

#include "core/mesh/figure.h"

namespace tessera::mesh {
namespace {

struct NotInLine {};

// A stretch of a line between two neighbouring points, with the triangles that border on it.
struct Stretch {
    std::uint32_t from;
    std::uint32_t to;
    std::vector<Seams::Use> uses{};
};

// Open edges can cancel only along lines, so each must be in line with another at both of its ends. That
// fails at once for most open surfaces, and otherwise finds the lines without a search in space.
class LineFinder {
public:
    LineFinder(const Seams& seams, const Mesh& triangles, double scale, double distance)
        : seams_(seams), mesh_(triangles), scale_(scale), distance_(distance)
    {
        for (std::uint32_t k = 0; k < seams.all().size(); ++k)
            if (const Seams::Seam& seam = seams.all()[k]; seam.open()) {
                open_.push_back(k);
                ends_.insert(ends_.end(), {seam.from, seam.to});
            }
    }

    // Throws NotInLine.
    std::vector<Stretch> run(const Progress& progress)
    {
        SignedSets lines(open_.size());
        forEachGroup(
            ends_, mesh_.pointCount(), [&](Indices meeting) { joinThoseInLine(meeting, lines); }, progress);
        std::vector<std::uint32_t> lineOf(open_.size());
        for (std::uint32_t edge = 0; edge < lineOf.size(); ++edge)
            lineOf[edge] = lines.find(edge).index;
        std::vector<Stretch> stretches;
        forEachGroup(
            lineOf, open_.size(), [&](Indices edges) { cut(edges, stretches); }, progress);
        return stretches;
    }

    std::vector<Seams::Sliver> takeSlivers() { return std::move(slivers_); }

private:
    Vector between(std::uint32_t from, std::uint32_t to) const
    {
        return (pointOf(mesh_, to) - pointOf(mesh_, from)) * scale_;
    }

    void joinThoseInLine(Indices meeting, SignedSets& lines) const
    {
        for (const std::uint32_t end : meeting) {
            const Vector a = between(ends_[end], ends_[end ^ 1]);
            bool alone = true;
            for (const std::uint32_t other : meeting) {
                const Vector b = between(ends_[other], ends_[other ^ 1]);
                if (other != end && length(cross(a, b)) <= 2 * distance_ * (length(a) + length(b))) {
                    lines.join(end / 2, other / 2);
                    alone = false;
                }
            }
            if (alone)
                throw NotInLine();
        }
    }

    std::uint32_t farthestFrom(std::uint32_t point, Indices points) const
    {
        return *std::ranges::max_element(points, {},
                                         [&](std::uint32_t p) { return length(between(point, p)); });
    }

    void cut(Indices edges, std::vector<Stretch>& stretches)
    {
        std::vector<std::uint32_t> points;
        for (const std::size_t edge : edges)
            points.insert(points.end(), {ends_[2 * edge], ends_[2 * edge + 1]});
        const std::uint32_t start = farthestFrom(points[0], points);
        const Vector whole = between(start, farthestFrom(start, points));
        const Vector along = whole * (1 / length(whole));
        const auto position = [&](std::uint32_t point) { return dot(between(start, point), along); };
        std::ranges::sort(points, {}, position);
        points.erase(std::unique(points.begin(), points.end()), points.end());

        const std::size_t first = stretches.size();
        for (std::size_t k = 1; k < points.size(); ++k) {
            // Points side by side that were too far apart to weld are a crack.
            if (length(cross(between(start, points[k]), along)) > 2 * distance_ ||
                position(points[k]) - position(points[k - 1]) <= distance_)
                throw NotInLine();
            stretches.push_back({points[k - 1], points[k]});
        }
        const auto rank = [&](std::uint32_t point) {
            return std::ranges::lower_bound(points, position(point), {}, position) - points.begin();
        };
        for (const std::uint32_t edge : edges) {
            const Seams::Seam& seam = seams_.all()[open_[edge]];
            const auto from = rank(seam.from);
            const auto to = rank(seam.to);
            for (auto k = std::min(from, to); k < std::max(from, to); ++k)
                for (const Seams::Use& use : seams_.usesOf(seam)) {
                    const bool rising = use.forward == (from < to);
                    stretches[first + k].uses.push_back({use.side, rising});
                    if (const auto low = std::min(from, to); k > low)
                        slivers_.push_back(
                            {use.triangle(),
                             {points[low], points[rising ? k : k + 1], points[rising ? k + 1 : k]}});
                }
        }
        for (std::size_t k = first; k < stretches.size(); ++k)
            if (stretches[k].uses.size() % 2 != 0)
                throw NotInLine();
    }

    const Seams& seams_;
    const Mesh& mesh_;
    double scale_;
    double distance_;
    std::vector<std::uint32_t> open_; // positions among the seams
    std::vector<std::uint32_t> ends_; // two points for each
    std::vector<Seams::Sliver> slivers_;
};

} // namespace

Seams::Seams(const Mesh& triangles, const Progress& progress)
    : patches_(triangles.size()), neighbours_(triangles.cells.size(), none)
{
    const auto after = [&](std::uint32_t side, int steps) {
        return triangles.cells[side / 3 * 3 + (side + steps) % 3];
    };
    std::vector<Use> uses;
    const auto addEdge = [&](Indices sides) {
        const std::uint32_t from = after(sides[0], 1);
        uses.clear();
        for (const std::uint32_t side : sides)
            uses.push_back({side, after(side, 1) == from});
        add(from, after(sides[0], 2), uses);
        if (sides.size() == 2) {
            neighbours_[sides[0]] = sides[1] / 3;
            neighbours_[sides[1]] = sides[0] / 3;
        }
    };
    forEachEqualSet(facetsOf(triangles), 2, triangles.pointCount(), addEdge, progress);
}

void Seams::add(std::uint32_t from, std::uint32_t to, std::span<const Use> uses)
{
    if (uses.size() == 2)
        return join(uses[0], uses[1]);
    seams_.push_back(
        {from, to, static_cast<std::uint32_t>(uses_.size()), static_cast<std::uint32_t>(uses.size())});
    uses_.insert(uses_.end(), uses.begin(), uses.end());
}

void Seams::join(const Use& a, const Use& b)
{
    if (!patches_.join(a.triangle(), b.triangle(), a.forward == b.forward) && !twisted_)
        twisted_ = a.triangle();
}

bool Seams::closed() const
{
    return std::ranges::none_of(seams_, &Seam::open);
}

bool Seams::closeTJunctions(const Mesh& triangles, double scale, double distance, const Progress& progress)
{
    try {
        LineFinder finder(*this, triangles, scale, distance);
        const std::vector<Stretch> stretches = finder.run(progress);
        slivers_ = finder.takeSlivers();
        std::erase_if(seams_, [](const Seam& seam) { return seam.open(); });
        for (const Stretch& stretch : stretches)
            add(stretch.from, stretch.to, stretch.uses);
        return true;
    } catch (const NotInLine&) {
        return false;
    }
}

} // namespace tessera::mesh
