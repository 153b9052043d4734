#include "core/sparse/markowitz.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace tessera::sparse {
namespace {

// The rows, or the columns, that are left, in a linked list for each length.
class LinesByLength {
public:
    explicit LinesByLength(int lines) : lines_(lines), next_(2 * lines + 1UL), previous_(next_.size())
    {
        std::iota(next_.begin(), next_.end(), 0);
        previous_ = next_;
    }

    void remove(int line)
    {
        next_[previous_[line]] = next_[line];
        previous_[next_[line]] = previous_[line];
        next_[line] = previous_[line] = line;
    }

    void setLength(int line, std::size_t length)
    {
        remove(line);
        const int head = lines_ + static_cast<int>(length);
        next_[line] = next_[head];
        previous_[line] = head;
        previous_[next_[head]] = line;
        next_[head] = line;
    }

    // Calls `visit` for up to `count` of the shortest lines, which are at least that many.
    template <class Visit>
    void forShortest(int count, Visit visit) const
    {
        for (int head = lines_; count > 0; ++head)
            for (int line = next_[head]; line != head && count > 0; line = next_[line], --count)
                visit(line);
    }

private:
    int lines_;
    std::vector<int> next_; // of each line, and then of the head of each list
    std::vector<int> previous_;
};

// Eliminates the diagonal blocks. A pivot whose row has r entries and whose column has c fills at most
// (r - 1)(c - 1) places, and the least of that is sought among a few of the shortest rows and columns.
template <class T>
class Markowitz {
public:
    Markowitz(const Matrix& a, const std::vector<int>& blockOfRow, const std::vector<int>& blockOfColumn)
        : columns_(a.rows()), rows_(a.rows()), largest_(a.rows()), placeInPivotColumn_(a.rows(), -1),
          shortColumns_(a.rows()), shortRows_(a.rows())
    {
        const Pattern& pattern = a.pattern();
        const std::span<const T> values = a.values().elements<const T>();
        for (int i = 0; i < pattern.rows; ++i) {
            // Entries of one column are compared, so the units of the equations are taken out.
            double largest = 0;
            for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k)
                largest = std::max(largest, magnitude(values[k]));
            for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k)
                if (const int j = pattern.indices[k]; blockOfColumn[j] == blockOfRow[i]) {
                    columns_[j].push_back({i, values[k] / largest});
                    rows_[i].push_back(j);
                }
        }
        for (int k = 0; k < pattern.rows; ++k) {
            noteColumn(k);
            shortRows_.setLength(k, rows_[k].size());
        }
    }

    // Takes one more pivot. False if there is no sound one.
    bool step()
    {
        Choice best;
        const int lines = std::min(linesToSearch, static_cast<int>(rows_.size() - pivotRows.size()));
        shortColumns_.forShortest(lines, [&](int j) {
            for (const Entry& entry : columns_[j])
                consider(entry, j, best);
        });
        shortRows_.forShortest(lines, [&](int i) {
            for (const int j : rows_[i])
                if (costOf(i, j) <= best.cost)
                    consider(entryAt(i, j), j, best);
        });
        if (best.row < 0 || largest_[best.column] > mostGrowth)
            return false;
        eliminateWith(best.row, best.column);
        return true;
    }

    std::vector<int> pivotRows;
    std::vector<int> pivotColumns;
    double work = 0; // visits to entries

