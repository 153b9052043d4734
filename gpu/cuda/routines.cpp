// Decides for each routine whether a library does it, a kernel of our own, or the host.

#include "gpu/cuda/routines.h"

#include "core/device/handover.h"
#include "core/device/line_kernels.h"
#include "core/device/routine_types.h"
#include "gpu/cuda/dense.h"
#include "gpu/cuda/fourier.h"
#include "gpu/cuda/matrix_kernels.h"

namespace tessera::cuda {
namespace {

class CudaRoutines : public Handover {
public:
    CudaRoutines(const std::shared_ptr<Device>& device, SharedContext context, CudaQueue& owner,
                 std::size_t budget, int threads)
        : Handover(owner, threads), session_(device, std::move(context), owner, budget),
          lineKernels_(*device, owner, [this](std::size_t bytes) { return session_.temporary(bytes); })
    {
    }

    Method sort(Lines lines, const Buffer& values) override
    {
        if (!hasThrust())
            return inSession([&] { return lineKernels_.sort(lines, values); });
        return byThrust(
            lines, [&](const ThrustCall& call) { installed<Thrust>()->sort(call, memoryOf(values, lines)); });
    }

    Method argsort(Lines lines, const Buffer& values, const Buffer& positions) override
    {
        if (!hasThrust())
            return inSession([&] { return lineKernels_.argsort(lines, values, positions); });
        return byThrust(lines, [&](const ThrustCall& call) {
            installed<Thrust>()->argsort(call, memoryOf(values, lines),
                                         memoryOf<std::int64_t>(positions, positionsOf(lines)));
        });
    }

    Method scan(Scan scan, Lines lines, const Buffer& values) override
    {
        if (!hasThrust())
            return inSession([&] { return lineKernels_.scan(scan, lines, values); });
        return byThrust(lines, [&](const ThrustCall& call) {
            installed<Thrust>()->scan(call, scan == Scan::Product, memoryOf(values, lines));
        });
    }

    Method fft(Lines lines, bool inverse, const Buffer& values) override
    {
        if (!installed<Fft>())
            return Handover::fft(lines, inverse, values);
        bool done = false;
        const Method method = queued("cuFFT", [&] { done = fourier_.transform(lines, inverse, values); });
        return done ? method : Handover::fft(lines, inverse, values);
    }

    Method multiply(Product product, const Buffer& a, const Buffer& b, const Buffer& c) override
    {
        if (!installed<Blas>() || !Dense::fits(leftOf(product)) || !Dense::fits(rightOf(product)) ||
            !Dense::fits(product.result))
            return Handover::multiply(product, a, b, c);
        return queued("cuBLAS", [&] { dense_.multiply(product, a, b, c); });
    }

    // The libraries can turn a singular matrix or a subnormal pivot into NaN, and a NaN into finite factors.
    Method lu(Matrices a, const Buffer& values, const Buffer& swaps) override
    {
        const auto method = attempt(Dense::batches(a) ? "cuBLAS" : "cuSOLVER", a, values, [&](int* info) {
            flagNonFinite(session_, a, values.memory.get(), info);
            if (session_.anySet(info, a.count))
                return;
            dense_.lu(a, values, swaps, info);
            flagNonFinite(session_, a, values.memory.get(), info);
        });
        return method ? *method : Handover::lu(a, values, swaps);
    }

    Method solveLu(Matrices b, const Buffer& factors, const Buffer& swaps, const Buffer& values) override
    {
        if (!takes(b) || !takes(factorsOf(b)))
            return Handover::solveLu(b, factors, swaps, values);
        return run(Dense::batchesSolve(b) ? "cuBLAS" : "cuSOLVER",
                   [&] { dense_.solveLu(b, factors, swaps, values); });
    }

    // Here and in svd() and eigh(), the result must have the matrix's norm. The libraries have reported
    // success with wrong numbers, and do not promise to scale a matrix whose squares are out of range.
    Method qr(Matrices a, const Buffer& values, const Buffer& q) override
    {
        const auto method = attempt(Dense::batchesQr(a) ? "cuBLAS" : "cuSOLVER", a, values, [&](int* info) {
            const double* before = normsOf(session_, a, Entries::All, values.memory.get());
            dense_.qr(a, values, q);
            flagByNorms(session_, a, before, normsOf(session_, a, Entries::Upper, values.memory.get()), info);
            flagNonFinite(session_, qOf(a), q.memory.get(), info);
        });
        return method ? *method : Handover::qr(a, values, q);
    }

    Method cholesky(Matrices a, const Buffer& values, const Buffer& failed) override
    {
        const auto method = attempt("cuSOLVER", a, values, [&](int*) {
            dense_.cholesky(a, values, memoryOf<int>(failed, flagsOf(a)));
        });
        return method ? *method : Handover::cholesky(a, values, failed);
    }

