#include "core/mesh/arrangement.h"

#include "core/mesh/near_pairs.h"
#include "core/mesh/sheets.h"
#include "core/mesh/winding_tour.h"

#include <fmt/format.h>

#include <unordered_set>

namespace tessera::mesh {
namespace {

// A bound on some work: a fixed amount, and more for each triangle that has been cut so far. Parts that meet
// in the ordinary way stay far below it, while a heap, whose work grows with the cube of its parts, passes it
// early.
struct WorkLimit {
    std::size_t fixed;
    std::size_t perTriangle;
    const char* unit;

    void check(std::size_t count, std::size_t triangles) const
    {
        if (const std::size_t limit = fixed + perTriangle * triangles; count > limit)
            throw TooTangled(
                fmt::format("the parts overlap so often that their union is past the limit of {} {}", limit,
                            unit),
                "Unite them in a modeller, or count shared space for each part with `overlaps=add`.");
    }
};

constexpr WorkLimit crossingLimit{1'000'000, 8, "crossings"};
constexpr WorkLimit pieceLimit{4'000'000, 32, "pieces"};

// Which of some boxes surely meet no other. If they are crowded, to find out would cost more than it saves.
std::vector<bool> loneBoxes(const std::vector<Box>& boxes, const Progress& progress)
{
    struct Crowded {};
    Figure corners{8, {}, numbersBelow(8 * boxes.size())};
    for (const Box& box : boxes)
        for (int k = 0; k < 8; ++k)
            corners.points.push_back({(k & 1 ? box.high : box.low).x, (k & 2 ? box.high : box.low).y,
                                      (k & 4 ? box.high : box.low).z});
    std::vector<bool> lone(boxes.size(), true);
    std::size_t pairs = 0;
    const auto compare = [&](std::uint32_t a, std::uint32_t b) {
        if (++pairs > 16 * boxes.size())
            throw Crowded();
        if (boxes[a].grown(figureMargin).meets(boxes[b]))
            lone[a] = lone[b] = false;
    };
    try {
        BoxTree(corners, {}, numbersBelow(boxes.size()), progress).forEachPair(compare);
    } catch (const Crowded&) {
        lone.assign(boxes.size(), false);
    }
    return lone;
}

} // namespace

class Arrangement::Builder {
public:
    Builder(Arrangement& result, const Progress& progress)
        : result_(result), boundary_(result.boundary_), progress_(progress),
          figure_(figureOf(boundary_.mesh, result.extent_)), sheets_(figure_.size(), none),
          simple_(boundary_.shells), neighbours_(boundary_.neighbours)
    {
    }

    void run()
    {
        result_.contacts_.resize(boundary_.shells);
        examineShells();
        std::vector<std::uint32_t> others; // triangles of shells that are not settled
        for (std::uint32_t k = 0; k < figure_.size(); ++k)
            if (!settled_[boundary_.shellOf[k]])
                others.push_back(k);
        if (others.empty()) {
            makeFaces({});
            return arriveAtSettled();
        }
        if (std::ranges::count(simple_, false) > 0)
            findSheets(figure_, neighbours(), sheets_, progress_);
        const NudgedPoints points(figure_, boundary_.shellOf);
        NearPairs near(figure_, others, sheets_, progress_);
        makeFaces(findCuts(near, points));
        if (result_.faces_.size() == 1)
            settled_[0] = true;
        arriveAtSettled();
        if (result_.faces_.size() > 1)
            tour(near.tree(), points);
    }

private:
    // The way to a face from the one before it.
    struct Leg {
        Spot goal;
        std::size_t firstBetween = 0;
        std::uint32_t between = none; // how many triangles may be in the way, if that is known
    };

    Indices neighbours()
    {
        if (neighbours_.empty())
            neighbours_ = foundNeighbours_ = neighboursOf(figure_, progress_);
        return neighbours_;
    }

    void examineShells()
    {
        result_.boxes_.resize(boundary_.shells);
        std::vector<Box> figureBoxes(boundary_.shells);
        const auto examine = [&](Indices triangles) {
            const std::uint32_t shell = boundary_.shellOf[triangles[0]];
            const bool single =
                std::ranges::all_of(triangles, [&](std::uint32_t k) { return boundary_.weights[k] == 1; });
            simple_[shell] = !result_.cut_ || (single && starShaped(figure_, triangles));
            Box box;
            Box figureBox;
            for (const std::uint32_t triangle : triangles) {
                sheets_[triangle] = simple_[shell] ? triangles[0] : none;
                for (const std::uint32_t point : figure_.cell(triangle)) {
                    box.add(pointOf(boundary_.mesh, point));
                    figureBox.add(figure_.points[point]);
                }
            }
            result_.boxes_[shell] = box;
            figureBoxes[shell] = figureBox;
        };
        forEachGroup(boundary_.shellOf, boundary_.shells, examine, progress_);
        settled_ = loneBoxes(figureBoxes, progress_);
        for (std::uint32_t shell = 0; shell < boundary_.shells; ++shell)
            settled_[shell] = settled_[shell] && simple_[shell];
    }

