#include "core/array/ops/loop_primitive.h"

#include "core/array/graph/trace.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/fused_loop.h"
#include "core/array/ops/reductions.h"
#include "core/array/ops/replayed_loop.h"
#include "core/array/transforms/walks.h"
#include "core/base/limits.h"

namespace tessera::array {
namespace {

Arrays between(const Arrays& arrays, std::size_t begin, std::size_t end = SIZE_MAX)
{
    return {arrays.begin() + static_cast<std::ptrdiff_t>(begin),
            arrays.begin() + static_cast<std::ptrdiff_t>(std::min(end, arrays.size()))};
}

Arrays chained(std::initializer_list<Arrays> lists)
{
    Arrays all;
    for (const Arrays& list : lists)
        all.insert(all.end(), list.begin(), list.end());
    return all;
}

// The operands are the variables, the scanned arrays and what the steps share. The body's inputs are the
// index and one for each of those.
struct Loop {
    SharedRecording body;
    LoopOrder order;
    std::size_t variables;
    std::size_t scanned;

    std::string_view name() const
    {
        return order.conditional ? "a while loop whose steps differ between members" : "for";
    }
    bool hasPullback() const { return !order.conditional; }

    auto attributes() const
    {
        return std::tie(body, order.steps.start, order.steps.step, order.steps.count, order.backwards);
    }

    bool hasSeries() const { return !order.conditional && body->hasSeries(); }
    bool needsStage() const { return body->needsStage(); }

    std::size_t kept() const { return body->results.size() - variables; }
    bool isPlain() const { return scanned == 0 && kept() == 0; }

    Arrays run(const Arrays& operands) const
    {
        if (isPlain() && !order.conditional && isWorthFusing(order.indices(), *body, operands))
            return fusedLoop(order.indices(), *body, operands);
        return replayedLoop(*body, order, variables, scanned, operands);
    }

    Arrays batched(const Batch& batch) const
    {
        std::vector<bool> mapped(1 + variables, true);
        mapped[0] = false;
        mapped.insert(mapped.end(), batch.mapped.begin() + static_cast<std::ptrdiff_t>(variables),
                      batch.mapped.end());
        Arrays operands = batch.operands;
        for (int k = 0; std::cmp_less(k, variables + scanned); ++k)
            operands[k] = std::cmp_less(k, variables) ? batch.whole(k)
                          : batch.mapped[k]           ? swapaxes(operands[k], 0, 1)
                                                      : operands[k];
        const Arrays shared = between(operands, variables + scanned);
        Arrays results =
            scan(order, between(operands, 0, variables), between(operands, variables, variables + scanned),
                 [&](const Array& index, const Arrays& state, const Arrays& rows) {
                     return batchedCall(*body, chained({{index}, state, rows, shared}), mapped, batch.size);
                 });
        for (std::size_t k = variables; k < results.size(); ++k)
            results[k] = swapaxes(results[k], 0, 1);
        return results;
    }

    // Which variables the way back reads. That of a linear step reads none.
    std::vector<bool> neededLater(const std::vector<bool>& wanted) const
    {
        std::vector<bool> active{false};
        for (std::size_t k = 0; k < wanted.size(); ++k)
            active.push_back(k < variables ? isInexact(body->inputs[1 + k].dtype) : wanted[k]);
        std::vector<ArrayType> types = body->inputs;
        std::ranges::copy(body->resultTypes(), std::back_inserter(types));
        const Recorded back = traced(types, [&](const Arrays& x) {
            const Arrays given = between(x, active.size());
            return Pullback(*body, between(x, 0, active.size()), active)({given.begin(), given.end()});
        });
        const std::vector<bool> used = back.function->inputsUsed();
        return {used.begin() + 1, used.begin() + 1 + static_cast<std::ptrdiff_t>(variables)};
    }

    // It also keeps the variables with which each step begins, or zeros, which take no memory, for those not
    // needed.
    Arrays withHistory(const Arrays& operands, const std::vector<bool>& wanted) const
    {
        if (order.conditional)
            throw InputError("grad has no rule for " + std::string(name()),
                             "Take a fixed number of steps in a for loop.");
        const std::vector<bool> needed = neededLater(wanted);
        const Arrays shared = between(operands, variables + scanned);
        const auto step = [&](const Array& index, const Arrays& state, const Arrays& rows) {
            Arrays results = (*body)(chained({{index}, state, rows, shared}));
            for (std::size_t k = 0; k < variables; ++k)
                if (needed[k])
                    results.push_back(state[k]);
            return results;
        };
        Arrays results = scan(order, between(operands, 0, variables),
                              between(operands, variables, variables + scanned), step);
        for (std::size_t k = 0; k < variables; ++k) {
            Shape shape = operands[k].shape();
            shape.insert(shape.begin(), order.steps.count);
            if (!needed[k])
                results.insert(results.begin() + static_cast<std::ptrdiff_t>(body->results.size() + k),
                               zeros(shape, operands[k].dtype()));
        }
        return results;
    }

