#include "core/sparse/batch_plan.h"

#include "core/sparse/markowitz.h"

#include <optional>
#include <utility>

namespace tessera::sparse {
namespace {

double multiplyAddsToFactor(const Fill& fill)
{
    double count = 0;
    for (const int k : fill.lower.indices)
        count += fill.upper.starts[k + 1] - fill.upper.starts[k];
    return count;
}

bool oftenLeaveTheDiagonal(const Pivots& pivots)
{
    constexpr double often = 0.01;
    int count = 0;
    for (int i = 0; i < pivots.p.size(); ++i)
        count += pivots.p.newToOld()[i] != pivots.q.newToOld()[i];
    return count > often * pivots.p.size();
}

} // namespace

// KLU orders a matrix as if it were symmetric and every pivot on its diagonal. Where that is not so, a search
// that knows the values often halves the work, and a batch repays it.
BatchPlan leanestPlan(const Matrix& a, const Pivots& pivots, const Progress& progress)
{
    constexpr double worthASearch = 8; // multiply-adds for each entry; with fewer, the checks take more time
    constexpr double visitsForAMultiplyAdd = 4;
    Fill fill = fillOf(a.pattern(), pivots, progress);
    const double work = multiplyAddsToFactor(fill);
    if (oftenLeaveTheDiagonal(pivots) && work > worthASearch * a.entries())
        if (const std::optional<Pivots> others =
                markowitzPivots(a, pivots, visitsForAMultiplyAdd * work, progress)) {
            Fill otherFill = fillOf(a.pattern(), *others, progress);
            if (multiplyAddsToFactor(otherFill) < work)
                return {a, *others, std::move(otherFill), progress};
        }
    return {a, pivots, std::move(fill), progress};
}

BatchPlan::BatchPlan(const Matrix& a, const Pivots& pivots, Fill filled, const Progress& progress)
    : pattern(a.pattern()), fill(std::move(filled))
{
    // A complex number takes two places in scratch, and so do the kernel's three vectors.
    requireRoom(0, 0, 2 * (4UL * a.rows() + a.entries() + fill.lower.entries() + fill.upper.entries()));
    lowerSlot = pattern.entries();
    upperSlot = lowerSlot + fill.lower.entries();
    pivotSlot = upperSlot + fill.upper.entries();
    oneSlot = pivotSlot + pattern.rows;
    listRows(a, pivots, eliminate(a, pivots, fill, progress));
    listSteps(pivots);
    multiplyAdds =
        2 * static_cast<double>(steps.places.size()) + pattern.entries() + multiplyAddsToFactor(fill);
}

// The first matrix has been shown regular, so a pivot that was small there may stay about as small.
void BatchPlan::listRows(const Matrix& a, const Pivots& pivots, const Factors& reference)
{
    constexpr double highestFloor = 1e-8;
    constexpr double allowedFall = 1e-2;
    for (std::size_t block = 1; block < pivots.blockStarts.size(); ++block)
        for (int i = pivots.blockStarts[block - 1]; i < pivots.blockStarts[block]; ++i) {
            const int source = pivots.p.newToOld()[i];
            double norm = 0;
            for (int k = pattern.starts[source]; k < pattern.starts[source + 1]; ++k)
                if (const int j = pivots.q.oldToNew()[pattern.indices[k]]; j < pivots.blockStarts[block]) {
                    rows.add(k, j);
                    norm += magnitude(a.values().at(k));
                }
            rows.close();
            const double pivot = magnitude(reference.u.values().at(reference.u.pattern().starts[i]));
            pivotFloors.push_back(std::min(highestFloor, allowedFall * pivot / norm));
        }
}

// Blocks go from last to first, each forwards through L and then backwards through U. The unknown of place
// i lies at y[q[i]] throughout, so nothing is left to permute.
void BatchPlan::listSteps(const Pivots& pivots)
{
    const std::vector<int>& q = pivots.q.newToOld();
    homes.resize(pattern.rows);
    const auto addTerms = [&](const Pattern& triangle, int firstSlot, int i) {
        for (int k = triangle.starts[i]; k < triangle.starts[i + 1]; ++k)
            steps.add(firstSlot + k, q[triangle.indices[k]]);
    };
    const auto endStep = [&](int i, int factor) {
        steps.close();
        targets.push_back(q[i]);
        factors.push_back(factor);
    };
    for (std::size_t block = pivots.blockStarts.size() - 1; block > 0; --block) {
        const int first = pivots.blockStarts[block - 1];
        const int end = pivots.blockStarts[block];
        for (int i = first; i < end; ++i) {
            const int source = pivots.p.newToOld()[i];
            homes[source] = q[i];
            for (int k = pattern.starts[source]; k < pattern.starts[source + 1]; ++k)
                if (pivots.q.oldToNew()[pattern.indices[k]] >= end)
                    steps.add(k, pattern.indices[k]);
            addTerms(fill.lower, lowerSlot, i);
            // The last row's terms join its step through U, which comes next.
            if (i + 1 < end && std::ssize(steps.places) > steps.starts.back())
                endStep(i, oneSlot);
        }
        for (int i = end - 1; i >= first; --i) {
            addTerms(fill.upper, upperSlot, i);
            endStep(i, pivotSlot + i);
        }
    }
}

} // namespace tessera::sparse
