#include "core/sparse/solver.h"

#include "core/device/registry.h"
#include "core/sparse/accelerator.h"
#include "core/sparse/elimination.h"
#include "core/sparse/host_factors.h"
#include "core/sparse/refinement.h"
#include "core/sparse/regularity.h"
#include "core/sparse/right_hand_side.h"

#include <fmt/format.h>

namespace tessera::sparse {
namespace {

// Pivots that were chosen for other values are kept only if they solve as well as fresh ones would.
constexpr double staleRowErrorLimit = 1e-13;
constexpr double conditionWorthAWarning = 1e11;

class OnDevice : public Factorization {
public:
    OnDevice(std::unique_ptr<DeviceSolver> solver, std::string method)
        : solver_(std::move(solver)), method_(std::move(method))
    {
    }

    std::string method() const override { return method_; }
    bool factor(const Matrix& a, bool) override { return solver_->load(realsOf(a.values())); }
    bool solvesAdjoint() const override { return false; }
    Timings takeTransfers() { return solver_->takeTransfers(); }

    void solve(Vector& b, bool) override
    {
        if (!solver_->solve(b))
            std::ranges::fill(b, NAN);
    }

private:
    std::unique_ptr<DeviceSolver> solver_;
    std::string method_;
};

std::string placeOfDifference(const Pattern& a, const Pattern& b)
{
    if (a.rows != b.rows || a.columns != b.columns)
        return fmt::format("it is {} by {}, not {} by {}", b.rows, b.columns, a.rows, a.columns);
    const auto rowOf = [](const Pattern& p, int i) {
        return std::span(p.indices.begin() + p.starts[i], p.indices.begin() + p.starts[i + 1]);
    };
    int row = 0;
    while (std::ranges::equal(rowOf(a, row), rowOf(b, row)))
        ++row;
    return fmt::format("row {}, counted from 1, has entries in other columns", row + 1);
}

} // namespace

Accelerator::~Accelerator() = default;

class Solver::State {
public:
    State(DeviceRegistry& devices, Options options, Progress progress)
        : options_(std::move(options)), progress_(std::move(progress))
    {
        // One system never repays a transfer, and the host's libraries need no back end.
        if (options_.device != "auto" && options_.device != "cpu")
            device_ = devices.open(options_.device);
    }

    void analyse(const Matrix& a)
    {
        ready_ = false;
        leaveDevice();
        host_.reset();
        if (a.entries() == 0)
            requireUsable(a);
        a_ = a;
        // cuSOLVER's QR has no transposed solve, so the host's LU tests the matrix for it.
        hostOnlyTests_ = options_.method == Method::Qr && accelerator() &&
                         accelerator()->createQrSolver(a.pattern()) != nullptr;
        host_.emplace(a.pattern(), hostOnlyTests_ ? Method::Auto : options_.method, phases_, progress_);
    }

    void factor(const Matrix& a)
    {
        ready_ = repivoted_ = false;
        timeInto(phases_.check, [&] { requireUsable(a); });
        if (!host_ || !hasPatternOf(a))
            analyse(a);
        a_ = a;
        pivotAfresh();
    }

    void refactor(const Matrix& a)
    {
        if (!host_)
            return factor(a);
        if (!hasPatternOf(a))
            throw InputError("this matrix has a different pattern from the first: " +
                                 placeOfDifference(a_.pattern(), a.pattern()),
                             "Write zeros as entries to keep the pattern, or solve it by itself.");
        ready_ = false;
        timeInto(phases_.check, [&] { requireUsable(a); });
        progress_.check();
        a_ = a;
        condition_.reset();
        if (options_.method == Method::Qr && (accelerator() || onDevice_)) {
            repivoted_ = false;
            return pivotAfresh();
        }
        hostIsCurrent_ = !onDevice_;
        ready_ = stale_ = onDevice_ ? refactorOnDevice() : host_->refactor(a);
        repivoted_ = !ready_;
        if (repivoted_)
            pivotAfresh();
    }

