#include "core/sparse/batch.h"

#include "core/base/host.h"
#include "core/base/text.h"
#include "core/device/offload.h"
#include "core/sparse/batch_launcher.h"
#include "core/sparse/host_factors.h"
#include "core/sparse/regularity.h"
#include "core/sparse/right_hand_side.h"

#include <fmt/format.h>

#include <cstring>

namespace tessera::sparse {
namespace {

std::byte* rowAt(const HostArray& array, std::int64_t row)
{
    return static_cast<std::byte*>(array.memory().get()) + row * (array.bytes() / array.shape()[0]);
}

// The arguments of one solve(), checked and of one type.
struct Batch {
    Batch(const Matrix& a, const HostArray& givenValues, const HostArray& givenB)
        : values(inDoublePrecision(givenValues, isComplex(givenB.dtype()))),
          b(inDoublePrecision(givenB, isComplex(givenValues.dtype())))
    {
        if (values.rank() == 1)
            values = {values.dtype(), {1, values.size()}, values.memory()};
        if (values.rank() != 2 || values.shape()[1] != a.entries() || values.size() == 0)
            throw InputError(fmt::format("values of shape {} do not fit a pattern of {} entries",
                                         describe(givenValues.shape()), a.entries()),
                             "Give a row for each matrix, with its entries sorted by row and then by column. "
                             "Mirrored entries and stored zeros count.");
        size = values.shape()[0];
        form.complex = isComplex(values.dtype());
        if (size > 1 && size == a.rows() && b.shape() == Shape{size, size})
            throw InputError(
                fmt::format(
                    "a square right-hand side is ambiguous for a batch of {0} matrices of {0} rows: it "
                    "may hold a row for each member, or columns for all of them",
                    size),
                fmt::format("Save it as .npy with shape ({0}, {0}, 1) for the first, or (1, {0}, {0}) for "
                            "the second.",
                            size));
        if (b.rank() == 3 && b.shape()[0] == 1)
            b = memberOf(b, 0);
        else
            form.ownRightHandSides = b.rank() >= 2 && b.shape()[0] == size && b.shape()[1] == a.rows() &&
                                     (b.rank() > 2 || size != a.rows());
        // A member's own right-hand side can spoil only that member.
        if (form.ownRightHandSides)
            requireShapeOfRightHandSide(rightHandSide(0), a.rows());
        else
            requireRightHandSide(b, a.rows());
        requireRoom(0, 0, rightHandSide(0).size() * 2);
        form.rightHandSides = static_cast<int>(rightHandSide(0).size() / a.rows());
    }

    HostArray rightHandSide(std::int64_t member) const
    {
        return form.ownRightHandSides ? memberOf(b, member) : b;
    }

    HostArray values;
    HostArray b;
    std::int64_t size = 0;
    BatchForm form;
};

} // namespace

HostArray memberOf(const HostArray& array, std::int64_t member)
{
    return {array.dtype(), Shape(array.shape().begin() + 1, array.shape().end()),
            std::shared_ptr<void>(array.memory(), rowAt(array, member))};
}

class BatchSolver::State {
public:
    State(Matrix a, DeviceRegistry& devices, Options options, Progress progress)
        : a_(std::move(a)), devices_(devices), options_(std::move(options)), progress_(std::move(progress))
    {
        options_.estimateCondition = false;
        if (options_.device != "auto")
            devices_.open(options_.device); // an absent one is refused at once
    }

    BatchSolution solve(const HostArray& values, const HostArray& b)
    {
        Stopwatch watch;
        const Batch batch(a_, values, b);
        Shape shape = batch.rightHandSide(0).shape();
        shape[0] = a_.columns();
        shape.insert(shape.begin(), batch.size);
        BatchSolution result{HostArray(batch.values.dtype(), shape), std::vector<Accuracy>(batch.size)};
        const double checking = watch.lap();
        const bool inKernel = a_.isSquare() && options_.method != Method::Qr && prepare(batch);
        result.timings.compile = watch.lap();
        if (inKernel) {
            runKernel(batch, result);
            repivotFailures(batch, result);
        } else {
            solveOneByOne(batch, result);
        }
        const auto repivoted = std::ranges::count(result.members, true, &Accuracy::repivoted);
        if (repivoted > 0)
            result.warnings.push_back(fmt::format(
                "the shared pivots were not accurate enough for {} of {}, the first being member {}, and "
                "each was factored afresh",
                repivoted, counted(batch.size, "matrix", "matrices"),
                std::ranges::find(result.members, true, &Accuracy::repivoted) - result.members.begin()));
        result.timings.compute = checking + watch.lap() - result.timings.upload - result.timings.download;
        return result;
    }

    kernel::Kernel kernelFor(const HostArray& values, const HostArray& b, int warp)
    {
        const Batch batch(a_, values, b);
        plan(batch);
        return buildBatchKernel(*plan_, batch.form, warp);
    }

private:
    // The first matrix may only stand for the pattern, and then the first regular member lends its values.
    void plan(const Batch& batch)
    {
        if (plan_)
            return;
        if (a_.entries() == 0)
            requireUsable(a_);
        Phases ignored;
        HostFactors host(a_.pattern(), Method::Lu, ignored, progress_, true);
        const auto planFor = [&](const Matrix& a) {
            requireUsable(a);
            host.factor(a);
            const Pivots pivots = *host.present().pivots();
            plan_ = host.neededCare()
                        ? BatchPlan(a, pivots, fillOf(a.pattern(), pivots, progress_), progress_)
                        : leanestPlan(a, pivots, progress_);
        };
        for (std::int64_t member = -1; !plan_; ++member) {
            progress_.check();
            try {
                planFor(member < 0 ? a_ : a_.withValues(memberOf(batch.values, member)));
            } catch (const InputError&) {
                if (member + 1 == batch.size)
                    throw;
            }
        }
    }

