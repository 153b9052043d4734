// Determinants and factorisations as primitives. The derivatives are those of Giles, "Collected matrix
// derivative results" (2008), and of Seeger and others, "Auto-differentiating linear algebra" (2017). They
// are written for the conjugate of a cotangent.

#include "core/array/ops/linalg.h"

#include "core/array/graph/node.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/factorizations.h"
#include "core/array/ops/indexing.h"
#include "core/array/ops/matrix_workspace.h"

namespace tessera::array {
namespace {

ArrayType matricesLike(const Array& a, std::int64_t rows, std::int64_t columns)
{
    return {a.dtype(), batchWith(a, {rows, columns})};
}

ArrayType realVectorsLike(const Array& a, std::int64_t length)
{
    return {dtypeOf(partOf(a.dtype())), batchWith(a, {length})};
}

Array identityLike(const Array& a)
{
    return astype(eye(a.length(-1)), dtypeOf(partOf(a.dtype())));
}

// The conjugate of the cotangent of result k, or zeros.
Array givenFor(const Reverse& reverse, int k)
{
    return reverse.given[k] ? conj(*reverse.given[k])
                            : zeros(reverse.results[k].shape(), reverse.results[k].dtype());
}

// As in JAX, a function of a Hermitian matrix has a Hermitian derivative, though it reads one triangle.
Array hermitianPart(const Array& a)
{
    return (a + adjoint(a)) / 2;
}

// X with X M = B.
Array solveFromTheRight(const Array& b, const Array& m)
{
    return swapaxes(solve(swapaxes(m, -1, -2), swapaxes(b, -1, -2)), -1, -2);
}

// 1 / (x[j] - x[i]) in row i and column j, and 0 on the diagonal.
Array inverseGaps(const Array& x)
{
    const Array same = eye(x.length(-1)) == 1;
    return where(same, 0, 1 / where(same, 1, expandDims(x, -2) - expandDims(x, -1)));
}

// Small matrices have theirs from minors, which serves singular ones too.
Array cofactorsOf(const Array& a, const Array& determinants)
{
    constexpr std::int64_t mostByMinors = 8;
    const std::int64_t n = a.length(-1);
    if (n > mostByMinors)
        return reshape(determinants, batchWith(a, {1, 1})) * swapaxes(inv(a), -1, -2);
    std::vector<std::int64_t> places;
    std::vector<double> signs;
    for (std::int64_t left = 0; left < n * n; ++left) {
        signs.push_back((left / n + left % n) % 2 == 0 ? 1 : -1);
        for (std::int64_t k = 0; k < n * n; ++k)
            if (k / n != left / n && k % n != left % n)
                places.push_back(k);
    }
    const Array minors = take(reshape(a, batchWith(a, {n * n})), asarray(places, {n, n, n - 1, n - 1}), -1);
    return det(minors) * astype(asarray(signs, {n, n}), dtypeOf(partOf(a.dtype())));
}

struct Determinant {
    static constexpr std::string_view name = "det";
    static constexpr bool takesBatches = true;

    static Array run(const Arrays& x) { return computeDeterminants(x[0]); }

    static Array pullback(const Reverse& reverse, int)
    {
        const Array& a = reverse.operands[0];
        return reshape(reverse.g(), batchWith(a, {1, 1})) * cofactorsOf(a, reverse.results[0]);
    }

    static Terms series(const SeriesCall& call)
    {
        const auto n = static_cast<int>(call.operands[0].shape.back());
        return forEachPart(call.operands[0], 2, [&](const Terms& a) { return Terms{determinant(a, n)}; });
    }
};

struct SignAndLogarithm {
    static constexpr std::string_view name = "slogdet";
    static constexpr bool takesBatches = true;

    static Arrays run(const Arrays& x)
    {
        const auto [sign, logarithm] = computeLogDeterminants(x[0]);
        return {sign, logarithm};
    }

    // d log det A = trace(A^-1 dA). Its real part moves the logarithm, and its imaginary part turns the sign.
    static Array pullback(const Reverse& reverse, int)
    {
        const Array& a = reverse.operands[0];
        Array factor = givenFor(reverse, 1);
        if (isComplex(a.dtype()) && reverse.given[0])
            factor = makeComplex(factor, imag(*reverse.given[0] * reverse.results[0]));
        return reshape(factor, batchWith(a, {1, 1})) * swapaxes(inv(a), -1, -2);
    }

    static Arrays plain(const Arrays& x)
    {
        const Array determinant = det(x[0]);
        return {sign(determinant), log(abs(determinant))};
    }
};

struct Cholesky {
    static constexpr std::string_view name = "cholesky";
    static constexpr bool takesBatches = true;

