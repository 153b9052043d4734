// Labelling in whole-array steps. Runs of elements along the last axis are the nodes of a graph, and its
// trees are joined in rounds. Two rounds at least halve the trees of a region, however it winds.

#include "core/array/ops/regions.h"

#include "core/array/graph/node.h"
#include "core/array/ops/algorithms.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/reductions.h"
#include "core/array/ops/views.h"
#include "core/base/error.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace tessera::array {
namespace {

// From an element to a neighbour: -1, 0 or 1 along each axis.
using GridStep = std::vector<std::int64_t>;

// The steps to those neighbours that come earlier in row-major order. The others are their opposites.
std::vector<GridStep> stepsBack(const std::optional<Array>& structure, int rank)
{
    std::vector<GridStep> steps;
    if (!structure) {
        for (int axis = 0; axis < rank; ++axis)
            steps.emplace_back(rank, 0)[axis] = -1;
        return steps;
    }
    if (structure->shape() != Shape(rank, 3))
        throw InputError("a structure of shape " + describe(structure->shape()) + " does not suit the array",
                         "Give it shape " + describe(Shape(rank, 3)) + ".");
    const std::vector<bool> touches = structure->toVector<bool>();
    if (!std::equal(touches.begin(), touches.end(), touches.rbegin()))
        throw InputError("the structure is not symmetric about its centre",
                         "Mark the opposite of each neighbour too.");
    for (std::int64_t position = 0; position < structure->size() / 2; ++position) {
        if (!touches[position])
            continue;
        GridStep& step = steps.emplace_back(rank);
        std::int64_t digits = position;
        for (int axis = rank - 1; axis >= 0; --axis, digits /= 3)
            step[axis] = digits % 3 - 1;
    }
    return steps;
}

// The value one step from each element, and zero outside.
Array oneStepAway(const Array& x, const GridStep& step)
{
    std::vector<Margin> margins;
    std::vector<Subscript> kept;
    for (int axis = 0; axis < x.rank(); ++axis) {
        margins.push_back({step[axis]<0, step[axis]> 0});
        const std::int64_t start = margins.back().after;
        kept.emplace_back(Slice{start, start + x.length(axis)});
    }
    return pad(x, margins).index(kept);
}

// Pairs of nodes that touch.
struct NodeLinks {
    Array later, earlier;
};

// `runs` numbers the runs from 1, and `starts` marks the first element of each. Two runs that touch do so at
// the start of one of them, so the rest of their length needs no links.
NodeLinks linksBetweenRuns(const Array& runs, const Array& starts, const std::vector<GridStep>& steps)
{
    Arrays later{zeros({0}, DType::I64)};
    Arrays earlier = later;
    for (const GridStep& step : steps) {
        const Array other = oneStepAway(runs, step);
        const Array links = flatnonzero((runs > 0) & (other > 0) & (starts | oneStepAway(starts, step)));
        later.push_back(elementsAt(runs, links).evaluate());
        earlier.push_back(elementsAt(other, links).evaluate());
    }
    return {concatenate(later), concatenate(earlier)};
}

// Each round halves every path to a root.
Array flattenedTrees(Array parents)
{
    while (true) {
        const Array grandparents = elementsAt(parents, parents).evaluate();
        if (all(grandparents == parents).item() != 0)
            return parents;
        parents = grandparents;
    }
}

// For each of `count` nodes, the first that it is connected to.
Array firstConnectedNodes(NodeLinks links, std::int64_t count)
{
    const Array nodes = positions({count});
    Array roots = nodes;
    while (links.later.size() > 0) {
        // A root with links to earlier ones hangs itself under the earliest, which sorting puts first.
        const Array sorted = sort(links.later * count + links.earlier).evaluate();
        const Array first = minimum(searchsorted(sorted, nodes * count), sorted.size() - 1);
        const Array target = elementsAt(sorted, first) - nodes * count;
        roots = flattenedTrees(where((target >= 0) & (target < count), target, roots).evaluate());

        // The links move to the roots, and those within one tree are done.
        const Array a = elementsAt(roots, links.later);
        const Array b = elementsAt(roots, links.earlier);
        const Array open = flatnonzero(a != b);
        links = {elementsAt(maximum(a, b), open), elementsAt(minimum(a, b), open)};
        evaluate({links.later, links.earlier});
    }
    return roots;
}

// How many steps it takes depends on the values, so under a transform it is one operation.
struct Labelling {
    static constexpr std::string_view name = "label";
    std::vector<GridStep> steps;

    auto attributes() const { return steps; }

    Array run(const Arrays& x) const
    {
        const Array mask = x[0].evaluate();
        GridStep left(mask.rank(), 0);
        left.back() = -1;
        std::vector<GridStep> others = steps;
        const bool joinsAlongLines = std::erase(others, left) > 0;
        const Array starts = (joinsAlongLines ? mask & ~oneStepAway(mask, left) : mask).evaluate();
        const Array startsSoFar = cumsum(starts);
        const Array runs = where(mask, reshape(startsSoFar, mask.shape()), 0).evaluate();

        // Node 0 is the background. It is the first root, and so gets label 0.
        const std::int64_t count = startsSoFar[-1].integer() + 1;
        const Array roots = firstConnectedNodes(linksBetweenRuns(runs, starts, others), count);
        const Array labelOfRoot = cumsum(roots == positions({count})) - 1;
        const Array labelOfRun = astype(elementsAt(labelOfRoot, roots), DType::I32).evaluate();
        return elementsAt(labelOfRun, runs).evaluate();
    }
};

} // namespace

Regions label(const Array& x, const std::optional<Array>& structure)
{
    requireReal(x.dtype(), "label");
    if (x.rank() == 0)
        throw InputError("a single number has no axis along which to find regions", "Put it in a list.");
    if (x.size() > INT32_MAX)
        throw LimitError("label is limited to 2^31 elements", "Label the array in parts.");
    const Labelling labelling{stepsBack(structure, x.rank())};
    if (x.size() == 0)
        return {zeros(x.shape(), DType::I32), astype(0, DType::I64)};
    const Array labels = routine(labelling, {{DType::I32, x.shape()}}, {astype(x, DType::Bool)})[0];
    return {labels, astype(max(labels), DType::I64)};
}

} // namespace tessera::array
