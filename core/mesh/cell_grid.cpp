// Space is cut into cubes a little larger than the cells, and the cubes are hashed to slots. In a fine mesh
// most slots see only one sheet, and need no search.

#include "core/mesh/cell_grid.h"

#include <bit>

namespace tessera::mesh {
namespace {

// The work, for each cell, past which a tree does better.
constexpr double mostCubesPerCell = 6;
constexpr double mostPairsPerCell = 200;

class CellGrid {
public:
    CellGrid(const Figure& figure, Indices cells, Indices sheets, const Progress& progress)
        : figure_(figure), cells_(cells), sheets_(sheets), progress_(progress),
          slots_(std::bit_ceil(cells.size()), vacant)
    {
        constexpr std::uint32_t samples = 256;
        double width = 0x1p-26; // so that a cube's number fits 32 bits
        for (std::uint32_t k = 0; k < samples; ++k) {
            const std::uint32_t fraction = k * 0x9E3779B9U;
            const Box box = boxOf(cells[fraction * cells.size() >> 32]);
            const Vector size = box.high - box.low;
            width += 1.7 * std::max({size.x, size.y, size.z}) / samples;
        }
        perLength_ = 1 / width;
    }

    bool run(const PairVisitor& visit)
    {
        if (!markSlots() || !listMixedSlots())
            return false;
        forEachGroup(
            slotsOfEntries_, slots_.size(), [&](Indices entries) { searchSlot(entries, visit); }, progress_);
        return true;
    }

private:
    using Cube = std::array<std::uint32_t, 3>;

    struct Member {
        Box box;
        std::uint32_t cell;
        std::uint32_t sheet;
    };

    static constexpr std::uint32_t vacant = none - 1;

    Box boxOf(std::uint32_t cell) const
    {
        Box box;
        for (const std::uint32_t point : figure_.cell(cell))
            box.add(figure_.points[point]);
        return box.grown(figureMargin);
    }

    Cube cubeAt(const Vector& p) const
    {
        const auto step = [&](double x) { return static_cast<std::uint32_t>((x + 16) * perLength_); };
        return {step(p.x), step(p.y), step(p.z)};
    }

    std::uint32_t slotOf(const Cube& cube) const
    {
        return (cube[0] + cube[1] * 0x9E3779B1U + cube[2] * 0x85EBCA77U) & (slots_.size() - 1);
    }

    // Calls visit(cell, slot) for each cube that each cell's box reaches, unless those are too many.
    template <class Visit>
    bool forEachEntry(Visit visit) const
    {
        double left = mostCubesPerCell * static_cast<double>(cells_.size());
        for (std::size_t k = 0; k < cells_.size(); ++k) {
            if (k % 16384 == 0)
                progress_.check();
            const Box box = boxOf(cells_[k]);
            const Cube low = cubeAt(box.low);
            const Cube high = cubeAt(box.high);
            left -= (high[0] - low[0] + 1.0) * (high[1] - low[1] + 1.0) * (high[2] - low[2] + 1.0);
            if (left < 0)
                return false;
            for (std::uint32_t z = low[2]; z <= high[2]; ++z)
                for (std::uint32_t y = low[1]; y <= high[1]; ++y)
                    for (std::uint32_t x = low[0]; x <= high[0]; ++x)
                        visit(cells_[k], slotOf({x, y, z}));
        }
        return true;
    }

    bool markSlots()
    {
        return forEachEntry([&](std::uint32_t cell, std::uint32_t slot) {
            slots_[slot] = slots_[slot] == vacant || slots_[slot] == sheets_[cell] ? sheets_[cell] : none;
        });
    }

    // False if they are crowded.
    bool listMixedSlots()
    {
        std::vector<std::uint32_t> sizes(slots_.size());
        double pairs = 0;
        forEachEntry([&](std::uint32_t cell, std::uint32_t slot) {
            if (slots_[slot] != none)
                return;
            pairs += sizes[slot]++;
            cellsOfEntries_.push_back(cell);
            slotsOfEntries_.push_back(slot);
        });
        return pairs <= mostPairsPerCell * static_cast<double>(cells_.size());
    }

    // A pair belongs to the cube that has the low corner of what their boxes share.
    void searchSlot(Indices entries, const PairVisitor& visit)
    {
        keys_.clear();
        for (const std::uint32_t entry : entries)
            keys_.push_back(std::uint64_t{sheets_[cellsOfEntries_[entry]]} << 32 | cellsOfEntries_[entry]);
        std::ranges::sort(keys_);
        members_.clear();
        for (const std::uint64_t key : keys_) {
            const auto cell = static_cast<std::uint32_t>(key);
            members_.push_back({boxOf(cell), cell, sheets_[cell]});
        }
        std::size_t others = 0; // the members before the sheet at hand
        for (std::size_t k = 1; k < members_.size(); ++k) {
            const Member& a = members_[k];
            if (a.sheet == none || a.sheet != members_[k - 1].sheet)
                others = k;
            for (const Member& b : std::span(members_).first(others)) {
                const Vector corner{std::max(a.box.low.x, b.box.low.x), std::max(a.box.low.y, b.box.low.y),
                                    std::max(a.box.low.z, b.box.low.z)};
                // One test, as a branch for each side would be mispredicted.
                const Vector roomInA = a.box.high - corner;
                const Vector roomInB = b.box.high - corner;
                const double room =
                    std::min({roomInA.x, roomInA.y, roomInA.z, roomInB.x, roomInB.y, roomInB.z});
                if (room >= 0 && a.cell != b.cell && slotOf(cubeAt(corner)) == slotsOfEntries_[entries[0]])
                    visit(a.cell, b.cell);
            }
        }
    }

    const Figure& figure_;
    Indices cells_;
    Indices sheets_;
    const Progress& progress_;
    std::vector<std::uint32_t> slots_; // the one sheet that each has seen, or `none` if it needs a search
    double perLength_ = 1;
    std::vector<std::uint32_t> cellsOfEntries_;
    std::vector<std::uint32_t> slotsOfEntries_;
    std::vector<std::uint64_t> keys_; // of one slot: its cells, after their sheets
    std::vector<Member> members_;
};

} // namespace

bool forEachPairInGrid(const Figure& figure, Indices cells, Indices sheets, const PairVisitor& visit,
                       const Progress& progress)
{
    return CellGrid(figure, cells, sheets, progress).run(visit);
}

} // namespace tessera::mesh
