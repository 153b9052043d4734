#include "core/sparse/regularity.h"

#include "core/sparse/errors.h"
#include "core/sparse/residual.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace tessera::sparse {
namespace {

// Calls visit(i, j, size) for each entry.
template <class Visit>
void forEachSize(const Matrix& a, Visit visit)
{
    const Pattern& pattern = a.pattern();
    withField(a, [&]<class T>(T) {
        const T* values = a.values().elements<const T>().data();
        for (int i = 0; i < pattern.rows; ++i)
            for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k)
                visit(i, pattern.indices[k], magnitude(values[k]));
    });
}

// Weights that make the largest entry of each row 1, and then that of each column.
struct Balance {
    explicit Balance(const Matrix& a) : parts(partsOf(a)), rows(a.rows()), columns(a.columns())
    {
        forEachSize(a, [&](int i, int, double size) { rows[i] = std::max(rows[i], size); });
        forEachSize(a, [&](int i, int j, double size) { columns[j] = std::max(columns[j], size / rows[i]); });
    }

    template <class Weigh>
    double largest(const Vector& v, Weigh weigh) const
    {
        double result = 0;
        for (std::size_t k = 0; k < v.size(); ++k)
            result = larger(result, weigh(std::abs(v[k]), k >> (parts - 1)));
        return result;
    }

    double sizeOfUnknowns(const Vector& x) const
    {
        return largest(x, [&](double size, std::size_t j) { return size * columns[j]; });
    }

    double sizeOfResidual(const Vector& r) const
    {
        return largest(r, [&](double size, std::size_t i) { return size / rows[i]; });
    }

    std::size_t parts;
    Vector rows;
    Vector columns;
};

// Near a singular matrix, x = A^-1 b and y = A^-* x are close to its null vectors. Changing each entry by a
// fraction |y* A x| / (|y|^T |A| |x|) of itself then makes it singular, whatever the scaling.
double distanceToSingular(const Matrix& a, Factorization& factors, const Balance& balance, const Vector& x,
                          const Vector& b)
{
    const double size = balance.sizeOfUnknowns(x);
    Vector y = x;
    for (std::size_t k = 0; k < y.size(); ++k) {
        const double weight = balance.columns[k / balance.parts];
        y[k] = y[k] * weight / size * weight;
    }
    factors.solve(y, true);
    return withField(a, [&]<class T>(T) {
        using Wide = long double;
        std::complex<Wide> value = 0;
        for (int i = 0; i < a.rows(); ++i)
            value += std::complex<Wide>(conjugate(as<T>(y)[i])) * std::complex<Wide>(as<T>(b)[i]);
        Wide bound = 0;
        forEachSize(a, [&](int i, int j, Wide entry) {
            bound += entry * magnitude(as<T>(y)[i]) * magnitude(as<T>(x)[j]);
        });
        return static_cast<double>(std::abs(value) / bound);
    });
}

// Hager's method climbs from column to column of the inverse, along the gradient of the norm.
template <class T>
double inverseOneNorm(int n, Factorization& factors)
{
    constexpr int mostSteps = 5;
    Vector reals(n * sizeof(T) / sizeof(double));
    const auto solveAndSum = [&] {
        factors.solve(reals, false);
        double sum = 0;
        for (const T x : as<T>(reals))
            sum += magnitude(x);
        return sum;
    };
    std::ranges::fill(as<T>(reals), 1.0 / n);
    double best = solveAndSum();
    for (std::ptrdiff_t step = 0, column = -1; step < mostSteps; ++step) {
        for (T& x : as<T>(reals))
            x = x == 0.0 ? 1 : x / magnitude(x);
        factors.solve(reals, true);
        const std::span<T> slopes = as<T>(reals);
        const auto steepest = std::ranges::max_element(slopes, {}, [](T x) { return magnitude(x); });
        if (column >= 0 && magnitude(*steepest) <= 1.01 * best)
            break;
        column = steepest - slopes.begin();
        std::ranges::fill(reals, 0);
        slopes[column] = 1;
        best = larger(best, solveAndSum());
    }
    // Higham's alternating vector catches the matrices that mislead the climb.
    for (int i = 0; i < n; ++i)
        as<T>(reals)[i] = (i % 2 == 0 ? 1 : -1) * (1 + static_cast<double>(i) / n) / (1.5 * n);
    return larger(best, solveAndSum());
}

