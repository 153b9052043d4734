#include "core/bench/sparse_benchmark.h"

#include "core/io/matrix/matrices.h"
#include "core/sparse/accelerator.h"
#include "core/sparse/batch.h"
#include "core/sparse/examples.h"
#include "core/sparse/factorization.h"
#include "core/sparse/refinement.h"

#include <fmt/format.h>
#include <klu.h>

namespace tessera::bench {
namespace {

constexpr double uncheckedLimit = 1e-6;

// KLU at its fastest: the values are by columns already, and nothing is scaled or checked.
class KluLoop {
public:
    KluLoop(const sparse::Matrix& a, const HostArray& values)
        : columns_(sparse::transpose(a.pattern())), size_(a.rows())
    {
        for (std::int64_t k = 0; k < values.shape()[0]; ++k)
            members_.push_back(sparse::valuesByColumn(a.withValues(sparse::memberOf(values, k)), columns_));
        solutions_.assign(members_.size(), sparse::Vector(size_));
        klu_defaults(&common_);
        symbolic_ = klu_analyze(size_, starts(), rows(), &common_);
        numeric_ =
            klu_factor(starts(), rows(), sparse::valuesByColumn(a, columns_).data(), symbolic_, &common_);
        common_.scale = -1;
    }

    KluLoop(const KluLoop&) = delete;
    KluLoop& operator=(const KluLoop&) = delete;

    ~KluLoop()
    {
        klu_free_numeric(&numeric_, &common_);
        klu_free_symbolic(&symbolic_, &common_);
    }

    Timings run(const Progress& progress)
    {
        const Stopwatch watch;
        for (std::size_t k = 0; k < members_.size(); ++k) {
            progress.check();
            std::ranges::fill(solutions_[k], 1);
            if (!klu_refactor(starts(), rows(), members_[k].data(), symbolic_, numeric_, &common_) ||
                !klu_solve(symbolic_, numeric_, size_, 1, solutions_[k].data(), &common_))
                throw InputError("KLU cannot refactor this matrix", "Choose another `matrix`.");
        }
        return {.compute = watch.seconds()};
    }

    const sparse::Vector& solution(std::size_t member) const { return solutions_[member]; }

private:
    int* starts() { return columns_.pattern.starts.data(); }
    int* rows() { return columns_.pattern.indices.data(); }