    void arriveAtSettled()
    {
        for (std::uint32_t face = 0; face < result_.faces_.size(); ++face)
            if (settled_[boundary_.shellOf[result_.faces_[face].triangle]])
                result_.steps_.push_back({face, 0});
    }

    Cuts findCuts(NearPairs& near, const NudgedPoints& points)
    {
        Cuts cuts;
        std::vector<bool> isCut(figure_.size());
        std::size_t cutTriangles = 0;
        std::unordered_set<std::uint64_t> known; // pairs of shells in contact
        near.forEach([&](std::uint32_t a, std::uint32_t b) {
            const auto crossing = crossingOf(figure_, points, a, b);
            if (!crossing)
                return;
            const auto [s, t] = std::minmax(boundary_.shellOf[a], boundary_.shellOf[b]);
            if (s != t && known.insert(std::uint64_t{s} << 32 | t).second) {
                result_.contacts_[s].push_back(t);
                result_.contacts_[t].push_back(s);
            }
            if (!result_.cut_)
                return;
            cuts.emplace_back(a, (*crossing)[0]);
            cuts.emplace_back(b, (*crossing)[1]);
            simple_[s] = simple_[t] = false;
            cutTriangles += !isCut[a] + !isCut[b];
            isCut[a] = isCut[b] = true;
            crossingLimit.check(cuts.size() / 2, cutTriangles);
        });
        return cuts;
    }

    void placeApexes()
    {
        SignedSets clusters(boundary_.shells);
        for (std::uint32_t shell = 0; shell < boundary_.shells; ++shell) {
            std::ranges::sort(result_.contacts_[shell]);
            for (const std::uint32_t other : result_.contacts_[shell])
                clusters.join(shell, other);
        }
        std::vector<Box> boxes(boundary_.shells);
        for (std::uint32_t shell = 0; shell < boundary_.shells; ++shell)
            boxes[clusters.find(shell).index].add(result_.boxes_[shell]);
        for (std::uint32_t shell = 0; shell < boundary_.shells; ++shell)
            result_.apexes_.push_back(boxes[clusters.find(shell).index].centre());
    }

    ConeSize coneOf(std::uint32_t triangle) const
    {
        return {result_.apexes_[boundary_.shellOf[triangle]], mesh::cornersOf(boundary_.mesh, triangle),
                result_.extent_.scale};
    }

    void makeFaces(const Cuts& cuts)
    {
        placeApexes();
        result_.faceOf_.assign(figure_.size(), none);
        std::vector<std::uint32_t> triangles(cuts.size());
        std::ranges::transform(cuts, triangles.begin(), &Cuts::value_type::first);
        const auto cutOne = [&](Indices positions) {
            std::vector<TriangleCut> own;
            for (const std::uint32_t position : positions)
                own.push_back(cuts[position].second);
            std::ranges::sort(own, {}, &TriangleCut::by);
            own.erase(std::ranges::unique(own, {}, &TriangleCut::by).begin(), own.end());
            addPieces(triangles[positions[0]], std::move(own));
        };
        if (!cuts.empty())
            forEachGroup(triangles, figure_.size(), cutOne, progress_);
        addWholeTriangles();
    }

    void addPieces(std::uint32_t triangle, std::vector<TriangleCut> cuts)
    {
        progress_.check();
        std::vector<Face>& faces = result_.faces_;
        const ConeSize cone = coneOf(triangle);
        ++splitTriangles_;
        result_.faceOf_[triangle] = static_cast<std::uint32_t>(faces.size());
        forEachPiece(std::move(cuts), [&](const TrianglePiece& piece) {
            const std::span<const Spot> polygon = piece.corners;
            const double share = shareOf(polygon);
            legs_.push_back({piece.middle, between_.size(),
                             piece.between ? static_cast<std::uint32_t>(piece.between->size()) : none});
            if (piece.between)
                between_.insert(between_.end(), piece.between->begin(), piece.between->end());
            faces.push_back({triangle, static_cast<std::uint32_t>(polygon.size()), result_.corners_.size(),
                             share * cone.content, share * length(cone.normal)});
            result_.corners_.insert(result_.corners_.end(), polygon.begin(), polygon.end());
            pieceLimit.check(faces.size(), splitTriangles_);
        });
    }

