// Hands a SeriesOf to core/series: one row for each member of its batch.

#include "core/array/graph/trace.h"
#include "core/array/ops/elementwise.h"
#include "core/array/transforms/series_of.h"
#include "core/array/transforms/walks.h"
#include "core/base/text.h"
#include "core/series/monomials.h"
#include "core/series/reruns.h"
#include "core/series/row_sum.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

using NodeKind = series::Node::Kind;

// The problem, and the numbers that its rows point to.
class SeriesBatch {
public:
    SeriesBatch(const SeriesOf& of, const Arrays& operands, Type precision)
    {
        rows.count = of.rowsOf(operands);
        problem->variables = of.variables();
        problem->order = of.order;
        problem->derivatives = of.derivatives;
        problem->precision = precision;

        // The largest operand is read where it lies.
        std::optional<std::size_t> largest;
        for (std::size_t k = 0; k < operands.size(); ++k)
            if (of.isMapped(k) && (!largest || operands[k].size() > operands[*largest].size()))
                largest = k;
        writer_.graph.locate(of.origin);
        std::vector<TermArray> inputs;
        inputs.reserve(operands.size());
        for (std::size_t k = 0; k < operands.size(); ++k)
            inputs.push_back(of.isMapped(k) ? ofEachRow(operands[k], k == largest)
                                            : termsOf(operands[k], writer_, false));
        for (int k = 0; Term & x : inputs[0].elements)
            x = writer_.of(writer_.graph.combine(NodeKind::Variable, {x.real.value}, k++));
        const std::vector<TermArray> results = termsOf(*of.function, std::move(inputs), writer_);
        for (const Term& x : results[0].elements)
            problem->results.push_back(x.real.value);
        problem->columns = static_cast<int>(rows.columns.size());
        problem->graph = std::move(writer_.graph);
    }

    std::shared_ptr<series::Problem> problem = std::make_shared<series::Problem>();
    series::Rows rows;

private:
    TermArray ofEachRow(const Array& x, bool inPlace)
    {
        TermArray terms{{x.shape().begin() + 1, x.shape().end()}, {}};
        writer_.charge(terms.shape);
        const auto width = static_cast<int>(elementCount(terms.shape));
        const double* numbers =
            held_.emplace_back(astype(x.toHost(), DType::F64).toHost()).elements<double>().data();
        if (inPlace) {
            problem->shape = {1, width};
            rows.coordinates = numbers;
        }
        for (int k = 0; k < width; ++k) {
            const int index = inPlace ? k : static_cast<int>(rows.columns.size());
            terms.elements.push_back(writer_.of(
                writer_.graph.combine(inPlace ? NodeKind::Coordinate : NodeKind::Column, {}, index)));
            if (!inPlace)
                rows.columns.push_back({numbers + k, static_cast<std::size_t>(width)});
        }
        return terms;
    }

    TermWriter writer_;
    std::vector<HostArray> held_;
};

void tellOf(const series::Repairs& all, const SeriesBatch& batch, Engine& engine)
{
    const auto among = [&](std::size_t count) {
        return fmt::format("{} of {}", count, counted(batch.rows.count, "series", "series"));
    };
    if (all.failed.size() == batch.rows.count)
        all.firstHazard->raise(*batch.problem);
    if (!all.failed.empty())
        engine.warn(fmt::format("{} failed, and gave nan. The first is member {}, where {}.",
                                among(all.failed.size()), all.failed[0],
                                all.firstHazard->describe(*batch.problem)));
    if (!all.notFinite.empty())
        engine.warn(
            fmt::format("{} gave inf or nan, because a coefficient overflows or an input is not finite. The "
                        "first is member {}.",
                        among(all.notFinite.size()), all.notFinite[0]));
    if (all.redone > 0)
        engine.note(fmt::format("{} needed more precision than {}, and got it.", among(all.redone),
                                nameOf(batch.problem->precision)));
}

} // namespace

Array SeriesOf::run(const Arrays& operands) const
{

    const std::shared_ptr<Engine> engine = Engine::current();
    Device& device = engine->device();
    Stopwatch watch;
    std::optional<SeriesBatch> batch;
    series::Plan plan;
    atOrigin(origin, [&] {
        batch.emplace(*this, operands, partOf(type));
        plan = series::makePlan(batch->problem, batch->rows, device.info().budget, engine->progress());
    });
    const std::size_t count = batch->rows.count;
    engine->announce(static_cast<double>(plan.work) * static_cast<double>(count));
    const CompiledKernel kernel = plan.doubtsEveryRow ? CompiledKernel{} : device.compile(plan.kernel);
    const Shape shape{summed ? 1 : static_cast<std::int64_t>(count), plan.width};
    const HostArray result = device.info().sharesHostMemory
                                 ? HostArray(type, shape, engine->allocate(type, shape).memory)
                                 : HostArray(type, shape);
    series::Pipeline pipeline(device, plan, kernel, batch->rows, count, engine->threads(),
                              summed ? nullptr : result.memory().get());
    series::Reruns reruns(plan, kernel, batch->rows, device.shared_from_this(), engine->threads(),
                          engine->progress());
    Timings timings{.compile = watch.lap()};

    series::RowSum total(summed ? plan.width : 0);
    series::Repairs all;
    withRealType(plan.real, [&]<class Real>(Real) {
        const std::span<Real> numbers = result.elements<Real>();
        const Timings spent = pipeline.run(0, count, [&](const series::Chunk& chunk) {
            engine->progress().check();
            all.add(reruns.mend(chunk, timings));
            if (summed)
                total.add(static_cast<const Real*>(chunk.rows), chunk.count);
        });
        timings += spent;
        for (int k = 0; k < plan.width && summed; ++k)
            numbers[k] = static_cast<Real>(total[k]);
    });
    tellOf(all, *batch, *engine);

    Step step{.name = "taylor", .compile = timings.compile, .compute = timings.compute};
    if (kernel.program)
        step.kernel = std::make_shared<kernel::Kernel>(std::move(plan.kernel));
    engine->record(std::move(step), kernel.program);
    return result;
}

} // namespace tessera::array
