// Hands a FlowOf to the kernel of core/series: for series as a stage, and for numbers directly.

#include "core/array/ops/elementwise.h"
#include "core/array/transforms/flows.h"
#include "core/array/transforms/series_run.h"
#include "core/array/transforms/walks.h"
#include "core/series/flow.h"

#include <ranges>

namespace tessera::array {
namespace {

// Writes the function of a flow into a graph of its own.
class SlopeWriter {
public:
    SlopeWriter(const FlowOf& of, int variables, int order, int degreeOfTimes)
        : writer(variables, order), of_(of)
    {
        writer.inOneKernel = true;
        writer.graph.locate(of.origin);
        *flow_ = {{.variables = variables, .order = order},
                  {0, degreeOfTimes, degreeOfTimes},
                  of.differentiated,
                  of.tolerance,
                  of.origin};
    }

    TermWriter writer;

    // The next of those that differ between rows, or are series.
    Term parameter(int degree)
    {
        flow_->degrees.push_back(degree);
        return given(static_cast<int>(flow_->degrees.size()) - 1);
    }

    // The first two inputs are left to this.
    std::shared_ptr<const series::Flow> finish(std::vector<TermArray> inputs)
    {
        using series::Flow;
        inputs[0] = {of_.function->inputs[0].shape, {}};
        for (int k = 0; k < inputs[0].shape[0]; ++k)
            inputs[0].elements.push_back(
                writer.of(writer.graph.given(static_cast<int>(flow_->degrees.size()) + k, writer.order)));
        inputs[1] = {{}, {given(Flow::Start) + given(Flow::Covered) * given(Flow::Length)}};
        Terms slopes = termsOf(*of_.function, std::move(inputs), writer)[0].elements;
        for (Term& slope : slopes)
            slope = flow_->degrees[Flow::Length] > 0 ? slope * given(Flow::Length) : slope;
        writer.finish(flow_->slopes, slopes);
        return flow_;
    }

private:
    Term given(int index) { return writer.of(writer.graph.given(index, flow_->degrees[index])); }