    static Array run(const Arrays& x) { return computeCholesky(x[0]); }

    static Array pullback(const Reverse& reverse, int)
    {
        const Array& l = reverse.results[0];
        const Array lower = tril(matmul(adjoint(l), givenFor(reverse, 0))) * (1 - identityLike(l) / 2);
        return conj(hermitianPart(solveFromTheRight(solve(adjoint(l), lower), l)));
    }

    static Terms series(const SeriesCall& call)
    {
        const std::int64_t n = call.operands[0].shape.back();
        return forEachPart(call.operands[0], 2, [n](const Terms& a) {
            Terms l(a.size(), a[0].like(0));
            for (std::int64_t i = 0; i < n; ++i)
                for (std::int64_t j = 0; j <= i; ++j) {
                    Term rest = a[i * n + j];
                    for (std::int64_t k = 0; k < j; ++k) {
                        const Term& other = l[j * n + k];
                        rest =
                            rest - l[i * n + k] * (other.imag ? complexOf(other, -other.imagPart()) : other);
                    }
                    l[i * n + j] = i == j ? function(kernel::Op::Sqrt, rest.realPart()) : rest / l[j * n + j];
                }
            return l;
        });
    }
};

struct LuFactorization {
    static constexpr std::string_view name = "lu";
    static constexpr bool takesBatches = true;

    static Arrays run(const Arrays& x)
    {
        const auto [p, l, u] = computeLu(x[0]);
        return {p, l, u};
    }

    static Array pullback(const Reverse& reverse, int)
    {
        const Array l = adjoint(reverse.results[1]);
        const Array u = adjoint(reverse.results[2]);
        const Array both = tril(matmul(l, givenFor(reverse, 1)), -1) + triu(matmul(givenFor(reverse, 2), u));
        return conj(matmul(reverse.results[0], solveFromTheRight(solve(l, both), u)));
    }
};

struct QrFactorization {
    static constexpr std::string_view name = "qr";
    static constexpr bool takesBatches = true;
    bool tall;

    auto attributes() const { return tall; }
    bool hasPullback() const { return tall; }

    static Arrays run(const Arrays& x)
    {
        const auto [q, r] = computeQr(x[0]);
        return {q, r};
    }

    static Array pullback(const Reverse& reverse, int)
    {
        const Array& q = reverse.results[0];
        const Array& r = reverse.results[1];
        const Array m = matmul(r, adjoint(givenFor(reverse, 1))) - matmul(adjoint(givenFor(reverse, 0)), q);
        const Array mirrored = tril(m, -1) + adjoint(tril(m, -1)) + real(m) * identityLike(m);
        return conj(solveFromTheRight(givenFor(reverse, 0) + matmul(q, mirrored), adjoint(r)));
    }
};

struct SingularValues {
    static constexpr std::string_view name = "svdvals";
    static constexpr bool takesBatches = true;

    static Array run(const Arrays& x) { return computeSingularValues(x[0]); }

    static Array pullback(const Reverse& reverse, int)
    {
        const Svd factors = svd(reverse.operands[0], false);
        return conj(matmul(factors.u * expandDims(reverse.g(), -2), factors.vh));
    }
};

struct SvdFactorization {
    static constexpr std::string_view name = "svd";
    static constexpr bool takesBatches = true;
    bool full;

    auto attributes() const { return full; }

    Arrays run(const Arrays& x) const
    {
        const auto [u, s, vh] = computeSvd(x[0], full);
        return {u, s, vh};
    }

    static Array pullback(const Reverse& reverse, int)
    {
        const Array s = expandDims(reverse.results[1], -2);
        const Array u = sliceAlong(reverse.results[0], -1, {.stop = s.length(-1)});
        const Array vh = sliceAlong(reverse.results[2], -2, {.stop = s.length(-1)});
        const Array ofValues = matmul(u * expandDims(givenFor(reverse, 1), -2), vh);
        if (!reverse.given[0] && !reverse.given[2])
            return conj(ofValues);
        if (isComplex(u.dtype()) ||
            u.size() + vh.size() < reverse.results[0].size() + reverse.results[2].size())
            throw InputError(
                "grad has no rule for the vectors of a complex svd, or of a full one that is not square",
                "For a real matrix, pass full_matrices=False.");
        const Array ofU = givenFor(reverse, 0);
        const Array ofVh = givenFor(reverse, 2);
        const Array alongU = matmul(adjoint(u), ofU);
        const Array alongV = matmul(vh, adjoint(ofVh));
        const Array gaps = inverseGaps(pow(reverse.results[1], 2));
        const Array turning =
            gaps * ((alongU - adjoint(alongU)) * s + adjoint(s) * (alongV - adjoint(alongV)));
        Array whole = ofValues + matmul(u, matmul(turning, vh));
        if (u.length(-2) > s.length(-1))
            whole += matmul((ofU - matmul(u, alongU)) / s, vh);
        if (vh.length(-1) > s.length(-1))
            whole += matmul(u / s, ofVh - matmul(adjoint(alongV), vh));
        return whole;
    }
};

struct Eigenvalues {
    static constexpr std::string_view name = "eigh";
    static constexpr bool takesBatches = true;
    bool withVectors;