    // Another loop, the other way round. It carries the cotangents of the variables and the sums of those of
    // the shared operands, and keeps those of the scanned rows.
    Cotangents pullbacks(const Reverse& reverse) const
    {
        const Arrays& operands = reverse.operands;
        std::vector<bool> wanted{false};
        std::vector<std::size_t> carried;
        std::vector<std::size_t> stacked;
        Arrays start;
        for (std::size_t k = 0; k < operands.size(); ++k) {
            wanted.push_back(k < variables ? isInexact(operands[k].dtype()) : reverse.wanted[k]);
            const bool isScanned = k >= variables && k < variables + scanned;
            if (wanted.back())
                (isScanned ? stacked : carried).push_back(k);
            if (wanted.back() && !isScanned)
                start.push_back(k < variables && reverse.given[k]
                                    ? *reverse.given[k]
                                    : zeros(operands[k].shape(), operands[k].dtype()));
        }
        Arrays rows = chained({between(reverse.results, body->results.size()),
                               between(operands, variables, variables + scanned)});
        for (std::size_t k = variables; k < body->results.size(); ++k)
            if (reverse.given[k])
                rows.push_back(*reverse.given[k]);

        const auto step = [&](const Array& index, const Arrays& state, const Arrays& own) {
            Cotangents given(body->results.size());
            for (std::size_t j = 0; j < carried.size() && carried[j] < variables; ++j)
                given[carried[j]] = state[j];
            for (std::size_t k = variables, next = variables + scanned; k < given.size(); ++k)
                if (reverse.given[k])
                    given[k] = own[next++];
            const Arrays inputs = chained(
                {{index}, between(own, 0, variables + scanned), between(operands, variables + scanned)});
            const Arrays found = Pullback(*body, inputs, wanted)(given);
            Arrays next;
            for (std::size_t j = 0; j < carried.size(); ++j)
                next.push_back(carried[j] < variables ? found[1 + carried[j]]
                                                      : state[j] + found[1 + carried[j]]);
            for (const std::size_t k : stacked)
                next.push_back(found[1 + k]);
            return next;
        };
        const Arrays results = scan({order.steps, !order.backwards}, start, rows, step);
        Cotangents found(operands.size());
        for (std::size_t j = 0; j < results.size(); ++j)
            found[j < carried.size() ? carried[j] : stacked[j - carried.size()]] = results[j];
        return found;
    }

    std::vector<Terms> series(const SeriesCall& call) const
    {
        constexpr std::int64_t longestUnrolled = 8; // which keeps what is known of the series' structure
        if (std::cmp_greater(order.steps.count, limits::loopedMultiplyAdds))
            throw LimitError("a loop in a series is past the limit of " +
                             std::to_string(limits::loopedMultiplyAdds) + " steps");
        return isPlain() && !needsStage() && order.steps.count > longestUnrolled ? asLoop(call)
                                                                                 : unrolled(call);
    }

    std::vector<Terms> unrolled(const SeriesCall& call) const
    {
        std::vector<TermArray> inputs{{}};
        inputs.insert(inputs.end(), call.operands.begin(), call.operands.end());
        std::vector<Terms> results(body->results.size());
        for (std::size_t k = variables; k < results.size(); ++k)
            results[k].resize(elementCount(call.results[k].shape));
        for (std::int64_t done = 0; done < order.steps.count; ++done) {
            inputs[0].elements = {call.writer.constant(static_cast<double>(order.indices()[done]))};
            for (std::size_t k = variables; k < variables + scanned; ++k) {
                const Shape& shape = body->inputs[1 + k].shape;
                const auto first =
                    call.operands[k].elements.begin() + order.rowAt(done) * elementCount(shape);
                inputs[1 + k] = {shape, {first, first + elementCount(shape)}};
            }
            const std::vector<TermArray> next = termsOf(*body, inputs, call.writer);
            std::copy_n(next.begin(), variables, inputs.begin() + 1);
            for (std::size_t k = variables; k < results.size(); ++k)
                std::ranges::copy(next[k].elements,
                                  results[k].begin() + order.rowAt(done) * std::ssize(next[k].elements));
        }
        for (std::size_t k = 0; k < variables; ++k)
            results[k] = inputs[1 + k].elements;
        return results;
    }

