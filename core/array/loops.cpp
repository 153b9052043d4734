#include "core/array/loops.h"

#include "core/array/trace.h"

namespace tessera::array {
namespace {

constexpr double plainIntegerBound = 0x1p52;

bool isPlainInteger(const Array& x)
{
    return x.node().weak && x.dtype() == DType::I64;
}

// The variables of one shape, and all that they depend on, as one loop. The recording's inputs are the
// index and then every variable, and its results the next values of `carried` and then of `others`.
struct FusedLoop {
    Recording body;
    std::vector<int> carried; // each step reads these
    std::vector<int> others;
    std::vector<Array> kinds; // each result, for its type and shape

    // The operands are the count, the first index, its step, the carried variables and the captures.
    Elements emit(Emitter& emitter, std::span<const Element> operands) const
    {
        const std::span<const Element> captures = operands.last(body.captures.size());
        Elements initial(operands.begin() + 3, operands.end() - std::ssize(captures));
        for (std::size_t k = carried.size(); k < kinds.size(); ++k)
            initial.push_back(constant(emitter.builder(), kinds[k].dtype(), 0));
        const auto advance = [&](Element step, const Elements& state) {
            Elements values(body.inputsUsed.size(), operands[1] + step * operands[2]);
            for (std::size_t k = 0; k < carried.size(); ++k)
                values[1 + carried[k]] = state[k];
            values.insert(values.end(), captures.begin(), captures.end());
            return body.run(emitter, std::move(values));
        };
        const auto plainly = [&](Element step, const Elements& state) {
            return Emitter::Iteration{advance(step, state)};
        };
        if (body.inputsUsed[0])
            return emitter.loop(operands[0], initial, plainly);

        const int steps = stepsBetweenLooks();
        const Element rounds = operands[0] / steps;
        if (steps > 1)
            initial = emitter.loop(operands[0] - rounds * steps, initial, plainly);
        return emitter.loop(rounds, initial, [&](Element round, Elements state) {
            for (int k = 1; k < steps; ++k)
                state = advance(round, state);
            const Elements next = advance(round, state);
            Element same = constant(emitter.builder(), DType::Bool, 1);
            for (std::size_t k = 0; k < carried.size(); ++k)
                same = same & isIdentical(state[k], next[k]);
            return Emitter::Iteration{next, call(kernel::Op::Any, ~same)};
        });
    }

    // Looking for a change takes a good part of a short step's time.
    int stepsBetweenLooks() const { return body.effort.weight <= 24 && !body.inputsUsed[0] ? 3 : 1; }
};

class Fuser {
public:
    Fuser(const lang::Range& steps, const LoopState& state) : steps_(steps), state_(state) {}

    Fusing trace(const std::function<LoopState(const Array&, const LoopState&)>& body)
    {
        const double last = static_cast<double>(steps_[steps_.count - 1]);
        const Array index = trace_.placeholder(
            DType::I64, {}, true, std::max(std::fabs(static_cast<double>(steps_.start)), std::fabs(last)));
        LoopState placeholders;
        for (const std::optional<Array>& x : state_) {
            const Array like = x.value_or(Array());
            const Array standIn =
                trace_.placeholder(like.dtype(), like.shape(), like.node().weak, plainIntegerBound);
            placeholders.push_back(x ? std::optional(standIn) : std::nullopt);
        }
        next_ = body(index, placeholders);

        std::vector<Array> all;
        for (const std::optional<Array>& x : next_)
            if (x)
                all.push_back(*x);
        const Recording whole = trace_.record(all);
        for (std::size_t k = 0; k < state_.size(); ++k)
            if (const Fusing verdict = whole.inputsUsed[1 + k] ? canCarry(k) : Fusing::Done;
                verdict != Fusing::Done)
                return verdict;
        if (isForTheHost(whole))
            return Fusing::Never;
        cost_ = whole.effort.cost;
        group(whole);
        return Fusing::Done;
    }

