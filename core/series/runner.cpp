#include "core/series/runner.h"
#include "core/series/monomials.h"

namespace tessera::series {
namespace {

class KernelRunner final : public Runner {
public:
    // The rows in doubt are redone from `redoing`, which must outlive it, at `redoingPlace`.
    KernelRunner(std::shared_ptr<const Prepared> prepared, const Rows& rows, const Workplace& place,
                 std::size_t most, Wanted wanted, const Prepared& redoing, const Workplace& redoingPlace)
        : prepared_(std::move(prepared)),
          pipeline_(makePipeline(*place.device, prepared_->plan, prepared_->kernel, rows, most, place.threads,
                                 std::move(wanted))),
          reruns_(redoing, rows, redoingPlace)
    {
    }

    Timings run(std::size_t first, std::size_t count, const Consumer& consume) override
    {
        Timings mending;
        Timings spent = pipeline_->run(
            first, count, [&](const Chunk& chunk) { consume(chunk, reruns_.mend(chunk, mending)); });
        return spent += mending;
    }

private:
    std::shared_ptr<const Prepared> prepared_;
    std::unique_ptr<Pipeline> pipeline_;
    Reruns reruns_;
};

// Starts on the host, and lets an Offload move on to GPUs.
class MovingRunner final : public Runner {
public:
    MovingRunner(std::shared_ptr<const Problem> problem, std::shared_ptr<const Prepared> prepared,
                 const Rows& rows, const Workplace& place, std::size_t most, Wanted wanted, Offload& offload)
        : problem_(std::move(problem)), prepared_(std::move(prepared)), rows_(rows), place_(place),
          most_(most), wanted_(std::move(wanted)), offload_(offload),
          host_(makeRunner(problem_, prepared_, rows, place, most, wanted_, nullptr))
    {
    }

    Timings run(std::size_t first, std::size_t count, const Consumer& consume) override
    {
        Timings spent;
        const auto advance = [&](Runner& runner, std::size_t& next, std::size_t end) {
            spent += runner.run(first + next, end - next, [&](const Chunk& chunk, const Repairs& repairs) {
                consume(chunk, repairs);
                next += chunk.count;
            });
        };
        // A runner asks the job's Progress, so it is made on the job's thread.
        const auto prepare = [&](const std::shared_ptr<Device>& gpu,
                                 const Progress& progress) -> Offload::Work {
            return [&, gpu, prepared = prepared_ ? prepared_->on(gpu, rows_, progress) : nullptr,
                    runner = std::shared_ptr<Runner>()](std::size_t& next, std::size_t end) mutable {
                if (!runner)
                    runner = runnerOn(gpu, prepared);
                advance(*runner, next, end);
            };
        };
        offload_.run({count, demandOf(count),
                      [&](std::size_t& next, std::size_t end) { advance(*host_, next, end); }, prepare,
                      rowsOfAThread * threadCount(place_.threads),
                      prepared_ ? &prepared_->recurring : nullptr});
        return spent;
    }

private:
    // The host goes on redoing the rows in doubt. A GPU could take a minute to compile their kernel, which no
    // estimate has counted.
    std::unique_ptr<Runner> runnerOn(const std::shared_ptr<Device>& gpu,
                                     const std::shared_ptr<const Prepared>& prepared) const
    {
        const Workplace there{gpu, place_.threads, place_.progress, place_.lasting};
        if (!prepared || prepared->plan.doubtsEveryRow)
            return makeRunner(problem_, prepared, rows_, there, most_, wanted_, nullptr);
        return std::make_unique<KernelRunner>(prepared, rows_, there, most_, wanted_, *prepared_, place_);
    }

    Demand demandOf(std::size_t count) const
    {
        const std::size_t width = problem_->results.size() * seriesSize(problem_->variables, problem_->order);
        const std::size_t sent = !prepared_                ? 2 * width
                                 : wanted_.groups > 0      ? 1
                                 : wanted_.columns.empty() ? width
                                                           : wanted_.columns.size();
        const std::size_t numbers = problem_->shape.coordinates() + problem_->columns + sent;
        return {.precision = prepared_ ? problem_->precision : Type::F64,
                .operations = workOfARow(*problem_, prepared_.get()) * static_cast<double>(count),
                .bytes = static_cast<double>(numbers * sizeOf(problem_->precision) * count),
                .compiling = prepared_ ? secondsToCompile(prepared_->plan.kernel) : secondsToCompileStages};
    }

    std::shared_ptr<const Problem> problem_;
    std::shared_ptr<const Prepared> prepared_;
    const Rows& rows_;
    Workplace place_;
    std::size_t most_;
    Wanted wanted_;
    Offload& offload_;
    std::unique_ptr<Runner> host_;
};

} // namespace

std::unique_ptr<Runner> kernelRunner(std::shared_ptr<const Prepared> prepared, const Rows& rows,
                                     const Workplace& place, std::size_t most, Wanted wanted)
{
    const Prepared& own = *prepared;
    return std::make_unique<KernelRunner>(std::move(prepared), rows, place, most, std::move(wanted), own,
                                          place);
}

std::unique_ptr<Runner> makeRunner(std::shared_ptr<const Problem> problem,
                                   std::shared_ptr<const Prepared> prepared, const Rows& rows,
                                   const Workplace& place, std::size_t most, const Wanted& wanted,
                                   Offload* offload)
{
    const bool hasKernels = !prepared || !prepared->plan.doubtsEveryRow;
    if (offload && hasKernels &&
        offload->mayTake(workOfARow(*problem, prepared.get()) * static_cast<double>(most)))
        return std::make_unique<MovingRunner>(std::move(problem), std::move(prepared), rows, place, most,
                                              wanted, *offload);
    if (prepared)
        return kernelRunner(std::move(prepared), rows, place, most, wanted);
    return stagedRunner(std::move(problem), rows, place, most, wanted.whole);
}

double workOfARow(const Problem& problem, const Prepared* prepared)
{
    std::size_t work = prepared ? prepared->plan.work : 0;
    for (const auto& stage : problem.stages)
        work += stage->work;
    return static_cast<double>(work);
}

} // namespace tessera::series
