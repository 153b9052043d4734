// lstsq() of linalg.h: a pseudo-inverse from the SVD, and refinement with exact residuals.

#include "core/array/graph/node.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/exact_arithmetic.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/matrix_workspace.h"
#include "core/array/ops/refined_solutions.h"

namespace tessera::array {
namespace {

// Matrices here have one batch axis, and a number for each of them has shape (batch, 1, 1).

// The share of the largest singular value that rounding can add to another.
double roundingOfSvd(const Array& a)
{
    return 2 * roundingUnitOf(a.dtype()) * static_cast<double>(16 + std::max(a.length(-2), a.length(-1)));
}

Array countAbove(const Array& singularValues, double share)
{
    const Array s = expandDims(singularValues, -2);
    return sum(s > share * max(s, {-1, true}), {-1, true}).evaluate();
}

// A = R M C for diagonal powers of two, the SVD of M, and how many of its singular values count.
struct ScaledSvd {
    ScaledSvd(const Array& a, Array rowExponents, Array columnExponents)
        : rows(std::move(rowExponents)), columns(std::move(columnExponents)),
          m(timesPowersOfTwo(a, -rows - columns).evaluate()), factors(svd(m, false)),
          rank(countAbove(factors.s, roundingOfSvd(a)))
    {
    }

    Array pseudoInverse() const
    {
        const Array s = expandDims(factors.s, -2);
        const Array reciprocals = where(arange(s.length(-1)) < rank, 1 / s, 0);
        return matmul(adjoint(factors.vh) * reciprocals, adjoint(factors.u)).evaluate();
    }