    // A launch cannot be cancelled, so a long loop goes in stretches.
    LoopState run() const
    {
        constexpr double operationsInAStretch = 1e6;
        const auto stretch = static_cast<std::int64_t>(operationsInAStretch / cost_) + 1;
        LoopState state = state_;
        for (std::int64_t done = 0; done < steps_.count; done += stretch) {
            if (done > 0)
                evaluate(carriedIn(state));
            state = advanced(state, done, std::min(stretch, steps_.count - done));
        }
        return state;
    }

private:
    Fusing canCarry(std::size_t k) const
    {
        const Node& before = state_[k]->node();
        const Node& after = next_[k]->node();
        if (before.dtype != after.dtype || before.shape != after.shape || before.weak != after.weak)
            return Fusing::NotYet;
        // A kernel's integers wrap around, which a plain one must not.
        const double growth =
            std::max(0.0, after.bound - plainIntegerBound) * static_cast<double>(steps_.count);
        return isPlainInteger(*state_[k]) && before.bound + growth > plainIntegerBound ? Fusing::NotYet
                                                                                       : Fusing::Done;
    }

    // The host does a few steps on single numbers sooner than a kernel compiles.
    bool isForTheHost(const Recording& whole) const
    {
        constexpr std::int64_t few = 2000;
        const auto isNumber = [](const Array& x) { return x.node().definition()->as<Scalar>() != nullptr; };
        for (std::size_t k = 0; k < state_.size(); ++k)
            if (whole.inputsUsed[1 + k] && !isNumber(*state_[k]))
                return false;
        return steps_.count < few && std::all_of(whole.captures.begin(), whole.captures.end(), isNumber) &&
               std::none_of(next_.begin(), next_.end(), [](const auto& x) { return x && x->rank() > 0; });
    }

    void group(const Recording& whole)
    {
        std::map<Shape, std::vector<int>> byShape;
        for (int k = 0; k < std::ssize(next_); ++k)
            if (next_[k] && (trace_.touches(*next_[k]) || whole.inputsUsed[1 + k]))
                byShape[next_[k]->shape()].push_back(k);
        for (const auto& [shape, wanted] : byShape)
            loops_.emplace_back(shape, std::make_shared<FusedLoop>(loopFor(wanted)));
    }

    FusedLoop loopFor(const std::vector<int>& wanted) const
    {
        FusedLoop loop;
        for (;;) {
            loop.others = wanted;
            std::erase_if(loop.others,
                          [&](int k) { return std::count(loop.carried.begin(), loop.carried.end(), k) > 0; });
            loop.kinds.clear();
            for (const auto* list : {&loop.carried, &loop.others})
                for (const int k : *list)
                    loop.kinds.push_back(*next_[k]);
            loop.body = trace_.record(loop.kinds);
            std::vector<int> read;
            for (int k = 0; k < std::ssize(state_); ++k)
                if (loop.body.inputsUsed[1 + k])
                    read.push_back(k);
            if (read == loop.carried)
                return loop;
            loop.carried = std::move(read);
        }
    }

    std::vector<Array> carriedIn(const LoopState& state) const
    {
        std::vector<Array> arrays;
        for (const auto& entry : loops_)
            for (const int k : entry.second->carried)
                arrays.push_back(*state[k]);
        return arrays;
    }

    LoopState advanced(const LoopState& state, std::int64_t done, std::int64_t count) const
    {
        LoopState result = next_;
        for (const auto& [shape, shared] : loops_) {
            const FusedLoop& loop = *shared;
            std::vector<Array> operands{count, steps_[done], steps_.step};
            for (const int k : loop.carried)
                operands.push_back(*state[k]);
            operands.insert(operands.end(), loop.body.captures.begin(), loop.body.captures.end());
            const Effort effort{loop.body.effort.weight * loop.stepsBetweenLooks(),
                                loop.body.effort.cost * static_cast<double>(count)};
            for (std::size_t k = 0; k < loop.kinds.size(); ++k) {
                const Node& kind = loop.kinds[k].node();
                if (kind.shape != shape)
                    continue;
                const auto function = [k, owner = shared](Emitter& emitter, std::span<const Element> e) {
                    return emitter.once(owner.get(), e, [&] { return owner->emit(emitter, e); })[k];
                };
                const Array x = mapped(kind.dtype, shape, operands, effort, function);
                x.node().weak = kind.weak;
                x.node().bound = kind.bound;
                result[k < loop.carried.size() ? loop.carried[k] : loop.others[k - loop.carried.size()]] = x;
            }
        }
        return result;
    }

