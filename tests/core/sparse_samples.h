#pragma once

#include "core/sparse/batch.h"
#include "core/sparse/examples.h"
#include "core/sparse/field.h"
#include "tests/support/small_system.h"
#include "tests/support/support.h"

#include <algorithm>
#include <random>

/// Ways to make sparse systems, and to solve them with and without Tessera.
namespace tessera::sparse::samples {

inline Matrix matrixOf(const std::vector<std::vector<double>>& rows)
{
    Triplets triplets{static_cast<int>(rows.size()), static_cast<int>(rows[0].size())};
    for (int i = 0; i < triplets.rows; ++i)
        for (int j = 0; j < triplets.columns; ++j)
            triplets.add(i, j, rows[i][j]);
    return assemble(triplets);
}

inline Matrix generated(int n, const std::function<double(int i, int j)>& entry)
{
    std::vector rows(n, std::vector<double>(n));
    for (int k = 0; k < n * n; ++k)
        rows[k / n][k % n] = entry(k / n, k % n);
    return Matrix::fromDense(HostArray(DType::F64, {n, n}, matrixOf(rows).values().memory()));
}

inline Solution solved(const Matrix& a, const Options& options = {}, const std::optional<HostArray>& b = {})
{
    Solver solver(test::devices(), options);
    solver.factor(a);
    return solver.solve(b.value_or(ones(a.rows())));
}

// Gauss-Jordan elimination with partial pivoting.
inline std::vector<Complex> denseSolution(const Matrix& a, const HostArray& b)
{
    const int n = a.rows();
    const std::int64_t sides = b.size() / n;
    std::vector<std::vector<Complex>> m(n);
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < n + sides; ++j)
            m[i].push_back(j < n ? a.at(i, j).value_or(0) : b.at(i * sides + j - n));
    for (int k = 0; k < n; ++k) {
        std::swap(m[k], *std::ranges::max_element(m.begin() + k, m.end(), {},
                                                  [&](const auto& row) { return std::abs(row[k]); }));
        for (int i = 0; i < n; ++i)
            for (std::int64_t j = n + sides - 1; j >= k && i != k; --j)
                m[i][j] -= m[i][k] / m[k][k] * m[k][j];
    }
    std::vector<Complex> x;
    for (int i = 0; i < n; ++i)
        for (int j = n; j < n + sides; ++j)
            x.push_back(m[i][j] / m[i][i]);
    return x;
}

// Dominant entries on a shuffled diagonal. With `blocks`, rows reach only a little to the left, so the
// matrix falls into many diagonal blocks.
inline Matrix randomMatrix(int n, bool complex, bool blocks, std::mt19937& random)
{
    std::vector<int> p = Permutation::identity(n).newToOld();
    std::vector<int> q = p;
    std::ranges::shuffle(p, random);
    std::ranges::shuffle(q, random);
    std::uniform_real_distribution<double> part(-1, 1);
    Triplets triplets{n, n, complex};
    for (int i = 0; i < n; ++i) {
        triplets.add(p[i], q[i], {5 + part(random), part(random)});
        for (int k = 0; k < 3; ++k) {
            const int first = blocks ? i - i % 4 : 0;
            triplets.add(p[i], q[first + random() % (n - first)], {part(random), part(random)});
        }
    }
    return assemble(triplets);
}

inline HostArray randomArray(const Shape& shape, bool complex, std::mt19937& random)
{
    HostArray result(complex ? DType::C128 : DType::F64, shape);
    std::generate_n(static_cast<double*>(result.memory().get()), result.bytes() / sizeof(double),
                    [&] { return std::uniform_real_distribution<double>(-1, 1)(random); });
    return result;
}

inline HostArray valuesOf(const std::vector<Matrix>& matrices)
{
    std::vector<double> all;
    for (const Matrix& a : matrices)
        std::ranges::copy(a.values().elements<double>(), std::back_inserter(all));
    return HostArray::of(all, {std::ssize(matrices), matrices[0].entries()});
}

} // namespace tessera::sparse::samples
