#include "core/sparse/refinement.h"

#include "core/sparse/exact_sum.h"

#include <algorithm>
#include <limits>

namespace tessera::sparse {
namespace {

// A correction is about as large as the error that it removes, so after one this small x has its 8 digits.
constexpr double settledChange = 1e-10;
constexpr double machineEpsilon = std::numeric_limits<double>::epsilon();

// Where a correction cancels x, what is left is only the correction's own rounding.
double corrected(double x, double correction)
{
    const double sum = x + correction;
    return std::abs(sum) < 32 * machineEpsilon * std::abs(x) ? 0 : sum;
}

Vector times(Vector x, double factor)
{
    std::ranges::transform(x, x.begin(), [&](double part) { return part * factor; });
    return x;
}

// What rounding leaves in the residual of large rows can swamp that of small ones during a solve, and the
// correction then misses their error. So the rows that are far from met are solved for by themselves.
bool hidesAnError(const Matrix& a, Factorization& factors, const Refined& found)
{
    constexpr double tolerance = 1e-8;
    Vector correction = found.residual.unmet;
    if (correction.empty())
        return false;
    factors.solve(correction, false);
    return largestOf(a, correction) > tolerance * largestOf(a, found.x);
}

Refined refineSquare(const Matrix& a, Factorization& factors, const Vector& b, Vector x)
{
    constexpr int mostSteps = 60;
    constexpr int mostStalls = 2;
    constexpr double slowestContraction = 0.75;
    constexpr double goodRowError = 4 * machineEpsilon;

    Refined result{std::move(x), {}};
    result.residual = residualOf(a, result.x, b);
    double last = largestOf(a, result.x);
    for (int stalls = 0; result.steps < mostSteps;) {
        Vector correction = result.residual.values;
        factors.solve(correction, false);
        const double size = largestOf(a, correction);
        const double sizeOfX = largestOf(a, result.x);
        result.settled = size <= settledChange * sizeOfX;
        if (size == 0 || !std::isfinite(size))
            break;
        if (size >= slowestContraction * last && (result.settled || ++stalls > mostStalls))
            break;
        std::ranges::transform(result.x, correction, result.x.begin(), corrected);
        result.residual = residualOf(a, result.x, b);
        ++result.steps;
        const double nextSize = size * (size / std::exchange(last, size));
        if (result.settled && nextSize <= machineEpsilon * sizeOfX &&
            (result.residual.rowError <= goodRowError || result.steps > 2) &&
            !hidesAnError(a, factors, result))
            return result;
    }
    result.settled = result.settled && !hidesAnError(a, factors, result);
    return result;
}

// A sum of vectors and of products with one matrix, each element of which is rounded once.
class ExactVector {
public:
    ExactVector(const Matrix& a, std::size_t reals) : a_(a), sums_(reals) {}

    // The factor is a power of two, or minus one.
    ExactVector& add(const Vector& x, double factor)
    {
        for (std::size_t k = 0; k < x.size(); ++k)
            sums_[k].add(x[k] * factor);
        return *this;
    }

    ExactVector& addProductWith(const Vector& x, bool adjoint)
    {
        const Pattern& pattern = a_.pattern();
        const std::size_t parts = partsOf(a_);
        withField(a_, [&]<class T>(T) {
            const std::span<const T> values = a_.values().elements<const T>();
            for (int i = 0; i < pattern.rows; ++i)
                for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
                    const int j = pattern.indices[k];
                    if (adjoint)
                        addProduct(&sums_[j * parts], conjugate(values[k]), as<T>(x)[i]);
                    else
                        addProduct(&sums_[i * parts], values[k], as<T>(x)[j]);
                }
        });
        return *this;
    }

    Vector rounded() const
    {
        Vector result(sums_.size());
        std::ranges::transform(sums_, result.begin(), &ExactSum::rounded);
        return result;
    }

private:
    const Matrix& a_;
    std::vector<ExactSum> sums_;
};

// The least-squares solution of least norm satisfies r + A x = b, A* r = 0 and x = A* y. Correcting x alone
// would keep the factors' errors in the last two, so r and y are corrected too, as Björck does. A matrix with
// independent rows needs no r, and one with independent columns no y.
class LeastSquaresSteps {
public:
    LeastSquaresSteps(const Matrix& a, Factorization& factors, const Vector& b, Vector start)
        : x(std::move(start)), a_(a), factors_(factors), b_(b)
    {
        if (factors.rank() < a.rows())
            r_ = residualOf(a, x, b).values;
        if (factors.rank() < a.columns()) {
            outside_.resize(x.size());
            followInY(x, Vector(x.size()));
        }
    }

