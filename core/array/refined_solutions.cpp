#include "core/array/refined_solutions.h"

#include "core/array/creation.h"
#include "core/array/elementwise.h"
#include "core/array/emitter.h"
#include "core/array/exact_arithmetic.h"
#include "core/array/linalg.h"
#include "core/array/matrix_workspace.h"

namespace tessera::array {
namespace {

// B - A X, with each element rounded once.
Array exactResiduals(const Array& a, const Array& x, const Array& b)
{
    const std::int64_t n = a.length(-1);
    const auto residual = [n](Site& site) {
        const Elements at = site.axes();
        const Element given = site.read(2, at);
        const Element zero = given.realPart().like(0);
        // A high and a low number for each part of A X - B.
        Elements sums{-given.realPart(), zero};
        if (given.imag)
            sums.insert(sums.end(), {-given.imagPart(), zero});
        sums = site.emitter.loop(site.length(n), sums, [&](Element j, Elements next) {
            const Element entry = site.read(0, {at[0], at[1], j});
            const Element unknown = site.read(1, {at[0], j, at[2]});
            addExactProduct(next[0], next[1], entry.realPart(), unknown.realPart());
            if (given.imag) {
                addExactProduct(next[0], next[1], -entry.imagPart(), unknown.imagPart());
                addExactProduct(next[2], next[3], entry.realPart(), unknown.imagPart());
                addExactProduct(next[2], next[3], entry.imagPart(), unknown.realPart());
            }
            return Emitter::Iteration{next};
        });
        return given.imag ? -complexOf(sums[0] + sums[1], sums[2] + sums[3]) : -(sums[0] + sums[1]);
    };
    const auto terms = static_cast<double>(n);
    const int operations = isComplex(a.dtype()) ? 80 : 20;
    return gathered(b.dtype(), b.shape(), {{a, terms}, {x, terms}, b}, {operations, operations * terms},
                    {residual})
        .evaluate();
}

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

// A correction is about as large as the error that it removes. Each column is corrected until that is far
// below the tolerance, both as it is and with its rows weighted; one that never gets there is called
// singular.
RefinedSolutions settle(const Array& a, const StableFactors& factors, const Array& b, const Array& weights)
{
    constexpr int mostSteps = 40;
    const double settled = solutionTolerance(a.dtype()) / 100;
    const Over columns(-2, true);
    Array x = factors.solve(b).evaluate();
    Array open = ones({b.length(0), 1, b.length(2)}, DType::Bool).evaluate();
    for (int step = 1;; ++step) {
        const Array change = factors.solve(exactResiduals(a, x, b));
        x = where(open, x + change, x).evaluate();
        const auto isSmall = [&](const Array& weight) {
            return max(abs(change) * weight, columns) < settled * max(abs(x) * weight, columns);
        };
        const Array done = (isSmall(1) & isSmall(weights)) | all(change == 0, columns);
        open = (open & ~done).evaluate();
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

RefinedSolutions solveByRefinement(const Array& a, const Array& b, DType working)
{
    // With A = R M C for diagonal R and C, and B = R S T, the solution of M Y = S gives X = C^-1 Y T.
    const BalancingExponents balance(a);
    const Array m = timesPowersOfTwo(a, -balance.rows - balance.columns).evaluate();
    const Array ofSides = max(exponentsOf(b) - balance.rows, {-2, true}).evaluate();
    const Array sides = timesPowersOfTwo(b, -balance.rows - ofSides).evaluate();
    const Array ofUnknowns = -swapaxes(balance.columns, -1, -2);
    const Array one = ones({}, dtypeOf(partOf(a.dtype())));
    const Array weights = timesPowersOfTwo(one, ofUnknowns - max(ofUnknowns, {-2, true})).evaluate();

    const StableFactors factors(m, working);
    if (const std::optional<std::int64_t> lost = firstFlagged(factors.lostPivot))
        return {b, lost};

    // B may lie in the range of a singular matrix, but refinement cannot converge for an arbitrary vector.
    const std::int64_t n = a.length(-1);
    const Array arbitrary = sliceAlong(arbitraryColumns(n, 2, a.dtype()), -1, {.start = 1});
    const Array probe = broadcastTo(arbitrary, {a.length(0), n, 1}).evaluate();
    if (const RefinedSolutions probed = settle(m, factors, probe, 1); probed.singular)
        return probed;

    const RefinedSolutions scaled = settle(m, factors, sides, weights);
    return {timesPowersOfTwo(scaled.x, ofUnknowns + ofSides), scaled.singular};
}

} // namespace tessera::array