    sparse::Transposed columns_;
    int size_;
    std::vector<sparse::Vector> members_;
    std::vector<sparse::Vector> solutions_;
    klu_common common_{};
    klu_symbolic* symbolic_ = nullptr;
    klu_numeric* numeric_ = nullptr;
};

void verifySolutions(const sparse::Matrix& a, const HostArray& values, const std::string& contestant,
                     double limit, const std::function<sparse::Vector(std::int64_t member)>& solution,
                     const Progress& progress)
{
    const sparse::Vector b(a.rows(), 1);
    for (std::int64_t k = 0; k < values.shape()[0]; ++k) {
        progress.check();
        const double error =
            sparse::residualOf(a.withValues(sparse::memberOf(values, k)), solution(k), b).backwardError;
        if (!(error <= limit))
            throw DeviceError(fmt::format("{} has a backward error of {:.1e} in refactor", contestant, error),
                              "Run 'tessera check'.");
    }
}

// A card's own refactoriser, unchecked like KLU's loop. It takes one matrix at a time, so a few are timed.
void raceRefactorer(Device& device, const sparse::Matrix& a, const HostArray& values, DeviceRegistry& devices,
                    const std::function<void(const Result&)>& deliver, const Progress& progress)
{
    constexpr std::int64_t mostTimed = 16;
    auto* accelerator = dynamic_cast<sparse::Accelerator*>(&device);
    if (!accelerator)
        return;
    sparse::Solver host(devices, {.method = sparse::Method::Lu, .estimateCondition = false}, progress);
    host.factor(a);
    const std::unique_ptr<sparse::DeviceSolver> solver = accelerator->createRefactorer(a, host.factors());
    if (!solver)
        return;
    const std::int64_t size = values.shape()[0];
    const HostArray few(DType::F64, {std::min(size, mostTimed), a.entries()}, values.memory());
    std::vector<sparse::Vector> solutions(few.shape()[0]);
    const double scale = static_cast<double>(size) / static_cast<double>(solutions.size());
    Result result{"refactor", static_cast<std::size_t>(size),
                  "cusolverRf:" + device.info().id.substr(device.info().id.find(':') + 1)};
    measure(result, [&] {
        const Stopwatch watch;
        for (std::int64_t k = 0; sparse::Vector & x : solutions) {
            progress.check();
            x.assign(a.rows(), 1);
            if (!solver->load(sparse::realsOf(sparse::memberOf(few, k++))) || !solver->solve(x))
                throw InputError("cusolverRf cannot refactor this matrix", "Choose another `matrix`.");
        }
        const Timings copies = solver->takeTransfers();
        return Timings{.upload = scale * copies.upload,
                       .compute = scale * std::max(0.0, watch.seconds() - copies.total()),
                       .download = scale * copies.download};
    });
    verifySolutions(
        a, few, result.contestant, uncheckedLimit, [&](std::int64_t k) { return solutions[k]; }, progress);
    deliver(result);
}

} // namespace

void benchmarkRefactor(const Options& options, DeviceRegistry& devices,
                       const std::function<void(const Result&)>& deliver, const Progress& progress)
{
    constexpr int nodes = 2000;
    constexpr double spread = 0.01;
    const sparse::Matrix a = options.matrix.empty() ? sparse::resistorNetwork(nodes)
                                                    : io::readMatrix(options.matrix, progress).matrix;
    if (!a.isSquare() || a.isComplex())
        throw InputError("the benchmark needs a real, square matrix", {}, options.matrix);
    const HostArray b = sparse::ones(a.rows());
    for (const std::size_t size :
         options.sizes.empty() ? std::vector<std::size_t>{16, 128, 1024} : options.sizes) {
        if (size == 0 || size > INT32_MAX)
            throw InputError(fmt::format("a batch of {} cannot be timed", size), "Choose other `sizes`.");
        requireHostMemory(DType::F64,
                          {static_cast<std::int64_t>(size), 3 * (std::int64_t{a.entries()} + a.rows())});
        const HostArray values = sparse::perturbedValues(a, static_cast<int>(size), spread);
        KluLoop loop(a, values);
        Result baseline{"refactor", size, "baseline"};
        measure(baseline, [&] { return loop.run(progress); });
        verifySolutions(
            a, values, "KLU", uncheckedLimit, [&](std::int64_t k) { return loop.solution(k); }, progress);
        deliver(baseline);

        for (const std::string& id : contestants(devices, options.device, options.cpuOnce)) {
            const DeviceInfo device = devices.open(id)->info();
            if (options.device == "auto" && !device.supportsF64)
                continue;
            sparse::BatchSolver solver(a, devices, {.device = id, .threads = options.threads}, progress);
            const sparse::BatchSolution first = solver.solve(values, b);
            const auto solution = [&](std::int64_t k) {
                const std::span<const double> x = sparse::realsOf(sparse::memberOf(first.x, k));
                return sparse::Vector(x.begin(), x.end());
            };
            verifySolutions(a, values, id, sparse::backwardErrorLimit, solution, progress);
            Result result{.name = "refactor",
                          .size = size,
                          .contestant = contestantName(
                              first.device == id ? device : devices.open(first.device)->info()),
                          .compile = first.timings.compile};
            measure(result, [&] { return solver.solve(values, b).timings; });
            deliver(result);
            raceRefactorer(*devices.open(id), a, values, devices, deliver, progress);
        }
    }
}

} // namespace tessera::bench
