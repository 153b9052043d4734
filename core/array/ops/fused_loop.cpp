#include "core/array/ops/fused_loop.h"

#include "core/array/runtime/emitter.h"

#include <map>
#include <numeric>

namespace tessera::array {
namespace {

// The variables of one shape, and all that they depend on.
struct LoopGroup {
    Recording body;             // its results are the next values of `variables`
    std::vector<int> variables; // first those that each step reads
    std::size_t carried = 0;    // how many those are
    std::vector<int> shared;    // the other operands that it reads
    std::vector<ArrayType> types;
    bool usesIndex = false;

    LoopGroup(const Recording& whole, const std::vector<int>& wanted)
    {
        const int count = static_cast<int>(whole.results.size());
        std::vector<int> read;
        std::vector<bool> used;
        do {
            variables = read;
            carried = read.size();
            std::ranges::set_difference(wanted, read, std::back_inserter(variables));
            body = whole.only(variables);
            used = body.inputsUsed();
            read.clear();
            for (int k = 0; k < count; ++k)
                if (used[1 + k])
                    read.push_back(k);
        } while (read.size() != carried);
        for (int k = count; k + 1 < std::ssize(used); ++k)
            if (used[1 + k])
                shared.push_back(k);
        types = body.resultTypes();
        usesIndex = used[0];
    }

    // Looking for a change takes a good part of a short step's time.
    int stepsBetweenLooks() const { return body.effort().weight <= 24 && !usesIndex ? 3 : 1; }

    // The operands are the count, the first index, its step, the carried variables and the shared ones.
    Elements emit(Emitter& emitter, std::span<const Element> operands) const
    {
        Elements initial(operands.begin() + 3, operands.end() - std::ssize(shared));
        for (std::size_t k = carried; k < types.size(); ++k)
            initial.push_back(constant(emitter.builder(), types[k].dtype, 0));

        const auto advance = [&](Element step, const Elements& state) {
            Elements values(body.inputs.size(), operands[1] + step * operands[2]);
            for (std::size_t k = 0; k < carried; ++k)
                values[1 + variables[k]] = state[k];
            for (std::size_t k = 0; k < shared.size(); ++k)
                values[1 + shared[k]] = operands[3 + carried + k];
            return body.emit(emitter, std::move(values));
        };
        const auto plainly = [&](Element step, const Elements& state) {
            return Emitter::Iteration{advance(step, state)};
        };
        if (usesIndex)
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
            for (std::size_t k = 0; k < carried; ++k)
                same = same & isIdentical(state[k], next[k]);
            return Emitter::Iteration{next, call(kernel::Op::Any, ~same)};
        });
    }
};

// One variable after a group's loop. Those that share a kernel share the loop.
struct AfterLoop {
    static constexpr std::string_view name = "for";
    std::shared_ptr<const LoopGroup> group;
    std::size_t variable;

    auto attributes() const { return std::tie(group, variable); }

    Element map(Emitter& emitter, std::span<const Element> e) const
    {
        return emitter.once(group.get(), e, [&] { return group->emit(emitter, e); })[variable];
    }
};

using LoopGroups = std::map<Shape, std::shared_ptr<const LoopGroup>>;

// Where a result is simply a shared operand, and no step reads the variable, it needs no loop.
std::optional<int> sharedResult(const Recording& body, const std::vector<bool>& used, int variable)
{
    const int value = body.results[variable];
    const bool shared = value > std::ssize(body.results) && value < std::ssize(body.inputs);
    return shared && !used[1 + variable] ? std::optional(value - 1) : std::nullopt;
}

void advance(const LoopGroups& groups, const lang::Range& steps, Arrays& operands)
{
    const Arrays before = operands;
    for (const auto& [shape, group] : groups) {
        Arrays own{steps.count, steps.start, steps.step};
        for (std::size_t k = 0; k < group->carried; ++k)
            own.push_back(before[group->variables[k]]);
        for (const int k : group->shared)
            own.push_back(before[k]);
        const Effort step = group->body.effort();
        const Effort effort{step.weight * group->stepsBetweenLooks(),
                            step.cost * static_cast<double>(steps.count)};
        for (std::size_t k = 0; k < group->types.size(); ++k)
            if (group->types[k].shape == shape)
                operands[group->variables[k]] = mapped(AfterLoop{group, k}, group->types[k], own, effort);
    }
}

} // namespace

bool isWorthFusing(const lang::Range& steps, const Recording& body, const Arrays& operands)
{
    constexpr int heaviest = 2000;
    constexpr std::int64_t few = 2000;
    if (!body.isElementwise() || body.effort().weight > heaviest)
        return false;
    const std::vector<bool> used = body.inputsUsed();
    for (std::size_t k = 0; k < operands.size(); ++k)
        if (used[1 + k] && !operands[k].node().definition()->as<Scalar>())
            return true;
    const auto isNumber = [](const ArrayType& type) { return type.shape.empty(); };
    return steps.count >= few || !std::ranges::all_of(body.resultTypes(), isNumber);
}

Arrays fusedLoop(const lang::Range& steps, const Recording& body, Arrays operands)
{
    const std::vector<bool> used = body.inputsUsed();
    const std::vector<ArrayType> types = body.resultTypes();
    std::map<Shape, std::vector<int>> byShape;
    for (int k = 0; k < std::ssize(types); ++k) {
        if (const std::optional<int> shared = sharedResult(body, used, k))
            operands[k] = operands[*shared];
        else
            byShape[types[k].shape].push_back(k);
    }
    LoopGroups groups;
    for (const auto& [shape, wanted] : byShape)
        groups[shape] = std::make_shared<LoopGroup>(body, wanted);

    // A launch cannot be cancelled, so a long loop goes in stretches.
    constexpr double operationsInAStretch = 1e6;
    const auto stretch = static_cast<std::int64_t>(operationsInAStretch / body.effort().cost) + 1;
    for (std::int64_t done = 0; done < steps.count; done += stretch) {
        Arrays carried;
        for (std::size_t k = 0; k < types.size() && done > 0; ++k)
            if (used[1 + k])
                carried.push_back(operands[k]);
        evaluate(std::move(carried));
        advance(groups, {steps[done], steps.step, std::min(stretch, steps.count - done)}, operands);
    }
    operands.resize(types.size());
    return operands;
}

} // namespace tessera::array