    // Gives the size of the change of x.
    double step()
    {
        // f = b - r - A x
        const Vector f =
            ExactVector(a_, b_.size()).add(b_, 1).add(r_, -1).addProductWith(times(x, -1), false).rounded();
        Vector within = f;
        if (!r_.empty())
            addTo(within, partOfRInRange(), 1);
        if (!outside_.empty())
            addTo(within, product(a_, outside_, false), -1);
        factors_.solve(within, false);

        Vector change = within;
        addTo(change, outside_, 1);
        const Vector before = x;
        std::ranges::transform(x, change, x.begin(), corrected);
        if (!r_.empty()) {
            Vector changeOfR = f;
            addTo(changeOfR, product(a_, change, false), -1);
            addTo(r_, changeOfR, 1);
        }
        if (!outside_.empty())
            followInY(within, before);
        return largestOf(a_, change);
    }

    Vector x;

private:
    static void addTo(Vector& sum, const Vector& term, double sign)
    {
        for (std::size_t k = 0; k < term.size(); ++k)
            sum[k] += sign * term[k];
    }

    // Vectors are brought to a size of about 1 first, because A* r and y go with the square of A's size.
    Vector partOfRInRange()
    {
        const double scale = scaleFor(largestOf(a_, r_));
        Vector part = ExactVector(a_, x.size()).addProductWith(times(r_, scale), true).rounded();
        factors_.solve(part, true);
        return times(std::move(part), 1 / scale);
    }

    // y itself may be far larger than x, so only A* y - x is kept.
    void followInY(const Vector& within, const Vector& before)
    {
        const double scale = scaleFor(std::max(largestOf(a_, x), largestOf(a_, before)));
        Vector changeOfY = times(within, scale);
        factors_.solve(changeOfY, true);
        ExactVector sum(a_, x.size());
        sum.add(outside_, scale).add(before, scale).add(x, -scale).addProductWith(changeOfY, true);
        outside_ = times(sum.rounded(), 1 / scale);
    }

    const Matrix& a_;
    Factorization& factors_;
    const Vector& b_;
    Vector r_;
    Vector outside_; // A* y - x
};

// The smallest of three changes that each make x a least-squares solution: of A and b so
// that the residual r vanishes, of b by the part of r in A's range, and of A by r r* A / |r|^2.
double leastSquaresError(const Matrix& a, Factorization& factors, const Residual& residual)
{
    const double size = largestOf(a, residual.values);
    if (!(size > 0))
        return residual.backwardError;
    Vector r = residual.values;
    std::ranges::transform(r, r.begin(), [&](double x) { return x / size; });
    const auto changeOfA =
        static_cast<double>(lengthOf(product(a, r, true)) / (lengthOf(realsOf(a.values())) * lengthOf(r)));
    factors.solve(r, false);
    const double changeOfB = residual.backwardError * largestOf(a, product(a, r, false));
    return std::min({residual.backwardError, changeOfB, changeOfA});
}

Refined refineRectangular(const Matrix& a, Factorization& factors, const Vector& b, Vector x)
{
    constexpr int mostSteps = 30;
    LeastSquaresSteps steps(a, factors, b, std::move(x));
    Refined result;
    double size = 0;
    // An error in r or y reaches x a step later, so it takes two small changes in a row.
    for (bool lastWasSmall = false; !result.settled && result.steps < mostSteps && std::isfinite(size);
         ++result.steps) {
        size = steps.step();
        const bool small = size <= settledChange * largestOf(a, steps.x);
        result.settled = std::exchange(lastWasSmall, small) && small;
    }
    result.x = std::move(steps.x);
    result.residual = residualOf(a, result.x, b);
    if (factors.rank() < a.rows()) {
        result.residual.backwardError = leastSquaresError(a, factors, result.residual);
        // For a b at right angles to every column, x is 0 and has no digits to settle.
        const std::span<const double> entries = realsOf(a.values());
        const double largestEntry = largestOf(a, {entries.begin(), entries.end()});
        result.settled = result.settled || size * largestEntry <= machineEpsilon * largestOf(a, b);
    }
    return result;
}

} // namespace

Refined refine(const Matrix& a, Factorization& factors, const Vector& b, Vector x)
{
    constexpr double tiny = 0x1p-800;
    constexpr double lift = 0x1p400;
    const auto method = a.isSquare() ? refineSquare : refineRectangular;
    if (largestOf(a, b) > tiny || largestOf(a, x) > lift)
        return method(a, factors, b, std::move(x));

    // The residuals of so small a b would underflow.
    Refined result = method(a, factors, times(b, lift), times(std::move(x), lift));
    result.x = times(std::move(result.x), 1 / lift);
    result.residual.values = times(std::move(result.residual.values), 1 / lift);
    return result;
}

} // namespace tessera::sparse
