#include "core/array/ops/loops.h"

#include "core/array/graph/trace.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/fused_loop.h"
#include "core/array/ops/loop_primitive.h"
#include "core/array/ops/views.h"

#include <cmath>

namespace tessera::array {
namespace {

constexpr double plainIntegerBound = 0x1p52;

bool isPlainInteger(const Array& x)
{
    return x.node().weak && x.dtype() == DType::I64;
}

bool canCarry(const Array& first, const Array& next, std::int64_t steps)
{
    const Node& before = first.node();
    const Node& after = next.node();
    if (before.dtype != after.dtype || before.shape != after.shape || before.weak != after.weak)
        return false;
    // A kernel's integers wrap around, which a plain one must not.
    const double growth = std::max(0.0, after.bound - plainIntegerBound) * static_cast<double>(steps);
    return !isPlainInteger(first) || before.bound + growth <= plainIntegerBound;
}

// A transform needs the loop as one operation. Otherwise that serves to replay its launches, if it has any.
bool repaysRecording(const lang::Range& steps, const Recording& body)
{
    constexpr std::int64_t fewestSteps = 16;
    return isTransforming() || (steps.count >= fewestSteps && !body.isElementwise());
}

using Advance = std::function<Arrays(const Array& index, const Arrays& variables)>;

Arrays inOneScan(const lang::Range& steps, const Arrays& variables, const Advance& advance)
{
    return scan({steps}, variables, {}, [&](const Array& index, const Arrays& before, const Arrays&) {
        return advance(index, before);
    });
}

// grad keeps the variables of each step. Where that would take much memory, a loop of n steps becomes two
// nested ones of about sqrt(n). It then keeps those of the outer steps, and runs each inner loop again on the
// way back.
Arrays inScans(const lang::Range& steps, Arrays variables, const Advance& advance)
{
    constexpr double mostKept = 16 << 20;
    double bytes = 0;
    for (const Array& x : variables)
        bytes += static_cast<double>(x.size()) * static_cast<double>(sizeOf(x.dtype()));
    const auto count = static_cast<double>(steps.count);
    const auto inner = static_cast<std::int64_t>(std::sqrt(count));
    if (!isTransforming() || isRecordingRoundings() || inner < 4 || bytes * count <= mostKept)
        return inOneScan(steps, variables, advance);

    const std::int64_t outer = steps.count / inner;
    variables = inOneScan(
        {steps.start, steps.step * inner, outer}, variables, [&](const Array& first, const Arrays& before) {
            return inOneScan({0, steps.step, inner}, before, [&](const Array& offset, const Arrays& own) {
                return advance(first + offset, own);
            });
        });
    const std::int64_t done = outer * inner;
    return done == steps.count ? variables
                               : inOneScan({steps[done], steps.step, steps.count - done}, variables, advance);
}

// The variables that a step does not read are made by the last one alone, so the loop need not carry them.
Arrays asOneOperation(const lang::Range& steps, const Recorded& body, Arrays state)
{
    const std::vector<bool> used = body.function->inputsUsed();
    std::vector<int> carried;
    for (int k = 0; k < std::ssize(state); ++k)
        if (used[1 + k])
            carried.push_back(k);
    const bool all = carried.size() == state.size();
    const auto withCarried = [&](const Array& index, const Arrays& values) {
        Arrays arguments{index};
        arguments.insert(arguments.end(), state.begin(), state.end());
        for (std::size_t k = 0; k < carried.size(); ++k)
            arguments[1 + carried[k]] = values[k];
        return body.inputs(std::move(arguments));
    };
    Arrays values;
    for (const int k : carried)
        values.push_back(state[k]);
    const Recording part = body.function->only(carried);
    values =
        inScans({steps.start, steps.step, steps.count - !all}, values,
                [&](const Array& index, const Arrays& before) { return part(withCarried(index, before)); });
    return all ? values : (*body.function)(withCarried(steps[steps.count - 1], values));
}

} // namespace

Fusing traceLoop(const lang::Range& steps, LoopState& state, const LoopBody& body)
{
    const std::shared_ptr<Engine> engine = Engine::current();
    const std::int64_t draws = engine->unseededDraws();
    const auto has = [&](const auto& holds) {
        return std::ranges::any_of(state, [&](const std::optional<Array>& x) { return x && holds(*x); });
    };
    const bool lacksF64 = !isTransforming() && !engine->device().info().supportsF64 &&
                          has([](const Array& x) { return partOf(x.dtype()) == Type::F64; });
    if (lacksF64 || has([](const Array& x) { return x.node().huge != nullptr; })) {
        state = body(steps.start, state);
        return lacksF64 ? Fusing::Never : Fusing::NotYet;
    }

    Arrays first;
    Recorded recorded;
    bool inAKernel = false;
    {
        Trace trace(Trace::Purpose::Loop);
        const double farthest =
            std::max(Array(steps.start).node().bound, Array(steps[steps.count - 1]).node().bound);
        const Array index = trace.placeholder({DType::I64, {}, true, farthest}, steps.start);
        LoopState placeholders;
        for (const std::optional<Array>& x : state) {
            ArrayType type = typeOf(first.emplace_back(x.value_or(Array())));
            type.bound = std::max(type.bound, plainIntegerBound);
            const Array standIn = trace.placeholder(std::move(type), first.back());
            placeholders.push_back(x ? std::optional(standIn) : std::nullopt);
        }
        const LoopState next = body(index, placeholders);

        // A plain integer's placeholder may have been too large, and a variable that starts as 0 is seldom
        // one for long. Each step is to have random numbers of its own.
        Fusing verdict = !trace.gaveUp()       ? Fusing::Done
                         : has(isPlainInteger) ? Fusing::NotYet
                                               : Fusing::Never;
        if (engine->unseededDraws() != draws)
            verdict = Fusing::Never;
        if (verdict == Fusing::Done) {
            Arrays results;
            for (const std::optional<Array>& x : next)
                results.push_back(x.value_or(Array()));
            recorded = trace.record(results);
            const std::vector<bool> used = recorded.function->inputsUsed();
            for (std::size_t k = 0; k < state.size(); ++k)
                if (used[1 + k] && !canCarry(first[k], results[k], steps.count))
                    verdict = Fusing::NotYet;
            inAKernel = !isTransforming() && isWorthFusing(steps, *recorded.function, recorded.inputs(first));
            if (verdict == Fusing::Done && !inAKernel && !repaysRecording(steps, *recorded.function))
                verdict = Fusing::Never;
        }
        state = next;
        if (verdict != Fusing::Done) {
            trace.giveUp();
            return verdict;
        }
    }
    const Arrays last = inAKernel ? fusedLoop(steps, *recorded.function, recorded.inputs(std::move(first)))
                                  : asOneOperation(steps, recorded, std::move(first));
    for (std::size_t k = 0; k < state.size(); ++k)
        if (state[k])
            state[k] = last[k];
    return Fusing::Done;
}

void driveLoop(const lang::Range& steps, const std::function<Fusing(const lang::Range&)>& trace,
               const std::function<void(std::int64_t)>& step, const std::function<void()>& settle)
{
    constexpr std::int64_t mostTries = 4;
    constexpr std::int64_t fewestSteps = 3; // fewer stay one lazy expression
    bool stepwise = false;
    for (std::int64_t k = 0; k < steps.count; ++k) {
        const bool many = steps.count - k >= fewestSteps;
        stepwise |= many && k >= mostTries;
        if (!many || stepwise) {
            step(steps[k]);
        } else {
            const Fusing verdict = trace({steps[k], steps.step, steps.count - k});
            if (verdict == Fusing::Done)
                return;
            stepwise = verdict == Fusing::Never;
        }
        if (stepwise)
            settle();
    }
}

Arrays iterate(std::int64_t count, Arrays state,
               const std::function<Arrays(const Array&, const Arrays&)>& body)
{
    const Use use(engineOf(state));
    const auto checked = [&](const Array& index, const Arrays& before) {
        Arrays after = body(index, before);
        if (after.size() != before.size())
            throw InputError("a loop's body must return one array for each that it gets");
        return after;
    };
    const auto plain = [](const LoopState& variables) {
        Arrays arrays;
        arrays.reserve(variables.size());
        for (const std::optional<Array>& x : variables)
            arrays.push_back(*x);
        return arrays;
    };
    const auto trace = [&](const lang::Range& steps) {
        LoopState variables(state.begin(), state.end());
        const Fusing verdict = traceLoop(steps, variables, [&](const Array& index, const LoopState& before) {
            const Arrays after = checked(index, plain(before));
            return LoopState(after.begin(), after.end());
        });
        state = plain(variables);
        return verdict;
    };
    driveLoop(
        {0, 1, count}, trace, [&](std::int64_t index) { state = checked(index, state); },
        [&] { evaluate(state); });
    return state;
}

Arrays repeatWhile(Arrays state, const ArrayFunction& body)
{
    const ArrayFunction step = [&](const Arrays& before) {
        Arrays after = body(before);
        for (std::size_t k = 0; k < after.size(); ++k)
            after[k] = asarray(where(before[0], after[k], before[k]));
        return after;
    };
    // A step never narrows a variable's type or shape, so they settle.
    for (bool changed = true; std::exchange(changed, false);) {
        std::ranges::transform(state, state.begin(), [](const Array& x) { return asarray(x); });
        const std::vector<ArrayType> types = traced(typesOf(state), step).function->resultTypes();
        for (std::size_t k = 0; k < state.size(); ++k) {
            changed |= types[k].dtype != state[k].dtype() || types[k].shape != state[k].shape();
            state[k] = broadcastTo(astype(state[k], types[k].dtype), types[k].shape);
        }
    }
    return scan({.steps = {0, 1, INT64_MAX}, .conditional = true}, state, {},
                [&](const Array&, const Arrays& before, const Arrays&) { return step(before); });
}

} // namespace tessera::array
