#include "core/sparse/factors.h"

#include "core/base/error.h"
#include "core/sparse/elimination.h"

#include <fmt/format.h>

#include <numeric>

namespace tessera::sparse {
namespace {

template <class Visit>
void forEachInRow(const Matrix& a, int i, Visit visit)
{
    for (int k = a.pattern().starts[i]; k < a.pattern().starts[i + 1]; ++k)
        visit(a.pattern().indices[k], a.values().at(k));
}

void requireSizes(const Matrix& a, const Permutation& p, const Permutation& q, bool square)
{
    if (square && !a.isSquare())
        throw InputError(fmt::format("a matrix of {} by {} has no LU factors", a.rows(), a.columns()));
    if (p.size() != a.rows() || q.size() != a.columns())
        throw InputError(fmt::format("permutations of {} and {} places do not fit a matrix of {} by {}",
                                     p.size(), q.size(), a.rows(), a.columns()));
}

// Stops at the first row whose error is past `enough`.
double factorError(const Matrix& a, const Factors& factors, const Permutation& p, const Permutation& q,
                   double enough)
{
    std::vector<Complex> difference(a.rows());
    std::vector<double> size(a.rows());
    std::vector<int> touched;
    const auto add = [&](int j, Complex term) {
        if (size[j] == 0)
            touched.push_back(j);
        difference[j] += term;
        size[j] += magnitude(term);
    };
    double worst = 0;
    for (int i = 0; i < a.rows() && worst <= enough; ++i) {
        const auto addRowOfU = [&](int k, Complex l) {
            forEachInRow(factors.u, k, [&](int j, Complex u) { add(j, l * u); });
        };
        forEachInRow(a, p.newToOld()[i], [&](int j, Complex x) { add(q.oldToNew()[j], -x); });
        forEachInRow(factors.l, i, addRowOfU);
        if (!factors.l.at(i, i))
            addRowOfU(i, 1);
        double error = 0;
        double scale = 0;
        for (const int j : std::exchange(touched, {})) {
            error = larger(error, magnitude(std::exchange(difference[j], 0)));
            scale = larger(scale, std::exchange(size[j], 0));
        }
        worst = larger(worst, error == 0 ? 0 : error / scale);
    }
    return worst;
}

bool isTriangular(const Matrix& a, bool lower)
{
    bool result = true;
    for (int i = 0; i < a.rows(); ++i)
        forEachInRow(a, i,
                     [&](int j, Complex x) { result = result && (x == 0.0 || (lower ? j <= i : j >= i)); });
    return result;
}

} // namespace

Permutation Permutation::fromNewToOld(std::vector<int> old)
{
    Permutation result;
    result.newToOld_ = std::move(old);
    result.oldToNew_.assign(result.size(), -1);
    for (int i = 0; const int place : result.newToOld_) {
        if (place < 0 || place >= result.size())
            throw InputError(
                fmt::format("index {} is out of range for a permutation of {} places", place, result.size()),
                "Count from 0.");
        if (std::exchange(result.oldToNew_[place], i++) >= 0)
            throw InputError(fmt::format("index {} stands twice in a permutation", place));
    }
    return result;
}

Permutation Permutation::fromOldToNew(std::vector<int> moved)
{
    return fromNewToOld(std::move(moved)).inverse();
}

Permutation Permutation::identity(int size)
{
    std::vector<int> places(size);
    std::iota(places.begin(), places.end(), 0);
    return fromNewToOld(std::move(places));
}

Permutation Permutation::inverse() const
{
    Permutation result = *this;
    std::swap(result.newToOld_, result.oldToNew_);
    return result;
}

Matrix permuted(const Matrix& a, const Permutation& p, const Permutation& q)
{
    requireSizes(a, p, q, false);
    Triplets triplets{a.rows(), a.columns(), a.isComplex()};
    for (int i = 0; i < a.rows(); ++i)
        forEachInRow(a, i, [&](int j, Complex x) { triplets.add(p.oldToNew()[i], q.oldToNew()[j], x); });
    return assemble(triplets);
}

Matrix combined(const Factors& factors)
{
    Triplets triplets{factors.l.rows(), factors.u.columns(), factors.l.isComplex() || factors.u.isComplex()};
    for (int i = 0; i < factors.l.rows(); ++i)
        forEachInRow(factors.l, i, [&](int j, Complex x) { triplets.add(i, j, i == j ? x - 1.0 : x); });
    for (int i = 0; i < factors.u.rows(); ++i)
        forEachInRow(factors.u, i, [&](int j, Complex x) { triplets.add(i, j, x); });
    return assemble(triplets);
}

FactorCheck checkFactors(const Matrix& a, const Factors& factors, double tolerance)
{
    using Verdict = FactorCheck::Verdict;
    requireSizes(a, factors.p, factors.q, true);
    requireSizes(factors.l, factors.p, factors.q, true);
    requireSizes(factors.u, factors.p, factors.q, true);
    const double error = factorError(a, factors, factors.p, factors.q, INFINITY);
    if (!isTriangular(factors.l, true) || !isTriangular(factors.u, false))
        return {Verdict::Wrong, error,
                "L is not lower triangular, or U is not upper. Check that they were not stored by columns "
                "and read by rows."};
    if (error <= tolerance)
        return {Verdict::Correct, error, "L U equals P A Q."};
    for (const auto& [verdict, names] : {std::pair{Verdict::RowsInverted, "p is"},
                                         {Verdict::ColumnsInverted, "q is"},
                                         {Verdict::BothInverted, "p and q are"}})
        if (factorError(a, factors, verdict == Verdict::ColumnsInverted ? factors.p : factors.p.inverse(),
                        verdict == Verdict::RowsInverted ? factors.q : factors.q.inverse(),
                        tolerance) <= tolerance)
            return {verdict, error,
                    fmt::format("The factors are right, but {} inverted, mapping old places to new ones as "
                                "SciPy's perm_r and perm_c do. Pass the inverse.",
                                names)};
    return {Verdict::Wrong, error,
            fmt::format("L U differs from P A Q by {:.1e} of a row's size, and inverting p or q does not "
                        "mend it. Check for row scaling, and for blocks left out of the factors.",
                        error)};
}

Factors factorWithPivots(const Matrix& a, const Permutation& p, const Permutation& q)
{
    requireSizes(a, p, q, true);
    return eliminateWhole(a, p, q, {});
}

} // namespace tessera::sparse