    Method svd(Matrices a, const Buffer& values, const Buffer& singular,
               const std::optional<SingularVectors>& vectors) override
    {
        if (!Dense::fitsSvd(a))
            return Handover::svd(a, values, singular, vectors);
        const auto method = attempt("cuSOLVER", a, values, [&](int* info) {
            const double* before = normsOf(session_, a, Entries::All, values.memory.get());
            dense_.svd(a, values, singular, vectors, info);
            flagByNorms(session_, a, before, normsOfSpectra(a, singular), info);
        });
        return method ? *method : Handover::svd(a, values, singular, vectors);
    }

    Method eigh(Matrices a, const Buffer& values, const Buffer& eigenvalues, bool vectors) override
    {
        const auto method = attempt("cuSOLVER", a, values, [&](int* info) {
            const double* before = normsOf(session_, a, Entries::Hermitian, values.memory.get());
            dense_.eigh(a, values, eigenvalues, vectors, info);
            flagByNorms(session_, a, before, normsOfSpectra(a, eigenvalues), info);
        });
        return method ? *method : Handover::eigh(a, values, eigenvalues, vectors);
    }

private:
    static bool takes(Matrices a) { return Dense::fits(a) && installed<Blas>() && installed<Solver>(); }

    const double* normsOfSpectra(Matrices a, const Buffer& spectra)
    {
        return normsOf(session_, {spectraOf(a).type, a.count, a.columns, 1}, Entries::All,
                       spectra.memory.get());
    }

    // gpu/thrust has machine code from 7.5 to 9.0, and a runtime that needs a driver of its own major
    // version. For a later card the driver compiles its PTX, unless that is newer than the driver.
    bool hasThrust() const
    {
        const Context& context = session_.context();
        const Driver& driver = context.driver();
        constexpr const char* doing = "describing the device";
        int major = 0;
        int minor = 0;
        int version = 0;
        driver.check(
            driver.deviceAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, context.device()),
            doing);
        driver.check(
            driver.deviceAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, context.device()),
            doing);
        driver.check(driver.version(&version), doing);
        const int architecture = 10 * major + minor;
        return architecture >= 75 && version / 1000 >= CUDA_VERSION / 1000 &&
               (major <= 9 || version >= CUDA_VERSION) && installed<Thrust>();
    }

    Method inSession(const std::function<Method()>& routine)
    {
        const std::unique_ptr<Session, decltype([](Session* session) { session->endRoutine(); })> ending(
            &session_);
        return routine();
    }

    Method run(const char* library, const std::function<void()>& work)
    {
        return inSession([&] { return onDevice(library, work); });
    }

    // The same for work whose results the host need not see, so that nothing waits for it.
    Method queued(const char* library, const std::function<void()>& work)
    {
        return inSession([&] {
            session_.queue().timed(&Timings::compute, work);
            return Method{library};
        });
    }

    Method byThrust(Lines lines, const std::function<void(const ThrustCall&)>& work)
    {
        const auto allocate = [&](std::size_t bytes) { return session_.temporary(bytes).memory.get(); };
        return queued("Thrust", [&] {
            const Context::Scope scope(session_.context());
            try {
                work({partOf(lines.type), lines.count, lines.length, session_.stream(), allocate});
            } catch (const Error&) {
                throw;
            } catch (const std::runtime_error& error) {
                throw DeviceError(std::string("Thrust failed: ") + error.what(),
                                  "Check the GPU with nvidia-smi, or use `device=cpu`.");
            }
        });
    }

    // Runs a factorisation. If it refuses, or reports trouble with any matrix, all are put back as they were,
    // for the host.
    std::optional<Method> attempt(const char* library, Matrices a, const Buffer& values,
                                  const std::function<void(int* info)>& work)
    {
        if (!takes(a))
            return std::nullopt;
        bool trouble = false;
        const Method method = run(library, [&] {
            const Buffer original = session_.temporary(bytesOf(a));
            int* info = session_.temporaryOf<int>(a.count);
            session_.copy(original.memory.get(), memoryOf(values, a), bytesOf(a));
            session_.context().call("clearing memory", &Driver::fill, addressOf(info), 0, a.count,
                                    session_.stream());
            try {
                work(info);
                trouble = session_.anySet(info, a.count);
            } catch (const Refusal&) {
                trouble = true;
            }
            if (trouble)
                session_.copy(values.memory.get(), original.memory.get(), bytesOf(a));
        });
        return trouble ? std::nullopt : std::optional(method);
    }

    Session session_;
    LineKernels lineKernels_;
    Fourier fourier_{session_};
    Dense dense_{session_};
};

} // namespace

std::unique_ptr<Routines> createRoutines(const std::shared_ptr<Device>& device, SharedContext context,
                                         CudaQueue& queue, std::size_t budget, int threads)
{
    return std::make_unique<CudaRoutines>(device, std::move(context), queue, budget, threads);
}

} // namespace tessera::cuda
