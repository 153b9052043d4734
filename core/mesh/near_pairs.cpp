// Where thousands of cells meet at a point or an edge, all of their boxes meet too. Planes through that hub
// still part them, so the tree leaves such a crowd to a search by planes.

#include "core/mesh/near_pairs.h"

#include "core/mesh/cell_grid.h"

#include <random>

namespace tessera::mesh {
namespace {

constexpr std::uint32_t cellsAtHub = 96;

// Hubs that share a cell go by the name of one of them.
std::vector<CellLabel> labelsWithHubs(const Figure& figure, Indices cells, Indices sheets)
{
    std::vector<std::uint32_t> uses(figure.points.size());
    for (const std::uint32_t point : figure.cells)
        ++uses[point];
    std::vector<CellLabel> labels(figure.size());
    for (std::size_t k = 0; k < labels.size(); ++k)
        labels[k].sheet = sheets[k];
    if (std::ranges::max(uses) < cellsAtHub)
        return labels;
    SignedSets hubs(uses.size());
    for (const std::uint32_t k : cells)
        for (const std::uint32_t point : figure.cell(k))
            if (uses[point] >= cellsAtHub) {
                hubs.join(point, labels[k].hub == none ? point : labels[k].hub);
                labels[k].hub = point;
            }
    for (CellLabel& label : labels)
        if (label.hub != none)
            label.hub = hubs.find(label.hub).index;
    return labels;
}

// A plane through two or three of the figure's points. Cells on opposite sides of it can meet only in the
// points that both name.
struct Divider {
    std::array<std::uint32_t, 3> through;
    Plane plane;

    // 0 if the cell belongs to both sides.
    int sideOf(const Figure& figure, std::uint32_t cell) const
    {
        int side = 0;
        for (const std::uint32_t point : figure.cell(cell)) {
            if (std::ranges::find(through, point) != through.end())
                continue;
            const int here = plane.sideOf(figure.points[point]);
            if (here == 0 || here == -side)
                return 0;
            side = here;
        }
        return side;
    }
};

// Through an edge of one cell, and then along that cell, upright on it, or through a point of another.
Divider randomDivider(const Figure& figure, Indices cells, std::minstd_rand& random)
{
    const Indices cell = figure.cell(cells[random() % cells.size()]);
    const std::size_t first = random() % cell.size();
    const std::uint32_t a = cell[first];
    const std::uint32_t b = cell[(first + 1) % cell.size()];
    std::uint32_t c = cell[(first + 2) % cell.size()];
    const auto kind = random() % 3;
    if (kind == 0 || cell.size() == 2)
        c = figure.cell(cells[random() % cells.size()])[random() % cell.size()];
    const std::vector<Vector>& p = figure.points;
    const Plane flat(p[a], p[b], p[c]);
    if (kind != 1 || length(flat.normal()) == 0)
        return {{a, b, c}, flat};
    return {{a, b, none}, Plane(p[a], p[b], p[a] + flat.normal() * (1 / length(flat.normal())))};
}

// One that leaves few cells on both sides and at most about three quarters on either, if any is found.
std::optional<Divider> findDivider(const Figure& figure, Indices cells)
{
    constexpr int samples = 32;
    std::minstd_rand random(cells.size());
    for (int attempt = 0; attempt < 64; ++attempt) {
        const Divider divider = randomDivider(figure, cells, random);
        std::array<int, 3> counts{}; // behind, on both sides and in front
        for (int k = 0; k < samples && counts[1] <= samples / 8; ++k)
            ++counts[1 + divider.sideOf(figure, cells[random() % cells.size()])];
        if (counts[1] <= samples / 8 && std::min(counts[0], counts[2]) >= samples / 4)
            return divider;
    }
    return std::nullopt;
}

} // namespace

NearPairs::NearPairs(const Figure& figure, Indices cells, Indices sheets, const Progress& progress)
    : figure_(figure), cells_(cells), sheets_(sheets), progress_(progress)
{
}

BoxTree& NearPairs::tree()
{
    if (!tree_) {
        labels_ = labelsWithHubs(figure_, cells_, sheets_);
        tree_.emplace(figure_, labels_, cells_, progress_);
    }
    return *tree_;
}

void NearPairs::forEach(const PairVisitor& visit)
{
    if (forEachPairInGrid(figure_, cells_, sheets_, visit, progress_))
        return;
    tree().forEachPair(visit);

    std::vector<std::uint32_t> crowded;
    std::vector<std::uint32_t> hubs;
    for (std::uint32_t k = 0; k < labels_.size(); ++k)
        if (labels_[k].hub != none) {
            crowded.push_back(k);
            hubs.push_back(labels_[k].hub);
        }
    if (crowded.empty())
        return;
    labelsWithoutHubs_ = labels_;
    for (CellLabel& label : labelsWithoutHubs_)
        label.hub = none;
    const auto searchHub = [&](Indices positions) {
        std::vector<std::uint32_t> cells;
        for (const std::uint32_t position : positions)
            cells.push_back(crowded[position]);
        searchCrowd(std::move(cells), visit);
    };
    forEachGroup(hubs, figure_.points.size(), searchHub, progress_);
}

void NearPairs::searchCrowd(std::vector<std::uint32_t> cells, const PairVisitor& visit)
{
    progress_.check();
    const CellLabel first = labelsWithoutHubs_[cells[0]];
    if (std::ranges::all_of(cells, [&](std::uint32_t k) { return first.excuses(labelsWithoutHubs_[k]); }))
        return;
    const std::optional<Divider> divider = cells.size() > 32 ? findDivider(figure_, cells) : std::nullopt;
    if (!divider)
        return BoxTree(figure_, labelsWithoutHubs_, cells, progress_).forEachPair(visit);
    std::vector<std::uint32_t> behind;
    std::vector<std::uint32_t> inFront;
    for (const std::uint32_t cell : cells) {
        const int side = divider->sideOf(figure_, cell);
        if (side <= 0)
            behind.push_back(cell);
        if (side >= 0)
            inFront.push_back(cell);
    }
    cells = {};
    searchCrowd(std::move(behind), visit);
    searchCrowd(std::move(inFront), visit);
}

} // namespace tessera::mesh
