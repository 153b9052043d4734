// Every call to cusolverRf and cusolverSp, which CUDA 13 deprecates. The batched calls of cusolverRf are left
// alone, because users report that they crash.

#define DISABLE_CUSOLVER_DEPRECATED // only the warnings

#include "gpu/cuda/sparse.h"

#include "gpu/cuda/libraries.h"
#include "gpu/cuda/toolkit.h"

#include <cusolverRf.h>
#include <cusolverSp.h>

#include <limits>

namespace tessera::cuda {
namespace {

struct RfLibrary {
    RfLibrary()
    {
        const SharedLibrary library = loadToolkitLibrary("cusolver");
        library.bind(create, "cusolverRfCreate");
        library.bind(destroy, "cusolverRfDestroy");
        library.bind(setFormat, "cusolverRfSetMatrixFormat");
        library.bind(setNumericProperties, "cusolverRfSetNumericProperties");
        library.bind(setAlgorithms, "cusolverRfSetAlgs");
        library.bind(setFastMode, "cusolverRfSetResetValuesFastMode");
        library.bind(setUp, "cusolverRfSetupHost");
        library.bind(analyse, "cusolverRfAnalyze");
        library.bind(resetValues, "cusolverRfResetValues");
        library.bind(refactor, "cusolverRfRefactor");
        library.bind(solve, "cusolverRfSolve");
    }

    decltype(&cusolverRfCreate) create;
    decltype(&cusolverRfDestroy) destroy;
    decltype(&cusolverRfSetMatrixFormat) setFormat;
    decltype(&cusolverRfSetNumericProperties) setNumericProperties;
    decltype(&cusolverRfSetAlgs) setAlgorithms;
    decltype(&cusolverRfSetResetValuesFastMode) setFastMode;
    decltype(&cusolverRfSetupHost) setUp;
    decltype(&cusolverRfAnalyze) analyse;
    decltype(&cusolverRfResetValues) resetValues;
    decltype(&cusolverRfRefactor) refactor;
    decltype(&cusolverRfSolve) solve;
};

struct SpLibrary {
    SpLibrary()
    {
        const SharedLibrary solver = loadToolkitLibrary("cusolver");
        solver.bind(create, "cusolverSpCreate");
        solver.bind(destroy, "cusolverSpDestroy");
        solver.bind(solveByQr, "cusolverSpDcsrlsvqr");
        const SharedLibrary matrices = loadToolkitLibrary("cusparse");
        matrices.bind(createDescriptor, "cusparseCreateMatDescr");
        matrices.bind(destroyDescriptor, "cusparseDestroyMatDescr");
    }

    decltype(&cusolverSpCreate) create;
    decltype(&cusolverSpDestroy) destroy;
    decltype(&cusolverSpDcsrlsvqr) solveByQr;
    decltype(&cusparseCreateMatDescr) createDescriptor;
    decltype(&cusparseDestroyMatDescr) destroyDescriptor;
};

template <class T>
class DeviceVector {
public:
    DeviceVector(Device& device, std::size_t size) : buffer_(device.allocate(size * sizeof(T))), size_(size)
    {
    }

    T* data() const { return static_cast<T*>(buffer_.memory.get()); }

    void write(Queue& queue, std::span<const T> from) const
    {
        queue.upload(buffer_, from.data(), bytesOf(from));
        queue.wait();
    }

    void read(Queue& queue, std::span<T> to) const
    {
        queue.download(to.data(), buffer_, bytesOf(to));
        queue.wait();
    }

private:
    std::size_t bytesOf(std::span<const T> host) const
    {
        if (host.size() != size_)
            throw std::logic_error("a vector does not fit the device's matrix");
        return host.size_bytes();
    }

