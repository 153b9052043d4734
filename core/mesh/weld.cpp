#include "core/mesh/weld.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace tessera::mesh {
namespace {

constexpr std::uint32_t noPoint = UINT32_MAX;

// A hash table of points, by the cell of a grid that they lie in. A point near a cell's border is also
// looked for beyond it. More than three axes are folded onto three, which brings no points further apart.
class PointGrid {
public:
    struct Place {
        std::array<std::uint64_t, 3> cell{};
        std::array<int, 3> border{}; // -1 or 1 towards a border within reach
    };

    PointGrid(Mesh& kept, const Extent& extent, std::size_t most)
        : kept_(kept), extent_(extent), slots_(std::bit_ceil(most + most / 4 + 2), noPoint),
          weights_(extent.low.size(), extent.tolerance > 0 ? 1 / (cellWidth * extent.tolerance) : 0)
    {
        if (weights_.size() > 3)
            for (std::size_t j = 0; j < weights_.size(); ++j)
                weights_[j] /= std::sqrt(static_cast<double>(weights_.size() + j));
    }

    Place locate(const double* p) const
    {
        constexpr double reach = 1.01 / cellWidth;
        std::array<double, 3> position{1.37, 1.37, 1.37}; // the box's own faces are clear of borders
        for (std::size_t j = 0; j < weights_.size(); ++j)
            position[j % 3] += (p[j] - extent_.low[j]) * extent_.scale * weights_[j];
        Place place;
        for (int j = 0; j < 3; ++j) {
            const auto cell = static_cast<std::int64_t>(position[j]);
            const double within = position[j] - static_cast<double>(cell);
            place.cell[j] = cell;
            place.border[j] = (within > 1 - reach) - (within < reach);
        }
        __builtin_prefetch(&slots_[slotOf(place.cell)]);
        return place;
    }

    std::uint32_t findOrAdd(const double* p, const Place& place)
    {
        std::uint32_t found = noPoint;
        const std::size_t vacancy = search(place.cell, p, found);
        const int borders =
            (place.border[0] != 0) | (place.border[1] != 0) << 1 | (place.border[2] != 0) << 2;
        for (int axes = borders; axes != 0; axes = (axes - 1) & borders) {
            std::array<std::uint64_t, 3> cell = place.cell;
            for (int j = 0; j < 3; ++j)
                cell[j] += (axes >> j & 1) * place.border[j];
            search(cell, p, found);
        }
        if (found != noPoint)
            return found;
        slots_[vacancy] = count_;
        kept_.points.insert(kept_.points.end(), p, p + weights_.size());
        return count_++;
    }

private:
    static constexpr double cellWidth = 24; // in welding distances

    std::size_t slotOf(const std::array<std::uint64_t, 3>& cell) const
    {
        std::uint64_t hash = 0;
        for (const std::uint64_t index : cell) {
            hash = (hash ^ index) * 0x9E3779B97F4A7C15;
            hash ^= hash >> 32;
        }
        return hash & (slots_.size() - 1);
    }

    // Lowers `found` to any point near p, and returns the slot for the cell's next point.
    std::size_t search(const std::array<std::uint64_t, 3>& cell, const double* p, std::uint32_t& found) const
    {
        std::size_t slot = slotOf(cell);
        for (; slots_[slot] != noPoint; slot = (slot + 1) & (slots_.size() - 1)) {
            const double* q = &kept_.points[slots_[slot] * weights_.size()];
            double square = 0;
            for (std::size_t j = 0; j < weights_.size(); ++j) {
                const double step = (p[j] - q[j]) * extent_.scale;
                square += step * step;
            }
            if (square <= extent_.tolerance * extent_.tolerance)
                found = std::min(found, slots_[slot]);
        }
        return slot;
    }

    Mesh& kept_;
    const Extent& extent_;
    std::vector<std::uint32_t> slots_;
    std::vector<double> weights_; // from scaled lengths to cells
    std::uint32_t count_ = 0;
};

// A file of loose triangles lists each point several times, mostly close together. To remember recent points
// spares those copies their search of the grid, which is far out of cache.
class RecentPoints {
public:
    explicit RecentPoints(const Mesh& mesh) : mesh_(mesh) {}

    // An earlier point with just the same coordinates, or else this one.
    std::uint32_t originalOf(std::uint32_t point)
    {
        const std::size_t d = mesh_.shape.dimension;
        const double* p = &mesh_.points[point * d];
        std::uint64_t hash = 0;
        for (std::size_t j = 0; j < d; ++j)
            hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint64_t>(p[j])) * 0x9E3779B97F4A7C15;
        Entry& entry = entries_[hash >> (64 - bits)];
        const auto tag = static_cast<std::uint32_t>(hash >> 24);
        if (entry.point == noPoint || entry.tag != tag ||
            !std::equal(p, p + d, &mesh_.points[entry.point * d]))
            entry = {point, tag};
        return entry.point;
    }

private:
    struct Entry {
        std::uint32_t point = noPoint;
        std::uint32_t tag = 0;
    };
    static constexpr int bits = 14;

    const Mesh& mesh_;
    std::vector<Entry> entries_ = std::vector<Entry>(1 << bits);
};

} // namespace

Mesh weld(const Mesh& mesh, const Extent& extent, const Progress& progress)
{
    std::vector<std::uint32_t> names(mesh.pointCount(), noPoint);
    for (const std::uint32_t point : mesh.cells)
        names[point] = 0;

    Mesh welded{mesh.shape};
    PointGrid grid(welded, extent, names.size());
    const auto point = [&](std::size_t index) { return &mesh.points[index * mesh.shape.dimension]; };
    std::array<PointGrid::Place, 64> places; // whose slots are on their way from memory
    std::array<std::uint32_t, places.size()> originals{};
    RecentPoints recent(mesh);
    for (std::size_t first = 0; first < names.size(); first += places.size()) {
        progress.check();
        const std::size_t end = std::min(first + places.size(), names.size());
        for (std::size_t k = first; k < end; ++k) {
            if (names[k] == noPoint)
                continue;
            originals[k - first] = recent.originalOf(k);
            if (originals[k - first] == k)
                places[k - first] = grid.locate(point(k));
        }
        for (std::size_t k = first; k < end; ++k)
            if (const std::uint32_t original = originals[k - first]; names[k] != noPoint)
                names[k] = original == k ? grid.findOrAdd(point(k), places[k - first]) : names[original];
    }
    welded.cells.resize(mesh.cells.size());
    std::ranges::transform(mesh.cells, welded.cells.begin(), [&](std::uint32_t old) { return names[old]; });
    return welded;
}

} // namespace tessera::mesh
