#pragma once

#include "core/array/graph/function.h"
#include "core/array/graph/node.h"

namespace tessera::array {

/// A function as a graph, which can be called on any arrays of its inputs' types, traced ones too.
struct Recording {
    struct Link {
        int value;
        double reads;
        int places;
    };

    struct Step {
        Operation operation;
        std::vector<Link> operands;
        int first; // the value of its first result
    };

    // Values are numbered in this order: the inputs, and then the results of each step.
    std::vector<ArrayType> inputs;
    std::vector<Step> steps;
    std::vector<int> results;

    int valueCount() const;
    std::vector<ArrayType> resultTypes() const;
    std::vector<bool> inputsUsed() const;
    Effort effort() const;

    /// Whether every step is a Map.
    bool isElementwise() const;

    /// Whether every step has series, and whether any needs a stage for them.
    bool hasSeries() const;
    bool needsStage() const;

    /// The same function with only some of its results, and the steps that they need.
    Recording only(const std::vector<int>& wanted) const;

    Arrays operator()(Arrays values) const;

    /// Calls it with `perform` in place of applied(). A value is dropped after its last use.
    template <class Value>
    std::vector<Value>
    walk(std::vector<Value> values,
         const std::function<std::vector<Value>(const Step&, std::vector<Value>)>& perform) const;

    /// An element-wise one, on one element of each input.
    std::vector<Element> emit(Emitter& emitter, std::vector<Element> values) const;

private:
    std::vector<std::size_t> lastUses() const;
};

using SharedRecording = std::shared_ptr<const Recording>;

/// A step on these operands. An error of a routine gets the place of the step.
Arrays performed(const Recording::Step& step, const Arrays& operands);

/// The same for another operation that takes the step's place.
Arrays performed(const Recording::Step& step, Operation operation, const Arrays& operands);

/// Makes a step the current origin while `work` runs, and gives that place to the errors that have none.
void atOrigin(const lang::Origin& origin, const std::function<void()>& work);

template <class Value>
std::vector<Value>
Recording::walk(std::vector<Value> values,
                const std::function<std::vector<Value>(const Step&, std::vector<Value>)>& perform) const
{
    const std::vector<std::size_t> last = lastUses();
    std::vector<std::optional<Value>> known(std::make_move_iterator(values.begin()),
                                            std::make_move_iterator(values.end()));
    known.resize(last.size());
    for (std::size_t time = 0; time < steps.size(); ++time) {
        const Step& step = steps[time];
        std::vector<Value> operands;
        operands.reserve(step.operands.size());
        for (const Link& link : step.operands)
            operands.push_back(*known[link.value]);
        for (const Link& link : step.operands)
            if (last[link.value] == time)
                known[link.value].reset();
        std::ranges::move(perform(step, std::move(operands)), known.begin() + step.first);
    }
    values.clear();
    for (const int value : results)
        values.push_back(*known[value]);
    return values;
}

} // namespace tessera::array