    // The parts of the elements of a loop's variables, end to end.
    std::vector<series::NodeId> nodesOf(const std::vector<TermArray>& arrays, std::size_t first) const
    {
        std::vector<series::NodeId> nodes;
        for (std::size_t k = 0; k < variables; ++k)
            for (const Term& x : arrays[first + k].elements) {
                nodes.push_back(x.real.value);
                if (isComplex(body->inputs[1 + k].dtype))
                    nodes.push_back(x.imagPart().real.value);
            }
        return nodes;
    }

    // The other way: gives the terms of variable k the nodes that `next` makes.
    void setNodes(Terms& terms, std::size_t k, const std::function<series::NodeId()>& next) const
    {
        for (Term& x : terms) {
            x = x.writer->of(next());
            if (isComplex(body->inputs[1 + k].dtype))
                x = complexOf(x, x.writer->of(next()));
        }
    }

    // A variable is carried as a plain number until a step is seen to make a series of it.
    std::vector<Terms> asLoop(const SeriesCall& call) const
    {
        series::Graph& graph = call.writer.graph;
        const auto isSeries = [](const TermArray& x) {
            return std::ranges::any_of(x.elements, &Term::dependsOnU);
        };
        std::vector<bool> seriesAt(variables);
        std::transform(call.operands.begin(), call.operands.begin() + std::ssize(seriesAt), seriesAt.begin(),
                       isSeries);

        const Term counter = call.writer.of(graph.beginLoop());
        const Term index = counter.like(static_cast<double>(order.indices().start)) +
                           counter * counter.like(static_cast<double>(order.indices().step));
        std::vector<TermArray> inputs{{{}, {index}}};
        inputs.insert(inputs.end(), call.operands.begin(), call.operands.end());
        std::vector<TermArray> next;
        for (bool changed = true; std::exchange(changed, false);) {
            for (std::size_t k = 0; k < variables; ++k)
                setNodes(inputs[1 + k].elements, k, [&] { return graph.carried(seriesAt[k]); });
            next = termsOf(*body, inputs, call.writer);
            for (std::size_t k = 0; k < variables; ++k)
                if (!seriesAt[k] && isSeries(next[k]))
                    changed = seriesAt[k] = true;
        }
        const std::vector<series::NodeId> last =
            graph.endLoop(static_cast<int>(order.steps.count), counter.real.value, nodesOf(call.operands, 0),
                          nodesOf(inputs, 1), nodesOf(next, 0));
        std::vector<Terms> results;
        auto node = last.begin();
        for (std::size_t k = 0; k < variables; ++k)
            setNodes(results.emplace_back(call.operands[k].elements), k, [&] { return *node++; });
        return results;
    }
};

} // namespace

Arrays scan(const LoopOrder& order, const Arrays& variables, const Arrays& scanned, const ScanBody& body)
{
    const std::int64_t count = order.steps.count;
    const double farthest = order.conditional
                                ? 0
                                : std::max(std::fabs(static_cast<double>(order.steps.start)),
                                           std::fabs(static_cast<double>(order.steps[count - 1])));
    std::vector<ArrayType> types = typesOf(chained({{Array(0)}, variables, scanned}));
    types[0].bound = farthest;
    for (std::size_t k = 1 + variables.size(); k < types.size(); ++k)
        types[k].shape.erase(types[k].shape.begin());
    const Recorded recorded = traced(types, [&](const Arrays& x) {
        return body(x[0], between(x, 1, 1 + variables.size()), between(x, 1 + variables.size()));
    });

    std::vector<ArrayType> results = recorded.function->resultTypes();
    for (std::size_t k = variables.size(); k < results.size(); ++k) {
        results[k].shape.insert(results[k].shape.begin(), count);
        results[k].weak = false;
    }
    if (count == 0 || results.empty()) {
        Arrays untouched = variables;
        for (std::size_t k = variables.size(); k < results.size(); ++k)
            untouched.push_back(zeros(results[k].shape, results[k].dtype));
        return untouched;
    }
    return routine(Loop{recorded.function, order, variables.size(), scanned.size()}, std::move(results),
                   recorded.inputs(chained({variables, scanned})));
}

} // namespace tessera::array
