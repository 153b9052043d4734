// The walk that takes a recording apart into operations on single series.

#include "core/array/graph/trace.h"
#include "core/array/ops/elementwise.h"
#include "core/array/runtime/emitter.h"
#include "core/array/transforms/walks.h"

#include <fmt/format.h>

#include <numeric>

namespace tessera::array {
namespace {

HostArray valuesOnHost(const Array& x)
{
    std::optional<HostArray> values = knownValues(x);
    if (!values)
        values = Emitter::fold(x);
    return values ? *std::move(values) : x.toHost();
}

// The primitive itself shows where each element goes, if it is given their numbers to move.
Terms rearranged(const Recording::Step& step, const std::vector<TermArray>& operands)
{
    Terms all;
    Arrays numbers;
    for (const TermArray& operand : operands) {
        const HostArray own(DType::I64, operand.shape);
        std::iota(own.elements<std::int64_t>().begin(), own.elements<std::int64_t>().end(), std::ssize(all));
        numbers.emplace_back(own);
        all.insert(all.end(), operand.elements.begin(), operand.elements.end());
    }
    Operation operation = step.operation;
    operation.results = {{DType::I64, operation.results[0].shape}};
    const HostArray moved = valuesOnHost(performed(step, std::move(operation), numbers)[0]);
    Terms results;
    results.reserve(moved.size());
    for (const std::int64_t number : moved.elements<std::int64_t>())
        results.push_back(all[number]);
    return results;
}

std::vector<TermArray> stepInTerms(const Recording::Step& step, std::vector<TermArray> operands,
                                   TermWriter& writer)
{
    const Primitive& primitive = *step.operation.primitive;
    const std::vector<ArrayType>& types = step.operation.results;
    for (const ArrayType& type : types)
        writer.charge(type.shape);
    writer.graph.locate(currentOrigin());
    if (!primitive.traits.hasSeries)
        throw InputError(fmt::format("taylor has no rule for {}", primitive.name()),
                         "Work it out outside the function, or write it with other operations.");

    std::optional<std::vector<Terms>> found = primitive.series({writer, operands, types});
    if (!found && primitive.traits.rearranges)
        found = std::vector<Terms>{rearranged(step, operands)};
    if (found) {
        std::vector<TermArray> results;
        results.reserve(types.size());
        for (std::size_t k = 0; k < types.size(); ++k)
            results.push_back({types[k].shape, std::move((*found)[k])});
        return results;
    }

    std::vector<ArrayType> given;
    for (const TermArray& operand : operands) {
        const bool complex =
            std::ranges::any_of(operand.elements, [](const Term& x) { return x.imag.has_value(); });
        given.push_back({complex ? DType::C128 : DType::F64, operand.shape});
    }
    return onTerms(
        given, [&](const Arrays& x) { return *primitive.plain(x); }, std::move(operands), writer);
}

} // namespace

std::vector<TermArray> termsOf(const Recording& function, std::vector<TermArray> inputs, TermWriter& writer)
{
    const Progress& progress = Engine::current()->progress();
    return function.walk<TermArray>(std::move(inputs), [&](const Recording::Step& step,
                                                           std::vector<TermArray> operands) {
        progress.check();
        std::vector<TermArray> results;
        atOrigin(step.operation.origin, [&] { results = stepInTerms(step, std::move(operands), writer); });
        return results;
    });
}

TermArray termsOf(const Array& x, TermWriter& writer, bool constants)
{
    // Zeros, counts and simple exponents shape the kernel, so they are part of its code.
    const auto termOf = [&](double value) {
        const bool simple = 4 * value == std::floor(4 * value);
        return writer.of(constants || simple ? writer.graph.constant(value) : writer.graph.parameter(value));
    };
    writer.charge(x.shape());
    const HostArray values = valuesOnHost(x);
    TermArray terms{x.shape(), {}};
    for (std::int64_t k = 0; k < values.size(); ++k) {
        const Term real = termOf(values.at(k).real());
        terms.elements.push_back(isComplex(x.dtype()) ? complexOf(real, termOf(values.at(k).imag())) : real);
    }
    return terms;
}

std::vector<TermArray> onTerms(const std::vector<ArrayType>& types, const ArrayFunction& function,
                               std::vector<TermArray> operands, TermWriter& writer)
{
    const Recorded recorded = traced(types, function, Trace::Purpose::Series);
    for (const Array& x : recorded.captures)
        operands.push_back(termsOf(x, writer, true));
    return termsOf(*recorded.function, std::move(operands), writer);
}

std::vector<TermArray> loopOnTerms(int count, const std::vector<TermArray>& initial,
                                   const std::vector<bool>& areSeries,
                                   const std::function<std::vector<TermArray>(std::vector<TermArray>)>& step)
{
    const auto endToEnd = [](const std::vector<TermArray>& arrays) {
        std::vector<series::NodeId> nodes;
        for (const TermArray& x : arrays)
            std::ranges::copy(nodesOf(x.elements), std::back_inserter(nodes));
        return nodes;
    };
    TermWriter& writer = *initial[0].elements[0].writer;
    const series::NodeId counter = writer.graph.beginLoop();
    std::vector<TermArray> state = initial;
    for (std::size_t k = 0; k < state.size(); ++k)
        for (Term& x : state[k].elements)
            x = writer.of(writer.graph.carried(areSeries[k]));
    const std::vector<series::NodeId> next = endToEnd(step(state));
    const std::vector<series::NodeId> last =
        writer.graph.endLoop(count, counter, endToEnd(initial), endToEnd(state), next);
    for (auto node = last.begin(); TermArray & variable : state)
        for (Term& x : variable.elements)
            x = writer.of(*node++);
    return state;
}

} // namespace tessera::array
