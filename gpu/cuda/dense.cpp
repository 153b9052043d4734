#include "gpu/cuda/dense.h"

#include "core/device/pace.h"
#include "core/device/routine_types.h"
#include "gpu/cuda/matrix_kernels.h"

#include <climits>

namespace tessera::cuda {
namespace {

constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

// Calls `function` with zeros of the libraries' types for an element and for its real part.
template <class Function>
void withTypes(DType type, Function function)
{
    withInexactType(type, [&]<class T>(T) {
        if constexpr (std::is_floating_point_v<T>)
            function(T(), T());
        else if constexpr (sizeof(T) == sizeof(cuComplex))
            function(cuComplex(), 0.0F);
        else
            function(cuDoubleComplex(), 0.0);
    });
}

// Items on the device, one after another.
template <class T>
struct Batch {
    T* operator[](std::int64_t index) const { return first ? first + index * stride : nullptr; }

    T* first = nullptr;
    std::int64_t stride = 0;
};

template <class T>
Batch<T> batchOf(const Buffer& buffer, Matrices all)
{
    return {memoryOf<T>(buffer, all), all.rows * all.columns};
}

template <class T>
Batch<T> batchOf(const Buffer& buffer, Lines all)
{
    return {memoryOf<T>(buffer, all), all.length};
}

template <class T>
Batch<T> temporaryBatch(Session& session, std::int64_t count, std::int64_t stride)
{
    return {session.temporaryOf<T>(count * stride), stride};
}

// Working memory for several calls, which grows when one needs more.
template <class T>
struct Work {
    T* atLeast(Session& session, int needed)
    {
        if (needed < 0)
            throw Refusal("cuSOLVER cannot count its working memory");
        if (!memory || needed > size) {
            memory = session.temporaryOf<T>(needed);
            size = needed;
        }
        return memory;
    }

