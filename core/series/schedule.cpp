#include "core/series/schedule.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace tessera::series {
namespace {

constexpr int vectorRegisters = 16;

// A run is the monomials that differ only in the last two variables.
void appendRuns(int variables, int degree, std::vector<int>& lengths)
{
    if (variables <= 2)
        return lengths.push_back(degree + 1);
    for (int rest = 0; rest <= degree; ++rest)
        appendRuns(variables - 1, rest, lengths);
}

// Numbers the monomials of a part by groups of at most `most`, which cut as few runs as they can.
std::vector<int> groupsOf(int variables, int degree, int most)
{
    std::vector<int> lengths;
    appendRuns(variables, degree, lengths);
    std::vector<int> groups;
    for (int filled = 0, group = 0; const int length : lengths)
        for (int pieces = (length - 1) / most + 1, left = length; pieces > 0; --pieces) {
            const int size = left / pieces;
            if (filled + size > most) {
                filled = 0;
                ++group;
            }
            groups.insert(groups.end(), size, group);
            filled += size;
            left -= size;
        }
    return groups;
}

// Keeps the operands that are needed soonest in the registers that the sums leave free. Gives the loads.
int markLoads(const PartProduct& product, std::vector<ScheduledTerm>& terms)
{
    const int never = 2 * static_cast<int>(terms.size());
    const int leftSize = product.leftSize();
    // Use 2 t is term t's of its left operand, and 2 t + 1 that of its right one.
    std::vector<int> nextUse(never);
    std::vector<int> soonest(leftSize + product.rightSize(), never);
    std::vector<int> lastTerm(product.outSize(), -1);
    for (int use = never - 1; use >= 0; --use) {
        const ScheduledTerm& term = terms[use / 2];
        nextUse[use] = std::exchange(soonest[use % 2 == 0 ? term.left : leftSize + term.right], use);
        lastTerm[term.out] = std::max(lastTerm[term.out], use / 2);
    }
    std::vector<int> held; // the next uses of the operands in registers, rising
    std::vector<char> started(product.outSize());
    int sums = 0;
    int loads = 0;
    for (int t = 0; ScheduledTerm & term : terms) {
        sums += !std::exchange(started[term.out], 1);
        term.loadsLeft = std::erase(held, 2 * t) == 0;
        term.loadsRight = std::erase(held, 2 * t + 1) == 0;
        loads += term.loadsLeft + term.loadsRight;
        held.resize(std::min<std::size_t>(held.size(), vectorRegisters - 2 - sums));
        for (const int use : {nextUse[2 * t], nextUse[2 * t + 1]})
            if (use != never)
                held.insert(std::ranges::lower_bound(held, use), use);
        sums -= lastTerm[term.out] == t++;
    }
    return loads;
}

} // namespace

// The sums go a tile at a time. Within it, each right operand meets a group of left ones.
std::vector<ScheduledTerm> schedule(const PartProduct& product)
{
    std::vector<ScheduledTerm> terms;
    forEachTerm(product, {}, {}, [&](int o, int i, int j) { terms.push_back({o, i, j}); });
    std::vector<ScheduledTerm> best;
    int fewest = 0;
    for (const auto& [tile, together] : {std::pair{11, 3}, {9, 4}, {8, 6}, {12, 2}}) {
        const std::vector<int> tiles = groupsOf(product.variables, product.p + product.q, tile);
        const std::vector<int> groups = groupsOf(product.variables, product.p, together);
        std::ranges::sort(terms, {}, [&](const ScheduledTerm& x) {
            return std::tuple(tiles[x.out], groups[x.left], x.right, x.left);
        });
        if (const int loads = markLoads(product, terms); best.empty() || loads < fewest) {
            best = terms;
            fewest = loads;
        }
    }
    return best;
}

} // namespace tessera::series