    auto attributes() const { return withVectors; }

    Arrays run(const Arrays& x) const
    {
        const auto [values, vectors] = computeEigenpairs(x[0], withVectors);
        return withVectors ? Arrays{values, vectors} : Arrays{values};
    }

    Array pullback(const Reverse& reverse, int) const
    {
        const Array v = withVectors ? reverse.results[1] : eigh(reverse.operands[0]).vectors;
        Array inner = expandDims(givenFor(reverse, 0), -2) * identityLike(v);
        if (withVectors && reverse.given[1])
            inner = inner + inverseGaps(reverse.results[0]) * matmul(adjoint(v), givenFor(reverse, 1));
        return conj(hermitianPart(matmul(v, matmul(inner, adjoint(v)))));
    }
};

} // namespace

Array det(const Array& a)
{
    const Array checked = asMatrices(a, "det", MatrixForm::Square);
    if (a.size() == 0)
        return ones(batchWith(a, {}), checked.dtype());
    return routine(Determinant(), {{checked.dtype(), batchWith(a, {})}}, {checked})[0];
}

LogDeterminant slogdet(const Array& a)
{
    const Array checked = asMatrices(a, "slogdet", MatrixForm::Square);
    const ArrayType signs{checked.dtype(), batchWith(a, {})};
    const ArrayType logarithms{dtypeOf(partOf(signs.dtype)), signs.shape};
    if (a.size() == 0)
        return {ones(signs.shape, signs.dtype), zeros(signs.shape, logarithms.dtype)};
    const Arrays x = routine(SignAndLogarithm(), {signs, logarithms}, {checked});
    return {x[0], x[1]};
}

Lu lu(const Array& a)
{
    const Array checked = asMatrices(a, "lu", MatrixForm::Square);
    const ArrayType factor{checked.dtype(), a.shape()};
    const Arrays x =
        routine(LuFactorization(), {{dtypeOf(partOf(factor.dtype)), a.shape()}, factor, factor}, {checked});
    return {x[0], x[1], x[2]};
}

Qr qr(const Array& a)
{
    const Array checked = asMatrices(a, "qr", MatrixForm::Any);
    const std::int64_t k = std::min(a.length(-2), a.length(-1));
    const Arrays x =
        routine(QrFactorization{k == a.length(-1)},
                {matricesLike(checked, a.length(-2), k), matricesLike(checked, k, a.length(-1))}, {checked});
    return {x[0], x[1]};
}

Array cholesky(const Array& a)
{
    const Array checked = asMatrices(a, "cholesky", MatrixForm::Square);
    return a.size() == 0 ? checked : routine(Cholesky(), {{checked.dtype(), a.shape()}}, {checked})[0];
}

Svd svd(const Array& a, bool full)
{
    const Array checked = asMatrices(a, "svd", MatrixForm::Any);
    const std::int64_t rows = a.length(-2);
    const std::int64_t columns = a.length(-1);
    const std::int64_t k = std::min(rows, columns);
    const Arrays x = routine(SvdFactorization{full},
                             {matricesLike(checked, rows, full ? rows : k), realVectorsLike(checked, k),
                              matricesLike(checked, full ? columns : k, columns)},
                             {checked});
    return {x[0], x[1], x[2]};
}

Array svdvals(const Array& a)
{
    const Array checked = asMatrices(a, "svdvals", MatrixForm::Any);
    return routine(SingularValues(), {realVectorsLike(checked, std::min(a.length(-2), a.length(-1)))},
                   {checked})[0];
}

Eigenpairs eigh(const Array& a)
{
    const Array checked = asMatrices(a, "eigh", MatrixForm::Square);
    const Arrays x = routine(
        Eigenvalues{true}, {realVectorsLike(checked, a.length(-1)), {checked.dtype(), a.shape()}}, {checked});
    return {x[0], x[1]};
}

Array eigvalsh(const Array& a)
{
    const Array checked = asMatrices(a, "eigvalsh", MatrixForm::Square);
    return routine(Eigenvalues{false}, {realVectorsLike(checked, a.length(-1))}, {checked})[0];
}

} // namespace tessera::array
