#pragma once

#include "core/device/routines.h"

#include <algorithm>
#include <complex>
#include <random>

/// Matrix algebra in plain loops, against which the routines are checked, and matrices to give them.
namespace tessera::test::plain {

using Complex = std::complex<double>;

/// A NaN is worse than any number.
inline double worse(double a, double b)
{
    return std::isnan(a) || a > b ? a : b;
}

/// Column-major.
struct Matrix {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::vector<Complex> entries = std::vector<Complex>(rows * columns);

    Complex& operator()(std::int64_t i, std::int64_t j) { return entries[i + j * rows]; }
    Complex operator()(std::int64_t i, std::int64_t j) const { return entries[i + j * rows]; }
};

using Batch = std::vector<Matrix>;

template <class Entry>
Matrix tabulate(std::int64_t rows, std::int64_t columns, Entry entry)
{
    Matrix result{rows, columns};
    for (std::int64_t j = 0; j < columns; ++j)
        for (std::int64_t i = 0; i < rows; ++i)
            result(i, j) = entry(i, j);
    return result;
}

inline Matrix operator*(const Matrix& a, const Matrix& b)
{
    return tabulate(a.rows, b.columns, [&](auto i, auto j) {
        Complex sum = 0;
        for (std::int64_t k = 0; k < a.columns; ++k)
            sum += a(i, k) * b(k, j);
        return sum;
    });
}

inline Matrix operator*(double factor, const Matrix& a)
{
    return tabulate(a.rows, a.columns, [&](auto i, auto j) { return factor * a(i, j); });
}

inline Matrix adjoint(const Matrix& a)
{
    return tabulate(a.columns, a.rows, [&](auto i, auto j) { return std::conj(a(j, i)); });
}

inline Matrix identity(std::int64_t n)
{
    return tabulate(n, n, [](auto i, auto j) { return i == j; });
}

inline Matrix diagonal(const Matrix& column)
{
    return tabulate(column.rows, column.rows, [&](auto i, auto j) { return i == j ? column(i, 0) : 0; });
}

inline Matrix upper(const Matrix& a)
{
    return tabulate(std::min(a.rows, a.columns), a.columns,
                    [&](auto i, auto j) { return i <= j ? a(i, j) : 0; });
}

/// With `filling` above the diagonal.
inline Matrix lower(const Matrix& a, Complex filling = 0)
{
    return tabulate(a.rows, a.columns, [&](auto i, auto j) { return i >= j ? a(i, j) : filling; });
}

inline double largest(const Matrix& a)
{
    double most = 0;
    for (const Complex& entry : a.entries)
        most = worse(most, std::abs(entry));
    return most;
}

/// The largest difference, relative to the largest expected entry unless that is 0.
inline double distance(const Matrix& actual, const Matrix& expected)
{
    const double scale = largest(expected);
    return largest(tabulate(expected.rows, expected.columns,
                            [&](auto i, auto j) { return actual(i, j) - expected(i, j); })) /
           (scale == 0 ? 1 : scale);
}

/// Every type holds the entries exactly.
inline Batch randomBatch(Matrices shape, unsigned seed = 1)
{
    std::mt19937 engine(seed);
    const auto part = [&] { return static_cast<int>(engine() % 255 - 127) / 128.0; };
    Batch batch(shape.count);
    for (Matrix& matrix : batch)
        matrix = tabulate(shape.rows, shape.columns, [&](auto, auto) {
            return Complex{part(), isComplex(shape.type) ? part() : 0};
        });
    return batch;
}

/// Random matrices, and then others of that shape that are hard on a factorisation.
inline Batch awkwardBatch(DType type, std::int64_t rows, std::int64_t columns)
{
    Batch batch = randomBatch({type, 2, rows, columns});
    const Matrix a = batch[0];
    const double huge = partOf(type) == Type::F32 ? 0x1p40 : 0x1p400;
    batch.push_back(huge * a);
    batch.push_back(1 / huge * a);
    batch.push_back(0 * a);
    batch.push_back(tabulate(rows, columns, [](auto, auto) { return 1; }));
    batch.push_back(tabulate(rows, columns, [&](auto i, auto j) { return (i + 1) % rows == j; }));
    batch.push_back(tabulate(rows, columns, [&](auto i, auto j) { return a(i, j % 2); }));
    return batch;
}

} // namespace tessera::test::plain
