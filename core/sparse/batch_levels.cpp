#include "core/sparse/batch_levels.h"

#include <algorithm>

namespace tessera::sparse {
namespace {

using kernel::Rounds;

struct LevelledTerm {
    int ready; // the round after which its factors are there
    Rounds::Term term;
};

// Adds a sum in the first round that it can end in, and gives that round. Its place is free after `free`, and
// its last factor is there after `factorReady`. A round lasts as long as its longest sum, so terms that are
// ready early go into earlier rounds, a few at a time.
int addInRounds(Rounds& rounds, int out, int extra, int one, std::vector<LevelledTerm>& terms, int free,
                int factorReady)
{
    constexpr std::size_t few = 8;
    std::ranges::stable_sort(terms, std::greater(), &LevelledTerm::ready);
    const int last = std::max({free, factorReady, terms.empty() ? 0 : terms[0].ready}) + 1;
    std::vector<Rounds::Term> taken;
    auto next = terms.begin();
    for (int round = last; round == last || next != terms.end(); --round) {
        taken.clear();
        for (; next != terms.end() && (taken.size() < few || std::max(next->ready, free) + 1 == round);
             ++next)
            taken.push_back(next->term);
        rounds.add(round, out, round == last ? extra : one, taken);
    }
    return last;
}

// Entry (i, j) of the factors is A's less the sum of L(i, k) U(k, j), and in L that is over pivot j.
int addFactorisation(const BatchPlan& plan, BatchLevels& levels)
{
    const Pattern& lower = plan.fill.lower;
    const Pattern& upper = plan.fill.upper;
    std::vector<int> ready(plan.oneSlot);
    std::vector<int> slots(plan.pattern.rows);                       // of the present row, by column
    std::vector<std::vector<LevelledTerm>> terms(plan.pattern.rows); // likewise
    int last = 0;
    const auto settle = [&](int j, int extra) {
        if (!terms[j].empty() || extra != plan.oneSlot)
            ready[slots[j]] = addInRounds(levels.rounds, slots[j], extra, plan.oneSlot, terms[j], 0,
                                          extra >= 0 && extra < plan.oneSlot ? ready[extra] : 0);
        terms[j].clear();
        last = std::max(last, ready[slots[j]]);
    };
    for (int i = 0; i < plan.pattern.rows; ++i) {
        slots[i] = plan.pivotSlot + i;
        for (int k = lower.starts[i]; k < lower.starts[i + 1]; ++k)
            slots[lower.indices[k]] = plan.lowerSlot + k;
        for (int k = upper.starts[i]; k < upper.starts[i + 1]; ++k)
            slots[upper.indices[k]] = plan.upperSlot + k;
        for (int k = plan.rows.starts[i]; k < plan.rows.starts[i + 1]; ++k)
            levels.sources[slots[plan.rows.columns[k]] - plan.lowerSlot] = plan.rows.places[k];

        for (int k = lower.starts[i]; k < lower.starts[i + 1]; ++k) {
            const int above = lower.indices[k];
            settle(above, plan.pivotSlot + above);
            for (int m = upper.starts[above]; m < upper.starts[above + 1]; ++m)
                terms[upper.indices[m]].push_back({std::max(ready[slots[above]], ready[plan.upperSlot + m]),
                                                   {slots[above], plan.upperSlot + m}});
        }
        settle(i, BatchLevels::pivot);
        for (int k = upper.starts[i]; k < upper.starts[i + 1]; ++k)
            settle(upper.indices[k], plan.oneSlot);
    }
    return last;
}

// An unknown is written twice, and the second time must wait for all that read the first.
int addSolve(const BatchPlan& plan, Rounds& rounds, int before)
{
    std::vector<int> written(plan.pattern.rows, before);
    std::vector<int> read(written);
    std::vector<LevelledTerm> terms;
    int last = before;
    for (std::size_t step = 0; step < plan.targets.size(); ++step) {
        terms.clear();
        for (int k = plan.steps.starts[step]; k < plan.steps.starts[step + 1]; ++k)
            terms.push_back({written[plan.steps.columns[k]], {plan.steps.places[k], plan.steps.columns[k]}});
        const int target = plan.targets[step];
        written[target] = addInRounds(rounds, target, plan.factors[step], plan.oneSlot, terms,
                                      std::max(written[target], read[target]), 0);
        for (const LevelledTerm& each : terms)
            read[each.term.right] = std::max(read[each.term.right], written[target]);
        last = std::max(last, written[target]);
    }
    return last;
}

} // namespace

BatchLevels::BatchLevels(const BatchPlan& plan) : sources(plan.oneSlot - plan.lowerSlot, -1)
{
    firstOfSolve = addFactorisation(plan, *this) + 1;
    end = addSolve(plan, rounds, firstOfSolve - 1) + 1;
}

} // namespace tessera::sparse
