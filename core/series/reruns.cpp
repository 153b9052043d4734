#include "core/series/reruns.h"

#include "core/base/finite.h"
#include "core/series/stage.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <random>
#include <thread>
#include <utility>

namespace tessera::series {
namespace {

bool isSameForAll(const Problem& problem)
{
    return std::ranges::none_of(problem.results, [&](NodeId id) { return problem.graph[id].dependsOnRow; });
}

} // namespace

void Repairs::add(const Repairs& later)
{
    redone.insert(redone.end(), later.redone.begin(), later.redone.end());
    if (failed.empty())
        firstHazard = later.firstHazard;
    failed.insert(failed.end(), later.failed.begin(), later.failed.end());
    notFinite.insert(notFinite.end(), later.notFinite.begin(), later.notFinite.end());
    onHost += later.onHost;
}

struct Reruns::Rung {
    bool wide = false;
    bool tried = false;
    std::shared_ptr<const Prepared> prepared{};
    PickedRows batch{};                   // the rows in doubt
    std::unique_ptr<Pipeline> pipeline{}; // null if the kernel would be past a limit
};

Prepared::Prepared(Plan planned, Device& device)
    : plan(std::move(planned)), kernel(plan.doubtsEveryRow ? CompiledKernel{} : device.compile(plan.kernel))
{
}

std::shared_ptr<const Prepared> Prepared::rerun(bool wide, Device& device, const Progress& progress) const
{
    const std::scoped_lock lock(mutex_);
    if (!reruns_.contains(wide)) {
        std::optional<Plan> longer = makeRerunPlan(plan.problem, wide, device.info().budget, progress);
        reruns_.emplace(wide, longer ? std::make_shared<Prepared>(std::move(*longer), device) : nullptr);
    }
    return reruns_.at(wide);
}

std::shared_ptr<const Prepared> Prepared::on(const std::shared_ptr<Device>& gpu, const Rows& rows,
                                             const Progress& progress) const
{
    const std::scoped_lock lock(gpuMutex_);
    if (gpu != gpu_) {
        onGpu_ = std::make_shared<Prepared>(makePlan(plan.problem, rows, gpu->info().budget, progress), *gpu);
        gpu_ = gpu;
    }
    return onGpu_;
}

Reruns::Reruns(const Prepared& prepared, const Rows& rows, const Workplace& place)
    : problem_(*prepared.plan.problem), plan_(prepared.plan), prepared_(prepared), rows_(rows),
      threads_(place.threads), device_(place.device), progress_(place.progress), lasting_(place.lasting)
{
}

Reruns::~Reruns() = default;

// Whether the host would take longer over the rows in doubt than another kernel takes to compile. That is
// judged by a sample of the whole batch, so that a row's last bits depend on neither the shard nor the
// threads.
bool Reruns::areWorthKernels() const
{
    constexpr std::size_t operationsWorthAKernel = 1'500'000;
    constexpr std::size_t operationsForACoefficient = 20; // the host knows none of the kernel's short cuts
    const std::size_t stride =
        1 + operationsWorthAKernel / (plan_.work + operationsForACoefficient * plan_.width);
    if (plan_.doubtsEveryRow || isSameForAll(problem_))
        return false;
    if (lasting_ || rows_.wholeCount() < 2 * stride)
        return lasting_;
    std::minstd_rand jitter; // lest the sample keep step with a pattern in the mesh
    std::vector<std::size_t> picked(rows_.wholeCount() / stride);
    for (std::size_t k = 0; k < picked.size(); ++k)
        picked[k] = k * stride + jitter() % stride;
    PickedRows sample;
    sample.pickFromWhole(problem_, rows_, picked);
    std::ptrdiff_t doubtful = 0;
    makePipeline(*device_, plan_, prepared_.kernel, sample.rows(), picked.size(), threads_)
        ->run(0, picked.size(), [&](const Chunk& done) {
            progress_.check();
            doubtful +=
                std::count_if(done.status, done.status + done.count, [](int degrees) { return degrees > 0; });
        });
    return doubtful >= 2;
}

Repairs Reruns::mend(const Chunk& chunk, Timings& timings)
{
    Stopwatch watch;
    std::int32_t any = plan_.doubtsEveryRow;
    for (std::size_t row = 0; row < chunk.count && !plan_.doubtsEveryRow; ++row)
        any |= chunk.status[row];
    std::vector<Doubt> doubts;
    for (std::size_t row = 0; row < chunk.count && any != 0; ++row)
        if (const int degrees = plan_.doubtsEveryRow ? problem_.order + 1 : chunk.status[row]; degrees > 0)
            doubts.push_back({row, degrees});

    if (!doubts.empty() && !std::exchange(weighed_, true) && areWorthKernels()) {
        if (plan_.real == Type::F32)
            rungs_.push_back(std::make_unique<Rung>());
        rungs_.emplace_back(std::make_unique<Rung>())->wide = true;
    }
    Repairs repairs;
    for (std::size_t k = 0; k < rungs_.size() && !doubts.empty(); ++k) {
        Rung& rung = *rungs_[k];
        timings.compute += watch.lap();
        if (!std::exchange(rung.tried, true))
            prepare(rung);
        timings.compile += watch.lap();
        if (rung.pipeline)
            runOnDevice(rung, chunk, doubts, repairs);
    }
    if (!doubts.empty())
        runOnHost(chunk, doubts, repairs);
    std::ranges::sort(repairs.redone);
    std::ranges::sort(repairs.notFinite);
    timings.compute += watch.lap();
    return repairs;
}

void Reruns::prepare(Rung& rung)
{
    device_ = deviceWithF64(device_);
    rung.prepared = prepared_.rerun(rung.wide, *device_, progress_);
    if (rung.prepared)
        rung.pipeline = makePipeline(*device_, rung.prepared->plan, rung.prepared->kernel, rung.batch.rows(),
                                     rows_.count, threads_);
}

void Reruns::runOnDevice(Rung& rung, const Chunk& chunk, std::vector<Doubt>& doubts, Repairs& repairs)
{
    std::vector<std::size_t> picked(doubts.size());
    std::ranges::transform(doubts, picked.begin(),
                           [&](const Doubt& doubt) { return chunk.first + doubt.row; });
    rung.batch.pick(problem_, rows_, picked);

    std::vector<Doubt> remaining;
    const std::size_t width = plan_.width;
    rung.pipeline->run(0, doubts.size(), [&](const Chunk& done) {
        progress_.check();
        for (std::size_t k = 0; k < done.count; ++k) {
            const std::size_t row = doubts[done.first + k].row;
            const bool finite = store(chunk, row, {static_cast<const double*>(done.rows) + k * width, width});
            if (done.status[k] > 0)
                remaining.push_back({row, finite ? done.status[k] : problem_.order + 1});
            else if (finite)
                repairs.redone.push_back(chunk.first + row);
            else
                repairs.notFinite.push_back(chunk.first + row);
        }
    });
    doubts = std::move(remaining);
}

void Reruns::runOnHost(const Chunk& chunk, const std::vector<Doubt>& doubts, Repairs& repairs)
{
    const bool same = isSameForAll(problem_);
    repairs.onHost += doubts.size();
    if (!workers_) {
        workers_.emplace(same || rows_.count == 1 ? 1 : threads_);
        for (int k = 0; k < workers_->count(); ++k)
            solvers_.emplace_back(problem_, rows_);
    }
    if (same && !common_)
        common_ = solvers_[0].solve(chunk.first + doubts[0].row, problem_.order, progress_);

    // Only the job's own thread may ask whether it is cancelled.
    std::atomic<bool> cancelled = false;
    const auto owner = std::this_thread::get_id();
    const Progress shared{[&] {
                              if (std::this_thread::get_id() == owner && progress_.cancelled &&
                                  progress_.cancelled())
                                  cancelled = true;
                              return cancelled.load();
                          },
                          {}};
    std::vector<exact::Answer> answers(same ? 0 : doubts.size());
    workers_->run(answers.size(), [&](std::size_t k, int worker) {
        shared.check();
        answers[k] = solvers_[worker].solve(chunk.first + doubts[k].row, doubts[k].degrees - 1, shared);
    });

    const std::vector<double> nothing(plan_.width, NAN);
    for (std::size_t k = 0; k < doubts.size(); ++k) {
        const exact::Answer& answer = same ? *common_ : answers[k];
        const bool finite =
            store(chunk, doubts[k].row, answer.coefficients.empty() ? nothing : answer.coefficients);
        const std::size_t row = chunk.first + doubts[k].row;
        if (answer.hazard && repairs.failed.empty())
            repairs.firstHazard = answer.hazard;
        if (answer.hazard)
            repairs.failed.push_back(row);
        else if (finite)
            repairs.redone.push_back(row);
        else
            repairs.notFinite.push_back(row);
    }
}

// Over the start of each result in a row. Returns whether they are finite there.
bool Reruns::store(const Chunk& chunk, std::size_t row, std::span<const double> coefficients) const
{
    const std::size_t results = problem_.results.size();
    const std::size_t given = coefficients.size() / results;
    return withRealType(plan_.real, [&]<class Real>(Real) {
        bool finite = true;
        for (std::size_t k = 0; k < results; ++k) {
            Real* target =
                static_cast<Real*>(chunk.rows) + (chunk.placeOf(row) * results + k) * (plan_.width / results);
            std::ranges::copy(coefficients.subspan(k * given, given), target);
            finite &= allFinite(std::span<const Real>(target, given));
        }
        return finite;
    });
}

} // namespace tessera::series