    Buffer buffer_;
    std::size_t size_;
};

// A square matrix and a right-hand side on the device. The libraries work on streams that are not ours, so
// each copy and each call is over before the next begins.
class ResidentSystem : public sparse::DeviceSolver {
public:
    Timings takeTransfers() override { return queue_->finish(); }

protected:
    ResidentSystem(Device& device, SharedContext context, const sparse::Pattern& pattern)
        : context_(std::move(context)), order_(pattern.rows), entries_(pattern.entries()),
          starts_(device, pattern.starts.size()), indices_(device, entries_), values_(device, entries_),
          b_(device, order_), queue_(device.createQueue(1))
    {
        starts_.write(*queue_, pattern.starts);
        indices_.write(*queue_, pattern.indices);
    }

    template <class Function, class... Arguments>
    auto call(Function function, Arguments... arguments) const
    {
        const Context::Scope scope(*context_);
        return function(arguments...);
    }

    template <class Function, class... Arguments>
    cusolverStatus_t callAndWait(Function function, Arguments... arguments) const
    {
        const cusolverStatus_t status = call(function, arguments...);
        context_->call("solving a sparse system", &Driver::synchronizeContext);
        return status;
    }

    template <class T, class Destroy>
    std::shared_ptr<T> keep(T* handle, Destroy destroy) const
    {
        return {handle, [context = context_, destroy](T* ending) {
                    const Context::Scope scope(*context, std::nothrow);
                    if (scope.status() == CUDA_SUCCESS)
                        destroy(ending);
                }};
    }

    SharedContext context_;
    int order_;
    int entries_;
    DeviceVector<int> starts_;
    DeviceVector<int> indices_;
    DeviceVector<double> values_;
    DeviceVector<double> b_;
    std::unique_ptr<Queue> queue_;
};

// cusolverRfSetupHost only reads its arrays, but does not declare them constant.
struct HostCsr {
    explicit HostCsr(const sparse::Matrix& a)
        : entries(a.entries()), starts(const_cast<int*>(a.pattern().starts.data())),
          indices(const_cast<int*>(a.pattern().indices.data())), values(a.values().elements<double>().data())
    {
    }

    int entries;
    int* starts;
    int* indices;
    double* values;
};

class Refactorer : public ResidentSystem {
public:
    Refactorer(Device& device, const SharedContext& context, const sparse::Matrix& matrix,
               const sparse::Factors& factors)
        : ResidentSystem(device, context, matrix.pattern()), p_(device, order_), q_(device, order_),
          temporary_(device, order_)
    {
        // (L U)(i, j) = A(P[i], Q[j])
        std::vector<int> p = factors.p.newToOld();
        std::vector<int> q = factors.q.newToOld();
        p_.write(*queue_, p);
        q_.write(*queue_, q);

        cusolverRfHandle_t handle = nullptr;
        check(call(library_.create, &handle));
        handle_ = keep(handle, library_.destroy);
        check(call(library_.setFormat, handle, CUSOLVERRF_MATRIX_FORMAT_CSR,
                   CUSOLVERRF_UNIT_DIAGONAL_STORED_L));
        check(call(library_.setNumericProperties, handle, 0.0, 0.0)); // a boost would hide a zero pivot
        check(call(library_.setAlgorithms, handle, CUSOLVERRF_FACTORIZATION_ALG0,
                   CUSOLVERRF_TRIANGULAR_SOLVE_ALG1));
        check(call(library_.setFastMode, handle, CUSOLVERRF_RESET_VALUES_FAST_MODE_ON));

        const HostCsr a(matrix);
        const HostCsr l(factors.l);
        const HostCsr u(factors.u);
        check(callAndWait(library_.setUp, order_, a.entries, a.starts, a.indices, a.values, l.entries,
                          l.starts, l.indices, l.values, u.entries, u.starts, u.indices, u.values, p.data(),
                          q.data(), handle));
        check(callAndWait(library_.analyse, handle));
    }

    bool load(std::span<const double> values) override
    {
        factored_ = false;
        values_.write(*queue_, values);
        check(callAndWait(library_.resetValues, order_, entries_, starts_.data(), indices_.data(),
                          values_.data(), p_.data(), q_.data(), handle_.get()));
        const cusolverStatus_t status = callAndWait(library_.refactor, handle_.get());
        if (status == CUSOLVER_STATUS_ZERO_PIVOT)
            return false;
        check(status);
        factored_ = true;
        return true;
    }