    Array rows; // the exponents of R and C
    Array columns;
    Array m;
    Svd factors;
    Array rank;
    Array inDoubt = false; // the rank
};

// Scaling a matrix as a whole changes neither which solution fits best nor which is least.
Array exponentOfWhole(const Array& a)
{
    return max(exponentsOf(a), {AxisList{-2, -1}, true}).evaluate();
}

ScaledSvd withRankByCutoff(const Array& a, double cutoff)
{
    ScaledSvd result(a, 0, exponentOfWhole(a));
    result.rank = countAbove(result.factors.s, cutoff);
    return result;
}

// Independent columns can be scaled one by one, and so can independent rows. The rank is read from the matrix
// that is scaled so. If it is not full, a wide gap must part the singular values that count from the others,
// and no small row or column may have passed for rounding.
ScaledSvd withRankAsStored(const Array& a)
{
    constexpr double gap = 1e4;
    const std::int64_t height = a.length(-2);
    const std::int64_t width = a.length(-1);
    const Array rows = height <= width ? max(exponentsOf(a), {-1, true}).evaluate() : Array(0);
    const Array columns = height >= width ? max(exponentsOf(a) - rows, {-2, true}).evaluate() : Array(0);
    ScaledSvd level(a, rows, columns);
    const Array full = level.rank == std::min(height, width);
    if (all(full).item() != 0)
        return level;

    ScaledSvd result(a, where(full, rows, 0), where(full, columns, exponentOfWhole(a)));
    result.rank = level.rank;
    const Array s = expandDims(level.factors.s, -2);
    const Array kept = arange(s.length(-1)) < level.rank;
    const Array close = any(kept & (s < gap * max(where(kept, 0, s), {-1, true})), {-1, true});
    const BalancingExponents balance(a);
    const Array balanced = timesPowersOfTwo(a, -balance.rows - balance.columns);
    const Array hidden = countAbove(svdvals(balanced), roundingOfSvd(a)) > level.rank;
    const Array lost = countAbove(result.factors.s, roundingOfSvd(a)) < level.rank;
    result.inDoubt = close | hidden | lost;
    return result;
}

// B - R - A X, with nothing rounded on the way. The error of B - R is found by Knuth's sum.
Array exactRemainders(const Array& a, const Array& x, const Array& b, const Array& r)
{
    const Array difference = b - r;
    const Array taken = difference - b;
    return (exactResiduals(a, x, difference) + ((b - (difference - taken)) - (r + taken))).evaluate();
}

struct Fit {
    Array x;
    Array r;
    Array open; // the columns that have not settled
};

// The solution satisfies r + A x = b, A* r = 0 and x = A* y. Correcting x alone would keep the errors of the
// pseudo-inverse P in the last two, so r and y are corrected too, as Björck does. y may be far larger than x,
// so only A* y - x is kept. Independent rows need no r, and independent columns no y.
Fit refineFit(const ScaledSvd& scaled, const Array& b, const Array& weights)
{
    constexpr int mostSteps = 40;
    const Array& a = scaled.m;
    const Array p = scaled.pseudoInverse();
    const Array adjointOfA = adjoint(a).evaluate();
    const Array adjointOfP = adjoint(p).evaluate();
    const Array needsY = scaled.rank < a.length(-1);
    const bool anyNeedsY = any(needsY).item() != 0;
    const Array zero = zeros({a.length(0), a.length(-1), b.length(-1)}, a.dtype()).evaluate();
    // For a b at right angles to every column, x is 0 and has no digits to settle.
    const double negligible = std::pow(roundingUnitOf(a.dtype()), 3);

    Fit fit{zero, zeros(b.shape(), b.dtype()).evaluate(), true};
    Array outside = zero; // A* y - x
    Array lastWasSmall = false;
    for (int step = 0; step < mostSteps && any(fit.open).item() != 0; ++step) {
        const Array f = exactRemainders(a, fit.x, b, fit.r);
        const Array inRange = -matmul(adjointOfP, exactResiduals(adjointOfA, fit.r, zero));
        const Array within = matmul(p, (f + inRange - matmul(a, outside)).evaluate()).evaluate();
        const Array change = (within + outside).evaluate();
        const Array x = (fit.x + change).evaluate();
        fit.r = where(scaled.rank < a.length(-2), fit.r + (f - matmul(a, change)), 0).evaluate();
        if (anyNeedsY)
            outside = where(needsY,
                            exactResiduals(adjointOfA, -matmul(adjointOfP, within), outside - (x - fit.x)), 0)
                          .evaluate();
        // An error in r or y reaches x a step later, so it takes two small changes in a row.
        const Array small = (hasSettled(change, x, weights) |
                             all(abs(change) * weights <= negligible * min(weights, {-2, true}), {-2, true}))
                                .evaluate();
        fit.open = (~(small & std::exchange(lastWasSmall, small))).evaluate();
        fit.x = x;
    }
    return fit;
}

LeastSquares fitFinite(const Array& a, const Array& b, std::optional<double> rcond, const Array& given)
{
    const ScaledSvd scaled = rcond ? withRankByCutoff(a, *rcond) : withRankAsStored(a);
    const auto refuseAny = [&](const Array& flags) {
        const FlaggedMembers flagged(broadcastTo(flags, scaled.rank.shape()), a.length(0));
        if (!flagged.empty())
            refuseMatrix(given, flagged.places().front(),
                         "singular to working precision, and rounding leaves its rank in doubt",
                         "Give an rcond, such as 1e-10, below which singular values count as 0.");
    };
    refuseAny(scaled.inDoubt);

    // With B = R S T, the solution Y for M and S gives X = C^-1 Y T.
    const Array ofSides = max(exponentsOf(b) - scaled.rows, {-2, true}).evaluate();
    const Array ofUnknowns = -swapaxes(broadcastTo(scaled.columns, {a.length(0), 1, a.length(-1)}), -1, -2);
    const Fit fit = refineFit(scaled, timesPowersOfTwo(b, -scaled.rows - ofSides).evaluate(),
                              weightsOfUnknowns(ofUnknowns, a.dtype()));
    refuseAny(any(fit.open, {-1, true}));
    const Array sizes = abs(timesPowersOfTwo(fit.r, ofSides));
    return {timesPowersOfTwo(fit.x, ofUnknowns + ofSides), sum(sizes * sizes, -2), scaled.rank, svdvals(a)};
}

// As for finite numbers, but a column of B that is not finite gets NaN.
LeastSquares fitMatrices(const Array& a, const Array& b, std::optional<double> rcond)
{
    const std::int64_t count = elementCount(batchWith(a, {}));
    const auto flattened = [&](const Array& x) {
        return astype(reshape(x, {count, x.length(-2), x.length(-1)}), typeToSolveIn(a)).evaluate();
    };
    if (a.size() == 0)
        return {zeros({count, a.length(-1), b.length(-1)}), sum(abs(b) * abs(b), -2),
                zeros({count}, DType::I64), zeros({count, std::min(a.length(-2), a.length(-1))})};
    if (all(isfinite(a)).item() == 0)
        throw InputError("lstsq needs finite numbers", "Remove the NaN and infinite ones.");
    const Array sides = flattened(b);
    const Array finite = all(isfinite(sides), {-2, true}).evaluate();
    LeastSquares fit = fitFinite(flattened(a), where(finite, sides, 0), rcond, a);
    fit.x = where(finite, fit.x, NAN);
    fit.residuals = where(squeeze(finite, AxisList{-2}), fit.residuals, NAN);
    return fit;
}

// The operands are A and B, of one type and one batch shape.
struct LeastSquaresFit {
    static constexpr std::string_view name = "lstsq";
    static constexpr bool takesBatches = true;
    std::optional<double> rcond;