    Solution solve(const HostArray& given)
    {
        requireReady();
        requireRightHandSide(given, a_.rows());
        const HostArray b = inDoublePrecision(given, a_.isComplex());
        Shape shape = b.shape();
        shape[0] = a_.columns();
        Solution result{HostArray(b.dtype(), shape), HostArray(b.dtype(), b.shape()), {}};
        // For a real matrix, the parts of a complex b are right-hand sides of their own.
        const std::size_t parts = partsOf(a_);
        const std::size_t width = realsOf(b).size() / a_.rows();
        for (std::size_t first = 0; first < width; first += parts) {
            const auto place = [&](const HostArray& array, std::size_t k) -> double& {
                return realsOf(array)[(k >> (parts - 1)) * width + first + (k & (parts - 1))];
            };
            Vector column(a_.rows() * parts);
            for (std::size_t k = 0; k < column.size(); ++k)
                column[k] = place(b, k);
            const Refined refined = solveColumn(column);
            for (std::size_t k = 0; k < refined.x.size(); ++k)
                place(result.x, k) = refined.x[k];
            for (std::size_t k = 0; k < column.size(); ++k)
                place(result.residual, k) = refined.residual.values[k];
            result.accuracy.backwardError =
                std::max(result.accuracy.backwardError, refined.residual.backwardError);
            result.accuracy.refinements = std::max(result.accuracy.refinements, refined.steps);
        }
        describeInto(result);
        return result;
    }

    Factors factors()
    {
        requireReady();
        std::optional<Pivots> pivots = host_->present().pivots();
        if (!pivots) {
            HostFactors lu(a_.pattern(), Method::Lu, phases_, progress_);
            lu.factor(a_);
            pivots = lu.present().pivots();
        }
        return eliminateWhole(a_, pivots->p, pivots->q, progress_);
    }

    Phases takePhases()
    {
        if (host_)
            host_->collectSeconds();
        collectTransfers();
        return std::exchange(phases_, {});
    }

private:
    Accelerator* accelerator() const
    {
        return a_.isSquare() && !a_.isComplex() ? dynamic_cast<Accelerator*>(device_.get()) : nullptr;
    }

    bool hasPatternOf(const Matrix& a) const
    {
        return &a.pattern() == &a_.pattern() || a.pattern() == a_.pattern();
    }

    void requireReady() const
    {
        if (!ready_)
            throw InputError("no matrix has been factored", "Call factor() first.");
    }

    void collectTransfers()
    {
        const Timings transfers = onDevice_ ? onDevice_->takeTransfers() : Timings();
        phases_.upload += transfers.upload;
        phases_.download += transfers.download;
    }

    void leaveDevice()
    {
        collectTransfers();
        onDevice_.reset();
    }

    void abandonDevice()
    {
        leaveDevice();
        deviceFailed_ = true;
    }

    // QR was asked for, so the LU that has tested the matrix does not stand in for the device.
    void takeOverQr()
    {
        if (!hostOnlyTests_ || onDevice_)
            return;
        ready_ = hostOnlyTests_ = false;
        condition_.reset();
        host_->collectSeconds();
        host_.emplace(a_.pattern(), Method::Qr, phases_, progress_);
        host_->factor(a_);
        ready_ = true;
    }

    void pivotAfresh()
    {
        ready_ = stale_ = deviceFailed_ = false;
        condition_.reset();
        leaveDevice();
        host_->factor(a_);
        hostIsCurrent_ = true;
        moveToDevice();
        takeOverQr();
        ready_ = true;
    }

    void moveToDevice()
    {
        const bool qr = options_.method == Method::Qr;
        const std::optional<Pivots> pivots = accelerator() && !qr ? host_->present().pivots() : std::nullopt;
        if (!accelerator() || (!qr && !pivots))
            return;
        std::unique_ptr<DeviceSolver> solver = timeInto(phases_.analyse, [&] {
            return qr ? accelerator()->createQrSolver(a_.pattern())
                      : accelerator()->createRefactorer(a_,
                                                        eliminateWhole(a_, pivots->p, pivots->q, progress_));
        });
        if (!solver)
            return;
        onDevice_ = std::make_unique<OnDevice>(std::move(solver), qr ? "qr (cuSOLVER)" : "lu (cusolverRf)");
        if (!timeInto(phases_.factor, [&] { return onDevice_->factor(a_, false); }))
            abandonDevice();
    }

    bool refactorOnDevice()
    {
        return accelerator() && timeInto(phases_.refactor, [&] { return onDevice_->factor(a_, false); }) &&
               timeInto(phases_.check, [&] { return probe(a_, *onDevice_); }) == Regularity::Regular;
    }

    Factorization& present() { return onDevice_ ? *onDevice_ : host_->present(); }

