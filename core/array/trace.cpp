#include "core/array/trace.h"

#include <unordered_map>

namespace tessera::array {
namespace {

std::atomic<std::uint64_t> tracesBegun = 0; // so an inner one has the higher number

} // namespace

Elements Recording::run(Emitter& emitter, Elements values) const
{
    const auto pick = [&](const std::vector<int>& numbers) {
        Elements picked;
        picked.reserve(numbers.size());
        for (const int number : numbers)
            picked.push_back(values[number]);
        return picked;
    };
    for (const Operation& operation : operations)
        values.push_back(operation.function(emitter, pick(operation.operands)));
    return pick(results);
}

Trace::Trace() : number_(++tracesBegun) {}

Array Trace::placeholder(DType type, const Shape& shape, bool weak, double bound)
{
    auto node = std::make_shared<Node>(type, shape, Definition{Placeholder()});
    node->weak = weak;
    node->bound = bound;
    node->trace = number_;
    return placeholders_.emplace_back(std::move(node));
}

Recording Trace::record(const std::vector<Array>& results) const
{
    Recording recording;
    recording.inputsUsed.resize(placeholders_.size());
    std::unordered_map<const Node*, int> numbers;
    std::vector<Array> inner;
    for (std::vector<Array> pending = results; !pending.empty();) {
        const Array x = std::move(pending.back());
        pending.pop_back();
        if (!numbers.emplace(&x.node(), 0).second)
            continue;
        const auto definition = x.node().definition();
        if (!touches(x)) {
            recording.captures.push_back(x);
        } else if (!definition->as<Placeholder>()) {
            inner.push_back(x);
            for (const Operand& operand : definition->operands)
                pending.push_back(operand.array);
        }
    }
    int next = 0;
    for (const Array& x : placeholders_) {
        recording.inputsUsed[next] = numbers.contains(&x.node());
        numbers[&x.node()] = next++;
    }
    for (const Array& x : recording.captures)
        numbers[&x.node()] = next++;
    std::sort(inner.begin(), inner.end(),
              [](const Array& a, const Array& b) { return a.node().serial < b.node().serial; });
    for (const Array& x : inner) {
        const auto definition = x.node().definition();
        Recording::Operation& operation = recording.operations.emplace_back();
        operation.function = definition->as<Map>()->function;
        for (const Operand& operand : definition->operands)
            operation.operands.push_back(numbers[&operand.array.node()]);
        recording.effort.weight += definition->effort.weight;
        recording.effort.cost += definition->effort.cost;
        numbers[&x.node()] = next++;
    }
    for (const Array& x : results)
        recording.results.push_back(numbers[&x.node()]);
    return recording;
}

} // namespace tessera::array
