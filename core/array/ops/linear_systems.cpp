// solve() and inv() of linalg.h: plain elimination, an estimate of its error, and refinement where that is
// large.

#include "core/array/graph/node.h"
#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/matrix_workspace.h"
#include "core/array/ops/refined_solutions.h"
#include "core/array/ops/small_matrices.h"

namespace tessera::array {
namespace {

Array squaredSizes(const Array& x)
{
    return isComplex(x.dtype()) ? real(x) * real(x) + imag(x) * imag(x) : x * x;
}

// For each matrix, whether X may be off by more than the tolerance. Elimination solves (A + E) X = B, where
// an entry of E is the rounding of its terms in L U, and so X is off by A^-1 E X. The rows of E X are given
// their likely sizes and a few arbitrary signs, and solved for.
Array mayBeInaccurate(const LuFactors& factors, const Array& x)
{
    constexpr int trials = 4;
    constexpr double margin = 10; // for trials that all happen to fall short
    const DType type = x.dtype();
    const std::int64_t n = x.length(-2);
    // Added to squares, it stands for all that has underflowed.
    const double tiny = partOf(type) == Type::F32 ? 1e-36 : 1e-300;

    const Array largest = max(abs(x), {-2, true}).evaluate();
    const Array shares = squaredSizes(max(abs(x) / (largest + tiny), -1) + leastShareOfAnUnknown).evaluate();
    const Array squares = squaredSizes(factors.space.result());
    const Array afterU = (sum(triu(squares) * expandDims(shares, -2), -1) + tiny).evaluate();
    const Array afterL = sum(tril(squares + tiny, -1) * expandDims(afterU, -2), -1) + afterU;
    const Array rows = expandDims(sqrt(afterL), -1).evaluate();
    const Array errors = factors.solveUnpermuted(rows * arbitraryColumns(n, trials, type));

    // An entry has been rounded up to n times.
    const double allowed = solutionTolerance(type) / (margin * std::sqrt(n) * roundingUnitOf(type));
    const Over whole(AxisList{-2, -1});
    const Array inRange = (largest == 0) | (largest > std::sqrt(tiny));
    return ~(all(abs(errors) <= allowed, whole) & all(inRange, whole));
}

Eliminated eliminateByLibrary(const Array& a, const Array& b, DType computed)
{
    const LuFactors factors(astype(a, computed));
    const Array x = factors.solve(astype(b, computed));
    const Array doubtful = mayBeInaccurate(factors, x);
    // An f32 matrix can be singular to its own precision, and yet be no trouble in f64.
    const bool single = partOf(a.dtype()) == Type::F32;
    return {astype(x, b.dtype()), single ? doubtful | factors.hasLostPivot(a.dtype()) : doubtful};
}

// NaN and infinity have no digits to refine, so whatever depends on one stays as elimination left it.
void refineDoubtful(const Array& a, const Array& b, const Array& x, const FlaggedMembers& doubtful,
                    DType computed)
{
    const Array left = doubtful.partOf(a).evaluate();
    const Array right = doubtful.partOf(b).evaluate();
    const Array finiteA = all(isfinite(left), {AxisList{-2, -1}, true}).evaluate();
    const Array finite = (finiteA & all(isfinite(right), {-2, true})).evaluate();
    const Array identity = astype(eye(a.length(-1)), a.dtype());
    const RefinedSolutions refined = solveByRefinement(astype(where(finiteA, left, identity), computed),
                                                       astype(where(finite, right, 0), computed), a.dtype());
    if (refined.singular)
        refuseMatrix(a, doubtful.places()[*refined.singular], "singular to working precision",
                     "Check its rows for dependence, or use lstsq.");
    doubtful.overwrite(x, where(finite, astype(refined.x, x.dtype()), doubtful.partOf(x.evaluate())));
}

// A and B have one type and one batch shape.
Array solveMatrices(const Array& a, const Array& b, bool checked)
{
    if (b.size() == 0)
        return b;
    const DType computed = typeToSolveIn(a);
    // Up to this order, writing one kernel takes less time than the library's steps and their check.
    constexpr std::int64_t alwaysInAKernel = 4;
    const bool inKernel = isSmallBatch(a) || a.length(-1) <= alwaysInAKernel;
    const Eliminated plain = inKernel ? solveSmall(a, b, computed) : eliminateByLibrary(a, b, computed);
    if (!checked)
        return plain.x;
    const FlaggedMembers doubtful(plain.doubtful, elementCount(batchWith(a, {})));
    if (!doubtful.empty())
        refineDoubtful(a, b, plain.x, doubtful, computed);
    return plain.x;
}

// Gaussian elimination with partial pivoting, on the rows of A and B side by side.
Terms solvedTerms(std::vector<Terms> rows)
{
    const std::size_t n = rows.size();
    const std::size_t width = rows[0].size();
    for (std::size_t k = 0; k < n; ++k) {
        for (std::size_t r = k + 1; r < n; ++r) {
            const Term better = seemsSmaller(rows[k][k], rows[r][k]);
            for (std::size_t c = k; c < width; ++c)
                rows[r][c] = select(better, std::exchange(rows[k][c], select(better, rows[r][c], rows[k][c])),
                                    rows[r][c]);
        }
        for (std::size_t r = k + 1; r < n; ++r) {
            const Term factor = rows[r][k] / rows[k][k];
            for (std::size_t c = k + 1; c < width; ++c)
                rows[r][c] = rows[r][c] - factor * rows[k][c];
        }
    }
    for (std::size_t r = n; r-- > 0;)
        for (std::size_t column = n; column < width; ++column) {
            for (std::size_t c = r + 1; c < n; ++c)
                rows[r][column] = rows[r][column] - rows[r][c] * rows[c][column];
            rows[r][column] = rows[r][column] / rows[r][r];
        }
    Terms x;
    for (const Terms& row : rows)
        x.insert(x.end(), row.begin() + static_cast<std::ptrdiff_t>(n), row.end());
    return x;
}

// The operands are A and B, of one type and one batch shape.
struct Solve {
    static constexpr std::string_view name = "solve";
    static constexpr bool takesBatches = true;
    bool checked = true;