    // False if the kernel cannot take this batch.
    bool prepare(const Batch& batch)
    {
        try {
            plan(batch);
        } catch (const InputError&) {
            return false; // one by one, QR may serve where LU does not, and else each is named
        }
        device_ = devices_.open(options_.device == "auto" ? "cpu" : options_.device);
        return makeReady(launcher_, device_, batch.form);
    }

    bool makeReady(std::optional<BatchLauncher>& launcher, const std::shared_ptr<Device>& device,
                   BatchForm form) const
    {
        if (!launcher || !launcher->fits() || !launcher->isFor(*device, form))
            launcher.emplace(device, *plan_, form, options_.threads);
        return launcher->fits();
    }

    void runKernel(const Batch& batch, BatchSolution& result)
    {
        const HostArray reports(DType::F64, {batch.size, 2});
        const BatchLauncher::Arguments arguments{batch.values, batch.b, result.x, reports};
        const auto count = static_cast<std::size_t>(batch.size);
        const auto workOf = [&](BatchLauncher& launcher) -> Offload::Work {
            return [&](std::size_t& next, std::size_t end) {
                launcher.run(arguments, next, end, result.timings, progress_);
            };
        };
        const auto prepareGpu = [&](const std::shared_ptr<Device>& gpu, const Progress&) {
            if (!makeReady(onGpu_, gpu, batch.form))
                throw DeviceError("the factors do not fit its memory");
            return workOf(*onGpu_);
        };
        Offload offload(devices_, [&](const std::string& note) { result.notes.push_back(note); });
        if (std::size_t next = 0; options_.device != "auto") {
            workOf (*launcher_)(next, count);
        } else {
            const Demand demand{.operations = operationsForAMultiplyAdd * plan_->multiplyAdds *
                                              static_cast<double>(count),
                                .bytes = static_cast<double>(batch.values.bytes() + 2 * result.x.bytes()),
                                .compiling = onGpu_ ? 0 : 0.5 + 1e-7 * plan_->multiplyAdds};
            offload.run({count, demand, workOf(*launcher_), prepareGpu,
                         std::size_t{16} * threadCount(options_.threads)});
        }
        for (std::int64_t k = 0; k < batch.size; ++k) {
            const double error = realsOf(reports)[2 * k];
            result.members[k] = {error, static_cast<int>(realsOf(reports)[2 * k + 1]), !std::isfinite(error)};
        }
        result.method = "lu (batch kernel)";
        result.device = (offload.lastUsed() ? offload.lastUsed() : device_)->info().id;
    }

    // Gives nothing for a member that cannot be solved, and lists it among the failures.
    std::optional<Solution> solveMember(Solver& solver, const Batch& batch, std::int64_t member, bool afresh,
                                        BatchSolution& result) const
    {
        try {
            const Matrix a = a_.withValues(memberOf(batch.values, member));
            afresh ? solver.factor(a) : solver.refactor(a);
            Solution solution = solver.solve(batch.rightHandSide(member));
            std::memcpy(rowAt(result.x, member), solution.x.memory().get(), solution.x.bytes());
            result.members[member] = solution.accuracy;
            result.members[member].repivoted |= afresh;
            return solution;
        } catch (const InputError& error) {
            std::ranges::fill(realsOf(memberOf(result.x, member)), NAN);
            result.members[member] = {.backwardError = NAN};
            result.failures.push_back({member, error.cause(), error.remedy()});
            return std::nullopt;
        }
    }

    // A value that is not finite fails in the kernel too, so the values need no pass of their own.
    void repivotFailures(const Batch& batch, BatchSolution& result) const
    {
        Solver solver(devices_, {.method = options_.method, .estimateCondition = false}, progress_);
        for (std::int64_t member = 0; member < batch.size; ++member)
            if (result.members[member].repivoted)
                solveMember(solver, batch, member, true, result);
    }

    void solveOneByOne(const Batch& batch, BatchSolution& result) const
    {
        Solver solver(devices_, options_, progress_);
        solver.analyse(a_); // a method that does not suit the pattern is no member's fault
        result.method = a_.isSquare() && options_.method != Method::Qr ? "lu" : "qr";
        result.device = "cpu";
        for (std::int64_t member = 0; member < batch.size; ++member) {
            if (const std::optional<Solution> solution = solveMember(solver, batch, member, false, result)) {
                result.method = solution->method;
                result.device = solution->device;
                if (result.warnings.empty())
                    for (const std::string& warning : solution->warnings)
                        result.warnings.push_back(
                            fmt::format("member {} is the first for which {}", member, warning));
            }
            progress_.report(static_cast<double>(member + 1) / static_cast<double>(batch.size));
        }
    }

    Matrix a_;
    DeviceRegistry& devices_;
    Options options_;
    Progress progress_;
    std::optional<BatchPlan> plan_;
    std::shared_ptr<Device> device_;
    std::optional<BatchLauncher> launcher_;
    std::optional<BatchLauncher> onGpu_; // for `auto`
};

BatchSolver::BatchSolver(const Matrix& a, DeviceRegistry& devices, Options options, Progress progress)
    : state_(std::make_unique<State>(a, devices, std::move(options), std::move(progress)))
{
}

BatchSolver::~BatchSolver() = default;

BatchSolution BatchSolver::solve(const HostArray& values, const HostArray& b)
{
    return state_->solve(values, b);
}

kernel::Kernel BatchSolver::kernelFor(const HostArray& values, const HostArray& b, int warp)
{
    return state_->kernelFor(values, b, warp);
}

} // namespace tessera::sparse
