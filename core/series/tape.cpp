#include "core/series/tape.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"

#include <algorithm>
#include <set>

namespace tessera::series {
namespace {

using kernel::Value;

// Whether the first product can simply overwrite the block, with no clearing first.
bool leads(const Tape::Step& step)
{
    if (step.entrywise)
        return step.entrywise == Routine::Kind::ScaleEach;
    return step.initial < 0 && !step.products.empty() && step.products[0].left.degree == 0;
}

template <class Visit>
void forEachSource(const Tape::Step& step, Visit visit)
{
    for (const Tape::Product& product : step.products) {
        if (product.left.block >= 0)
            visit(product.left.block);
        visit(product.right.block);
    }
}

} // namespace

int Tape::newBlock(int degree, std::int64_t offset)
{
    const int id = static_cast<int>(blocks_.size());
    blocks_.push_back({.degree = degree, .offset = offset, .needed = offset >= 0, .home = id});
    return id;
}

int Tape::spill(int degree, std::vector<Scalar> values)
{
    const int block = newBlock(degree);
    blocks_[block].born = segments_.back().begin;
    segments_.back().spills.push_back({block, std::move(values)});
    return block;
}

void Tape::record(Step step)
{
    // Scaling or copying first saves clearing the block, and can often be done in place.
    const auto rank = [](const Product& product) {
        return product.unit ? 0 : product.left.degree == 0 ? 1 : 2;
    };
    std::stable_sort(step.products.begin(), step.products.end(),
                     [&](const Product& a, const Product& b) { return rank(a) < rank(b); });
    if (blocks_[step.block].born < 0)
        blocks_[step.block].born = static_cast<int>(steps_.size());
    steps_.push_back(std::move(step));
}

void Tape::flush()
{
    Segment& open = segments_.back();
    open.end = static_cast<int>(steps_.size());
    if (open.begin == open.end)
        return;
    open.place = scalars_.builder().reserve();
    segments_.push_back({{}, open.end, open.end, {}});
}

void Tape::beginLoop()
{
    flush();
    openLoops_.push_back(loops_.size());
    loops_.emplace_back(steps_.size(), 0);
}

void Tape::endLoop()
{
    flush();
    loops_[openLoops_.back()].second = static_cast<int>(steps_.size());
    openLoops_.pop_back();
}

void Tape::markNeeded()
{
    // A loop's steps can feed earlier ones, so this repeats until nothing changes.
    for (bool changed = true; std::exchange(changed, false);)
        for (std::size_t time = steps_.size(); time-- > 0;)
            if (blocks_[steps_[time].block].needed)
                forEachSource(steps_[time],
                              [&](int block) { changed |= !std::exchange(blocks_[block].needed, true); });
}

void Tape::findLifetimes()
{
    const bool byLevels = scalars_.builder().team() > 1;
    for (int time = 0, together = 0; time < std::ssize(steps_); ++time) {
        // The last step that may run at the same time.
        together = std::max(together, time);
        while (byLevels && together + 1 < std::ssize(steps_) &&
               steps_[together + 1].level == steps_[time].level)
            ++together;
        if (!blocks_[steps_[time].block].needed)
            continue;
        const auto use = [&](int id) {
            Block& block = blocks_[id];
            block.dies = std::max(block.dies, together);
            for (const auto& [begin, end] : loops_)
                if (block.born < begin && begin <= time && time < end)
                    block.dies = std::max(block.dies, end);
        };
        forEachSource(steps_[time], use);
        use(steps_[time].block);
    }
}

void Tape::reuseInPlace()
{
    for (int time = 0; time < std::ssize(steps_); ++time) {
        const Step& step = steps_[time];
        Block& target = blocks_[step.block];
        if (!target.needed || target.born != time || !leads(step))
            continue;
        const int source = step.products[0].right.block;
        int uses = 0;
        forEachSource(step, [&](int block) { uses += block == source; });
        Block& home = blocks_[blocks_[source].home];
        if (uses > 1 || blocks_[source].dies != time || home.offset >= 0)
            continue;
        target.home = home.home;
        home.dies = target.dies;
        home.offset = target.offset;
    }
}

void Tape::place()
{
    std::vector<int> homes;
    for (int id = 0; id < std::ssize(blocks_); ++id)
        if (blocks_[id].needed && blocks_[id].home == id && blocks_[id].offset < 0)
            homes.push_back(id);
    std::stable_sort(homes.begin(), homes.end(),
                     [&](int a, int b) { return blocks_[a].born < blocks_[b].born; });

    std::multimap<int, int> live;                   // by the time that they die
    std::map<int, std::vector<std::int64_t>> spare; // by size; the last one freed is still in cache
    for (const int id : homes) {
        for (; !live.empty() && live.begin()->first < blocks_[id].born; live.erase(live.begin()))
            spare[sizeOf(live.begin()->second)].push_back(blocks_[live.begin()->second].offset);
        std::vector<std::int64_t>& fitting = spare[sizeOf(id)];
        if (fitting.empty())
            fitting.push_back(scalars_.builder().allocateScratch(sizeOf(id)));
        blocks_[id].offset = fitting.back();
        fitting.pop_back();
        live.emplace(blocks_[id].dies, id);
        if (std::cmp_greater(blocks_[id].offset, limits::workingValues))
            throw LimitError("each simplex would hold more than the limit of " +
                                 counted(limits::workingValues, "number"),
                             "Lower the order.");
    }
}

void Tape::forEachCall(const Segment& segment, std::size_t limit,
                       const std::function<void(const Call&)>& visit) const
{
    using Kind = Routine::Kind;
    for (int time = segment.begin; time < segment.end; ++time) {
        const Step& step = steps_[time];
        if (!blocks_[step.block].needed)
            continue;
        const int out = offsetOf(step.block);
        if (!leads(step))
            cut({{Kind::Fill, true, variables_, 0, blocks_[step.block].degree},
                 out,
                 step.initial < 0 ? zeros_ : step.initial},
                {}, {}, limit, visit);
        for (const Product& product : step.products) {
            const auto& [left, right, unit] = product;
            const bool first = &product == step.products.data() && leads(step);
            if (first && unit && offsetOf(right.block) == out)
                continue;
            const Kind kind = step.entrywise.value_or(first ? Kind::Assign : Kind::Accumulate);
            cut({{kind, left.block < 0, variables_, left.degree, right.degree},
                 out,
                 left.block < 0 ? left.table : offsetOf(left.block),
                 offsetOf(right.block)},
                *left.support, *right.support, limit, visit);
        }
    }
}

// The longest routines whose code, all together, stays within the budget.
std::size_t Tape::chooseLimit(const CodeBudget& budget) const
{
    constexpr std::size_t shortest = 16;
    for (std::size_t limit = budget.block; limit > shortest; limit = limit * 2 / 3) {
        std::size_t cost = 0;
        for (const Segment& segment : segments_) {
            std::set<Routine> routines;
            Segment step;
            for (step.begin = segment.begin;
                 step.begin < segment.end && std::cmp_less_equal(cost, budget.blocks); ++step.begin) {
                step.end = step.begin + 1;
                forEachCall(step, limit, [&](const Call& call) {
                    cost += routines.insert(call.routine).second ? call.routine.cost() : 0;
                });
            }
        }
        if (std::cmp_less_equal(cost, budget.blocks))
            return limit;
    }
    return shortest;
}

void Tape::emitSpill(const Spill& spill)
{
    constexpr int worthALoop = 16;
    kernel::Builder& b = scalars_.builder();
    const int offset = offsetOf(spill.block);
    const bool cleared = std::count_if(spill.values.begin(), spill.values.end(),
                                       [](const Scalar& x) { return x.is(0); }) > worthALoop;
    if (cleared)
        b.share(b.i32(std::ssize(spill.values)),
                [&](Value k) { b.storeScratch(k, offset, scalars_.value(0)); });
    for (int k = 0; k < std::ssize(spill.values); ++k)
        if (!cleared || !spill.values[k].is(0))
            b.storeScratch(b.i32(0), offset + k, scalars_.value(spill.values[k]));
}

void Tape::emitCalls(const Segment& segment, std::size_t limit, kernel::BufferId table,
                     std::vector<std::int32_t>& rows)
{
    constexpr int rowWidth = 4;
    const std::int64_t first = std::ssize(rows);
    std::vector<Routine> routines;
    std::map<Routine, int> numbers;
    forEachCall(segment, limit, [&](const Call& call) {
        const auto [entry, isNew] = numbers.try_emplace(call.routine, routines.size());
        if (isNew)
            routines.push_back(call.routine);
        rows.insert(rows.end(), {entry->second, call.out, call.left, call.right});
    });
    if (routines.empty())
        return;

    kernel::Builder& b = scalars_.builder();
    b.repeat(b.i32((std::ssize(rows) - first) / rowWidth), [&](Value index) {
        const Value row = b.mul(index, b.i32(rowWidth));
        const auto field = [&](int k) { return b.load(table, row, first + k); };
        const Value out = field(1);
        const Value left = field(2);
        const Value right = field(3);
        b.switchOn(field(0), static_cast<int>(routines.size()),
                   [&](int k) { emit(routines[k], scalars_, out, left, right); });
    });
}

void Tape::writeSegments(const std::function<void(const Segment&)>& writeSteps)
{
    for (const Segment& segment : segments_)
        scalars_.builder().fill(segment.place, [&] {
            for (const Spill& spill : segment.spills)
                if (blocks_[spill.block].needed)
                    emitSpill(spill);
            writeSteps(segment);
        });
}

void Tape::finish(const CodeBudget& budget)
{
    flush();
    segments_.pop_back();
    if (segments_.empty())
        return;
    kernel::Builder& b = scalars_.builder();
    markNeeded();
    if (b.team() > 1)
        sortByLevels();
    findLifetimes();
    if (b.team() == 1)
        reuseInPlace();
    place();
    const auto largest = std::max_element(blocks_.begin(), blocks_.end(),
                                          [](const Block& x, const Block& y) { return x.degree < y.degree; });
    zeros_ = scalars_.tabulate(std::vector<DoubleDouble>(partSize(variables_, largest->degree)));

    if (b.team() > 1)
        return writeForTeam();
    const std::size_t limit = chooseLimit(budget);
    const kernel::BufferId table = b.table("calls", Type::I32);
    std::vector<std::int32_t> rows;
    writeSegments([&](const Segment& segment) { emitCalls(segment, limit, table, rows); });
    b.fillTable<std::int32_t>(table, rows);
}

} // namespace tessera::series
