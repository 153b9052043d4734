#include "core/routines/dense.h"

#include "core/base/host.h"
#include "core/routines/lapack.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tessera::host {
namespace {

template <class T>
constexpr bool isRealNumber = std::is_floating_point_v<T>;

char transposition(bool flipped)
{
    return flipped ? 'T' : 'N';
}

// Uninitialised elements. A large run of them lies on huge pages, which take far less time to touch.
template <class T>
class Room {
public:
    explicit Room(std::int64_t count) : memory_(allocateHostMemory(lapackInteger(count) * sizeof(T))) {}
    T* data() const { return static_cast<T*>(memory_.get()); }

private:
    std::shared_ptr<void> memory_;
};

// Asks a routine how much room it wants, and then runs it with that.
template <class T, class Routine>
void withWorkspace(Routine routine)
{
    T wanted{};
    routine(&wanted, std::int64_t{-1});
    const auto count = std::max<std::int64_t>(1, std::llround(std::real(wanted)));
    routine(Room<T>(count).data(), count);
}

// y = M x, where x's elements lie `apart`.
template <class T>
void multiplyVector(Factor<T> m, const T* x, std::int64_t apart, T* y, std::int64_t yApart)
{
    static const Lapack<T> gemv("gemv");
    const Block<const T>& stored = m.stored;
    // Some builds scale y by 0, which keeps a NaN that lay there.
    for (std::int64_t k = 0; k < (m.flipped ? stored.columns : stored.rows); ++k)
        y[k * yApart] = T();
    gemv(transposition(m.flipped), stored.rows, stored.columns, T(1), stored.data, stored.stride, x, apart,
         T(1), y, yApart);
}

} // namespace

template <class T>
void multiply(Factor<T> a, Factor<T> b, Block<T> c)
{
    if (c.columns == 1)
        return multiplyVector(a, b.stored.data, b.flipped ? b.stored.stride : 1, c.data, 1);
    if (c.rows == 1)
        return multiplyVector<T>({b.stored, !b.flipped}, a.stored.data, a.flipped ? 1 : a.stored.stride,
                                 c.data, c.stride);

    static const Lapack<T> gemm("gemm");
    const std::int64_t inner = a.flipped ? a.stored.rows : a.stored.columns;
    gemm(transposition(a.flipped), transposition(b.flipped), c.rows, c.columns, inner, T(1), a.stored.data,
         a.stored.stride, b.stored.data, b.stored.stride, T(0), c.data, c.stride);
}

template <class T>
void lu(Block<T> a, std::int32_t* swaps)
{
    static const Lapack<T> getrf("getrf");
    std::int32_t zeroPivot = 0;
    getrf(a.rows, a.columns, a.data, a.stride, swaps, &zeroPivot);
}

template <class T>
void solveLu(const T* factors, const std::int32_t* swaps, Block<T> b)
{
    static const Lapack<T> getrs("getrs");
    std::int32_t fault = 0;
    getrs('N', b.rows, b.columns, factors, b.rows, swaps, b.data, b.stride, &fault);
}

template <class T>
bool cholesky(Block<T> a)
{
    static const Lapack<T> potrf("potrf");
    std::int32_t fault = 0;
    potrf('L', a.rows, a.data, a.stride, &fault);
    // OpenBLAS lets NaN pass as positive, and it then reaches the last pivot.
    return fault == 0 && !std::isnan(std::real(a.data[(a.rows - 1) * (a.stride + 1)]));
}

template <class T>
void qr(Block<T> a, T* q)
{
    static const Lapack<T> geqrf("geqrf");
    static const Lapack<T> formQ(isRealNumber<T> ? "orgqr" : "ungqr");
    const std::int64_t k = std::min(a.rows, a.columns);
    std::vector<T> reflections(k);
    std::int32_t fault = 0;
    withWorkspace<T>([&](T* work, std::int64_t size) {
        geqrf(a.rows, a.columns, a.data, a.stride, reflections.data(), work, size, &fault);
    });
    std::copy_n(a.data, a.rows * k, q);
    withWorkspace<T>([&](T* work, std::int64_t size) {
        formQ(a.rows, k, k, q, a.rows, reflections.data(), work, size, &fault);
    });
}

template <class T>
bool svd(Block<T> a, double* singular, T* u, T* vAdjoint)
{
    static const Lapack<T> gesdd("gesdd");
    const std::int64_t n = a.columns;
    const char job = u ? 'S' : 'N';
    if (u)
        lapackInteger(4 * n * n + 7 * n); // the routine's own count of its room would wrap around
    const Room<std::int32_t> integers(8 * n);
    const Room<double> reals(isRealNumber<T> ? 1
                             : u             ? n * std::max(5 * n + 7, 2 * a.rows + 2 * n + 1)
                                             : 7 * n);
    std::int32_t fault = 0;
    withWorkspace<T>([&](T* work, std::int64_t size) {
        if constexpr (isRealNumber<T>)
            gesdd(job, a.rows, n, a.data, a.stride, singular, u, a.rows, vAdjoint, n, work, size,
                  integers.data(), &fault);
        else
            gesdd(job, a.rows, n, a.data, a.stride, singular, u, a.rows, vAdjoint, n, work, size,
                  reals.data(), integers.data(), &fault);
    });
    return fault == 0;
}

template <class T>
bool eigh(Block<T> a, double* eigenvalues, bool vectors)
{
    static const Lapack<T> evd(isRealNumber<T> ? "syevd" : "heevd");
    const std::int64_t n = a.rows;
    const char job = vectors ? 'V' : 'N';
    const std::int64_t realCount = lapackInteger(vectors ? 1 + 6 * n + 2 * n * n : n);
    const std::int64_t integerCount = 3 + 5 * n;
    const Room<double> reals(isRealNumber<T> ? 1 : realCount);
    const Room<std::int32_t> integers(integerCount);
    std::int32_t fault = 0;
    withWorkspace<T>([&](T* work, std::int64_t size) {
        if constexpr (isRealNumber<T>)
            evd(job, 'L', n, a.data, a.stride, eigenvalues, work, size, integers.data(), integerCount,
                &fault);
        else
            evd(job, 'L', n, a.data, a.stride, eigenvalues, work, size, reals.data(), realCount,
                integers.data(), integerCount, &fault);
    });
    return fault == 0;
}

using Complex = std::complex<double>;

template void multiply(Factor<float>, Factor<float>, Block<float>);
template void multiply(Factor<double>, Factor<double>, Block<double>);
template void multiply(Factor<std::complex<float>>, Factor<std::complex<float>>, Block<std::complex<float>>);
template void multiply(Factor<Complex>, Factor<Complex>, Block<Complex>);
template void lu(Block<double>, std::int32_t*);
template void lu(Block<Complex>, std::int32_t*);
template void solveLu(const double*, const std::int32_t*, Block<double>);
template void solveLu(const Complex*, const std::int32_t*, Block<Complex>);
template bool cholesky(Block<double>);
template bool cholesky(Block<Complex>);
template void qr(Block<double>, double*);
template void qr(Block<Complex>, Complex*);
template bool svd(Block<double>, double*, double*, double*);
template bool svd(Block<Complex>, double*, Complex*, Complex*);
template bool eigh(Block<double>, double*, bool);
template bool eigh(Block<Complex>, double*, bool);

} // namespace tessera::host