    T* memory = nullptr;
    int size = 0;
};

} // namespace

bool Dense::fits(Matrices a)
{
    return a.rows * a.columns <= INT_MAX;
}

// Calls call(first, count).
template <class Call>
void Dense::inParts(std::int64_t count, Call call)
{
    for (std::int64_t first = 0; first < count; first += mostInCall)
        call(first, static_cast<int>(std::min(mostInCall, count - first)));
}

void Dense::multiply(Product product, const Buffer& a, const Buffer& b, const Buffer& c)
{
    const int m = static_cast<int>(product.result.rows);
    const int n = static_cast<int>(product.result.columns);
    const int k = static_cast<int>(product.inner);
    const PlacedFactor left(leftOf(product), product.placeOfA);
    const PlacedFactor right(rightOf(product), product.placeOfB);
    const auto operation = [](const PlacedFactor& x) { return x.place.flipped ? CUBLAS_OP_T : CUBLAS_OP_N; };
    withTypes(product.result.type, [&]<class T, class Real>(T zero, Real) {
        T one = zero;
        if constexpr (std::is_same_v<T, Real>)
            one = 1;
        else
            one.x = 1;
        const T* inA = memoryOf<T>(a, left.extent());
        const T* inB = memoryOf<T>(b, right.extent());
        const auto result = batchOf<T>(c, product.result);
        // The library makes one launch of a call, which a watchdog must not end.
        const Capacity& card = session_.info().capacity;
        const double ofAColumn =
            (std::is_same_v<T, Real> ? 1.0 : 4.0) * m * k / (sizeof(Real) == 8 ? card.f64Rate : card.f32Rate);
        const auto timely =
            card.watchdog ? static_cast<std::int64_t>(secondsInALaunch(card) / ofAColumn) + 1 : INT64_MAX;
        const std::int64_t columns = std::min<std::int64_t>(n, timely);
        const std::int64_t together = std::min(timely / columns, mostInCall);
        for (std::int64_t first = 0; first < product.result.count; first += together)
            for (std::int64_t column = 0; column < n; column += columns)
                session_.call(installed<Blas>()->gemmBatched.of<T>(), session_.blas(), operation(left),
                              operation(right), m, static_cast<int>(std::min(columns, n - column)), k, &one,
                              inA + left.offsetOf(first, 0, 0), static_cast<int>(left.place.stride),
                              left.place.apart, inB + right.offsetOf(first, 0, column),
                              static_cast<int>(right.place.stride), right.place.apart, &zero,
                              result[first] + column * m, m, result.stride,
                              static_cast<int>(std::min(together, product.result.count - first)));
    });
}

void Dense::lu(Matrices a, const Buffer& values, const Buffer& swaps, int* info)
{
    const int n = static_cast<int>(a.rows);
    const auto pivots = batchOf<int>(swaps, swapsOf(a));
    withTypes(a.type, [&]<class T>(T, auto) {
        const auto matrices = batchOf<T>(values, a);
        if (batches(a)) {
            T** list = session_.addresses(matrices.first, matrices.stride, a.count);
            return inParts(a.count, [&](std::int64_t first, int count) {
                session_.call(installed<Blas>()->getrfBatched.of<T>(), session_.blas(), n, list + first, n,
                              pivots[first], info + first, count);
            });
        }
        const Solver& solver = *installed<Solver>();
        int size = 0;
        session_.call(solver.getrfSize.of<T>(), session_.solver(), n, n, matrices.first, n, &size);
        T* work = Work<T>().atLeast(session_, size);
        for (std::int64_t k = 0; k < a.count; ++k)
            session_.call(solver.getrf.of<T>(), session_.solver(), n, n, matrices[k], n, work, pivots[k],
                          info + k);
    });
}

// Here and in qr(), `info` can only report a wrong argument, as the status does.
void Dense::solveLu(Matrices b, const Buffer& factors, const Buffer& swaps, const Buffer& values)
{
    const int n = static_cast<int>(b.rows);
    const auto pivots = batchOf<int>(swaps, swapsOf(b));
    withTypes(b.type, [&]<class T>(T, auto) {
        const auto triangles = batchOf<T>(factors, factorsOf(b));
        const auto sides = batchOf<T>(values, b);
        if (batchesSolve(b)) {
            T** triangleList = session_.addresses(triangles.first, triangles.stride, b.count);
            T** sideList = session_.addresses(sides.first, sides.stride, b.count);
            return inParts(b.count, [&](std::int64_t first, int count) {
                int infoOnHost = 0;
                session_.call(installed<Blas>()->getrsBatched.of<T>(), session_.blas(), CUBLAS_OP_N, n,
                              static_cast<int>(b.columns), triangleList + first, n, pivots[first],
                              sideList + first, n, &infoOnHost, count);
            });
        }
        int* info = session_.temporaryOf<int>(1);
        for (std::int64_t k = 0; k < b.count; ++k)
            inParts(b.columns, [&](std::int64_t first, int count) {
                session_.call(installed<Solver>()->getrs.of<T>(), session_.solver(), CUBLAS_OP_N, n, count,
                              triangles[k], n, pivots[k], sides[k] + first * n, n, info);
            });
    });
}

void Dense::qr(Matrices a, const Buffer& values, const Buffer& q)
{
    const int m = static_cast<int>(a.rows);
    const int n = static_cast<int>(a.columns);
    const int rank = std::min(m, n);
    withTypes(a.type, [&]<class T>(T, auto) {
        const auto matrices = batchOf<T>(values, a);
        const auto bases = batchOf<T>(q, qOf(a));
        if (batchesQr(a)) {
            T* tau = session_.temporaryOf<T>(a.count * rank);
            T** matrixList = session_.addresses(matrices.first, matrices.stride, a.count);
            T** tauList = session_.addresses(tau, rank, a.count);
            inParts(a.count, [&](std::int64_t first, int count) {
                int infoOnHost = 0;
                session_.call(installed<Blas>()->geqrfBatched.of<T>(), session_.blas(), m, n,
                              matrixList + first, m, tauList + first, &infoOnHost, count);
            });
            return formQ(session_, a, matrices.first, tau, bases.first);
        }
        const Solver& solver = *installed<Solver>();
        T* tau = session_.temporaryOf<T>(rank);
        int* info = session_.temporaryOf<int>(1);
        int sizes[2] = {};
        session_.call(solver.geqrfSize.of<T>(), session_.solver(), m, n, matrices.first, m, &sizes[0]);
        session_.call(solver.orgqrSize.of<T>(), session_.solver(), m, rank, rank, bases.first, m, tau,
                      &sizes[1]);
        T* work = session_.temporaryOf<T>(std::max(sizes[0], sizes[1]));
        for (std::int64_t k = 0; k < a.count; ++k) {
            session_.call(solver.geqrf.of<T>(), session_.solver(), m, n, matrices[k], m, tau, work, sizes[0],
                          info);
            session_.copy(bases[k], matrices[k], bases.stride * sizeof(T));
            session_.call(solver.orgqr.of<T>(), session_.solver(), m, rank, rank, bases[k], m, tau, work,
                          sizes[1], info);
        }
    });
}

void Dense::cholesky(Matrices a, const Buffer& values, int* info)
{
    const int n = static_cast<int>(a.rows);
    const Solver& solver = *installed<Solver>();
    withTypes(a.type, [&]<class T>(T, auto) {
        const auto matrices = batchOf<T>(values, a);
        if (batches(a)) {
            T** list = session_.addresses(matrices.first, matrices.stride, a.count);
            return inParts(a.count, [&](std::int64_t first, int count) {
                session_.call(solver.potrfBatched.of<T>(), session_.solver(), lower, n, list + first, n,
                              info + first, count);
            });
        }
        int size = 0;
        session_.call(solver.potrfSize.of<T>(), session_.solver(), lower, n, matrices.first, n, &size);
        T* work = Work<T>().atLeast(session_, size);
        for (std::int64_t k = 0; k < a.count; ++k)
            session_.call(solver.potrf.of<T>(), session_.solver(), lower, n, matrices[k], n, work, size,
                          info + k);
    });
    flagNaNOnDiagonal(session_, a, values.memory.get(), info); // cuSOLVER lets NaN pass as positive
}

void Dense::svd(Matrices a, const Buffer& values, const Buffer& singular,
                const std::optional<Routines::SingularVectors>& vectors, int* info)
{
    const int m = static_cast<int>(a.rows);
    const int n = static_cast<int>(a.columns);
    const Solver& solver = *installed<Solver>();
    withTypes(a.type, [&]<class T, class Real>(T, Real) {
        const auto matrices = batchOf<T>(values, a);
        const auto spectra = batchOf<Real>(singular, spectraOf(a));
        const auto u = vectors ? batchOf<T>(vectors->u, a) : Batch<T>();
        const auto vAdjoint = vectors ? batchOf<T>(vectors->vAdjoint, vAdjointOf(a)) : Batch<T>();
        if (batchesSvd(a)) {
            // Jacobi's method may write U and V even when they are not asked for.
            const auto squareU = temporaryBatch<T>(session_, a.count, m * m);
            const auto v = temporaryBatch<T>(session_, a.count, n * n);
            const cusolverEigMode_t job = vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
            Work<T> work;
            inParts(a.count, [&](std::int64_t k, int count) {
                int size = 0;
                session_.call(solver.gesvdjBatchedSize.of<T>(), session_.solver(), job, m, n, matrices[k], m,
                              spectra[k], squareU[k], m, v[k], n, &size, session_.gesvdjSettings(), count);
                session_.call(solver.gesvdjBatched.of<T>(), session_.solver(), job, m, n, matrices[k], m,
                              spectra[k], squareU[k], m, v[k], n, work.atLeast(session_, size), size,
                              info + k, session_.gesvdjSettings(), count);
            });
            if (vectors)
                reshapeSingularVectors(session_, a, squareU.first, v.first, u.first, vAdjoint.first);
            return;
        }
        const signed char job = vectors ? 'S' : 'N';
        int size = 0;
        session_.call(solver.gesvdSize.of<T>(), session_.solver(), m, n, &size);
        T* work = Work<T>().atLeast(session_, size);
        Real* unconverged = session_.temporaryOf<Real>(5 * a.columns);
        for (std::int64_t k = 0; k < a.count; ++k)
            session_.call(solver.gesvd.of<T>(), session_.solver(), job, job, m, n, matrices[k], m, spectra[k],
                          u[k], m, vAdjoint[k], n, work, size, unconverged, info + k);
    });
}

void Dense::eigh(Matrices a, const Buffer& values, const Buffer& eigenvalues, bool vectors, int* info)
{
    const int n = static_cast<int>(a.rows);
    const Solver& solver = *installed<Solver>();
    const cusolverEigMode_t job = vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
    withTypes(a.type, [&]<class T, class Real>(T, Real) {
        const auto matrices = batchOf<T>(values, a);
        const auto spectra = batchOf<Real>(eigenvalues, spectraOf(a));
        if (batchesEigh(a)) {
            Work<T> work;
            return inParts(a.count, [&](std::int64_t k, int count) {
                int size = 0;
                session_.call(solver.syevjBatchedSize.of<T>(), session_.solver(), job, lower, n, matrices[k],
                              n, spectra[k], &size, session_.syevjSettings(), count);
                session_.call(solver.syevjBatched.of<T>(), session_.solver(), job, lower, n, matrices[k], n,
                              spectra[k], work.atLeast(session_, size), size, info + k,
                              session_.syevjSettings(), count);
            });
        }
        int size = 0;
        session_.call(solver.syevdSize.of<T>(), session_.solver(), job, lower, n, matrices.first, n,
                      spectra.first, &size);
        T* work = Work<T>().atLeast(session_, size);
        for (std::int64_t k = 0; k < a.count; ++k)
            session_.call(solver.syevd.of<T>(), session_.solver(), job, lower, n, matrices[k], n, spectra[k],
                          work, size, info + k);
    });
}

} // namespace tessera::cuda
