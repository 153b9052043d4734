#include "core/script/loops/loop_compiler.h"

#include "core/array/graph/trace.h"
#include "core/base/error.h"
#include "core/base/host.h"
#include "core/device/disk_cache.h"
#include "core/device/offload.h"
#include "core/device/pace.h"
#include "core/script/loops/translator.h"

#include <bit>
#include <memory>

namespace tessera::array {
namespace {

constexpr int mostRefusals = 4;

// A while loop is taken to have as many steps ahead as behind.
double stepsAhead(const Items* items, const LoopCompiler::Turns& turns)
{
    return static_cast<double>(items ? items->count - turns.done : turns.done + 1);
}

// Each pass may find wider forms for the variables, and the last finds none.
std::unique_ptr<loops::Translator> translated(const loops::Surroundings& around, const lang::Statement& loop,
                                              const Items* items)
{
    constexpr int mostPasses = 8;
    loops::Forms forms;
    for (int pass = 0; pass < mostPasses; ++pass)
        if (auto translator = std::make_unique<loops::Translator>(around, loop, items, forms);
            !translator->hasWidened())
            return translator;
    throw nest::Unsuited();
}

// Whether `auto` has a GPU on which the steps would be done sooner than by this kernel at its best.
bool suitsACard(const nest::Nest& nest, double steps)
{
    constexpr double rateOfACore = 1e10;
    const Engine& engine = *nest.engine();
    Offload* const offload = engine.offload();
    if (!offload)
        return false;
    const auto [operations, work] = nest.loadOfAStep();
    const Demand demand{.precision = nest.kernel().uses(Type::F64) ? Type::F64 : Type::F32,
                        .operations = work * steps,
                        .bytes = work * sizeof(double),
                        .latency = secondsToLaunch * operations * steps,
                        .compiling = 0.5};
    return offload->findsACard(demand, demand.operations / (rateOfACore * threadCount(engine.threads())));
}

// Gives the nest's counter, or nothing if it took no step. It works on copies, so after a fault it can run
// again, up to the step that the evaluator must take.
std::optional<std::int64_t> runAsFarAsItGoes(nest::Nest& nest, std::int64_t first, std::int64_t last)
try {
    const nest::Nest::Outcome outcome = nest.run(first, last);
    if (!outcome.faulted)
        return outcome.counter;
    return outcome.counter > first ? runAsFarAsItGoes(nest, first, outcome.counter) : std::nullopt;
} catch (
    const LimitError&) { // each array has room for the most that it could hold, which the steps may not need
    return std::nullopt;
}

} // namespace

// A loop whose kernel has changed from run to run is likely to need yet another.
bool LoopCompiler::repaysCompiling(const Record& record, double steps)
{
    constexpr double effortOfCompiling = 1500; // operations of the evaluator
    const auto kernels = static_cast<double>(std::max<std::size_t>(record.kernels.size(), 1));
    return *record.effortOfAStep * steps >= effortOfCompiling * kernels;
}

void LoopCompiler::advance(const lang::Statement& loop, const Items* items, Scope& scope, Turns& turns)
{
    if (turns.givenUp || turns.done < turns.due)
        return;
    turns.givenUp = array::isTransforming() || !Engine::current()->device().info().sharesHostMemory;
    if (turns.givenUp)
        return;

    // The steps of a loop that was too short may have grown since, so it gets another look from time to time.
    Record& record = records_[&loop];
    if (turns.done == 0 && std::has_single_bit(++record.runs))
        record.effortOfAStep.reset();
    if (record.refusals < mostRefusals &&
        (!record.effortOfAStep || repaysCompiling(record, stepsAhead(items, turns))))
        attempt(loop, items, scope, turns, record);

    const bool tooShort = items && record.effortOfAStep && !repaysCompiling(record, stepsAhead(items, turns));
    turns.givenUp |= tooShort || record.refusals >= mostRefusals;
    turns.due = turns.done + turns.pause;
    turns.pause *= 2;
}

void LoopCompiler::attempt(const lang::Statement& loop, const Items* items, Scope& scope, Turns& turns,
                           Record& record)
{
    if (!liveness_)
        liveness_.emplace(script_);
    const auto mayFix = [&](const std::string& name, const Array& x) {
        if (!x.node().weak || isInexact(x.dtype()) || !knownNumber(x))
            return false;
        std::optional<std::int64_t>& earlier = record.integers.try_emplace(name, x.integer()).first->second;
        if (earlier != x.integer())
            earlier.reset();
        return earlier.has_value();
    };
    const loops::Surroundings around{source_, *liveness_, scope, lookUp_, literal_, mayFix};

    const Stopwatch watch;
    std::unique_ptr<loops::Translator> translator;
    try {
        translator = translated(around, loop, items);
    } catch (const nest::Unsuited& unsuited) {
        record.refusals += unsuited.forNow ? 1 : mostRefusals;
    } catch (const InputError&) { // which the evaluator reports if it gets there
        ++record.refusals;
    } catch (const LimitError&) {
        ++record.refusals;
    }
    Engine::current()->chargeCompiling(watch.seconds());
    if (!translator)
        return;

    nest::Nest& nest = translator->nest();
    record.refusals = 0;
    record.effortOfAStep = nest.effortOfAStep();
    if (!repaysCompiling(record, stepsAhead(items, turns)))
        return;
    turns.givenUp = nest.readsTracedArrays();
    if (turns.givenUp)
        return;
    turns.forACard = turns.traces > 0 && suitsACard(nest, stepsAhead(items, turns));
    turns.traces = turns.forACard ? turns.traces - 1 : 0;
    if (turns.forACard)
        return;
    record.kernels.insert(digest(nest.kernel().serialize()));

    const std::optional<std::int64_t> reached =
        runAsFarAsItGoes(nest, turns.done, items ? items->count : INT64_MAX);
    if (!reached)
        return;
    translator->handOver();
    turns.ended = *reached < 0;
    if (repaysCompiling(record, static_cast<double>(*reached - turns.done)))
        turns.pause = 1;
    turns.done = std::max(turns.done, *reached);
}

} // namespace tessera::array
