#include "core/mesh/cell_search.h"

#include "core/mesh/cell_pairs.h"
#include "core/mesh/near_pairs.h"
#include "core/mesh/sheets.h"

namespace tessera::mesh {
namespace {

// 1 if some numbers are an even permutation of their rising order, and otherwise -1.
int parityOf(Indices numbers)
{
    int parity = 1;
    for (std::size_t i = 0; i < numbers.size(); ++i)
        for (std::size_t j = 0; j < i; ++j)
            parity = numbers[j] > numbers[i] ? -parity : parity;
    return parity;
}

// By elimination, which spoils the n by n matrix.
int signOfDeterminant(std::vector<double>& a, std::size_t n)
{
    int sign = 1;
    for (std::size_t k = 0; k < n; ++k) {
        std::size_t pivot = k;
        for (std::size_t i = k + 1; i < n; ++i)
            pivot = std::fabs(a[i * n + k]) > std::fabs(a[pivot * n + k]) ? i : pivot;
        for (std::size_t j = k; j < n && pivot != k; ++j)
            std::swap(a[k * n + j], a[pivot * n + j]);
        sign = (pivot != k) != (a[k * n + k] < 0) ? -sign : sign;
        for (std::size_t i = k + 1; i < n && a[k * n + k] != 0; ++i) {
            const double factor = a[i * n + k] / a[k * n + k];
            for (std::size_t j = k + 1; j < n; ++j)
                a[i * n + j] -= factor * a[k * n + j];
        }
    }
    return sign;
}

// Some point of no special place, in or near the middle of a mesh.
std::vector<double> pointAmid(const Extent& extent, double spread)
{
    std::vector<double> point(extent.low.size());
    for (std::size_t j = 0; j < point.size(); ++j) {
        const double offset = std::fmod(std::sqrt(static_cast<double>(7 * j + 3)) * 1.6180339887, 1.0) - 0.5;
        point[j] = extent.low[j] + (extent.high[j] - extent.low[j]) / 2 + spread * offset * extent.diagonal;
    }
    return point;
}

// If every loose facet faces away from one point, no point lies in more simplices than that one. This
// clears a convex mesh of any dimension, where comparing neighbours would take long.
bool coversOnceFromItsMiddle(const Mesh& cells, const Extent& extent, const Progress& progress)
{
    const std::size_t n = cells.shape.vertices;
    const std::vector<double> middle = pointAmid(extent, 1e-3);
    CellFrame frame(cells, extent.scale);
    std::vector<double> weights(n);
    const auto locateIn = [&](std::size_t cell) {
        const bool spans = frame.take(cell);
        if (spans)
            frame.locate(middle.data(), weights);
        return spans;
    };
    for (const LooseFacet& loose : looseFacetsOf(cells, sensesOf(cells, extent.scale, progress), progress))
        if (!locateIn(loose.facet / n) || loose.weight * weights[loose.facet % n] <= 0)
            return false;
    int holders = 0;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        if (cell % 4096 == 0)
            progress.check();
        holders += locateIn(cell) && std::ranges::min(weights) > -1e-9;
    }
    return holders <= 1;
}

// Triangles of one plane, wound alike, mostly make sheets.
std::vector<std::uint32_t> sheetsOfFlat(Figure& figure, const Progress& progress)
{
    std::vector<std::uint32_t> sheets(figure.size(), none);
    if (figure.vertices != 3)
        return sheets;
    for (std::size_t k = 0; k < sheets.size(); ++k) {
        const auto [a, b, c] = figure.corners(k);
        if (dot(cross(b - a, c - a), {0.3371911, 0.5128307, 0.7893347}) < 0)
            std::swap(figure.cells[3 * k], figure.cells[3 * k + 1]);
    }
    findSheets(figure, neighboursOf(figure, progress), sheets, progress);
    return sheets;
}

void searchFigure(Figure figure, const PairVisitor& visit, const Progress& progress)
{
    const std::vector<std::uint32_t> sheets = sheetsOfFlat(figure, progress);
    if (sheets[0] == none || std::ranges::count(sheets, sheets[0]) < std::ssize(sheets))
        NearPairs(figure, numbersBelow(figure.size()), sheets, progress).forEach(visit);
}

// Simplices of a lower dimension than their space overlap only if they span the same flat, and then those
// flats are equally far from any point. Sorting by that distance parts nearly all that do not.
class FlatSorter {
public:
    FlatSorter(const Mesh& cells, const Extent& extent, const Progress& progress)
        : cells_(cells), extent_(extent), progress_(progress)
    {
    }

    void run(const PairVisitor& visit)
    {
        const std::vector<Range> ranges = sortedRanges();
        std::vector<std::uint32_t> group;
        for (std::size_t next = 0; next < ranges.size();) {
            group.clear();
            for (double high = ranges[next].low; next < ranges.size() && ranges[next].low <= high; ++next) {
                high = std::max(high, ranges[next].low + ranges[next].width);
                group.push_back(ranges[next].cell);
            }
            searchGroup(group, visit);
        }
    }

private:
    struct Range {
        double low;
        float width;
        std::uint32_t cell;
    };