    // A simple shell that nothing crosses is one face. Elsewhere a face spreads as far as the cut triangles.
    void addWholeTriangles()
    {
        std::vector<std::uint32_t>& faceOf = result_.faceOf_;
        std::vector<Face>& faces = result_.faces_;
        const std::size_t pieces = faces.size();
        std::vector<std::uint32_t> faceOfShell(boundary_.shells, none);
        std::vector<double> largest; // area in each face
        std::vector<std::uint32_t> pending;
        for (std::uint32_t triangle = 0; triangle < faceOf.size(); ++triangle) {
            if (triangle % 4096 == 0)
                progress_.check();
            const std::uint32_t shell = boundary_.shellOf[triangle];
            if (simple_[shell])
                faceOf[triangle] = faceOfShell[shell];
            if (faceOf[triangle] == none) {
                faceOf[triangle] = faceOfShell[shell] = static_cast<std::uint32_t>(faces.size());
                faces.push_back({triangle});
                largest.push_back(0);
                if (!simple_[shell])
                    spreadFrom(triangle, pending);
            }
            if (faceOf[triangle] < pieces)
                continue;
            Face& face = faces[faceOf[triangle]];
            const ConeSize cone = coneOf(triangle);
            const double area = length(cone.normal);
            face.content += cone.content;
            face.area += area;
            if (double& most = largest[faceOf[triangle] - pieces]; area > most) {
                most = area;
                face.triangle = triangle;
            }
        }
    }

    void spreadFrom(std::uint32_t seed, std::vector<std::uint32_t>& pending)
    {
        std::vector<std::uint32_t>& faceOf = result_.faceOf_;
        const Indices beyond = neighbours();
        pending.assign(1, seed);
        for (std::size_t next = 0; next < pending.size(); ++next)
            for (const std::uint32_t neighbour : beyond.subspan(std::size_t{3} * pending[next], 3))
                if (neighbour != none && faceOf[neighbour] == none) {
                    faceOf[neighbour] = faceOf[seed];
                    pending.push_back(neighbour);
                }
    }

    // Neighbours in a tree are neighbours in space, so in its order each leg passes few triangles.
    void tour(BoxTree& tree, const NudgedPoints& points)
    {
        const std::vector<Face>& faces = result_.faces_;
        std::vector<std::uint32_t> triangles;
        for (std::uint32_t k = 0; k < faces.size(); ++k)
            if (const std::uint32_t triangle = faces[k].triangle;
                result_.faceOf_[triangle] == k && !settled_[boundary_.shellOf[triangle]])
                triangles.push_back(triangle);
        std::vector<std::uint32_t> stops;
        stops.reserve(faces.size());
        for (const std::uint32_t triangle : BoxTree(figure_, {}, triangles, progress_).order())
            for (std::uint32_t k = result_.faceOf_[triangle];
                 k < faces.size() && faces[k].triangle == triangle; ++k)
                stops.push_back(k);
        WindingTour traveller(boundary_, figure_, points, tree);
        for (const std::uint32_t face : stops) {
            progress_.check();
            const Leg leg = face < legs_.size() ? legs_[face] : Leg{{0.2871931, 0.3819660}};
            std::optional<Indices> between;
            if (leg.between != none)
                between = Indices(between_).subspan(leg.firstBetween, leg.between);
            traveller.goTo(faces[face].triangle, leg.goal, between);
            traveller.report([&](std::uint32_t shell, int change) {
                result_.steps_.push_back({shell, change});
            });
            result_.steps_.push_back({face, 0});
        }
    }

    Arrangement& result_;
    const Boundary& boundary_;
    const Progress& progress_;
    Figure figure_;
    std::vector<std::uint32_t> sheets_;
    std::vector<bool> simple_;  // for each shell: it is known not to cross itself, and is not cut
    std::vector<bool> settled_; // for each shell: it is one face, with nothing in front of it
    std::vector<Leg> legs_;     // for each piece
    std::vector<std::uint32_t> between_;
    std::size_t splitTriangles_ = 0;
    Indices neighbours_;
    std::vector<std::uint32_t> foundNeighbours_;
};

Arrangement::Arrangement(const Boundary& boundary, const Extent& extent, bool cut, const Progress& progress)
    : boundary_(boundary), extent_(extent), cut_(cut)
{
    Builder(*this, progress).run();
}

void Arrangement::walk(const std::function<void(std::uint32_t, int, int)>& change,
                       const std::function<void(std::uint32_t, bool)>& arrive) const
{
    std::vector<int> windings(boundary_.shells);
    const auto setWinding = [&](std::uint32_t shell, int after) {
        if (after != windings[shell])
            change(shell, windings[shell], after);
        windings[shell] = after;
    };
    for (const Step& step : steps_) {
        if (step.change != 0) {
            setWinding(step.index, windings[step.index] + step.change);
            continue;
        }
        const std::uint32_t triangle = faces_[step.index].triangle;
        const std::uint32_t shell = boundary_.shellOf[triangle];
        const int found = windings[shell];
        setWinding(shell, cut_ ? found : 0);
        arrive(step.index, false);
        setWinding(shell, windings[shell] + boundary_.weights[triangle]);
        arrive(step.index, true);
        setWinding(shell, found);
    }
}

} // namespace tessera::mesh