    bool solve(std::span<double> b) override
    {
        if (!factored_)
            throw std::logic_error("a solve comes before a successful refactorisation");
        b_.write(*queue_, b);
        check(callAndWait(library_.solve, handle_.get(), p_.data(), q_.data(), 1, temporary_.data(), order_,
                          b_.data(), order_));
        b_.read(*queue_, b);
        return true;
    }

private:
    const RfLibrary& library_ = *installed<RfLibrary>();
    DeviceVector<int> p_;
    DeviceVector<int> q_;
    DeviceVector<double> temporary_;
    std::shared_ptr<cusolverRfCommon> handle_;
    bool factored_ = false;
};

class QrSolver : public ResidentSystem {
public:
    QrSolver(Device& device, const SharedContext& context, const sparse::Pattern& pattern)
        : ResidentSystem(device, context, pattern), x_(device, order_)
    {
        cusolverSpHandle_t handle = nullptr;
        check(call(library_.create, &handle));
        handle_ = keep(handle, library_.destroy);
        cusparseMatDescr_t descriptor = nullptr; // a new one says: general, and counted from 0
        if (call(library_.createDescriptor, &descriptor) != CUSPARSE_STATUS_SUCCESS)
            throw DeviceError("cuSPARSE is out of memory", "Free some memory, or use `device=cpu`.");
        descriptor_ = keep(descriptor, library_.destroyDescriptor);
    }

    bool load(std::span<const double> values) override
    {
        loaded_ = false;
        values_.write(*queue_, values);
        loaded_ = true;
        return true;
    }

    bool solve(std::span<double> b) override
    {
        // The tolerance is absolute, so a larger one would call a badly scaled matrix singular.
        constexpr double tolerance = std::numeric_limits<double>::min();
        constexpr int reverseCuthillMcKee = 1;
        if (!loaded_)
            throw std::logic_error("a solve comes before the matrix's values");
        b_.write(*queue_, b);
        int singularity = 0;
        check(callAndWait(library_.solveByQr, handle_.get(), order_, entries_, descriptor_.get(),
                          values_.data(), starts_.data(), indices_.data(), b_.data(), tolerance,
                          reverseCuthillMcKee, x_.data(), &singularity));
        if (singularity >= 0) // the status is success all the same
            return false;
        x_.read(*queue_, b);
        return true;
    }

private:
    const SpLibrary& library_ = *installed<SpLibrary>();
    DeviceVector<double> x_;
    std::shared_ptr<cusolverSpContext> handle_;
    std::shared_ptr<cusparseMatDescr> descriptor_;
    bool loaded_ = false;
};

} // namespace

std::unique_ptr<sparse::DeviceSolver> createRefactorer(Device& device, const SharedContext& context,
                                                       const sparse::Matrix& a,
                                                       const sparse::Factors& factors)
{
    const auto fits = [&](const sparse::Matrix& m) {
        return m.isSquare() && m.rows() == a.rows() && !m.isComplex();
    };
    if (!fits(a) || !fits(factors.l) || !fits(factors.u) || factors.p.size() != a.rows() ||
        factors.q.size() != a.rows())
        throw InputError("cusolverRf needs a real, square matrix, with factors of the same size");
    if (a.entries() == 0 || !installed<RfLibrary>())
        return nullptr;
    return std::make_unique<Refactorer>(device, context, a, factors);
}

std::unique_ptr<sparse::DeviceSolver> createQrSolver(Device& device, const SharedContext& context,
                                                     const sparse::Pattern& pattern)
{
    if (pattern.rows != pattern.columns)
        throw InputError("cuSOLVER's sparse QR needs a square matrix");
    if (pattern.entries() == 0 || !installed<SpLibrary>())
        return nullptr;
    return std::make_unique<QrSolver>(device, context, pattern);
}

} // namespace tessera::cuda