    std::vector<Range> sortedRanges() const
    {
        const std::vector<double> point = pointAmid(extent_, 1);
        CellFrame frame(cells_, extent_.scale);
        std::vector<double> weights(cells_.shape.vertices);
        std::vector<Range> ranges;
        ranges.reserve(cells_.size());
        for (std::uint32_t cell = 0; cell < cells_.size(); ++cell) {
            if (cell % 4096 == 0)
                progress_.check();
            if (!frame.take(cell))
                continue;
            const double distance = frame.locate(point.data(), weights);
            const double doubt = 16 * extent_.rounding * (1 + 1 / frame.thickness());
            ranges.push_back({distance - doubt, static_cast<float>(2 * doubt), cell});
        }
        std::sort(ranges.begin(), ranges.end(), [](const Range& a, const Range& b) { return a.low < b.low; });
        return ranges;
    }

    void searchGroup(std::vector<std::uint32_t>& group, const PairVisitor& visit)
    {
        if (group.size() <= 12) {
            for (std::size_t i = 0; i < group.size(); ++i)
                for (std::size_t j = 0; j < i; ++j)
                    visit(group[i], group[j]);
            return;
        }
        if (names_.empty()) {
            whole_ = figureOf(cells_, extent_);
            names_.assign(whole_.points.size(), none);
        }
        std::ranges::sort(group); // the file's order keeps neighbours near in memory
        Figure figure{whole_.vertices};
        for (const std::uint32_t cell : group)
            for (const std::uint32_t point : whole_.cell(cell)) {
                if (names_[point] == none) {
                    names_[point] = static_cast<std::uint32_t>(figure.points.size());
                    figure.points.push_back(whole_.points[point]);
                }
                figure.cells.push_back(names_[point]);
            }
        for (const std::uint32_t cell : group)
            for (const std::uint32_t point : whole_.cell(cell))
                names_[point] = none;
        searchFigure(
            std::move(figure), [&](std::uint32_t a, std::uint32_t b) { visit(group[a], group[b]); },
            progress_);
    }

    const Mesh& cells_;
    const Extent& extent_;
    const Progress& progress_;
    Figure whole_;
    std::vector<std::uint32_t> names_; // of its points, in the figure of one group
};

} // namespace

std::vector<int> sensesOf(const Mesh& cells, double scale, const Progress& progress)
{
    const std::size_t d = cells.shape.dimension;
    std::vector<int> senses(cells.size());
    std::vector<double> edges(d * d);
    for (std::size_t cell = 0; cell < senses.size(); ++cell) {
        if (cell % 4096 == 0)
            progress.check();
        const std::uint32_t* v = &cells.cells[cell * (d + 1)];
        for (std::size_t i = 0; i < d; ++i)
            for (std::size_t j = 0; j < d; ++j)
                edges[i * d + j] = (cells.points[v[i + 1] * d + j] - cells.points[v[0] * d + j]) * scale;
        senses[cell] = signOfDeterminant(edges, d);
    }
    return senses;
}

std::vector<LooseFacet> looseFacetsOf(const Mesh& cells, std::span<const int> senses,
                                      const Progress& progress)
{
    // With its points in rising order, a simplex's boundary is the alternating sum of its facets.
    const std::size_t n = cells.shape.vertices;
    std::vector<std::int8_t> signs(cells.cells.size());
    for (std::size_t cell = 0; cell < senses.size(); ++cell) {
        const Indices points{&cells.cells[cell * n], n};
        const int sense = senses[cell] * parityOf(points);
        for (std::size_t k = 0; k < n; ++k) {
            const auto rank = std::ranges::count_if(points, [&](std::uint32_t p) { return p < points[k]; });
            signs[cell * n + k] = static_cast<std::int8_t>(rank % 2 == 0 ? sense : -sense);
        }
    }
    std::vector<LooseFacet> loose;
    const auto cancel = [&](Indices same) {
        int weight = 0;
        for (const std::uint32_t facet : same)
            weight += signs[facet] * signs[same[0]];
        if (weight != 0)
            loose.push_back({same[0], weight});
    };
    forEachEqualSet(facetsOf(cells), cells.shape.vertices - 1, cells.pointCount(), cancel, progress);
    return loose;
}

void forEachSuspectPair(const Mesh& cells, const Extent& extent, const PairVisitor& visit,
                        const Progress& progress)
{
    int spanned = 0; // dimensions
    for (std::size_t j = 0; j < extent.low.size(); ++j)
        spanned += extent.low[j] < extent.high[j];
    if (cells.size() < 2)
        return;
    if (cells.shape.vertices <= spanned)
        return FlatSorter(cells, extent, progress).run(visit);
    const bool fillsSpace = cells.shape.vertices == cells.shape.dimension + 1;
    if (!fillsSpace || cells.shape.vertices == 3 || !coversOnceFromItsMiddle(cells, extent, progress))
        searchFigure(figureOf(cells, extent), visit, progress);
}

} // namespace tessera::mesh
