#include "core/array/transforms/series_run.h"

#include "core/array/ops/elementwise.h"
#include "core/array/transforms/walks.h"
#include "core/base/text.h"
#include "core/series/monomials.h"
#include "core/series/row_sum.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

// The problem, and the numbers that its rows point to.
class SeriesBatch {
public:
    SeriesBatch(const SeriesTask& task, const Members& members, const Arrays& operands)
        : writer_(task.variables, task.order)
    {
        rows.count = members.count(operands);
        problem->variables = task.variables;
        problem->order = task.order;
        problem->derivatives = task.derivatives;
        problem->precision = partOf(task.type);

        // The largest operand is read where it lies.
        std::optional<std::size_t> largest;
        for (std::size_t k = 0; k < operands.size(); ++k)
            if (members.isMapped(k) && (!largest || operands[k].size() > operands[*largest].size()))
                largest = k;
        writer_.graph.locate(task.origin);
        std::vector<TermArray> inputs;
        inputs.reserve(operands.size());
        for (std::size_t k = 0; k < operands.size(); ++k)
            inputs.push_back(members.isMapped(k) ? ofEachRow(operands[k], k == largest)
                                                 : termsOf(operands[k], writer_, false));
        writer_.finish(*problem, task.results(std::move(inputs), writer_));
        problem->columns = static_cast<int>(rows.columns.size());
    }

    std::shared_ptr<series::Problem> problem = std::make_shared<series::Problem>();
    series::Rows rows;

private:
    TermArray ofEachRow(const Array& x, bool inPlace)
    {
        using Kind = series::Node::Kind;
        TermArray terms{{x.shape().begin() + 1, x.shape().end()}, {}};
        writer_.charge(terms.shape);
        const auto width = static_cast<int>(elementCount(terms.shape));
        const double* numbers = held_.emplace_back(doublesOf(x)).elements<double>().data();
        if (inPlace) {
            problem->shape = {1, width};
            rows.coordinates = numbers;
        }
        for (int k = 0; k < width; ++k) {
            const int index = inPlace ? k : static_cast<int>(rows.columns.size());
            terms.elements.push_back(
                writer_.of(writer_.graph.combine(inPlace ? Kind::Coordinate : Kind::Column, {}, index)));
            if (!inPlace)
                rows.columns.push_back({numbers + k, static_cast<std::size_t>(width)});
        }
        return terms;
    }

    TermWriter writer_;
    std::vector<HostArray> held_;
};

void tellOfFailed(const std::vector<std::size_t>& failed, std::size_t count, const series::Hazard& first,
                  const series::Problem& problem)
{
    if (failed.size() == count)
        first.raise(problem);
    constexpr std::size_t mostNamed = 10;
    const std::span others = std::span(failed).subspan(1, std::min(failed.size(), mostNamed) - 1);
    std::string text =
        fmt::format("{} of {} failed, and gave nan. The first is member {}, where {}.", failed.size(),
                    counted(count, "member"), failed[0], first.describe(problem));
    if (!others.empty())
        text += fmt::format(" Then {} {}{}.", others.size() == 1 ? "comes" : "come", fmt::join(others, ", "),
                            failed.size() > mostNamed ? " and more" : "");
    Engine::current()->warn(text);
}

void tellOf(const series::Repairs& all, const series::Problem& problem, std::size_t count, Engine& engine)
{
    const auto among = [&](std::size_t some) {
        return fmt::format("{} of {}", some, counted(count, "series", "series"));
    };
    if (!all.failed.empty())
        tellOfFailed(all.failed, count, *all.firstHazard, problem);
    if (!all.notFinite.empty())
        engine.warn(
            fmt::format("{} gave inf or nan, because a coefficient overflows or an input is not finite. The "
                        "first is member {}.",
                        among(all.notFinite.size()), all.notFinite[0]));
    if (!all.redone.empty())
        engine.note(fmt::format("{} needed more precision than {}, and got it.", among(all.redone.size()),
                                nameOf(problem.precision)));
}

// A problem with stages has nothing `prepared`.
Array computed(Step step, const std::shared_ptr<const series::Problem>& problem,
               const std::shared_ptr<const series::Prepared>& prepared, const series::Rows& rows, bool summed)
{
    const std::shared_ptr<Engine> engine = Engine::current();
    std::size_t work = prepared ? prepared->plan.work : 0;
    for (const auto& stage : problem->stages)
        work += stage->work;
    engine->announce(static_cast<double>(work) * static_cast<double>(rows.count));

    const DType type = dtypeOf(problem->precision);
    const int width =
        static_cast<int>(problem->results.size()) * series::seriesSize(problem->variables, problem->order);
    const Shape shape{summed ? 1 : static_cast<std::int64_t>(rows.count), width};
    const HostArray result = engine->device().info().sharesHostMemory
                                 ? HostArray(type, shape, engine->allocate(type, shape).memory)
                                 : HostArray(type, shape);
    const series::Workplace place{engine->device().shared_from_this(), engine->threads(), engine->progress()};
    void* whole = summed ? nullptr : result.memory().get();
    const auto runner = prepared ? kernelRunner(prepared, rows, place, rows.count, whole)
                                 : stagedRunner(problem, rows, place, rows.count, whole);

    series::RowSum total(summed ? width : 0);
    series::Repairs all;
    withRealType(problem->precision, [&]<class Real>(Real) {
        const Timings spent =
            runner->run(0, rows.count, [&](const series::Chunk& chunk, const series::Repairs& repairs) {
                engine->progress().check();
                all.add(repairs);
                if (summed)
                    total.add(static_cast<const Real*>(chunk.rows), chunk.count);
            });
        step.compile += spent.compile;
        step.compute = spent.compute;
        for (int k = 0; k < width && summed; ++k)
            result.elements<Real>()[k] = static_cast<Real>(total[k]);
    });
    tellOf(all, *problem, rows.count, *engine);

    const std::shared_ptr<Program> program = prepared ? prepared->kernel.program : nullptr;
    if (program)
        step.kernel = {prepared, &prepared->plan.kernel};
    else if (!prepared)
        step.method = "kernels in stages";
    engine->record(std::move(step), program);
    return result;
}

} // namespace

Array seriesOfMembers(const SeriesTask& task, const Members& members, const Arrays& operands)
{
    const std::shared_ptr<Engine> engine = Engine::current();
    evaluate(operands); // whose kernels count their own time
    const Stopwatch watch;
    Array result;
    atOrigin(task.origin, [&] {
        const SeriesBatch batch(task, members, operands);
        std::shared_ptr<const series::Prepared> prepared;
        if (Device& device = engine->device(); batch.problem->stages.empty())
            prepared = std::make_shared<series::Prepared>(
                makePlan(batch.problem, batch.rows, device.info().budget, engine->progress()), device);
        result = computed({.name = task.name, .compile = watch.seconds()}, batch.problem, prepared,
                          batch.rows, task.summed);
    });
    return result;
}

Array seriesOfRows(const char* name, const std::shared_ptr<const series::Prepared>& prepared,
                   const series::Rows& rows)
{
    return computed({.name = name}, prepared->plan.problem, prepared, rows, false);
}

void tellOfFailures(const std::map<std::size_t, series::Hazard>& failed, std::size_t count)
{
    std::vector<std::size_t> members;
    members.reserve(failed.size());
    for (const auto& entry : failed)
        members.push_back(entry.first);
    if (!failed.empty())
        tellOfFailed(members, count, failed.begin()->second, {});
}

HostArray doublesOf(const Array& x)
{
    return astype(x.toHost(), DType::F64).toHost();
}

} // namespace tessera::array
