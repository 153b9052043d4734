// Hands a FlowOf to the kernel of core/series: for series as a stage, and for numbers directly.

#include "core/array/ops/elementwise.h"
#include "core/array/transforms/flows.h"
#include "core/array/transforms/series_run.h"
#include "core/array/transforms/walks.h"
#include "core/base/host.h"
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

// The members of a flow on plain numbers, as rows of its stage.
class NumberFlow {
public:
    NumberFlow(const FlowOf& flow, const std::shared_ptr<const series::Flow>& written, const Arrays& operands,
               Failures& failed)
        : count(flow.members.count(operands)), failed_(failed)
    {
        // A row has the start, the operands that differ between members, and the times.
        const auto take = [&](std::size_t k) {
            const std::size_t size = elementCount(flow.members.shapeOf(operands, k));
            sources_.emplace_back(doublesOf(operands[k]), flow.members.isMapped(k) ? size : 0);
            width_ += size;
        };
        for (std::size_t k = 0; k < operands.size(); ++k)
            if (k == 0 || (k > 1 && flow.members.isMapped(k)))
                take(k);
        take(1);
        stage_ = flowStage(written, std::vector(width_, false));
        const int components = written->components();
        result_ = HostArray(DType::F64,
                            {static_cast<std::int64_t>(count), stage_.outputs / components, components});
    }

    std::size_t count;
    Timings timings;

    const HostArray& result() const { return result_; }

    Demand demand() const
    {
        return {.operations = static_cast<double>(stage_.work * count),
                .bytes = static_cast<double>(2 * (width_ + stage_.outputs) * sizeof(double) * count),
                .compiling = series::secondsToCompileStages};
    }

    // A stage asks the job's Progress, so it is prepared at its first rows, on the job's thread.
    Offload::Work workOn(const std::shared_ptr<Device>& device)
    {
        return [this, device, work = series::Stage::Work()](std::size_t& next, std::size_t end) mutable {
            const Stopwatch watch;
            if (!work)
                work = stage_.prepare({device, engine_->threads(), engine_->progress()});
            timings.compile += watch.seconds();
            const std::size_t block =
                series::rowsInABlock(device->info(), engine_->threads(), width_ + stage_.outputs, count);
            for (; next < end; next = std::min(end, next + block))
                runBlock(work, next, std::min(end, next + block));
        };
    }

private:
    void runBlock(const series::Stage::Work& work, std::size_t first, std::size_t end)
    {
        inputs_.resize((end - first) * width_);
        for (auto next = inputs_.begin(); const std::size_t row : std::views::iota(first, end))
            for (const auto& [values, stride] : sources_)
                next = std::copy_n(values.elements<double>().data() + row * stride,
                                   stride > 0 ? stride : values.size(), next);
        Failures own;
        series::StageRows rows{end - first, inputs_.data(), width_, {}, own, timings};
        const std::size_t outputs = stage_.outputs;
        const std::span<double> results = result_.elements<double>().subspan(first * outputs);
        for (std::size_t k = 0; k < outputs; ++k)
            rows.outputs.push_back({&results[k], outputs});
        work(rows);
        for (auto& [row, hazard] : own) {
            std::ranges::fill(results.subspan(row * outputs, outputs), NAN);
            failed_.emplace(first + row, std::move(hazard));
        }
    }

    std::shared_ptr<Engine> engine_ = Engine::current();
    Failures& failed_;
    std::vector<std::pair<HostArray, std::size_t>> sources_; // with their stride
    std::size_t width_ = 0;
    series::Stage stage_;
    std::vector<double> inputs_;
    HostArray result_;
};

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
    const std::shared_ptr<Engine> engine = Engine::current();
    NumberFlow rows(flow, written, operands, failed);
    const Offload::Work here = rows.workOn(series::deviceWithF64(engine->device().shared_from_this()));
    rows.timings.compile += watch.seconds();
    const auto onGpu = [&](const std::shared_ptr<Device>& gpu, const Progress&) { return rows.workOn(gpu); };
    if (std::size_t next = 0; !engine->offload())
        here(next, rows.count);
    else
        engine->offload()->run(
            {rows.count, rows.demand(), here, onGpu, series::rowsOfAThread * threadCount(engine->threads())});
    engine->record({.name = "odeint",
                    .method = "one kernel",
                    .compile = rows.timings.compile,
                    .compute = rows.timings.compute},
                   nullptr);
    return astype(rows.result(), flow.function->inputs[0].dtype);
}

} // namespace tessera::array