// By the power method. apply(x, adjoint) replaces x.
template <class Apply>
double twoNorm(std::size_t reals, int mostSteps, Apply apply)
{
    Vector x = arbitraryVector(reals);
    const auto normalise = [&] {
        const auto length = static_cast<double>(lengthOf(x));
        std::ranges::transform(x, x.begin(), [&](double part) { return part / length; });
        return length;
    };
    normalise();
    double norm = 0;
    for (int step = 0; step < mostSteps; ++step) {
        apply(x, step % 2 == 1);
        if (const double before = std::exchange(norm, normalise()); step > 2 && !(norm > 1.005 * before))
            break;
    }
    return norm;
}

} // namespace

Vector arbitraryVector(std::size_t size)
{
    Vector result(size);
    std::uint64_t state = 1;
    for (double& x : result) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        x = static_cast<double>(static_cast<std::int64_t>(state)) * 0x1p-64;
        x += std::copysign(0.5, x);
    }
    return result;
}

void requireUsable(const Matrix& a)
{
    if (a.rows() == 0 || a.columns() == 0)
        throw InputError(fmt::format("a matrix of {} by {} has nothing to solve", a.rows(), a.columns()));
    std::vector<char> usedRows(a.rows());
    std::vector<char> usedColumns(a.columns());
    forEachSize(a, [&](int i, int j, double size) {
        if (!std::isfinite(size))
            throw InputError(fmt::format("the entry in row {} and column {}, counted from 1, is {}", i + 1,
                                         j + 1, std::isnan(size) ? "NaN" : "infinite"),
                             "Give finite values.");
        if (size != 0)
            usedRows[i] = usedColumns[j] = 1;
    });
    const auto requireAll = [](const std::vector<char>& used, const char* line) {
        if (const auto empty = std::ranges::find(used, 0); empty != used.end())
            throw SingularError(fmt::format("the matrix is singular: {} {}, counted from 1, is all zeros",
                                            line, empty - used.begin() + 1),
                                "Look for an equation or an unknown that is not connected.");
    };
    if (a.isSquare()) {
        requireAll(usedRows, "row");
        requireAll(usedColumns, "column");
    }
}

// Refinement multiplies the error by I - (L U)^-1 A, which keeps a null vector of A as it is. So it
// converges for an arbitrary b only if A is regular.
Regularity probe(const Matrix& a, Factorization& factors)
{
    constexpr double settled = 1e-3;
    constexpr double slowestContraction = 0.7;
    constexpr double stable = 1e-13;
    constexpr double suspiciousGrowth = 1e10;
    constexpr double entryRounding = std::numeric_limits<double>::epsilon() / 2;

    const Balance balance(a);
    Vector b = arbitraryVector(a.rows() * balance.parts);
    for (std::size_t k = 0; k < b.size(); ++k)
        b[k] *= balance.rows[k >> (balance.parts - 1)];
    Vector x = b;
    factors.solve(x, false);
    const double size = balance.sizeOfUnknowns(x);
    double firstResidual = 0;
    int steps = 0;
    for (double last = size; steps == 0 || last > settled * size; ++steps) {
        Vector correction = residualOf(a, x, b).values;
        if (steps == 0)
            firstResidual = balance.sizeOfResidual(correction);
        factors.solve(correction, false);
        if (const double before = std::exchange(last, balance.sizeOfUnknowns(correction));
            !(last < slowestContraction * before))
            return firstResidual > stable * size ? Regularity::Unknown : Regularity::Singular;
        std::ranges::transform(x, correction, x.begin(), std::plus());
    }
    if (balance.sizeOfUnknowns(x) > suspiciousGrowth) {
        if (!factors.solvesAdjoint())
            return Regularity::Unknown;
        if (distanceToSingular(a, factors, balance, x, b) <= entryRounding)
            return Regularity::Singular;
    }
    return steps == 1 ? Regularity::Regular : Regularity::Marginal;
}

double pseudoInverseNorm(const Matrix& a, Factorization& factors, int mostSolves)
{
    return twoNorm(a.rows() * partsOf(a), mostSolves,
                   [&](Vector& x, bool adjoint) { factors.solve(x, adjoint); });
}

double estimateCondition(const Matrix& a, Factorization& factors)
{
    constexpr int mostSteps = 40;
    if (!a.isSquare())
        return twoNorm(a.columns() * partsOf(a), mostSteps,
                       [&](Vector& x, bool adjoint) { x = product(a, x, adjoint); }) *
               pseudoInverseNorm(a, factors, mostSteps);
    Vector sums(a.columns());
    forEachSize(a, [&](int, int j, double size) { sums[j] += size; });
    return std::ranges::max(sums) *
           withField(a, [&]<class T>(T) { return inverseOneNorm<T>(a.rows(), factors); });
}

} // namespace tessera::sparse