    auto attributes() const { return checked; }
    Array run(const Arrays& x) const { return solveMatrices(x[0], x[1], checked); }

    // dX = A^-1 (dB - dA X)
    static Cotangents pullbacks(const Reverse& reverse)
    {
        const Array ofB = solve(swapaxes(reverse.operands[0], -1, -2), reverse.g());
        if (!reverse.wanted[0])
            return {std::nullopt, ofB};
        return {-matmul(ofB, swapaxes(reverse.results[0], -1, -2)), ofB};
    }

    static Terms series(const SeriesCall& call)
    {
        const std::int64_t n = call.operands[0].shape.back();
        const std::int64_t sides = call.operands[1].shape.back();
        auto b = call.operands[1].elements.begin();
        return forEachPart(call.operands[0], 2, [&](const Terms& a) {
            std::vector<Terms> rows;
            for (auto row = a.begin(); row != a.end(); row += n, b += sides) {
                Terms& both = rows.emplace_back(row, row + n);
                both.insert(both.end(), b, b + sides);
            }
            return solvedTerms(std::move(rows));
        });
    }
};

} // namespace

Array solveUnchecked(const Array& a, const Array& b)
{
    return a.size() == 1 ? b / a : routine(Solve{false}, {{b.dtype(), b.shape()}}, {a, b})[0];
}

Array solve(const Array& a, const Array& b)
{
    const Use use(engineOf({a, b}));
    if (a.rank() >= 2 && a.length(-2) != a.length(-1))
        throw InputError("solve needs square matrices, not shape " + describe(a.shape()),
                         "Use lstsq for the least-squares solution of least norm.");
    const auto [left, right] = asSystems(a, b, "solve", MatrixForm::Square);
    const Array x =
        right.size() == 0 ? right : routine(Solve(), {{right.dtype(), right.shape()}}, {left, right})[0];
    return b.rank() == 1 ? squeeze(x, AxisList{-1}) : x;
}

Array inv(const Array& a)
{
    const Use use(engineOf(a));
    const Array checked = asMatrices(a, "inv", MatrixForm::Square);
    return solve(checked, astype(eye(a.length(-1)), checked.dtype()));
}

} // namespace tessera::array
