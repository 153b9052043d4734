#include "core/sparse/elimination.h"

#include "core/sparse/errors.h"

#include <algorithm>

namespace tessera::sparse {
namespace {

constexpr int rowsBetweenChecks = 64;

// Calls body(i, end) for each row of P A Q, where the row's diagonal block ends before column `end`.
template <class Body>
void forEachRow(const Pivots& pivots, const Progress& progress, Body body)
{
    for (std::size_t block = 1; block < pivots.blockStarts.size(); ++block)
        for (int i = pivots.blockStarts[block - 1]; i < pivots.blockStarts[block]; ++i) {
            if (i % rowsBetweenChecks == 0)
                progress.check();
            body(i, pivots.blockStarts[block]);
        }
}

std::span<const int> rowOf(const Pattern& pattern, int i)
{
    return std::span(pattern.indices).subspan(pattern.starts[i], pattern.starts[i + 1] - pattern.starts[i]);
}

void appendRow(Pattern& pattern, std::span<const int> columns)
{
    pattern.indices.insert(pattern.indices.end(), columns.begin(), columns.end());
    pattern.starts.push_back(static_cast<int>(pattern.indices.size()));
}

Pattern withDiagonal(const Pattern& triangle, bool first)
{
    Pattern result{triangle.rows, triangle.columns};
    for (int i = 0; i < triangle.rows; ++i) {
        if (first)
            result.indices.push_back(i);
        appendRow(result, rowOf(triangle, i));
        if (!first) {
            result.indices.push_back(i);
            ++result.starts.back();
        }
    }
    return result;
}

} // namespace

// Row i has A's entries, and those of row k of U for each k < i that it has.
Fill fillOf(const Pattern& pattern, const Pivots& pivots, const Progress& progress)
{
    const int n = pattern.rows;
    Fill fill{{n, n}, {n, n}};
    std::vector<int> lastSeenIn(n, -1);
    std::vector<int> left;
    std::vector<int> right;
    std::size_t allowed = 0;
    forEachRow(pivots, progress, [&](int i, int end) {
        left.clear();
        right.clear();
        lastSeenIn[i] = i;
        const auto reach = [&](int j) {
            if (std::exchange(lastSeenIn[j], i) != i)
                (j < i ? left : right).push_back(j);
        };
        for (const int column : rowOf(pattern, pivots.p.newToOld()[i]))
            if (const int j = pivots.q.oldToNew()[column]; j < end)
                reach(j);
        for (std::size_t done = 0; done != left.size();)
            std::ranges::for_each(rowOf(fill.upper, left[done++]), reach);
        const std::size_t entries =
            fill.lower.indices.size() + fill.upper.indices.size() + left.size() + right.size();
        if (entries > allowed)
            requireRoom(n, n, allowed = entries + entries / 4);
        std::ranges::sort(left);
        std::ranges::sort(right);
        appendRow(fill.lower, left);
        appendRow(fill.upper, right);
    });
    return fill;
}

Factors eliminate(const Matrix& a, const Pivots& pivots, const Fill& fill, const Progress& progress)
{
    Pattern lower = withDiagonal(fill.lower, false);
    Pattern upper = withDiagonal(fill.upper, true);
    const HostArray lowerValues(a.values().dtype(), {lower.entries()});
    const HostArray upperValues(a.values().dtype(), {upper.entries()});
    withField(a, [&]<class T>(T) {
        const std::span<const T> values = a.values().elements<const T>();
        const std::span<T> l = lowerValues.elements<T>();
        const std::span<T> u = upperValues.elements<T>();
        std::vector<T> row(a.rows());
        forEachRow(pivots, progress, [&](int i, int end) {
            const int source = pivots.p.newToOld()[i];
            for (int k = a.pattern().starts[source]; k < a.pattern().starts[source + 1]; ++k)
                if (const int j = pivots.q.oldToNew()[a.pattern().indices[k]]; j < end)
                    row[j] = values[k];
            for (int k = lower.starts[i]; k < lower.starts[i + 1] - 1; ++k) {
                const int j = lower.indices[k];
                const T multiplier = l[k] = std::exchange(row[j], 0) / u[upper.starts[j]];
                for (int m = upper.starts[j] + 1; m < upper.starts[j + 1]; ++m)
                    row[upper.indices[m]] -= multiplier * u[m];
            }
            l[lower.starts[i + 1] - 1] = 1;
            if (row[i] == 0.0)
                throw ZeroPivotError(i);
            for (int k = upper.starts[i]; k < upper.starts[i + 1]; ++k)
                u[k] = std::exchange(row[upper.indices[k]], 0);
        });
    });
    return {{std::move(lower), lowerValues}, {std::move(upper), upperValues}, pivots.p, pivots.q};
}

Factors eliminateWhole(const Matrix& a, const Permutation& p, const Permutation& q, const Progress& progress)
{
    const Pivots pivots{p, q, {0, a.rows()}};
    return eliminate(a, pivots, fillOf(a.pattern(), pivots, progress), progress);
}

} // namespace tessera::sparse
