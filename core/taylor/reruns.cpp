#include "core/taylor/reruns.h"

#include "core/base/finite.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <random>
#include <thread>
#include <utility>

namespace tessera::taylor {
namespace {

// Copies some simplices, with the named parameters.
void gather(const SimplexSet& from, const std::vector<std::size_t>& simplices,
            const std::vector<std::string>& columns, SimplexSet& to)
{
    const auto pick = [&](const std::vector<double>& all, std::size_t each, std::vector<double>& some) {
        some.resize(simplices.size() * each);
        for (std::size_t k = 0; k < simplices.size(); ++k)
            std::copy_n(&all[simplices[k] * each], each, &some[k * each]);
    };
    to.shape = from.shape;
    pick(from.coordinates, from.shape.coordinates(), to.coordinates);
    for (const std::string& name : columns)
        pick(from.parameters.at(name), 1, to.parameters[name]);
}

bool isSameForAll(const Formula& formula)
{
    return !formula.graph[formula.result].dependsOnSimplex;
}

} // namespace

struct Reruns::Rung {
    bool wide = false;
    bool tried = false;
    Plan plan{};
    CompiledKernel kernel{};
    SimplexSet batch{};                 // the rows in doubt
    std::optional<Pipeline> pipeline{}; // absent if the kernel would be past a limit
};

Reruns::Reruns(const Job& job, const Plan& plan, const CompiledKernel& kernel, const SimplexSet& simplices,
               DeviceRegistry& devices, std::shared_ptr<Device> device, const Progress& progress)
    : job_(job), plan_(plan), kernel_(kernel), simplices_(simplices), devices_(devices),
      device_(std::move(device)), progress_(progress)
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
    if (plan_.doubtsEveryRow || isSameForAll(*plan_.formula) || simplices_.size() < 2 * stride)
        return false;
    std::minstd_rand jitter; // lest the sample keep step with a pattern in the mesh
    std::vector<std::size_t> picked(simplices_.size() / stride);
    for (std::size_t k = 0; k < picked.size(); ++k)
        picked[k] = k * stride + jitter() % stride;
    SimplexSet sample;
    gather(simplices_, picked, plan_.columns, sample);
    std::ptrdiff_t doubtful = 0;
    Pipeline(*device_, plan_, kernel_, sample, sample.size(), job_.threads)
        .run(0, sample.size(), [&](const Chunk& done) {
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
        if (const int degrees = plan_.doubtsEveryRow ? job_.expansion.order + 1 : chunk.status[row];
            degrees > 0)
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
    std::ranges::sort(repairs.notFinite);
    timings.compute += watch.lap();
    return repairs;
}

void Reruns::prepare(Rung& rung)
{
    if (!device_->info().supportsF64)
        device_ = devices_.open("cpu");
    std::optional<Plan> plan = makeRerunPlan(job_.expansion, *plan_.formula, simplices_.shape, rung.wide,
                                             device_->info().budget, progress_);
    if (!plan)
        return;
    rung.plan = std::move(*plan);
    rung.kernel = device_->compile(rung.plan.kernel);
    rung.batch.shape = simplices_.shape;
    rung.pipeline.emplace(*device_, rung.plan, rung.kernel, rung.batch, simplices_.size(), job_.threads);
}

void Reruns::runOnDevice(Rung& rung, const Chunk& chunk, std::vector<Doubt>& doubts, Repairs& repairs)
{
    std::vector<std::size_t> picked(doubts.size());
    std::ranges::transform(doubts, picked.begin(),
                           [&](const Doubt& doubt) { return chunk.first + doubt.row; });
    gather(simplices_, picked, plan_.columns, rung.batch);

    std::vector<Doubt> remaining;
    const std::size_t width = plan_.width;
    rung.pipeline->run(0, doubts.size(), [&](const Chunk& done) {
        progress_.check();
        for (std::size_t k = 0; k < done.count; ++k) {
            const std::size_t row = doubts[done.first + k].row;
            const bool finite = store(chunk, row, {static_cast<const double*>(done.rows) + k * width, width});
            if (done.status[k] > 0)
                remaining.push_back({row, finite ? done.status[k] : job_.expansion.order + 1});
            else if (finite)
                ++repairs.redone;
            else
                repairs.notFinite.push_back(chunk.first + row);
        }
    });
    doubts = std::move(remaining);
}

void Reruns::runOnHost(const Chunk& chunk, const std::vector<Doubt>& doubts, Repairs& repairs)
{
    const bool same = isSameForAll(*plan_.formula);
    if (!workers_) {
        workers_.emplace(same || simplices_.size() == 1 ? 1 : job_.threads);
        for (int k = 0; k < workers_->count(); ++k)
            solvers_.emplace_back(job_.expansion, *plan_.formula, simplices_);
    }
    if (same && !common_)
        common_ = solvers_[0].solve(chunk.first + doubts[0].row, job_.expansion.order, progress_);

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
        const std::size_t simplex = chunk.first + doubts[k].row;
        if (answer.hazard && repairs.failed.empty())
            repairs.firstHazard = answer.hazard;
        if (answer.hazard)
            repairs.failed.push_back(simplex);
        else if (finite)
            ++repairs.redone;
        else
            repairs.notFinite.push_back(simplex);
    }
}

// Over the start of a row. Returns whether they are finite there.
bool Reruns::store(const Chunk& chunk, std::size_t row, std::span<const double> coefficients) const
{
    return withRealType(plan_.real, [&]<class Real>(Real) {
        const std::span target(static_cast<Real*>(chunk.rows) + row * plan_.width, coefficients.size());
        std::ranges::copy(coefficients, target.begin());
        return allFinite(std::span<const Real>(target));
    });
}

} // namespace tessera::taylor