private:
    static constexpr int linesToSearch = 4;
    static constexpr double leastShareOfColumn = 0.1; // so that the pivots last while the values vary
    static constexpr double mostGrowth = 1e6;

    struct Entry {
        int row;
        T value;
    };

    struct Choice {
        int row = -1;
        int column = -1;
        std::int64_t cost = std::numeric_limits<std::int64_t>::max();
        double share = 0;
    };

    void noteColumn(int j)
    {
        double largest = 0;
        for (const Entry& entry : columns_[j])
            largest = std::max(largest, magnitude(entry.value));
        largest_[j] = largest;
        shortColumns_.setLength(j, columns_[j].size());
    }

    std::int64_t costOf(int i, int j) const
    {
        return (std::ssize(rows_[i]) - 1) * (std::ssize(columns_[j]) - 1);
    }

    Entry& entryAt(int i, int j)
    {
        work += static_cast<double>(columns_[j].size());
        return *std::ranges::find(columns_[j], i, &Entry::row);
    }

    void consider(const Entry& entry, int j, Choice& best) const
    {
        const std::int64_t cost = costOf(entry.row, j);
        if (cost > best.cost)
            return;
        const double share = magnitude(entry.value) / largest_[j];
        if (share >= leastShareOfColumn && (cost < best.cost || share > best.share))
            best = {entry.row, j, cost, share};
    }

    T take(int i, int j)
    {
        const T value = std::exchange(entryAt(i, j), columns_[j].back()).value;
        columns_[j].pop_back();
        return value;
    }

    void eliminateWith(int row, int column)
    {
        pivotRows.push_back(row);
        pivotColumns.push_back(column);
        shortRows_.remove(row);
        shortColumns_.remove(column);
        const T pivot = take(row, column);
        const std::vector<Entry> pivotColumn = std::exchange(columns_[column], {});
        for (int k = 0; const Entry& entry : pivotColumn)
            placeInPivotColumn_[entry.row] = k++;
        lastMetBy_.assign(pivotColumn.size(), -1);
        for (const int j : std::exchange(rows_[row], {}))
            if (j != column)
                subtract(j, take(row, j) / pivot, pivotColumn);
        for (const Entry& entry : pivotColumn) {
            placeInPivotColumn_[entry.row] = -1;
            work += static_cast<double>(rows_[entry.row].size());
            std::erase(rows_[entry.row], column);
            shortRows_.setLength(entry.row, rows_[entry.row].size());
        }
    }

    // From column j. An entry that cancels stays, since other values will not cancel.
    void subtract(int j, T multiplier, const std::vector<Entry>& pivotColumn)
    {
        for (Entry& entry : columns_[j])
            if (const int k = placeInPivotColumn_[entry.row]; k >= 0) {
                entry.value -= multiplier * pivotColumn[k].value;
                lastMetBy_[k] = j;
            }
        for (std::size_t k = 0; k < pivotColumn.size(); ++k)
            if (lastMetBy_[k] != j) {
                columns_[j].push_back({pivotColumn[k].row, -multiplier * pivotColumn[k].value});
                rows_[pivotColumn[k].row].push_back(j);
            }
        noteColumn(j);
    }

    std::vector<std::vector<Entry>> columns_;
    std::vector<std::vector<int>> rows_;  // the columns of each one's entries
    Vector largest_;                      // in each column
    std::vector<int> placeInPivotColumn_; // of each row, or -1
    std::vector<int> lastMetBy_; // for each entry of the pivot column, the last column that had its row
    LinesByLength shortColumns_;
    LinesByLength shortRows_;
};

std::vector<int> blockOfEach(const Permutation& order, const std::vector<int>& blockStarts)
{
    std::vector<int> blocks(order.size());
    for (int block = 0; block + 1 < std::ssize(blockStarts); ++block)
        for (int k = blockStarts[block]; k < blockStarts[block + 1]; ++k)
            blocks[order.newToOld()[k]] = block;
    return blocks;
}

Permutation gatheredByBlock(std::vector<int> order, const std::vector<int>& blocks)
{
    std::ranges::stable_sort(order, {}, [&](int line) { return blocks[line]; });
    return Permutation::fromNewToOld(std::move(order));
}

} // namespace

std::optional<Pivots> markowitzPivots(const Matrix& a, const Pivots& blocks, double mostWork,
                                      const Progress& progress)
{
    constexpr int pivotsBetweenChecks = 64;
    const std::vector<int> blockOfRow = blockOfEach(blocks.p, blocks.blockStarts);
    const std::vector<int> blockOfColumn = blockOfEach(blocks.q, blocks.blockStarts);
    return withField(a, [&]<class T>(T) -> std::optional<Pivots> {
        Markowitz<T> search(a, blockOfRow, blockOfColumn);
        for (int k = 0; k < a.rows(); ++k) {
            if (k % pivotsBetweenChecks == 0)
                progress.check();
            if (search.work > mostWork || !search.step())
                return std::nullopt;
        }
        return Pivots{gatheredByBlock(std::move(search.pivotRows), blockOfRow),
                      gatheredByBlock(std::move(search.pivotColumns), blockOfColumn), blocks.blockStarts};
    });
}

} // namespace tessera::sparse