    Refined solveColumn(const Vector& b)
    {
        for (;;) {
            progress_.check();
            Vector x = b;
            timeInto(phases_.solve, [&] { present().solve(x, false); });
            const bool overflowed = !std::isfinite(largestOf(a_, x));
            Refined refined = timeInto(phases_.check, [&] { return refine(a_, present(), b, std::move(x)); });
            const Residual& residual = refined.residual;
            const bool finite = std::isfinite(residual.backwardError);
            const bool onTrial = (stale_ || onDevice_) && a_.isSquare() && options_.method != Method::Qr;
            if (finite && refined.settled &&
                (!a_.isSquare() || residual.backwardError <= backwardErrorLimit) &&
                (!onTrial || residual.rowError <= staleRowErrorLimit))
                return refined;
            if (stale_ && onTrial) {
                repivoted_ = true;
                pivotAfresh();
            } else if (onDevice_) {
                abandonDevice();
                takeOverQr();
            } else {
                ready_ = false;
                condition_.reset();
                const bool again = host_->factorMoreCarefully(a_);
                ready_ = true;
                if (!again)
                    refuse(refined, overflowed);
            }
        }
    }

    [[noreturn]] void refuse(const Refined& refined, bool overflowed) const
    {
        const double backwardError = refined.residual.backwardError;
        if (overflowed)
            throw InputError("the solution is too large for f64", "Scale the right-hand side down.");
        if (!refined.settled)
            throwSingular(a_);
        throw InputError(fmt::format("the backward error stays at {:.1e}, past the limit of {:.0e}",
                                     backwardError, backwardErrorLimit),
                         "Scale the rows and columns, or try the other method.");
    }

    void describeInto(Solution& result)
    {
        if (!condition_ && hostIsCurrent_ && options_.estimateCondition && present().rank() != 0)
            condition_ = timeInto(phases_.check, [&] { return estimateCondition(a_, host_->present()); });
        result.condition = condition_;
        result.accuracy.repivoted = repivoted_;
        result.accuracy.rank = present().rank();
        result.method = present().method();
        result.device = onDevice_ || (device_ && device_->info().interpreted) ? device_->info().id : "cpu";
        if (device_ && result.device != device_->info().id)
            result.method += " on the host";
        result.factorEntries = onDevice_ && options_.method == Method::Qr ? 0 : host_->present().entries();
        result.deviceFailed = deviceFailed_;
        if (deviceFailed_)
            result.warnings.push_back(device_->info().id +
                                      " gave no accurate answer, so the host solved this");
        const int fullRank = std::min(a_.rows(), a_.columns());
        if (const int rank = result.accuracy.rank.value_or(fullRank); rank < fullRank)
            result.warnings.push_back(fmt::format(
                "the rank is {}, not {}, so x is the least-squares solution of least norm", rank, fullRank));
        if (condition_ && !(*condition_ < conditionWorthAWarning))
            result.warnings.push_back(
                fmt::format("the condition number is about {:.1e}: x is right for the numbers as stored, but "
                            "if they were rounded, as few as {:.0f} digits of it hold for the exact ones",
                            *condition_, std::fmax(0, std::floor(16 - std::log10(*condition_)))));
    }

    Options options_;
    Progress progress_;
    std::shared_ptr<Device> device_; // null for the host
    Phases phases_;
    Matrix a_;
    std::optional<HostFactors> host_;
    std::unique_ptr<OnDevice> onDevice_;
    std::optional<double> condition_;
    bool ready_ = false;
    bool stale_ = false; // the pivots were chosen for other values
    bool repivoted_ = false;
    bool hostIsCurrent_ = false;
    bool hostOnlyTests_ = false; // with LU, for a QR on the device
    bool deviceFailed_ = false;
};

Solver::Solver(DeviceRegistry& devices, Options options, Progress progress)
    : state_(std::make_unique<State>(devices, std::move(options), std::move(progress)))
{
}

Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

void Solver::analyse(const Matrix& a)
{
    state_->analyse(a);
}

void Solver::factor(const Matrix& a)
{
    state_->factor(a);
}

void Solver::refactor(const Matrix& a)
{
    state_->refactor(a);
}

Solution Solver::solve(const HostArray& b)
{
    return state_->solve(b);
}

Factors Solver::factors()
{
    return state_->factors();
}

Phases Solver::takePhases()
{
    return state_->takePhases();
}

HostArray ones(int rows)
{
    return HostArray::of(std::vector<double>(rows, 1));
}

} // namespace tessera::sparse