    auto attributes() const { return rcond; }

    static std::vector<ArrayType> typesFor(const Array& a, const Array& b)
    {
        const DType real = dtypeOf(partOf(a.dtype()));
        return {{a.dtype(), batchWith(a, {a.length(-1), b.length(-1)})},
                {real, batchWith(a, {b.length(-1)})},
                {DType::I64, batchWith(a, {})},
                {real, batchWith(a, {std::min(a.length(-2), a.length(-1))})}};
    }

    Arrays run(const Arrays& x) const
    {
        const LeastSquares fit = fitMatrices(x[0], x[1], rcond);
        Arrays results{fit.x, fit.residuals, fit.rank, fit.s};
        for (auto result = results.begin(); const ArrayType& type : typesFor(x[0], x[1])) {
            *result = astype(reshape(*result, type.shape), type.dtype);
            ++result;
        }
        return results;
    }

    // Golub and Pereyra's derivative of the pseudo-inverse, for a rank that does not change.
    Cotangents pullbacks(const Reverse& reverse) const
    {
        const Array& a = reverse.operands[0];
        const Array& x = reverse.results[0];
        const Array r = reverse.operands[1] - matmul(a, x);
        Array ofA = zeros(a.shape(), a.dtype());
        Array ofB = zeros(r.shape(), r.dtype());
        if (reverse.given[0]) {
            const Array g = conj(*reverse.given[0]);
            ofB = lstsq(adjoint(a), g, rcond).x;
            ofA = matmul(r, adjoint(lstsq(a, ofB, rcond).x)) - matmul(ofB, adjoint(x)) +
                  matmul(lstsq(adjoint(a), x, rcond).x, adjoint(g - matmul(adjoint(a), ofB)));
        }
        if (reverse.given[1]) {
            const Array weighted = 2 * r * expandDims(*reverse.given[1], -2);
            ofA -= matmul(weighted, adjoint(x));
            ofB += weighted;
        }
        if (reverse.given[3]) {
            const Svd factors = svd(a, false);
            ofA += matmul(factors.u * expandDims(*reverse.given[3], -2), factors.vh);
        }
        return {conj(ofA), conj(ofB)};
    }
};

} // namespace

LeastSquares lstsq(const Array& a, const Array& b, std::optional<double> rcond)
{
    const Use use(engineOf({a, b}));
    const auto [left, right] = asSystems(a, b, "lstsq", MatrixForm::Any);
    const Arrays fit = routine(LeastSquaresFit{rcond >= 0 ? rcond : std::nullopt},
                               LeastSquaresFit::typesFor(left, right), {left, right});
    // Under vmap a shape cannot depend on the rank.
    const std::int64_t columns = a.length(-1);
    const bool overdetermined =
        a.length(-2) > columns && (!fit[2].node().decidable || all(fit[2] == columns).item() != 0);
    return {b.rank() == 1 ? squeeze(fit[0], AxisList{-1}) : fit[0],
            overdetermined ? fit[1] : zeros({0}, fit[1].dtype()), fit[2], fit[3]};
}

} // namespace tessera::array
