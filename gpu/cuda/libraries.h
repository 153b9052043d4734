#pragma once

#include "core/base/error.h"
#include "gpu/thrust/algorithms.h"

#include <cublas_v2.h>
#include <cufft.h>
#include <cusolverDn.h>

#include <optional>
#include <tuple>

/// A function for float, double, cuComplex and cuDoubleComplex, whose complex forms may have another name.
#define TESSERA_FAMILY(prefix, real, complex)                                                                \
    Family<decltype(&prefix##S##real), decltype(&prefix##D##real), decltype(&prefix##C##complex),            \
           decltype(&prefix##Z##complex)>

/// Every call that the module makes into NVIDIA's libraries, which are loaded at run time. Each constructor
/// throws DeviceError if its library is absent or lacks a function.
namespace tessera::cuda {

template <class... Functions>
struct Family {
    template <class T>
    auto of() const
    {
        return std::get<std::is_same_v<T, double> + 2 * std::is_same_v<T, cuComplex> +
                        3 * std::is_same_v<T, cuDoubleComplex>>(functions);
    }

    std::tuple<Functions...> functions;
};

struct Blas {
    Blas();

    decltype(&cublasCreate) create;
    decltype(&cublasDestroy) destroy;
    decltype(&cublasSetStream) setStream;
    TESSERA_FAMILY(cublas, gemmStridedBatched, gemmStridedBatched) gemmBatched;
    TESSERA_FAMILY(cublas, getrfBatched, getrfBatched) getrfBatched;
    TESSERA_FAMILY(cublas, getrsBatched, getrsBatched) getrsBatched;
    TESSERA_FAMILY(cublas, geqrfBatched, geqrfBatched) geqrfBatched;
};

struct Fft {
    Fft();

    decltype(&cufftCreate) create;
    decltype(&cufftDestroy) destroy;
    decltype(&cufftSetStream) setStream;
    decltype(&cufftSetAutoAllocation) setAutoAllocation;
    decltype(&cufftSetWorkArea) setWorkArea;
    decltype(&cufftMakePlanMany64) makePlan;
    decltype(&cufftExecC2C) runC64;
    decltype(&cufftExecZ2Z) runC128;
};

/// The 32-bit interface: the 64-bit getrf has given wrong pivots for singular matrices.
struct Solver {
    Solver();

    decltype(&cusolverDnCreate) create;
    decltype(&cusolverDnDestroy) destroy;
    decltype(&cusolverDnSetStream) setStream;
    decltype(&cusolverDnCreateGesvdjInfo) createGesvdjInfo;
    decltype(&cusolverDnDestroyGesvdjInfo) destroyGesvdjInfo;
    decltype(&cusolverDnCreateSyevjInfo) createSyevjInfo;
    decltype(&cusolverDnDestroySyevjInfo) destroySyevjInfo;
    TESSERA_FAMILY(cusolverDn, getrf_bufferSize, getrf_bufferSize) getrfSize;
    TESSERA_FAMILY(cusolverDn, getrf, getrf) getrf;
    TESSERA_FAMILY(cusolverDn, getrs, getrs) getrs;
    TESSERA_FAMILY(cusolverDn, geqrf_bufferSize, geqrf_bufferSize) geqrfSize;
    TESSERA_FAMILY(cusolverDn, geqrf, geqrf) geqrf;
    TESSERA_FAMILY(cusolverDn, orgqr_bufferSize, ungqr_bufferSize) orgqrSize;
    TESSERA_FAMILY(cusolverDn, orgqr, ungqr) orgqr;
    TESSERA_FAMILY(cusolverDn, potrf_bufferSize, potrf_bufferSize) potrfSize;
    TESSERA_FAMILY(cusolverDn, potrf, potrf) potrf;
    TESSERA_FAMILY(cusolverDn, potrfBatched, potrfBatched) potrfBatched;
    TESSERA_FAMILY(cusolverDn, gesvd_bufferSize, gesvd_bufferSize) gesvdSize;
    TESSERA_FAMILY(cusolverDn, gesvd, gesvd) gesvd;
    TESSERA_FAMILY(cusolverDn, gesvdjBatched_bufferSize, gesvdjBatched_bufferSize) gesvdjBatchedSize;
    TESSERA_FAMILY(cusolverDn, gesvdjBatched, gesvdjBatched) gesvdjBatched;
    TESSERA_FAMILY(cusolverDn, syevd_bufferSize, heevd_bufferSize) syevdSize;
    TESSERA_FAMILY(cusolverDn, syevd, heevd) syevd;
    TESSERA_FAMILY(cusolverDn, syevjBatched_bufferSize, heevjBatched_bufferSize) syevjBatchedSize;
    TESSERA_FAMILY(cusolverDn, syevjBatched, heevjBatched) syevjBatched;
};

/// gpu/thrust as nvcc built it. It is a library of its own because it is large and starts the CUDA runtime.
struct Thrust : ThrustAlgorithms {
    Thrust();
};

/// One of the above, loaded at the first call. Null if it cannot be.
template <class Library>
const Library* installed()
{
    static const std::optional<Library> library = []() -> std::optional<Library> {
        try {
            return Library();
        } catch (const DeviceError&) {
            return std::nullopt;
        }
    }();
    return library ? &*library : nullptr;
}

/// A library will not take a call's sizes. Nothing is wrong with the device.
class Refusal : public DeviceError {
public:
    using DeviceError::DeviceError;
};

/// These throw DeviceError, or a Refusal, unless the call succeeded.
void check(cublasStatus_t status);
void check(cufftResult status);
void check(cusolverStatus_t status);

} // namespace tessera::cuda

#undef TESSERA_FAMILY