    const FlowOf& of_;
    std::shared_ptr<series::Flow> flow_ = std::make_shared<series::Flow>();
};

Terms flowOfTerms(const FlowOf& of, const std::vector<TermArray>& operands, TermWriter& writer)
{
    const std::vector<int> degrees = writer.graph.degrees(writer.order);
    const auto degreeOf = [&](const Term& x) { return degrees[x.real.value]; };
    const auto highestOf = [&](const TermArray& x) {
        return x.elements.empty() ? 0 : degreeOf(std::ranges::max(x.elements, {}, degreeOf));
    };
    const bool isSeries = std::ranges::any_of(operands, [&](const TermArray& x) { return highestOf(x) > 0; });

    SlopeWriter slopes(of, writer.variables, isSeries ? writer.order : 0, highestOf(operands[1]));
    Terms inputs = operands[0].elements;
    std::vector<TermArray> inner = operands;
    for (std::size_t k = 2; k < inner.size(); ++k)
        for (Term& x : inner[k].elements) {
            const series::Node& node = writer.graph[x.real.value];
            series::Graph& graph = slopes.writer.graph;
            if (!node.value)
                inputs.push_back(x);
            x = !node.value ? slopes.parameter(degreeOf(x))
                            : slopes.writer.of(node.kind == series::Node::Kind::Constant
                                                   ? graph.constant(*node.value)
                                                   : graph.parameter(*node.value));
        }
    inputs.insert(inputs.end(), operands[1].elements.begin(), operands[1].elements.end());
    std::vector<bool> areSeries(inputs.size());
    std::transform(inputs.begin(), inputs.end(), areSeries.begin(), std::mem_fn(&Term::dependsOnU));
    return writer.addStage(flowStage(slopes.finish(std::move(inner)), areSeries), inputs, isSeries);
}

// Nothing if the function is too long, or holds an infinity, which series cannot.
std::shared_ptr<const series::Flow> flowOfNumbers(const FlowOf& of, const Arrays& operands)
{
    constexpr int mostNodes = 6000;
    if (!suitsAKernel(*of.function))
        return nullptr;
    SlopeWriter slopes(of, 1, 0, 0);
    std::vector<TermArray> inputs(2);
    for (std::size_t k = 2; k < operands.size(); ++k) {
        if (!of.members.isMapped(k)) {
            inputs.push_back(termsOf(operands[k], slopes.writer, false));
            continue;
        }
        TermArray& own = inputs.emplace_back(TermArray{of.members.shapeOf(operands, k), {}});
        std::generate_n(std::back_inserter(own.elements), elementCount(own.shape),
                        [&] { return slopes.parameter(0); });
    }
    std::shared_ptr<const series::Flow> flow = slopes.finish(std::move(inputs));
    const series::Graph& graph = flow->slopes.graph;
    return graph.size() <= mostNodes && !graph.holds(series::Node::Kind::NotFinite) ? flow : nullptr;
}

} // namespace

Terms FlowOf::series(const SeriesCall& call) const
{
    return members.each(call.operands, [&](const std::vector<TermArray>& own) {
        return flowOfTerms(*this, own, call.writer);
    });
}

std::optional<Array> flowInAKernel(const FlowOf& flow, const Arrays& operands, Failures& failed)
{
    evaluate(operands); // whose kernels count their own time
    const Stopwatch watch;
    const std::shared_ptr<const series::Flow> written = flowOfNumbers(flow, operands);
    if (!written)
        return std::nullopt;
    // A row of the stage has the start, the operands that differ between members, and the times.
    std::vector<std::pair<HostArray, std::size_t>> sources; // with their stride
    std::size_t width = 0;
    const auto take = [&](std::size_t k) {
        const std::size_t size = elementCount(flow.members.shapeOf(operands, k));
        sources.emplace_back(doublesOf(operands[k]), flow.members.isMapped(k) ? size : 0);
        width += size;
    };
    for (std::size_t k = 0; k < operands.size(); ++k)
        if (k == 0 || (k > 1 && flow.members.isMapped(k)))
            take(k);
    take(1);

    const std::shared_ptr<Engine> engine = Engine::current();
    const std::size_t count = flow.members.count(operands);
    const series::Stage stage = flowStage(written, std::vector(width, false));
    const series::Stage::Work work = stage.prepare(
        {series::deviceWithF64(engine->device().shared_from_this()), engine->threads(), engine->progress()});
    Timings timings{.compile = watch.seconds()};

    const std::size_t outputs = stage.outputs;
    const HostArray result(DType::F64, {static_cast<std::int64_t>(count),
                                        stage.outputs / written->components(), written->components()});
    const std::size_t block =
        series::rowsInABlock(engine->device().info(), engine->threads(), width + outputs, count);
    std::vector<double> inputs(block * width);
    for (std::size_t first = 0; first < count; first += block) {
        Failures own;
        series::StageRows rows{std::min(block, count - first), inputs.data(), width, {}, own, timings};
        for (auto next = inputs.begin(); const std::size_t row : std::views::iota(first, first + rows.count))
            for (const auto& [values, stride] : sources)
                next = std::copy_n(values.elements<double>().data() + row * stride,
                                   stride > 0 ? stride : values.size(), next);
        const std::span<double> results = result.elements<double>().subspan(first * outputs);
        for (std::size_t k = 0; k < outputs; ++k)
            rows.outputs.push_back({&results[k], outputs});
        work(rows);
        for (auto& [row, hazard] : own) {
            std::ranges::fill(results.subspan(row * outputs, outputs), NAN);
            failed.emplace(first + row, std::move(hazard));
        }
    }
    engine->record(
        {.name = "odeint", .method = "one kernel", .compile = timings.compile, .compute = timings.compute},
        nullptr);
    return astype(result, flow.function->inputs[0].dtype);
}

} // namespace tessera::array
