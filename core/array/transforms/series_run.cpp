#include "core/array/transforms/series_run.h"

#include "core/array/ops/elementwise.h"
#include "core/array/transforms/walks.h"
#include "core/base/text.h"
#include "core/series/monomials.h"
#include "core/series/row_sum.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

// The numbers of a batch's rows, and the problem that they pose.
class SeriesBatch {
public:
    SeriesBatch(const SeriesTask& task, const Members& members, const Arrays& operands)
        : task_(task), members_(members), operands_(operands)
    {
        rows.count = members.count(operands);
        for (std::size_t k = 0; k < operands.size(); ++k)
            if (members.isMapped(k) && (!largest_ || operands[k].size() > operands[*largest_].size()))
                largest_ = k;
        for (std::size_t k = 0; k < operands.size(); ++k) {
            if (!isRead(k))
                continue;
            const double* numbers = held_.emplace_back(doublesOf(operands[k])).elements<double>().data();
            const auto width = static_cast<std::size_t>(elementCount(members.shapeOf(operands, k)));
            if (k == largest_)
                rows.coordinates = numbers;
            for (std::size_t column = 0; column < width && k != largest_; ++column)
                rows.columns.push_back({numbers + column, members.isMapped(k) ? width : 0});
        }
    }

    std::shared_ptr<series::Problem> problem() const
    {
        using Kind = series::Node::Kind;
        const auto made = std::make_shared<series::Problem>();
        made->variables = task_.variables;
        made->order = task_.order;
        made->derivatives = task_.derivatives;
        made->precision = partOf(task_.type);
        TermWriter writer(task_.variables, task_.order);
        writer.graph.locate(task_.origin);
        std::vector<TermArray> inputs;
        int columns = 0;
        for (std::size_t k = 0; k < operands_.size(); ++k) {
            if (!isRead(k)) {
                inputs.push_back(termsOf(operands_[k], writer, false));
                continue;
            }
            TermArray& terms = inputs.emplace_back(TermArray{members_.shapeOf(operands_, k), {}});
            writer.charge(terms.shape);
            const auto width = static_cast<int>(elementCount(terms.shape));
            if (k == largest_)
                made->shape = {1, width};
            for (int j = 0; j < width; ++j)
                terms.elements.push_back(writer.of(k == largest_
                                                       ? writer.graph.combine(Kind::Coordinate, {}, j)
                                                       : writer.graph.combine(Kind::Column, {}, columns++)));
        }
        writer.finish(*made, task_.results(std::move(inputs), writer));
        made->columns = columns;
        return made;
    }

    // The values that are written into the problem.
    std::string key() const
    {
        std::string bytes;
        for (std::size_t k = 0; k < operands_.size(); ++k)
            if (!isRead(k)) {
                const HostArray values = operands_[k].toHost();
                bytes.append(static_cast<const char*>(values.memory().get()), values.bytes());
            }
        return bytes;
    }

    series::Rows rows;

private:
    bool isRead(std::size_t k) const
    {
        return members_.isMapped(k) || (k < task_.changing.size() && task_.changing[k]);
    }

    const SeriesTask& task_;
    const Members& members_;
    const Arrays& operands_;
    std::optional<std::size_t> largest_; // this operand is read where it lies
    std::vector<HostArray> held_;
};

void tellOfFailed(const std::vector<std::size_t>& failed, std::size_t count, const series::Hazard& first,
                  const series::Problem& problem)
{
    if (failed.size() == count && !seriesManner().partOfBatch)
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
    const double operations = workOfARow(*problem, prepared.get()) * static_cast<double>(rows.count);

    const DType type = dtypeOf(problem->precision);
    const int width =
        static_cast<int>(problem->results.size()) * series::seriesSize(problem->variables, problem->order);
    const Shape shape{summed ? 1 : static_cast<std::int64_t>(rows.count), width};
    const HostArray result = engine->device().info().sharesHostMemory
                                 ? HostArray(type, shape, engine->allocate(type, shape).memory)
                                 : HostArray(type, shape);
    constexpr double repaysWakingThreads = 2e6;
    const bool brief = prepared && !prepared->plan.doubtsEveryRow && operations < repaysWakingThreads &&
                       seriesManner().lasting;
    const series::Workplace place{engine->device().shared_from_this(), brief ? 1 : engine->threads(),
                                  engine->progress(), seriesManner().lasting};
    const series::Wanted wanted{summed ? nullptr : result.memory().get(), summed};
    const auto runner = makeRunner(problem, prepared, rows, place, rows.count, wanted, engine->offload());

    series::RowSum total(summed ? width : 0);
    series::Repairs all;
    const Timings spent =
        runner->run(0, rows.count, [&](const series::Chunk& chunk, const series::Repairs& repairs) {
            engine->progress().report(static_cast<double>(chunk.first + chunk.count) /
                                      static_cast<double>(rows.count));
            all.add(repairs);
            if (summed)
                addChunk({&total, 1}, chunk, problem->precision, wanted);
        });
    step.compile += spent.compile;
    step.compute = spent.compute;
    if (!engine->device().info().sharesHostMemory)
        engine->chargeCopies(spent);
    withRealType(problem->precision, [&]<class Real>(Real) {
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

SeriesManner& seriesManner()
{
    thread_local SeriesManner own;
    return own;
}

std::shared_ptr<const series::Prepared>
KeptPlan::get(const std::string& key, const std::shared_ptr<Device>& device,
              const std::function<std::shared_ptr<const series::Prepared>()>& make)
{
    const std::scoped_lock lock(mutex_);
    if (!prepared_ || key != key_ || device != device_) {
        prepared_ = make();
        key_ = key;
        device_ = device;
    }
    return prepared_;
}

Array seriesOfMembers(const SeriesTask& task, const Members& members, const Arrays& operands)
{
    const std::shared_ptr<Engine> engine = Engine::current();
    evaluate(operands); // whose kernels count their own time
    const Stopwatch watch;
    Array result;
    atOrigin(task.origin, [&] {
        const SeriesBatch batch(task, members, operands);
        Device& device = engine->device();
        std::shared_ptr<const series::Problem> problem;
        const auto prepare = [&]() -> std::shared_ptr<const series::Prepared> {
            problem = batch.problem();
            if (!problem->stages.empty())
                return nullptr;
            return std::make_shared<series::Prepared>(
                makePlan(problem, batch.rows, device.info().budget, engine->progress()), device);
        };
        const auto prepared =
            task.kept ? task.kept->get(batch.key(), device.shared_from_this(), prepare) : prepare();
        result = computed({.name = task.name, .compile = watch.seconds()},
                          prepared ? prepared->plan.problem : problem, prepared, batch.rows, task.summed);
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
    const HostArray values = x.toHost();
    return values.dtype() == DType::F64 ? values : astype(values, DType::F64).toHost();
}

} // namespace tessera::array
