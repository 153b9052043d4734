// The tape for a team. Each coefficient of a step's block is one sum of kernel::Rounds, whose `extra` says
// where the table has its first value. The terms before its `split` have their left factor in the table too.

#include "core/series/tape.h"

#include <algorithm>

namespace tessera::series {
namespace {

using kernel::Number;
using kernel::Rounds;

// In place of a first value: the sum takes the sizes of its terms.
constexpr int sumOfSizes = -1;
constexpr int largestSize = -2;

bool isMeasure(const Tape::Step& step)
{
    return step.entrywise && Routine{*step.entrywise}.measures();
}

// The latest levels that have read and written a place.
struct Touches {
    int read = 0;
    int written = 0;
};

void writeSum(const Rounds::Sum& sum, Scalars& s, bool hasMeasures)
{
    using List = kernel::Numbers::List;
    kernel::Builder& b = s.builder();
    const kernel::Numbers n(b, s.real());
    const auto tabled = [&](Number at) { return n.of(b.load(s.table(), at)); };
    const Number none = n.index(0);
    const Number measures = sum.extra < 0;

    List total{hasMeasures ? select(measures, n.real(0), tabled(larger(sum.extra, none)))
                           : tabled(sum.extra)};
    const Number products = hasMeasures ? select(measures, none, sum.split) : sum.split;
    total = sum.fold(none, products, total, [&](Number left, Number right, const List& sofar) {
        return List{fma(tabled(left), n.get(0, right), sofar[0])};
    });
    total = sum.fold(sum.split, sum.count, total, [&](Number left, Number right, const List& sofar) {
        return List{fma(n.get(0, left), n.get(0, right), sofar[0])};
    });
    if (hasMeasures)
        total = sum.fold(products, sum.split, total, [&](Number left, Number right, const List& sofar) {
            const Number size = tabled(left) * abs(n.get(0, right));
            const Number most = n.of(s.value(s.larger(Scalars::varying(sofar[0]), Scalars::varying(size))));
            return List{select(equals(sum.extra, sumOfSizes), sofar[0] + size, most)};
        });
    n.set(0, sum.out, total[0]);
}

} // namespace

// A step goes to the first level after all that it must follow. Blocks with a fixed place may overlap, so
// those are followed number by number. Levels rise from segment to segment, with one between for
// addMeasure().
void Tape::sortByLevels()
{
    std::vector<Touches> ofBlocks(blocks_.size());
    std::vector<Touches> ofPlaces(scalars_.builder().allocateScratch(0));
    const auto touchesOf = [&](int block) {
        const std::int64_t offset = blocks_[block].offset;
        return offset < 0 ? std::span(ofBlocks).subspan(block, 1)
                          : std::span(ofPlaces).subspan(offset, sizeOf(block));
    };
    int floor = 0;
    for (const Segment& segment : segments_) {
        const std::span steps = std::span(steps_).subspan(segment.begin, segment.end - segment.begin);
        for (Step& step : steps) {
            std::vector<int> sources;
            for (const Product& product : step.products)
                for (const int block : {product.left.block, product.right.block})
                    if (block >= 0)
                        sources.push_back(block);
            int after = floor;
            for (const int block : sources)
                for (const Touches& touches : touchesOf(block))
                    after = std::max(after, touches.written);
            for (const Touches& touches : touchesOf(step.block))
                after = std::max({after, touches.read, touches.written});
            step.level = after + 1;
            for (const int block : sources)
                for (Touches& touches : touchesOf(block))
                    touches.read = std::max(touches.read, step.level);
            for (Touches& touches : touchesOf(step.block))
                touches.written = step.level;
        }
        std::ranges::stable_sort(steps, {}, &Step::level);
        floor = steps.back().level + 1;
    }

    for (Block& block : blocks_)
        block.born = -1;
    for (const Segment& segment : segments_) {
        for (const Spill& spill : segment.spills)
            blocks_[spill.block].born = segment.begin;
        for (int time = segment.begin; time < segment.end; ++time)
            if (int& born = blocks_[steps_[time].block].born; born < 0)
                born = time;
    }
}

// A long part is measured in pieces, which the next round joins.
void Tape::addMeasure(const Step& step, Rounds& rounds)
{
    constexpr int piece = 48;
    const Product& product = step.products[0];
    const bool adds = step.entrywise == Routine::Kind::AddSizes;
    const int kind = adds ? sumOfSizes : largestSize;
    const int one = scalars_.placeOf(1);
    const int size = sizeOf(product.right.block);
    std::vector<Rounds::Term> pieces;
    for (int first = 0; first < size; first += piece) {
        std::vector<Rounds::Term> terms;
        for (int k = first; k < std::min(size, first + piece); ++k)
            terms.push_back({adds ? one : product.left.table + k, offsetOf(product.right.block) + k});
        const int out =
            size <= piece ? offsetOf(step.block) : static_cast<int>(scalars_.builder().allocateScratch(1));
        rounds.add(step.level, out, kind, terms, static_cast<int>(terms.size()));
        pieces.push_back({one, out});
    }
    if (size > piece)
        rounds.add(step.level + 1, offsetOf(step.block), kind, pieces, static_cast<int>(pieces.size()));
}

void Tape::addToRounds(const Step& step, Rounds& rounds)
{
    if (isMeasure(step))
        return addMeasure(step, rounds);
    std::vector<std::vector<Rounds::Term>> terms(sizeOf(step.block));
    const auto addTerms = [&](bool inTable) {
        for (const auto& [left, right, unit] : step.products) {
            if ((left.block < 0) != inTable)
                continue;
            const int leftAt = inTable ? left.table : offsetOf(left.block);
            const int rightAt = offsetOf(right.block);
            const auto add = [&](int o, int i, int j) { terms[o].push_back({leftAt + i, rightAt + j}); };
            for (int k = 0; step.entrywise && k < std::ssize(terms); ++k)
                add(k, k, k);
            if (!step.entrywise)
                forEachTerm(PartProduct{variables_, left.degree, right.degree}.simplified(), *left.support,
                            *right.support, add);
        }
    };
    addTerms(true);
    std::vector<int> splits(terms.size());
    std::ranges::transform(terms, splits.begin(),
                           [](const auto& own) { return static_cast<int>(own.size()); });
    addTerms(false);
    for (int k = 0; k < std::ssize(terms); ++k)
        rounds.add(step.level, offsetOf(step.block) + k, step.initial < 0 ? zeros_ : step.initial + k,
                   terms[k], splits[k]);
}

void Tape::writeForTeam()
{
    std::size_t terms = 0;
    for (const Step& step : steps_)
        for (const auto& [left, right, unit] : step.products)
            terms += static_cast<std::size_t>(left.support->count(0, partSize(variables_, left.degree))) *
                     right.support->count(0, partSize(variables_, right.degree));
    if (terms > Rounds::mostTerms)
        throw TooLongForATeam();

    Rounds rounds;
    for (const Step& step : steps_)
        if (blocks_[step.block].needed)
            addToRounds(step, rounds);
    rounds.tabulate(scalars_.builder());
    writeSegments([&](const Segment& segment) {
        const std::span steps = std::span(steps_).subspan(segment.begin, segment.end - segment.begin);
        const bool hasMeasures = std::ranges::any_of(steps, isMeasure);
        rounds.run(steps.front().level, steps.back().level + 2,
                   [&](const Rounds::Sum& sum) { writeSum(sum, scalars_, hasMeasures); });
    });
}

} // namespace tessera::series
