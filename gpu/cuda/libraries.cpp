#include "gpu/cuda/libraries.h"

#include "gpu/cuda/toolkit.h"

#include <fmt/format.h>

namespace tessera::cuda {
namespace {

template <class Family>
void bindFamily(const SharedLibrary& library, Family& family, const char* prefix, const char* real,
                const char* complex = nullptr)
{
    auto& [s, d, c, z] = family.functions;
    library.bind(s, fmt::format("{}S{}", prefix, real).c_str());
    library.bind(d, fmt::format("{}D{}", prefix, real).c_str());
    library.bind(c, fmt::format("{}C{}", prefix, complex ? complex : real).c_str());
    library.bind(z, fmt::format("{}Z{}", prefix, complex ? complex : real).c_str());
}

[[noreturn]] void fail(const char* library, int status, bool outOfMemory, bool refuses = false)
{
    if (refuses)
        throw Refusal(fmt::format("{} refuses these sizes, with status {}", library, status),
                      "Use `device=cpu`.");
    if (outOfMemory)
        throw DeviceError(fmt::format("{} is out of memory", library),
                          "Free some GPU memory, or use `device=cpu`.");
    throw DeviceError(fmt::format("{} failed with status {}", library, status),
                      "Check the GPU with nvidia-smi, or use `device=cpu`.");
}

} // namespace

Blas::Blas()
{
    const SharedLibrary library = loadToolkitLibrary("cublas");
    library.bind(create, "cublasCreate_v2");
    library.bind(destroy, "cublasDestroy_v2");
    library.bind(setStream, "cublasSetStream_v2");
    bindFamily(library, gemmBatched, "cublas", "gemmStridedBatched");
    bindFamily(library, getrfBatched, "cublas", "getrfBatched");
    bindFamily(library, getrsBatched, "cublas", "getrsBatched");
    bindFamily(library, geqrfBatched, "cublas", "geqrfBatched");
}

Fft::Fft()
{
    const SharedLibrary library = loadToolkitLibrary("cufft");
    library.bind(create, "cufftCreate");
    library.bind(destroy, "cufftDestroy");
    library.bind(setStream, "cufftSetStream");
    library.bind(setAutoAllocation, "cufftSetAutoAllocation");
    library.bind(setWorkArea, "cufftSetWorkArea");
    library.bind(makePlan, "cufftMakePlanMany64");
    library.bind(runC64, "cufftExecC2C");
    library.bind(runC128, "cufftExecZ2Z");
}

Solver::Solver()
{
    const SharedLibrary library = loadToolkitLibrary("cusolver");
    library.bind(create, "cusolverDnCreate");
    library.bind(destroy, "cusolverDnDestroy");
    library.bind(setStream, "cusolverDnSetStream");
    library.bind(createGesvdjInfo, "cusolverDnCreateGesvdjInfo");
    library.bind(destroyGesvdjInfo, "cusolverDnDestroyGesvdjInfo");
    library.bind(createSyevjInfo, "cusolverDnCreateSyevjInfo");
    library.bind(destroySyevjInfo, "cusolverDnDestroySyevjInfo");
    constexpr const char* prefix = "cusolverDn";
    bindFamily(library, getrfSize, prefix, "getrf_bufferSize");
    bindFamily(library, getrf, prefix, "getrf");
    bindFamily(library, getrs, prefix, "getrs");
    bindFamily(library, geqrfSize, prefix, "geqrf_bufferSize");
    bindFamily(library, geqrf, prefix, "geqrf");
    bindFamily(library, orgqrSize, prefix, "orgqr_bufferSize", "ungqr_bufferSize");
    bindFamily(library, orgqr, prefix, "orgqr", "ungqr");
    bindFamily(library, potrfSize, prefix, "potrf_bufferSize");
    bindFamily(library, potrf, prefix, "potrf");
    bindFamily(library, potrfBatched, prefix, "potrfBatched");
    bindFamily(library, gesvdSize, prefix, "gesvd_bufferSize");
    bindFamily(library, gesvd, prefix, "gesvd");
    bindFamily(library, gesvdjBatchedSize, prefix, "gesvdjBatched_bufferSize");
    bindFamily(library, gesvdjBatched, prefix, "gesvdjBatched");
    bindFamily(library, syevdSize, prefix, "syevd_bufferSize", "heevd_bufferSize");
    bindFamily(library, syevd, prefix, "syevd", "heevd");
    bindFamily(library, syevjBatchedSize, prefix, "syevjBatched_bufferSize", "heevjBatched_bufferSize");
    bindFamily(library, syevjBatched, prefix, "syevjBatched", "heevjBatched");
}

Thrust::Thrust() : ThrustAlgorithms{}
{
    // The loader looks on its path, and then beside libtessera.
    decltype(&tesseraThrust) entry = nullptr;
    SharedLibrary({"libtessera_cuda_thrust.so"}, "Build Tessera with nvcc installed.")
        .bind(entry, "tesseraThrust");
    static_cast<ThrustAlgorithms&>(*this) = *entry();
}

void check(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        fail("cuBLAS", status, status == CUBLAS_STATUS_ALLOC_FAILED, status == CUBLAS_STATUS_NOT_SUPPORTED);
}

void check(cufftResult status)
{
    if (status != CUFFT_SUCCESS)
        fail("cuFFT", status, status == CUFFT_ALLOC_FAILED);
}

void check(cusolverStatus_t status)
{
    if (status != CUSOLVER_STATUS_SUCCESS)
        fail("cuSOLVER", status, status == CUSOLVER_STATUS_ALLOC_FAILED,
             status == CUSOLVER_STATUS_INVALID_VALUE || status == CUSOLVER_STATUS_NOT_SUPPORTED);
}

} // namespace tessera::cuda
