// The pseudo-inverse of a rectangular matrix of any rank.

#include "core/sparse/factorization.h"
#include "core/sparse/regularity.h"
#include "core/sparse/residual.h"
#include "core/sparse/trapezoid.h"

#include <limits>

namespace tessera::sparse {
namespace {

constexpr int solvesForTheRank = 4;

// The largest singular value that the rounding of its entries can give a matrix whose columns have lengths of
// about 1. It allows for numbers that were saved with 15 digits.
constexpr double roundingOfEntries = 3e-14;

Matrix adjointOf(const Matrix& a)
{
    Transposed columns = transpose(a.pattern());
    Vector reals = valuesByColumn(a, columns);
    return withField(a, [&]<class T>(T) {
        const HostArray values(a.values().dtype(), {a.entries()});
        std::ranges::transform(as<T>(reals), values.elements<T>().begin(), [](T x) { return conjugate(x); });
        return Matrix(std::move(columns.pattern), values);
    });
}

// Calls visit(i, j, k) for each real of each entry, where k is its place among the reals of the values.
template <class Visit>
void forEachReal(const Matrix& a, Visit visit)
{
    const Pattern& pattern = a.pattern();
    const std::size_t parts = partsOf(a);
    for (int i = 0; i < pattern.rows; ++i)
        for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k)
            for (std::size_t part = 0; part < parts; ++part)
                visit(i, pattern.indices[k], k * parts + part);
}

enum class Along { Rows, Columns };

// The powers of two that bring the length of each row, or of each column, to between 1 and 2.
Vector scalesOf(const Matrix& a, Along along)
{
    const std::span<const double> reals = realsOf(a.values());
    std::vector<long double> squares(along == Along::Rows ? a.rows() : a.columns());
    forEachReal(a, [&](int i, int j, std::size_t k) {
        squares[along == Along::Rows ? i : j] += static_cast<long double>(reals[k]) * reals[k];
    });
    Vector scales(squares.size());
    std::ranges::transform(squares, scales.begin(), [](long double square) {
        return scaleFor(static_cast<double>(std::sqrt(square)));
    });
    return scales;
}

Matrix scaledBy(const Matrix& a, Along along, const Vector& scales)
{
    const HostArray values(a.values().dtype(), {a.entries()});
    const std::span<const double> before = realsOf(a.values());
    const std::span<double> after = realsOf(values);
    forEachReal(
        a, [&](int i, int j, std::size_t k) { after[k] = before[k] * scales[along == Along::Rows ? i : j]; });
    return a.withValues(values);
}

// The largest singular value that the rounding in QR can give such a matrix, which is tall.
double roundingIn(const Matrix& tall)
{
    return 2 * (16.0 + tall.rows()) * std::numeric_limits<double>::epsilon();
}

// An arbitrary vector, less all that `factors` recover from its product with M, step by step. The products
// are exact, so what is left lies in the null space of M or of the factors, whatever their rounding.
template <class Factors>
Vector unseenPart(const Matrix& m, Factors& factors, int steps)
{
    const Vector zero(m.rows() * partsOf(m));
    Vector z = arbitraryVector(m.columns() * partsOf(m));
    for (int step = 0; step < steps; ++step) {
        Vector correction = residualOf(m, z, zero).values;
        factors.solve(correction, false);
        std::ranges::transform(z, correction, z.begin(), std::plus());
    }
    return z;
}

// For the factors of a tall matrix whose columns have lengths of about 1.
bool hasIndependentColumns(const Matrix& tall, Factorization& factors)
{
    constexpr int steps = 12;
    constexpr double vanished = 1e-6;
    const double smallest = 1 / pseudoInverseNorm(tall, factors, solvesForTheRank);
    return smallest > roundingIn(tall) ||
           (smallest > roundingOfEntries && largestOf(tall, unseenPart(tall, factors, steps)) < vanished);
}

// M = Q R where R is wide and has independent rows, so that the pseudo-inverse of M is that of R times Q*.
struct Dependent {
    void solve(Vector& b, bool adjoint) const
    {
        if (!adjoint)
            reduction->applyQ(b, true);
        ofR->solve(b, adjoint);
        if (adjoint)
            reduction->applyQ(b, false);
    }

    // Whether what R lacks of M is no more than the rounding of M's entries.
    bool dropsOnlyRounding(const Matrix& m) const
    {
        constexpr int steps = 3;
        const Vector z = unseenPart(m, *this, steps);
        return lengthOf(product(m, z, false)) <= roundingOfEntries * lengthOf(z);
    }

