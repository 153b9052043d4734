// Stand-ins for cuBLAS and cuSOLVER, which check each call and have LAPACK do the arithmetic.
//
// They have the faults that users report of the real ones: potrf takes NaN for positive, getrf loses a
// NaN and fills a matrix with them if a pivot is zero or subnormal, and gesvd refuses a tall matrix.

#include "tests/support/stand_in_machine.h"

#include <cusolverDn.h>
#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <string>
#include <vector>

using namespace tessera::test::stand_in;

namespace {

struct Settings {};

// A handle is its stream.
auto* const blasHandles = new Objects<CUstream>;
auto* const solverHandles = new Objects<CUstream>;
auto* const svdSettings = new Objects<Settings>;
auto* const eigenSettings = new Objects<Settings>;

template <class T>
constexpr bool isComplex = !std::is_floating_point_v<T>;

template <class T>
using RealOf = std::conditional_t<std::is_same_v<T, float> || std::is_same_v<T, cuComplex>, float, double>;

template <class T>
std::span<RealOf<T>> partsOf(T* elements, std::size_t count)
{
    return {reinterpret_cast<RealOf<T>*>(elements), count * (isComplex<T> ? 2 : 1)};
}

template <class T>
void spoil(T* elements, std::size_t count)
{
    std::memset(elements, 0xFF, count * sizeof(T));
}

// Fortran takes everything by address, and then the length of each string.
template <class T, class... Arguments>
void lapack(const std::string& name, Arguments... arguments)
{
    static void* const library = dlopen("liblapack.so.3", RTLD_NOW | RTLD_LOCAL);
    require(library, "no LAPACK: install liblapack3");
    const char letter = "sdcz"[2 * isComplex<T> + (sizeof(RealOf<T>) == 8)];
    const auto addressOf = []<class A>(A& argument) -> const void* {
        if constexpr (std::is_pointer_v<A>)
            return argument;
        else
            return &argument;
    };
    using Routine = void (*)(decltype(addressOf(arguments))..., std::size_t, std::size_t);
    reinterpret_cast<Routine>(dlsym(library, (letter + name + "_").c_str()))(addressOf(arguments)..., 1, 1);
}

cublasStatus_t statusFor(cublasHandle_t, CUresult result)
{
    return result == CUDA_SUCCESS               ? CUBLAS_STATUS_SUCCESS
           : result == CUDA_ERROR_OUT_OF_MEMORY ? CUBLAS_STATUS_ALLOC_FAILED
                                                : CUBLAS_STATUS_INVALID_VALUE;
}

cusolverStatus_t statusFor(cusolverDnHandle_t, CUresult result)
{
    return result == CUDA_SUCCESS               ? CUSOLVER_STATUS_SUCCESS
           : result == CUDA_ERROR_OUT_OF_MEMORY ? CUSOLVER_STATUS_ALLOC_FAILED
                                                : CUSOLVER_STATUS_INVALID_VALUE;
}

CUstream& streamOf(cublasHandle_t handle)
{
    return (*blasHandles)[handle];
}

CUstream& streamOf(cusolverDnHandle_t handle)
{
    return (*solverHandles)[handle];
}

// Queues work(k) for each matrix of a call.
template <class Handle>
auto submit(Handle handle, int count, const std::function<void(std::ptrdiff_t)>& work)
{
    return statusFor(handle, call(Needs::Context, [&] {
                         require(count > 0 && count <= 65535, "a batch that is empty or overflows a grid");
                         enqueue(streamOf(handle), [=] {
                             for (int k = 0; k < count; ++k)
                                 work(k);
                         });
                     }));
}

template <class T>
T* matrix(T* address, int rows, int columns, int stride)
{
    require(rows > 0 && columns > 0 && stride >= rows, "a size or a leading dimension out of range");
    return behind(address, std::size_t(stride) * (columns - 1) + rows);
}

// An entry of a list of addresses on the device.
template <class T>
T* listed(T* const* entry)
{
    return *reinterpret_cast<T**>(behind(reinterpret_cast<CUdeviceptr>(entry), sizeof(CUdeviceptr)));
}

// Each routine needs a different size, so that one query cannot serve for another.
enum Routine { Getrf = 1, Geqrf, Orgqr, Potrf, Gesvd, Gesvdj, Syevd, Syevj };

int workSize(Routine routine, int m, int n, int count = 1)
{
    return 100 * routine + (2 * m + n) * count;
}

cusolverStatus_t answer(cusolverDnHandle_t handle, int* size, int needed)
{
    if (tesseraStandIn.refuseSizes)
        return CUSOLVER_STATUS_INVALID_VALUE;
    return statusFor(handle, call(Needs::Context, [&] {
                         streamOf(handle);
                         *size = needed;
                     }));
}

template <class T>
void useWork(T* work, int size, int needed)
{
    require(size == needed, "a workspace of another size than the query gave");
    spoil(behind(work, size), size);
}

// Room for what LAPACK itself needs.
template <class T>
std::vector<T> scratch(int m, int n)
{
    return std::vector<T>(64 * std::size_t(m + n));
}

template <class T>
void factorLu(int n, T* address, int lda, int* pivots, int* info)
{
    T* a = matrix(address, n, n, lda);
    std::ranges::replace_if(
        partsOf(a, n * n), [](auto x) { return std::isnan(x); }, 0);
    lapack<T>("getrf", n, n, a, lda, behind(pivots, n), behind(info, 1));
    bool lost = *behind(info, 1) > 0;
    for (int k = 0; k < n; ++k)
        lost = lost || std::fpclassify(partsOf(a + k * (lda + 1), 1)[0]) == FP_SUBNORMAL;
    if (lost)
        spoil(a, n * n);
}

template <class T>
void solveLu(cublasOperation_t operation, int n, int sides, const T* a, int lda, const int* pivots, T* b,
             int ldb)
{
    require(operation == CUBLAS_OP_N && sides <= 65535,
            "a transpose, or right-hand sides that overflow a grid");
    lapack<T>("getrs", 'N', n, sides, matrix(a, n, n, lda), lda, behind(pivots, n), matrix(b, n, sides, ldb),
              ldb, 0);
}

template <class T>
void factorQr(int m, int n, T* a, int lda, T* tau)
{
    auto work = scratch<T>(m, n);
    lapack<T>("geqrf", m, n, matrix(a, m, n, lda), lda, behind(tau, std::min(m, n)), work.data(),
              int(work.size()), 0);
    if (tesseraStandIn.mislead)
        spoil(behind(tau, 1), 1);
}

template <class T>
void factorCholesky(cublasFillMode_t half, int n, T* address, int lda, int* infoAddress)
{
    T* a = matrix(address, n, n, lda);
    int& info = *behind(infoAddress, 1);
    lapack<T>("potrf", half == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U', n, a, lda, &info);
    if (info > 0 && std::isnan(partsOf(a + (info - 1) * (lda + 1), 1)[0]))
        info = 0;
}

template <class T>
void failIfAsked(T* a, int count, int* info)
{
    if (tesseraStandIn.diverge) {
        spoil(a, count);
        *info = 1;
    }
}

template <class T>
void factorSvd(char job, int m, int n, T* address, int lda, RealOf<T>* s, T* u, int ldu, T* vt, int ldvt,
               int* info)
{
    require(m >= n && ldu >= m && ldvt >= n, "more columns than rows, or a leading dimension out of range");
    T* a = matrix(address, m, n, lda);
    auto work = scratch<T>(m, n);
    auto realWork = scratch<RealOf<T>>(m, n);
    if constexpr (isComplex<T>)
        lapack<T>("gesvd", job, job, m, n, a, lda, behind(s, n), u, ldu, vt, ldvt, work.data(),
                  int(work.size()), realWork.data(), behind(info, 1));
    else
        lapack<T>("gesvd", job, job, m, n, a, lda, behind(s, n), u, ldu, vt, ldvt, work.data(),
                  int(work.size()), behind(info, 1));
    spoil(a, m * n);
    failIfAsked(behind(s, n), n, behind(info, 1));
    if (tesseraStandIn.mislead)
        behind(s, n)[0] /= 2;
}

template <class T>
void factorEigen(cusolverEigMode_t mode, cublasFillMode_t half, int n, T* address, int lda, RealOf<T>* w,
                 int* info)
{
    T* a = matrix(address, n, n, lda);
    const char job = mode == CUSOLVER_EIG_MODE_VECTOR ? 'V' : 'N';
    const char uplo = half == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U';
    auto work = scratch<T>(n, n);
    auto realWork = scratch<RealOf<T>>(n, n);
    if constexpr (isComplex<T>)
        lapack<T>("heev", job, uplo, n, a, lda, behind(w, n), work.data(), int(work.size()), realWork.data(),
                  behind(info, 1));
    else
        lapack<T>("syev", job, uplo, n, a, lda, behind(w, n), work.data(), int(work.size()), behind(info, 1));
    failIfAsked(a, n * n, behind(info, 1));
    if (tesseraStandIn.mislead)
        behind(w, n)[0] /= 2;
}

template <class T>
cublasStatus_t gemmBatched(cublasHandle_t handle, cublasOperation_t onA, cublasOperation_t onB, int m, int n,
                           int k, const T* alpha, const T* a, int lda, long long strideA, const T* b, int ldb,
                           long long strideB, const T* beta, T* c, int ldc, long long strideC, int count)
{
    return submit(handle, count, [=, scale = *alpha, keep = *beta](auto i) {
        require(onA != CUBLAS_OP_C && onB != CUBLAS_OP_C, "a conjugate, which the stand-in lacks");
        const bool flipA = onA == CUBLAS_OP_T;
        const bool flipB = onB == CUBLAS_OP_T;
        lapack<T>("gemm", flipA ? 'T' : 'N', flipB ? 'T' : 'N', m, n, k, scale,
                  matrix(a + i * strideA, flipA ? k : m, flipA ? m : k, lda), lda,
                  matrix(b + i * strideB, flipB ? n : k, flipB ? k : n, ldb), ldb, keep,
                  matrix(c + i * strideC, m, n, ldc), ldc);
    });
}

template <class T>
cublasStatus_t getrfBatched(cublasHandle_t handle, int n, T* const* list, int lda, int* pivots, int* info,
                            int count)
{
    return submit(handle, count,
                  [=](auto k) { factorLu(n, listed(list + k), lda, pivots + k * n, info + k); });
}

template <class T>
cublasStatus_t getrsBatched(cublasHandle_t handle, cublasOperation_t operation, int n, int sides,
                            const T* const* as, int lda, const int* pivots, T* const* bs, int ldb,
                            int* infoOnHost, int count)
{
    *infoOnHost = 0;
    return submit(handle, count, [=](auto k) {
        solveLu(operation, n, sides, listed(as + k), lda, pivots + k * n, listed(bs + k), ldb);
    });
}

template <class T>
cublasStatus_t geqrfBatched(cublasHandle_t handle, int m, int n, T* const* list, int lda, T* const* taus,
                            int* infoOnHost, int count)
{
    *infoOnHost = 0;
    return submit(handle, count, [=](auto k) { factorQr(m, n, listed(list + k), lda, listed(taus + k)); });
}

template <class T>
cusolverStatus_t getrfSize(cusolverDnHandle_t handle, int m, int n, T*, int, int* size)
{
    return answer(handle, size, workSize(Getrf, m, n));
}

template <class T>
cusolverStatus_t getrf(cusolverDnHandle_t handle, int m, int n, T* a, int lda, T* work, int* pivots,
                       int* info)
{
    return submit(handle, 1, [=](auto) {
        require(m == n, "a matrix that is not square");
        useWork(work, workSize(Getrf, m, n), workSize(Getrf, m, n));
        factorLu(n, a, lda, pivots, info);
    });
}

template <class T>
cusolverStatus_t getrs(cusolverDnHandle_t handle, cublasOperation_t operation, int n, int sides, const T* a,
                       int lda, const int* pivots, T* b, int ldb, int* info)
{
    return submit(handle, 1, [=](auto) {
        solveLu(operation, n, sides, a, lda, pivots, b, ldb);
        *behind(info, 1) = 0;
    });
}

template <class T>
cusolverStatus_t geqrfSize(cusolverDnHandle_t handle, int m, int n, T*, int, int* size)
{
    return answer(handle, size, workSize(Geqrf, m, n));
}

template <class T>
cusolverStatus_t geqrf(cusolverDnHandle_t handle, int m, int n, T* a, int lda, T* tau, T* work, int size,
                       int* info)
{
    return submit(handle, 1, [=](auto) {
        useWork(work, size, workSize(Geqrf, m, n));
        factorQr(m, n, a, lda, tau);
        *behind(info, 1) = 0;
    });
}

template <class T>
cusolverStatus_t orgqrSize(cusolverDnHandle_t handle, int m, int n, int, const T*, int, const T*, int* size)
{
    return answer(handle, size, workSize(Orgqr, m, n));
}

template <class T>
cusolverStatus_t orgqr(cusolverDnHandle_t handle, int m, int n, int k, T* a, int lda, const T* tau, T* work,
                       int size, int* info)
{
    return submit(handle, 1, [=](auto) {
        require(m >= n && n >= k, "sizes that orgqr does not take");
        useWork(work, size, workSize(Orgqr, m, n));
        auto own = scratch<T>(m, n);
        lapack<T>(isComplex<T> ? "ungqr" : "orgqr", m, n, k, matrix(a, m, n, lda), lda, behind(tau, k),
                  own.data(), int(own.size()), behind(info, 1));
    });
}

template <class T>
cusolverStatus_t potrfSize(cusolverDnHandle_t handle, cublasFillMode_t, int n, T*, int, int* size)
{
    return answer(handle, size, workSize(Potrf, n, n));
}

template <class T>
cusolverStatus_t potrf(cusolverDnHandle_t handle, cublasFillMode_t half, int n, T* a, int lda, T* work,
                       int size, int* info)
{
    return submit(handle, 1, [=](auto) {
        useWork(work, size, workSize(Potrf, n, n));
        factorCholesky(half, n, a, lda, info);
    });
}

// The other triangle is its workspace.
template <class T>
cusolverStatus_t potrfBatched(cusolverDnHandle_t handle, cublasFillMode_t half, int n, T** list, int lda,
                              int* info, int count)
{
    return submit(handle, count, [=](auto k) {
        T* a = listed(list + k);
        factorCholesky(half, n, a, lda, info + k);
        for (int column = 1; column < n; ++column)
            spoil(behind(a + column * lda, column), column);
    });
}

cusolverStatus_t gesvdSize(cusolverDnHandle_t handle, int m, int n, int* size)
{
    if (m > 46'340) // whose square is past an int
        return CUSOLVER_STATUS_INVALID_VALUE;
    return answer(handle, size, workSize(Gesvd, m, n));
}

template <class T, class Real>
cusolverStatus_t gesvd(cusolverDnHandle_t handle, signed char jobU, signed char jobVt, int m, int n, T* a,
                       int lda, Real* s, T* u, int ldu, T* vt, int ldvt, T* work, int size, Real* unconverged,
                       int* info)
{
    return submit(handle, 1, [=](auto) {
        require(jobU == jobVt && (jobU == 'S' || jobU == 'N'), "a job that the stand-in lacks");
        useWork(work, size, workSize(Gesvd, m, n));
        spoil(behind(unconverged, n - 1), n - 1);
        const bool vectors = jobU == 'S';
        factorSvd(jobU, m, n, a, lda, s, vectors ? matrix(u, m, n, ldu) : nullptr, ldu,
                  vectors ? matrix(vt, n, n, ldvt) : nullptr, ldvt, info);
    });
}

template <class T, class Real>
cusolverStatus_t gesvdjSize(cusolverDnHandle_t handle, cusolverEigMode_t, int m, int n, const T*, int,
                            const Real*, const T*, int, const T*, int, int* size, gesvdjInfo_t, int count)
{
    return answer(handle, size, workSize(Gesvdj, m, n, count));
}

// Gives the whole of U, and V rather than its adjoint.
template <class T, class Real>
cusolverStatus_t gesvdj(cusolverDnHandle_t handle, cusolverEigMode_t mode, int m, int n, T* a, int lda,
                        Real* s, T* u, int ldu, T* v, int ldv, T* work, int size, int* info,
                        gesvdjInfo_t settings, int count)
{
    return submit(handle, count, [=](auto k) {
        require(m <= 32 && n <= 32 && svdSettings->all.contains(settings),
                "a size past 32, or settings that are not live");
        if (k == 0)
            useWork(work, size, workSize(Gesvdj, m, n, count));
        std::vector<T> adjoint(n * n);
        factorSvd(mode == CUSOLVER_EIG_MODE_VECTOR ? 'A' : 'N', m, n, a + k * lda * n, lda, s + k * n,
                  matrix(u + k * ldu * m, m, m, ldu), ldu, adjoint.data(), n, info + k);
        T* right = matrix(v + k * ldv * n, n, n, ldv);
        for (int at = 0; at < n * n; ++at) {
            T& entry = right[at / n + at % n * ldv] = adjoint[at];
            if constexpr (isComplex<T>)
                entry.y = -entry.y;
        }
    });
}

template <class T, class Real>
cusolverStatus_t syevdSize(cusolverDnHandle_t handle, cusolverEigMode_t mode, cublasFillMode_t, int n,
                           const T*, int, const Real*, int* size)
{
    return answer(handle, size, workSize(Syevd, n, mode));
}

template <class T, class Real>
cusolverStatus_t syevd(cusolverDnHandle_t handle, cusolverEigMode_t mode, cublasFillMode_t half, int n, T* a,
                       int lda, Real* w, T* work, int size, int* info)
{
    return submit(handle, 1, [=](auto) {
        useWork(work, size, workSize(Syevd, n, mode));
        factorEigen(mode, half, n, a, lda, w, info);
    });
}

template <class T, class Real>
cusolverStatus_t syevjSize(cusolverDnHandle_t handle, cusolverEigMode_t mode, cublasFillMode_t, int n,
                           const T*, int, const Real*, int* size, syevjInfo_t, int count)
{
    return answer(handle, size, workSize(Syevj, n, mode, count));
}

template <class T, class Real>
cusolverStatus_t syevj(cusolverDnHandle_t handle, cusolverEigMode_t mode, cublasFillMode_t half, int n, T* a,
                       int lda, Real* w, T* work, int size, int* info, syevjInfo_t settings, int count)
{
    return submit(handle, count, [=](auto k) {
        require(eigenSettings->all.contains(settings), "settings that are not live");
        if (k == 0)
            useWork(work, size, workSize(Syevj, n, mode, count));
        factorEigen(mode, half, n, a + k * lda * n, lda, w + k * n, info + k);
    });
}

template <class Handle>
auto setStream(Handle handle, cudaStream_t stream)
{
    return statusFor(handle, call(Needs::Context, [&] { streamOf(handle) = stream; }));
}

template <class Library, auto& Registry, class Handle>
auto create(Handle* handle)
{
    return statusFor(Library(), call(Needs::Context, [&] { Registry->create(handle); }));
}

template <class Library, auto& Registry, class Handle>
auto destroy(Handle handle)
{
    return statusFor(Library(), call(Needs::ContextAndCannotFail, [&] { Registry->destroy(handle); }));
}

} // namespace

// Exports a function under a name from NVIDIA's headers, whose declaration picks the template's types.
#define EXPORT(name, ...)                                                                                    \
    extern "C" decltype(&(name)) resolve_##name()                                                            \
    {                                                                                                        \
        return __VA_ARGS__;                                                                                  \
    }                                                                                                        \
    decltype(name) name __attribute__((ifunc("resolve_" #name)))

#define EXPORT_FAMILY(prefix, real, complex, function)                                                       \
    EXPORT(prefix##S##real, function);                                                                       \
    EXPORT(prefix##D##real, function);                                                                       \
    EXPORT(prefix##C##complex, function);                                                                    \
    EXPORT(prefix##Z##complex, function)

EXPORT(cublasCreate_v2, create<cublasHandle_t, blasHandles, cublasHandle_t>);
EXPORT(cublasDestroy_v2, destroy<cublasHandle_t, blasHandles, cublasHandle_t>);
EXPORT(cublasSetStream_v2, setStream<cublasHandle_t>);
EXPORT_FAMILY(cublas, gemmStridedBatched, gemmStridedBatched, gemmBatched);
EXPORT_FAMILY(cublas, getrfBatched, getrfBatched, getrfBatched);
EXPORT_FAMILY(cublas, getrsBatched, getrsBatched, getrsBatched);
EXPORT_FAMILY(cublas, geqrfBatched, geqrfBatched, geqrfBatched);

EXPORT(cusolverDnCreate, create<cusolverDnHandle_t, solverHandles, cusolverDnHandle_t>);
EXPORT(cusolverDnDestroy, destroy<cusolverDnHandle_t, solverHandles, cusolverDnHandle_t>);
EXPORT(cusolverDnSetStream, setStream<cusolverDnHandle_t>);
EXPORT(cusolverDnCreateGesvdjInfo, create<cusolverDnHandle_t, svdSettings, gesvdjInfo_t>);
EXPORT(cusolverDnDestroyGesvdjInfo, destroy<cusolverDnHandle_t, svdSettings, gesvdjInfo_t>);
EXPORT(cusolverDnCreateSyevjInfo, create<cusolverDnHandle_t, eigenSettings, syevjInfo_t>);
EXPORT(cusolverDnDestroySyevjInfo, destroy<cusolverDnHandle_t, eigenSettings, syevjInfo_t>);
EXPORT_FAMILY(cusolverDn, getrf_bufferSize, getrf_bufferSize, getrfSize);
EXPORT_FAMILY(cusolverDn, getrf, getrf, getrf);
EXPORT_FAMILY(cusolverDn, getrs, getrs, getrs);
EXPORT_FAMILY(cusolverDn, geqrf_bufferSize, geqrf_bufferSize, geqrfSize);
EXPORT_FAMILY(cusolverDn, geqrf, geqrf, geqrf);
EXPORT_FAMILY(cusolverDn, orgqr_bufferSize, ungqr_bufferSize, orgqrSize);
EXPORT_FAMILY(cusolverDn, orgqr, ungqr, orgqr);
EXPORT_FAMILY(cusolverDn, potrf_bufferSize, potrf_bufferSize, potrfSize);
EXPORT_FAMILY(cusolverDn, potrf, potrf, potrf);
EXPORT_FAMILY(cusolverDn, potrfBatched, potrfBatched, potrfBatched);
EXPORT_FAMILY(cusolverDn, gesvd_bufferSize, gesvd_bufferSize, gesvdSize);
EXPORT_FAMILY(cusolverDn, gesvd, gesvd, gesvd);
EXPORT_FAMILY(cusolverDn, gesvdjBatched_bufferSize, gesvdjBatched_bufferSize, gesvdjSize);
EXPORT_FAMILY(cusolverDn, gesvdjBatched, gesvdjBatched, gesvdj);
EXPORT_FAMILY(cusolverDn, syevd_bufferSize, heevd_bufferSize, syevdSize);
EXPORT_FAMILY(cusolverDn, syevd, heevd, syevd);
EXPORT_FAMILY(cusolverDn, syevjBatched_bufferSize, heevjBatched_bufferSize, syevjSize);
EXPORT_FAMILY(cusolverDn, syevjBatched, heevjBatched, syevj);
