#pragma once

#include "core/base/timings.h"
#include "core/sparse/factors.h"
#include "core/sparse/field.h"

namespace tessera::sparse {

/// An order of elimination. P A Q is block upper triangular, and only its diagonal blocks are factored.
struct Pivots {
    Permutation p;
    Permutation q;
    std::vector<int> blockStarts; // and last, the number of rows
};

/// One library's factors of matrices with one pattern. Nothing here is checked.
class Factorization {
public:
    Factorization() = default;
    Factorization(const Factorization&) = delete;
    Factorization& operator=(const Factorization&) = delete;
    virtual ~Factorization() = default;

    /// Such as "lu (KLU)".
    virtual std::string method() const = 0;

    /// Before factor(): pivots are then chosen by the entries as they are given.
    virtual void stopScalingRows() {}

    /// False for a zero pivot. `strict` takes the largest pivots, whatever fill they cause.
    virtual bool factor(const Matrix& a, bool strict) = 0;

    /// With the last pivots, if the method can keep them.
    virtual bool refactor(const Matrix& a) { return factor(a, false); }

    /// x replaces b in A x = b, or in A* x = b. A rectangular matrix applies its pseudo-inverse.
    virtual void solve(Vector& b, bool adjoint) = 0;
    virtual bool solvesAdjoint() const { return true; }

    virtual std::optional<Pivots> pivots() { return std::nullopt; }
    virtual std::int64_t entries() const { return 0; }

    /// Of a rectangular matrix.
    virtual std::optional<int> rank() const { return std::nullopt; }

    /// The time inside the library since the last call.
    virtual double takeSeconds() { return std::exchange(seconds_, 0); }
    void charge(double seconds) { seconds_ += seconds; }

protected:
    template <class Call>
    auto timed(Call call)
    {
        const Stopwatch watch;
        const auto result = call();
        charge(watch.seconds());
        return result;
    }

private:
    double seconds_ = 0;
};

/// The reals of a's entries in the order of its columns.
Vector valuesByColumn(const Matrix& a, const Transposed& columns);

/// KLU, or UMFPACK where the fill is heavy. Batches ask for KLU, whose blocks save them work.
std::unique_ptr<Factorization> createLu(const Pattern& pattern, bool kluOnly = false);
std::unique_ptr<Factorization> createUmfpack(const Pattern& pattern);
std::unique_ptr<Factorization> createQr(const Pattern& pattern);

/// The most entries in any row.
int longestRowOf(const Pattern& pattern);

/// The same LU, which takes pivots from dense rows only where it must.
std::unique_ptr<Factorization> withDenseRowsLast(std::unique_ptr<Factorization> lu, const Pattern& pattern);

/// QR for a rectangular matrix of any rank. Its factor() is false if rounding leaves the rank in doubt.
std::unique_ptr<Factorization> createRectangular(const Pattern& pattern);

/// A = Q R but for a small remainder, where Q has orthonormal columns, perhaps fewer than A has.
class Reduction {
public:
    Reduction() = default;
    Reduction(const Reduction&) = delete;
    Reduction& operator=(const Reduction&) = delete;
    virtual ~Reduction() = default;

    /// Q x or Q* x replaces x.
    virtual void applyQ(Vector& x, bool adjoint) = 0;

    Matrix r;
    std::vector<int> order; // of the columns, in which R is a triangle and then those that depend on it
    double dropped = 0;     // the Frobenius norm of A - Q R
};

/// A column that lies within `tolerance` of the span of those before it adds no row to R.
std::unique_ptr<Reduction> reduceByQr(const Matrix& a, double tolerance);

[[noreturn]] void throwFactorsTooLarge();

/// The methods that need BLAS, from a module that is loaded when one is first used.
struct FrontalMethods {
    decltype(&createUmfpack) umfpack;
    decltype(&createQr) qr;
    decltype(&reduceByQr) reduce;
};

} // namespace tessera::sparse

extern "C" __attribute__((visibility("default"))) const tessera::sparse::FrontalMethods* tesseraFrontal();