    std::unique_ptr<Reduction> reduction;
    std::unique_ptr<Factorization> ofR;
};

// For a tall matrix whose columns have lengths of about 1. SPQR does not pivot for size, so it can take
// magnified rounding for a new direction. R is then nearly singular, and a higher tolerance is tried. Gives
// nothing unless a wide gap parts the singular values that are kept from those that are dropped.
std::optional<Dependent> dropDependentColumns(const Matrix& tall)
{
    constexpr double gap = 1e4;
    for (const double allowance : {1.0, 1e2, 1e4, 1e6}) {
        Dependent found{reduceByQr(tall, allowance * roundingIn(tall)), nullptr};
        const Matrix& r = found.reduction->r;
        if (r.isSquare() || r.rows() == 0)
            continue;
        found.ofR = factorTrapezoid(r, found.reduction->order);
        const double needed = std::max(gap * found.reduction->dropped, roundingIn(tall));
        if (found.ofR && pseudoInverseNorm(r, *found.ofR, solvesForTheRank) * needed < 1 &&
            found.dropsOnlyRounding(tall))
            return found;
    }
    return std::nullopt;
}

// Rows far smaller than the others look like rounding, but they count towards the rank as stored.
bool smallRowsHideRank(const Matrix& tall, int rank)
{
    constexpr double likeSizes = 1e3;
    const Vector scales = scalesOf(tall, Along::Rows);
    if (std::ranges::max(scales) <= likeSizes * std::ranges::min(scales))
        return false;
    const Matrix level = scaledBy(tall, Along::Rows, scales);
    const auto found = dropDependentColumns(scaledBy(level, Along::Columns, scalesOf(level, Along::Columns)));
    return !found || found->reduction->r.rows() > rank;
}

// Works on M, which is A if that is tall and else A*. The rank is that of M C, where C gives the columns like
// lengths, so it does not depend on their units.
class Rectangular : public Factorization {
public:
    explicit Rectangular(const Pattern& pattern)
        : wide_(pattern.rows < pattern.columns),
          whole_(createQr(wide_ ? transpose(pattern).pattern : pattern))
    {
        charge(whole_->takeSeconds());
    }

    std::string method() const override { return whole_->method(); }
    std::optional<int> rank() const override { return rank_; }

    std::int64_t entries() const override
    {
        return dependent_ ? dependent_->reduction->r.entries() + dependent_->ofR->entries()
                          : whole_->entries();
    }

    bool factor(const Matrix& a, bool) override
    {
        const Matrix m = wide_ ? adjointOf(a) : a;
        parts_ = partsOf(a);
        height_ = m.rows();
        scales_ = scalesOf(m, Along::Columns);
        const Matrix scaled = scaledBy(m, Along::Columns, scales_);
        return timed([&] { return findRank(scaled); });
    }

    void solve(Vector& b, bool adjoint) override
    {
        const Stopwatch watch;
        if (adjoint == wide_)
            applyPseudoInverse(b);
        else
            applyItsAdjoint(b);
        charge(watch.seconds());
    }

private:
    bool findRank(const Matrix& scaled)
    {
        dependent_.reset();
        rank_ = 0;
        if (std::ranges::all_of(realsOf(scaled.values()), [](double x) { return x == 0; }))
            return true;
        rank_ = scaled.columns();
        if (whole_->factor(scaled, false) && hasIndependentColumns(scaled, *whole_))
            return true;
        dependent_ = dropDependentColumns(scaled);
        if (!dependent_)
            return false;
        const Matrix& r = dependent_->reduction->r;
        rank_ = r.rows();
        // The least norm is that of x itself, so the columns of R get their own lengths back.
        Vector lengths = scales_;
        std::ranges::transform(lengths, lengths.begin(), [](double scale) { return 1 / scale; });
        dependent_->ofR = factorTrapezoid(scaledBy(r, Along::Columns, lengths), dependent_->reduction->order);
        return dependent_->ofR && !smallRowsHideRank(scaled, rank_);
    }

    void applyPseudoInverse(Vector& b)
    {
        if (dependent_) {
            dependent_->solve(b, false);
        } else if (rank_ > 0) {
            whole_->solve(b, false);
            applyScales(b);
        } else {
            b.assign(scales_.size() * parts_, 0);
        }
    }

    void applyItsAdjoint(Vector& b)
    {
        if (dependent_) {
            dependent_->solve(b, true);
        } else if (rank_ > 0) {
            applyScales(b);
            whole_->solve(b, true);
        } else {
            b.assign(height_ * parts_, 0);
        }
    }

    void applyScales(Vector& x) const
    {
        for (std::size_t k = 0; k < x.size(); ++k)
            x[k] *= scales_[k / parts_];
    }

    bool wide_;
    std::unique_ptr<Factorization> whole_; // of M C, which serves if the rank is full
    std::optional<Dependent> dependent_;
    Vector scales_;
    std::size_t parts_ = 1;
    std::size_t height_ = 0;
    int rank_ = 0;
};

} // namespace

std::unique_ptr<Factorization> createRectangular(const Pattern& pattern)
{
    return std::make_unique<Rectangular>(pattern);
}

} // namespace tessera::sparse
