#include "core/device/host_routines.h"

#include "core/base/error.h"
#include "core/device/routine_types.h"
#include "core/routines/batches.h"
#include "core/routines/dense.h"
#include "core/routines/lapack.h"
#include "core/routines/sort.h"

#include <functional>

namespace tessera {
namespace {

using host::Block;

template <class T>
using RealOf = decltype(std::abs(T()));

template <class T>
using Wide = std::conditional_t<std::is_floating_point_v<T>, double, std::complex<double>>;

// Elements in double precision: themselves if they have it, and else a copy that store() rounds back.
template <class T>
class Widened {
public:
    Widened(T* elements, std::int64_t count) : elements_(elements)
    {
        if constexpr (!std::is_same_v<T, Wide<T>>)
            copy_.assign(elements, elements + count);
    }

    Wide<T>* data()
    {
        if constexpr (std::is_same_v<T, Wide<T>>)
            return elements_;
        else
            return copy_.data();
    }

    void store() const
    {
        std::transform(copy_.begin(), copy_.end(), elements_, [](Wide<T> x) { return static_cast<T>(x); });
    }

private:
    T* elements_;
    std::vector<Wide<T>> copy_;
};

template <class T>
T* matrixAt(const Buffer& buffer, Matrices all, std::int64_t index)
{
    return memoryOf<T>(buffer, all) + index * all.rows * all.columns;
}

template <class T>
T* lineAt(const Buffer& buffer, Lines all, std::int64_t index)
{
    return memoryOf<T>(buffer, all) + index * all.length;
}

template <class T>
Widened<T> widen(const Buffer& buffer, Matrices all, std::int64_t index)
{
    return {matrixAt<T>(buffer, all, index), all.rows * all.columns};
}

template <class T>
Block<Wide<T>> blockOf(Widened<T>& matrix, Matrices all)
{
    return {matrix.data(), all.rows, all.columns};
}

double costOf(Matrices a, std::int64_t inner)
{
    return static_cast<double>(a.rows * a.columns) * static_cast<double>(inner);
}

// A sum of f32 runs in f64, which costs nothing and does not stall at 2^24.
template <class T, class Operation>
void scanLine(T* values, std::int64_t length, Operation operation)
{
    using Total =
        std::conditional_t<std::is_same_v<T, float> && std::is_same_v<Operation, std::plus<>>, double, T>;
    Total total = values[0];
    for (std::int64_t k = 1; k < length; ++k) {
        total = operation(total, values[k]);
        values[k] = static_cast<T>(total);
    }
}

// One factor of a batch of products.
template <class T>
struct Factors : PlacedFactor {
    Factors(const Buffer& buffer, Matrices own, const std::optional<Placement>& given)
        : PlacedFactor(own, given), data(static_cast<const T*>(buffer.memory.get()))
    {
        buffer.requireRoom(bytesOf(extent()));
    }

    host::Factor<T> part(std::int64_t k, std::int64_t row, std::int64_t column, std::int64_t rows,
                         std::int64_t columns) const
    {
        if (place.flipped)
            std::swap(rows, columns);
        return {{data + offsetOf(k, row, column), rows, columns, place.stride}, place.flipped};
    }

    const T* data;
};

// Cuts a length into nearly equal parts of about `most`, which the library's blocks divide.
struct Cuts {
    Cuts(std::int64_t whole, std::int64_t most) : length(whole)
    {
        constexpr std::int64_t block = 24;
        const std::int64_t parts = (length - 1) / most + 1;
        each = ((length - 1) / (parts * block) + 1) * block;
        count = (length - 1) / each + 1;
    }

    std::int64_t lengthOf(std::int64_t k) const { return std::min(each, length - k * each); }

