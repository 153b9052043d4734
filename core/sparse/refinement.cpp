#include "core/sparse/refinement.h"

#include <algorithm>
#include <limits>

namespace tessera::sparse {
namespace {

using Extended = long double;

double largestOf(const Matrix& a, const Vector& x)
{
    return withField(a, [&]<class T>(T) {
        double result = 0;
        for (const T value : as<T>(x))
            result = larger(result, magnitude(value));
        return result;
    });
}

// b - sum of values[k] x[columns[k]], rounded once.
double remainderOf(double b, const double* values, std::span<const int> columns, const double* x)
{
    Extended sum = b;
    for (const int j : columns)
        sum -= static_cast<Extended>(*values++) * x[j];
    return static_cast<double>(sum);
}

Complex remainderOf(Complex b, const Complex* values, std::span<const int> columns, const Complex* x)
{
    Extended re = b.real();
    Extended im = b.imag();
    for (const int j : columns) {
        const std::complex<Extended> a = *values++;
        re -= a.real() * x[j].real() - a.imag() * x[j].imag();
        im -= a.real() * x[j].imag() + a.imag() * x[j].real();
    }
    return {static_cast<double>(re), static_cast<double>(im)};
}

// Where a correction cancels x, what is left is only the correction's own rounding.
double corrected(double x, double correction)
{
    const double sum = x + correction;
    return std::abs(sum) < 32 * std::numeric_limits<double>::epsilon() * std::abs(x) ? 0 : sum;
}

// For a tall matrix, the smallest of three changes that each make x a least-squares solution: of A and b so
// that the residual r vanishes, of b by the part of r in A's range, and of A by r r* A / |r|^2.
double leastSquaresError(const Matrix& a, Factorization& factors, const Residual& residual)
{
    const double size = largestOf(a, residual.values);
    if (!(size > 0))
        return residual.backwardError;
    Vector r = residual.values;
    std::ranges::transform(r, r.begin(), [&](double x) { return x / size; });
    const auto length = [](std::span<const double> v) {
        Extended sum = 0;
        for (const Extended x : v)
            sum += x * x;
        return std::sqrt(sum);
    };
    const auto changeOfA =
        static_cast<double>(length(product(a, r, true)) / (length(realsOf(a.values())) * length(r)));
    factors.solve(r, false);
    const double changeOfB = residual.backwardError * largestOf(a, product(a, r, false));
    return std::min({residual.backwardError, changeOfB, changeOfA});
}

} // namespace

Residual residualOf(const Matrix& a, const Vector& x, const Vector& b)
{
    Residual result{Vector(b.size())};
    const double largestX = largestOf(a, x);
    const Pattern& pattern = a.pattern();
    withField(a, [&]<class T>(T) {
        const T* values = a.values().elements<const T>().data();
        const T* unknowns = as<T>(x).data();
        Vector moduli(a.isComplex() ? a.columns() : 0);
        std::transform(unknowns, unknowns + moduli.size(), moduli.begin(), [](T z) { return magnitude(z); });
        const double* sizes = a.isComplex() ? moduli.data() : x.data();
        double norm = 0;
        double largestB = 0;
        double largestR = 0;
        for (int i = 0; i < pattern.rows; ++i) {
            const int first = pattern.starts[i];
            const std::span<const int> columns(pattern.indices.data() + first, pattern.starts[i + 1] - first);
            const T given = as<T>(b)[i];
            const double r =
                magnitude(as<T>(result.values)[i] = remainderOf(given, values + first, columns, unknowns));
            double rowNorm = 0;
            double scale = magnitude(given);
            for (const T* value = values + first; const int j : columns) {
                const double size = magnitude(*value++);
                rowNorm += size;
                scale += size * std::abs(sizes[j]);
            }
            rowNorm = std::min(rowNorm, std::numeric_limits<double>::max()); // infinity would excuse any x
            scale += rowErrorFloor * rowNorm * largestX;
            if (!(r <= result.rowError * scale))
                result.rowError = larger(result.rowError, r / scale);
            norm = std::max(norm, rowNorm);
            largestB = std::max(largestB, magnitude(given));
            largestR = larger(largestR, r);
        }
        if (largestR != 0)
            result.backwardError =
                static_cast<double>(largestR / (static_cast<Extended>(norm) * largestX + largestB));
    });
    return result;
}

Vector product(const Matrix& a, const Vector& x, bool adjoint)
{
    Vector result((adjoint ? a.columns() : a.rows()) * partsOf(a));
    const Pattern& pattern = a.pattern();
    withField(a, [&]<class T>(T) {
        const std::span<const T> values = a.values().elements<const T>();
        for (int i = 0; i < pattern.rows; ++i)
            for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
                const int j = pattern.indices[k];
                as<T>(result)[adjoint ? j : i] +=
                    adjoint ? conjugate(values[k]) * as<T>(x)[i] : values[k] * as<T>(x)[j];
            }
    });
    return result;
}

Refined refine(const Matrix& a, Factorization& factors, const Vector& b, Vector x)
{
    constexpr int mostSteps = 60;
    constexpr double slowestContraction = 0.75;
    constexpr double rounding = std::numeric_limits<double>::epsilon();
    constexpr double goodRowError = 4 * rounding;

    Refined result{std::move(x), {}};
    result.residual = residualOf(a, result.x, b);
    for (double last = largestOf(a, result.x); result.steps < mostSteps && result.residual.rowError > 0;) {
        Vector correction = result.residual.values;
        factors.solve(correction, false);
        const double size = largestOf(a, correction);
        if (!(size < slowestContraction * last))
            break;
        std::ranges::transform(result.x, correction, result.x.begin(), corrected);
        result.residual = residualOf(a, result.x, b);
        ++result.steps;
        const double nextSize = size * (size / std::exchange(last, size));
        if (nextSize <= rounding * largestOf(a, result.x) &&
            (result.residual.rowError <= goodRowError || result.steps > 2))
            break;
    }
    if (a.rows() > a.columns())
        result.residual.backwardError = leastSquaresError(a, factors, result.residual);
    return result;
}

} // namespace tessera::sparse
