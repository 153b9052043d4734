#include "core/sparse/residual.h"

#include "core/sparse/exact_sum.h"

#include <limits>

namespace tessera::sparse {
namespace {

// b - sum of values[k] x[columns[k]], rounded once. The terms are multiplied by `scale` meanwhile.
template <class T>
T remainderOf(T b, const T* values, std::span<const int> columns, const T* x, double scale)
{
    ExactSum parts[2];
    parts[0].add(std::real(b) * scale);
    parts[1].add(std::imag(b) * scale);
    for (const int j : columns)
        addProduct(parts, *values++ * -scale, x[j]);
    if constexpr (std::is_same_v<T, Complex>)
        return Complex(parts[0].rounded(), parts[1].rounded()) / scale;
    else
        return parts[0].rounded() / scale;
}

} // namespace

Residual residualOf(const Matrix& a, const Vector& x, const Vector& b)
{
    constexpr double unmetShare = 1e-8;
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
            T& remainder = as<T>(result.values)[i];
            remainder = remainderOf(given, values + first, columns, unknowns, 1);
            if (!std::isfinite(magnitude(remainder))) // terms that overflow may still cancel
                remainder = remainderOf(given, values + first, columns, unknowns, 0x1p-64);
            const double r = magnitude(remainder);
            double rowNorm = 0;
            double scale = magnitude(given);
            for (const T* value = values + first; const int j : columns) {
                const double size = magnitude(*value++);
                rowNorm += size;
                scale += size * std::abs(sizes[j]);
            }
            if (r > unmetShare * scale) {
                result.unmet.resize(b.size());
                as<T>(result.unmet)[i] = remainder;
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
                static_cast<double>(largestR / (static_cast<long double>(norm) * largestX + largestB));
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

long double lengthOf(std::span<const double> reals)
{
    long double sum = 0;
    for (const long double x : reals)
        sum += x * x;
    return std::sqrt(sum);
}

double largestOf(const Matrix& a, const Vector& x)
{
    return withField(a, [&]<class T>(T) {
        double result = 0;
        for (const T value : as<T>(x))
            result = larger(result, magnitude(value));
        return result;
    });
}

} // namespace tessera::sparse
