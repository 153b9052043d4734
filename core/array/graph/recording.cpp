#include "core/array/graph/recording.h"

#include "core/array/graph/trace.h"

namespace tessera::array {

int Recording::valueCount() const
{
    return static_cast<int>(steps.empty() ? inputs.size()
                                          : steps.back().first + steps.back().operation.results.size());
}

std::vector<ArrayType> Recording::resultTypes() const
{
    std::vector<ArrayType> types;
    for (const int value : results) {
        const auto next = std::ranges::upper_bound(steps, value, {}, &Step::first);
        types.push_back(next == steps.begin() ? inputs[value]
                                              : next[-1].operation.results[value - next[-1].first]);
    }
    return types;
}

// By which step; past all for a result, and further still for a value that nothing uses.
std::vector<std::size_t> Recording::lastUses() const
{
    std::vector<std::size_t> last(valueCount(), SIZE_MAX);
    for (std::size_t time = 0; time < steps.size(); ++time)
        for (const Link& link : steps[time].operands)
            last[link.value] = time;
    for (const int value : results)
        last[value] = steps.size();
    return last;
}

std::vector<bool> Recording::inputsUsed() const
{
    const std::vector<std::size_t> last = lastUses();
    std::vector<bool> used(inputs.size());
    for (std::size_t k = 0; k < used.size(); ++k)
        used[k] = last[k] != SIZE_MAX;
    return used;
}

Effort Recording::effort() const
{
    Effort total;
    for (const Step& step : steps) {
        total.weight += step.operation.effort.weight;
        total.cost += step.operation.effort.cost;
    }
    return total;
}

bool Recording::isElementwise() const
{
    return std::ranges::all_of(steps, [](const Step& step) {
        return step.operation.primitive->traits.form == Primitive::Form::Map;
    });
}

bool Recording::hasSeries() const
{
    return std::ranges::all_of(steps,
                               [](const Step& step) { return step.operation.primitive->traits.hasSeries; });
}

bool Recording::needsStage() const
{
    return std::ranges::any_of(steps,
                               [](const Step& step) { return step.operation.primitive->traits.needsStage; });
}

Recording Recording::only(const std::vector<int>& wanted) const
{
    Recording part{inputs, {}, {}};
    std::vector<bool> needed(valueCount());
    for (const int k : wanted)
        needed[part.results.emplace_back(results[k])] = true;
    for (std::size_t time = steps.size(); time-- > 0;) {
        const Step* step = &steps[time];
        const auto first = needed.begin() + step->first;
        if (std::count(first, first + std::ssize(step->operation.results), true) == 0)
            continue;
        part.steps.push_back(*step);
        for (const Link& link : step->operands)
            needed[link.value] = true;
    }
    std::ranges::reverse(part.steps);
    return part;
}

Arrays Recording::operator()(Arrays values) const
{
    return walk<Array>(std::move(values),
                       [](const Step& step, const Arrays& operands) { return performed(step, operands); });
}

std::vector<Element> Recording::emit(Emitter& emitter, std::vector<Element> values) const
{
    return walk<Element>(std::move(values), [&](const Step& step, const std::vector<Element>& operands) {
        return std::vector{step.operation.primitive->map(emitter, operands)};
    });
}

void atOrigin(const lang::Origin& origin, const std::function<void()>& work)
{
    if (!origin.source)
        return work();
    const lang::Origin before = std::exchange(currentOrigin(), origin);
    try {
        work();
    } catch (const InputError& error) {
        origin.fail(error.cause(), error.remedy());
    } catch (const LimitError& error) {
        origin.fail(error.cause(), error.remedy());
    }
    currentOrigin() = before;
}

Arrays performed(const Recording::Step& step, Operation operation, const Arrays& operands)
{
    std::vector<Operand> linked;
    linked.reserve(operands.size());
    for (std::size_t k = 0; k < operands.size(); ++k)
        linked.emplace_back(operands[k], step.operands[k].reads, step.operands[k].places);
    Arrays results;
    atOrigin(step.operation.origin, [&] { results = applied(std::move(operation), std::move(linked)); });
    return results;
}

Arrays performed(const Recording::Step& step, const Arrays& operands)
{
    return performed(step, step.operation, operands);
}

} // namespace tessera::array