    lang::Range steps_;
    const LoopState& state_;
    Trace trace_;
    LoopState next_;
    double cost_ = 1;
    std::vector<std::pair<Shape, std::shared_ptr<const FusedLoop>>> loops_;
};

} // namespace

Fusing fuseLoop(const lang::Range& steps, LoopState& state,
                const std::function<LoopState(const Array&, const LoopState&)>& body)
{
    const std::shared_ptr<Engine> engine = Engine::current();
    const auto needsF64 = [](const std::optional<Array>& x) { return x && partOf(x->dtype()) == Type::F64; };
    if (!engine->device().info().supportsF64 && std::any_of(state.begin(), state.end(), needsF64))
        return Fusing::Never;
    // A real step meets the error again, unless it was the fault of a placeholder. That for a plain integer
    // may be too large, and a variable that starts as 0 is seldom one for long.
    const auto isInteger = [](const std::optional<Array>& x) { return x && isPlainInteger(*x); };
    const Fusing failure =
        std::any_of(state.begin(), state.end(), isInteger) ? Fusing::NotYet : Fusing::Never;
    const std::int64_t draws = engine->unseededDraws();
    Fuser fuser(steps, state);
    Fusing verdict{};
    try {
        verdict = fuser.trace(body);
    } catch (const InputError&) {
        verdict = failure;
    } catch (const lang::ScriptError&) {
        verdict = failure;
    }
    if (engine->unseededDraws() != draws) // each step is to have numbers of its own
        return Fusing::Never;
    if (verdict == Fusing::Done)
        state = fuser.run();
    return verdict;
}

void driveLoop(const lang::Range& steps, const std::function<Fusing(const lang::Range&)>& fuse,
               const std::function<void(std::int64_t, bool)>& step)
{
    constexpr std::int64_t mostTries = 4;
    constexpr std::int64_t fewestSteps = 3; // fewer stay one lazy expression
    Fusing verdict = Fusing::NotYet;
    for (std::int64_t k = 0; k < steps.count; ++k) {
        if (verdict == Fusing::NotYet && steps.count - k >= fewestSteps)
            verdict = k < mostTries ? fuse({steps[k], steps.step, steps.count - k}) : Fusing::Never;
        if (verdict == Fusing::Done)
            return;
        step(steps[k], verdict == Fusing::Never);
    }
}

void settle(std::vector<Array> arrays)
{
    std::erase_if(arrays, [](const Array& x) { return x.node().trace != 0; });
    evaluate(std::move(arrays));
}

std::vector<Array>
iterate(std::int64_t count, std::vector<Array> state,
        const std::function<std::vector<Array>(const Array&, const std::vector<Array>&)>& body)
{
    const Use use(engineOf(state));
    const auto checked = [&](const Array& index, const std::vector<Array>& before) {
        std::vector<Array> after = body(index, before);
        if (after.size() != before.size())
            throw InputError("a loop's body must return one array for each that it gets");
        return after;
    };
    const auto plain = [](const LoopState& variables) {
        std::vector<Array> arrays;
        arrays.reserve(variables.size());
        for (const std::optional<Array>& x : variables)
            arrays.push_back(*x);
        return arrays;
    };
    const auto fuse = [&](const lang::Range& steps) {
        LoopState variables(state.begin(), state.end());
        const Fusing verdict = fuseLoop(steps, variables, [&](const Array& index, const LoopState& before) {
            const std::vector<Array> after = checked(index, plain(before));
            return LoopState(after.begin(), after.end());
        });
        state = plain(variables);
        return verdict;
    };
    driveLoop({0, 1, count}, fuse, [&](std::int64_t index, bool settling) {
        state = checked(index, state);
        if (settling)
            settle(state);
    });
    return state;
}

} // namespace tessera::array
