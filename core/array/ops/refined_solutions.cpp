#include "core/array/ops/refined_solutions.h"

#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/exact_arithmetic.h"
#include "core/array/ops/linalg.h"
#include "core/array/ops/matrix_workspace.h"

namespace tessera::array {
namespace {

// Factors that are close to balanced matrices: L U, or Q R where elimination makes the entries grow.
class StableFactors {
public:
    StableFactors(const Array& a, DType working) : triangles_(a)
    {
        const double harmlessGrowth = 1 / (16 * std::sqrt(roundingUnitOf(a.dtype())));
        if (all(abs(triangles_->space.result()) <= harmlessGrowth).item() != 0) {
            lostPivot = triangles_->hasLostPivot(working);
            return;
        }
        const auto [q, r] = qr(a);
        adjointOfQ_ = adjoint(q);
        triangles_.emplace(r); // which has nothing to eliminate
        lostPivot = any(abs(diagonal(r)) <= max(abs(r), -2) * singularRatio(working, a.length(-1)), -1);
    }

    Array solve(const Array& b) const { return triangles_->solve(adjointOfQ_ ? matmul(*adjointOfQ_, b) : b); }

    Array lostPivot; // for each matrix

private:
    std::optional<LuFactors> triangles_;
    std::optional<Array> adjointOfQ_;
};

std::optional<std::int64_t> firstFlagged(const Array& flags)
{
    const FlaggedMembers flagged(flags, flags.length(0));
    return flagged.empty() ? std::nullopt : std::optional(flagged.places().front());
}

// What rounding leaves in the residual of large rows can swamp that of small ones during a solve, and the
// correction then misses their error. So the rows that are far from met are solved for by themselves.
Array hidesAnError(const Array& a, const StableFactors& factors, const Array& x, const Array& b,
                   const Array& weights)
{
    const double tolerance = solutionTolerance(a.dtype());
    const Array terms = matmul(abs(a), abs(x)) + abs(b);
    const Array residuals = (b - matmul(a, x)).evaluate();
    const Array change = factors.solve(where(abs(residuals) > tolerance * terms, residuals, 0));
    return max(abs(change) * weights, {-2, true}) > tolerance * max(abs(x) * weights, {-2, true});
}

// Each column is corrected until it has settled. One that never does is called singular.
RefinedSolutions settle(const Array& a, const StableFactors& factors, const Array& b, const Array& weights)
{
    constexpr int mostSteps = 40;
    Array x = factors.solve(b).evaluate();
    Array open = ones({b.length(0), 1, b.length(2)}, DType::Bool).evaluate();
    for (int step = 1;; ++step) {
        const Array change = factors.solve(exactResiduals(a, x, b));
        x = where(open, x + change, x).evaluate();
        open = (open & ~hasSettled(change, x, weights)).evaluate();
        if (!firstFlagged(open))
            open = hidesAnError(a, factors, x, b, weights).evaluate();
        if (const std::optional<std::int64_t> unsettled = firstFlagged(open); !unsettled || step == mostSteps)
            return {x, unsettled};
    }
}

} // namespace

double solutionTolerance(DType type)
{
    return partOf(type) == Type::F32 ? 1e-3 : 1e-8;
}

Array arbitraryColumns(std::int64_t rows, std::int64_t columns, DType type)
{
    std::vector<float> numbers(rows * columns);
    std::uint64_t state = 1;
    for (std::int64_t k = 0; float& x : numbers) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        x = static_cast<float>(static_cast<std::int64_t>(state)) * 0x1p-63F;
        if (k++ % columns == 0)
            x = 0.5F + std::abs(x) / 2;
    }
    return astype(asarray(numbers, {rows, columns}), type);
}

Array weightsOfUnknowns(const Array& exponents, DType type)
{
    const Array one = ones({}, dtypeOf(partOf(type)));
    return timesPowersOfTwo(one, exponents - max(exponents, {-2, true})).evaluate();
}

// A correction is about as large as the error that it removes.
Array hasSettled(const Array& change, const Array& x, const Array& weights)
{
    const double settled = solutionTolerance(x.dtype()) / 100;
    const Over columns(-2, true);
    const auto isSmall = [&](const Array& weight) {
        return max(abs(change) * weight, columns) < settled * max(abs(x) * weight, columns);
    };
    return (isSmall(1) & isSmall(weights)) | all(change == 0, columns);
}

RefinedSolutions solveByRefinement(const Array& a, const Array& b, DType working)
{
    // With A = R M C for diagonal R and C, and B = R S T, the solution of M Y = S gives X = C^-1 Y T.
    const BalancingExponents balance(a);
    const Array m = timesPowersOfTwo(a, -balance.rows - balance.columns).evaluate();
    const Array ofSides = max(exponentsOf(b) - balance.rows, {-2, true}).evaluate();
    const Array sides = timesPowersOfTwo(b, -balance.rows - ofSides).evaluate();
    const Array ofUnknowns = -swapaxes(balance.columns, -1, -2);

    const StableFactors factors(m, working);
    if (const std::optional<std::int64_t> lost = firstFlagged(factors.lostPivot))
        return {b, lost};

    // B may lie in the range of a singular matrix, but refinement cannot converge for an arbitrary vector.
    const std::int64_t n = a.length(-1);
    const Array arbitrary = sliceAlong(arbitraryColumns(n, 2, a.dtype()), -1, {.start = 1});
    const Array probe = broadcastTo(arbitrary, {a.length(0), n, 1}).evaluate();
    if (RefinedSolutions probed = settle(m, factors, probe, 1); probed.singular)
        return probed;

    const RefinedSolutions scaled = settle(m, factors, sides, weightsOfUnknowns(ofUnknowns, a.dtype()));
    return {timesPowersOfTwo(scaled.x, ofUnknowns + ofSides), scaled.singular};
}

} // namespace tessera::array