    std::int64_t length;
    std::int64_t each;
    std::int64_t count;
};

void requireConvergence(bool converged, const std::string& what)
{
    if (!converged)
        throw DeviceError("the " + what + " did not converge", "Check that the matrix is finite.");
}

} // namespace

template <class Work>
Method HostRoutines::timed(const char* library, const Work& work)
{
    const Stopwatch watch;
    work();
    queue_.charge({.compute = watch.seconds()});
    return {library};
}

// Loading the library is no part of the work.
template <class Work>
Method HostRoutines::byLapack(Work work)
{
    const Stopwatch watch;
    host::loadLapack();
    queue_.charge({.compile = watch.seconds()});
    return timed("OpenBLAS", work);
}

// Calls work(zero of the matrices' type, index).
template <class Work>
Method HostRoutines::forEachMatrix(Matrices a, Work work)
{
    return byLapack([&] {
        withInexactType(a.type, [&](auto zero) {
            host::forEachItem(workers_, a.count, costOf(a, a.columns),
                              [&](std::int64_t k) { work(zero, k); });
        });
    });
}

Method HostRoutines::own(const std::function<void()>& work)
{
    return timed("Tessera", work);
}

Method HostRoutines::sort(Lines lines, const Buffer& values)
{
    return timed("Highway", [&] { host::sort(workers_, lines, memoryOf(values, lines)); });
}

Method HostRoutines::argsort(Lines lines, const Buffer& values, const Buffer& positions)
{
    return timed("Highway", [&] {
        host::argsort(workers_, lines, memoryOf(values, lines),
                      memoryOf<std::int64_t>(positions, positionsOf(lines)));
    });
}

Method HostRoutines::scan(Scan scan, Lines lines, const Buffer& values)
{
    return timed("Tessera", [&] {
        withScannedType(lines.type, [&]<class T>(T) {
            T* all = memoryOf<T>(values, lines);
            host::forEachItem(workers_, lines.count, static_cast<double>(lines.length), [&](std::int64_t k) {
                if (scan == Scan::Sum)
                    scanLine(all + k * lines.length, lines.length, std::plus());
                else
                    scanLine(all + k * lines.length, lines.length, std::multiplies());
            });
        });
    });
}

Method HostRoutines::fft(Lines lines, bool inverse, const Buffer& values)
{
    return timed("FFTW", [&] { fourier_.transform(workers_, lines, inverse, memoryOf(values, lines)); });
}

Method HostRoutines::multiply(Product product, const Buffer& a, const Buffer& b, const Buffer& c)
{
    // Both factors of each tile are packed, so tiles are large. They do not depend on the number of threads.
    const Matrices& result = product.result;
    const Cuts down(result.rows, result.columns == 1 ? 4096 : 1152);
    const Cuts across(result.columns, 504);
    const std::int64_t tiles = down.count * across.count;
    const double cost = costOf({result.type, 1, down.lengthOf(0), across.lengthOf(0)}, product.inner);
    return byLapack([&] {
        withInexactType(result.type, [&]<class T>(T) {
            const Factors<T> left(a, leftOf(product), product.placeOfA);
            const Factors<T> right(b, rightOf(product), product.placeOfB);
            host::forEachItem(workers_, result.count * tiles, cost, [&](std::int64_t task) {
                const std::int64_t k = task / tiles;
                const std::int64_t i = task % tiles % down.count;
                const std::int64_t j = task % tiles / down.count;
                T* target = matrixAt<T>(c, result, k) + i * down.each + j * across.each * result.rows;
                host::multiply(left.part(k, i * down.each, 0, down.lengthOf(i), product.inner),
                               right.part(k, 0, j * across.each, product.inner, across.lengthOf(j)),
                               {target, down.lengthOf(i), across.lengthOf(j), result.rows});
            });
        });
    });
}

Method HostRoutines::lu(Matrices a, const Buffer& values, const Buffer& swaps)
{
    return forEachMatrix(a, [&]<class T>(T, std::int64_t k) {
        auto matrix = widen<T>(values, a, k);
        host::lu(blockOf(matrix, a), lineAt<std::int32_t>(swaps, swapsOf(a), k));
        matrix.store();
    });
}

Method HostRoutines::solveLu(Matrices b, const Buffer& factors, const Buffer& swaps, const Buffer& values)
{
    return forEachMatrix(b, [&]<class T>(T, std::int64_t k) {
        auto sides = widen<T>(values, b, k);
        host::solveLu(widen<T>(factors, factorsOf(b), k).data(), lineAt<std::int32_t>(swaps, swapsOf(b), k),
                      blockOf(sides, b));
        sides.store();
    });
}

Method HostRoutines::qr(Matrices a, const Buffer& values, const Buffer& q)
{
    return forEachMatrix(a, [&]<class T>(T, std::int64_t k) {
        auto matrix = widen<T>(values, a, k);
        auto basis = widen<T>(q, qOf(a), k);
        host::qr(blockOf(matrix, a), basis.data());
        matrix.store();
        basis.store();
    });
}

Method HostRoutines::cholesky(Matrices a, const Buffer& values, const Buffer& failed)
{
    return forEachMatrix(a, [&]<class T>(T, std::int64_t k) {
        auto matrix = widen<T>(values, a, k);
        *lineAt<std::int32_t>(failed, flagsOf(a), k) = !host::cholesky(blockOf(matrix, a));
        matrix.store();
    });
}

Method HostRoutines::svd(Matrices a, const Buffer& values, const Buffer& singular,
                         const std::optional<SingularVectors>& vectors)
{
    return forEachMatrix(a, [&]<class T>(T, std::int64_t k) {
        auto matrix = widen<T>(values, a, k);
        Widened spectrum(lineAt<RealOf<T>>(singular, spectraOf(a), k), a.columns);
        auto u = vectors ? widen<T>(vectors->u, a, k) : Widened<T>(nullptr, 0);
        auto vAdjoint = vectors ? widen<T>(vectors->vAdjoint, vAdjointOf(a), k) : Widened<T>(nullptr, 0);
        requireConvergence(
            host::svd(blockOf(matrix, a), spectrum.data(), vectors ? u.data() : nullptr, vAdjoint.data()),
            "singular values");
        spectrum.store();
        u.store();
        vAdjoint.store();
    });
}

Method HostRoutines::eigh(Matrices a, const Buffer& values, const Buffer& eigenvalues, bool vectors)
{
    return forEachMatrix(a, [&]<class T>(T, std::int64_t k) {
        auto matrix = widen<T>(values, a, k);
        Widened spectrum(lineAt<RealOf<T>>(eigenvalues, spectraOf(a), k), a.columns);
        requireConvergence(host::eigh(blockOf(matrix, a), spectrum.data(), vectors), "eigenvalues");
        spectrum.store();
        matrix.store();
    });
}

} // namespace tessera
