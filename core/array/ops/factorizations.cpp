#include "core/array/ops/factorizations.h"

#include "core/array/ops/assembly.h"
#include "core/array/ops/creation.h"
#include "core/array/ops/elementwise.h"
#include "core/array/ops/exact_arithmetic.h"
#include "core/array/ops/matrix_workspace.h"
#include "core/array/ops/small_matrices.h"
#include "core/array/runtime/emitter.h"

#include <fmt/format.h>

#include <numeric>

namespace tessera::array {
namespace {

Array finiteMatrices(const Array& a, const char* name, MatrixForm form)
{
    Array checked = asMatrices(a, name, form);
    if (all(isfinite(checked)).item() == 0)
        throw InputError(fmt::format("{} needs finite numbers", name), "Remove the NaN and infinite ones.");
    return checked;
}

// What lies above the diagonal is never read, so it may hold anything.
Array finiteLowerTriangles(const Array& a, const char* name)
{
    return finiteMatrices(tril(asMatrices(a, name, MatrixForm::Square)), name, MatrixForm::Square);
}

// Along the last axis, times 2 to the exponents in the second operand. It is kept as a fraction and an
// exponent, so that it overflows only if the result does.
struct ProductOfPivots {
    static constexpr std::string_view name = "det";

    static Element gather(Site& site)
    {
        Elements at = site.axes();
        at.emplace_back();
        const Elements start{site.fixed(1, site.operand(0).dtype()), site.readHere(1)};
        const Element count = site.length(site.operand(0).length(-1));
        const Elements found = site.emitter.loop(count, start, [&](Element k, const Elements& sofar) {
            at.back() = k;
            const Element pivot = site.read(0, at);
            const Element taken = select(pivot == 0, sofar[1].like(0), exponentOf(pivot));
            const Element fraction = sofar[0] * timesPowerOfTwo(pivot, -taken);
            const Element carry = select(fraction == 0, taken.like(0), exponentOf(fraction));
            return Emitter::Iteration{{timesPowerOfTwo(fraction, -carry), sofar[1] + taken + carry}};
        });
        return timesPowerOfTwo(found[0], found[1]) + 0.0; // never -0
    }
};

// Their product is the determinant.
Array signedPivotsOf(const Array& a)
{
    const LuFactors factors(a);
    const Array pivots = diagonal(factors.space.result());
    return where(factors.swaps != arange(1, a.length(-1) + 1), -pivots, pivots);
}

// The determinants, times 2 to the given exponents.
Array determinantsByLu(const Array& a, const Array& exponents)
{
    const Array signedPivots = signedPivotsOf(a);
    const auto steps = static_cast<double>(a.length(-1));
    return gathered(ProductOfPivots(), {a.dtype(), batchWith(a, {})},
                    {{signedPivots, steps}, astype(exponents, DType::I32)}, {140, 100 * steps});
}

// For entries so large or small that elimination itself would overflow or underflow. The balanced matrix is
// lifted towards the top of the range, which leaves room for its small entries.
Array determinantsByBalancing(const Array& a)
{
    const int lift = partOf(a.dtype()) == Type::F32 ? 90 : 900;
    const BalancingExponents balance(a);
    const Array rows = balance.rows - lift;
    const Over whole(AxisList{-2, -1});
    return determinantsByLu(timesPowersOfTwo(a, -rows - balance.columns),
                            sum(rows, whole) + sum(balance.columns, whole));
}

Svd tallSvd(const Array& a, bool vectors)
{
    const MatrixWorkspace space(a);
    const auto [type, count, rows, columns] = space.sizes;
    Svd result{{}, space.vectors(dtypeOf(partOf(type)), columns), {}};
    std::optional<Routines::SingularVectors> room;
    if (vectors)
        room = {space.room(rows, columns), space.room(columns, columns)};
    space.call("svd", [&](Routines& routines) {
        return routines.svd(space.sizes, space.values, bufferOf(result.s), room);
    });
    if (vectors) {
        result.u = space.read(room->u, rows, columns);
        result.vh = space.read(room->vAdjoint, columns, columns);
    }
    return result;
}

// Orthonormal columns, followed by as many more as make a square.
Array completed(const Array& u)
{
    std::vector<Margin> margins(u.rank());
    margins.back().after = u.length(-2) - u.length(-1);
    if (margins.back().after == 0)
        return u;
    return concatenate({u, sliceAlong(qr(pad(u, margins)).q, -1, {.start = u.length(-1)})}, -1);
}

} // namespace

Array computeDeterminants(const Array& a)
{
    const Array checked = asMatrices(a, "det", MatrixForm::Square);
    const Shape batch = batchWith(a, {});
    if (a.size() == 0)
        return ones(batch, checked.dtype());
    if (!isSmallBatch(checked)) {
        const double widest = widestModerateEntry(checked.dtype());
        const Array size = abs(checked);
        const bool extreme = any((size > widest) | ((size < 1 / widest) & (size > 0))).item() != 0;
        return extreme ? determinantsByBalancing(checked) : determinantsByLu(checked, 0);
    }
    const Eliminated plain = smallDeterminants(checked);
    const FlaggedMembers extreme(plain.doubtful, plain.x.size());
    if (!extreme.empty())
        extreme.overwrite(plain.x, determinantsByBalancing(extreme.partOf(checked)));
    return plain.x;
}

LogDeterminant computeLogDeterminants(const Array& a)
{
    const Array pivots = signedPivotsOf(a).evaluate();
    return {prod(sign(pivots), -1) + 0.0, sum(log(abs(pivots)), -1)}; // never -0
}

Lu computeLu(const Array& a)
{
    const LuFactors factors(asMatrices(a, "lu", MatrixForm::Square));
    const std::int64_t n = a.length(-1);
    const HostArray swaps = factors.swaps.toHost();
    const HostArray origins(DType::I64, swaps.shape()); // of each row of L U
    for (std::int64_t start = 0; start < swaps.size(); start += n) {
        const auto rows = origins.elements<std::int64_t>().subspan(start, n);
        std::iota(rows.begin(), rows.end(), 0);
        for (std::int64_t k = 0; k < n; ++k)
            std::swap(rows[k], rows[swaps.elements<std::int32_t>()[start + k] - 1]);
    }
    const Array both = factors.space.result();
    const Array p = expandDims(origins, -2) == coordinates({n, n}, 0);
    return {astype(p, dtypeOf(partOf(both.dtype()))), tril(both, -1) + astype(eye(n), both.dtype()),
            triu(both)};
}

Qr computeQr(const Array& a)
{
    const MatrixWorkspace space(asMatrices(a, "qr", MatrixForm::Any));
    const std::int64_t k = std::min(a.length(-2), a.length(-1));
    const Buffer q = space.room(a.length(-2), k);
    space.call("qr", [&](Routines& routines) { return routines.qr(space.sizes, space.values, q); });
    return {space.read(q, a.length(-2), k), triu(sliceAlong(space.result(), -2, {.stop = k}))};
}

Array computeCholesky(const Array& a)
{
    const MatrixWorkspace space(finiteLowerTriangles(a, "cholesky"));
    if (a.size() == 0)
        return space.result();
    const Array failed = space.vectors(DType::I32, 1);
    space.call("cholesky", [&](Routines& routines) {
        return routines.cholesky(space.sizes, space.values, bufferOf(failed));
    });
    const HostArray known = failed.toHost();
    for (std::int64_t k = 0; k < known.size(); ++k)
        if (known.elements<std::int32_t>()[k] != 0)
            refuseMatrix(a, k, "not positive definite", "Check it with eigvalsh, or add to its diagonal.");
    return tril(space.result());
}

Svd computeSvd(const Array& a, bool full)
{
    const Array checked = finiteMatrices(a, "svd", MatrixForm::Any);
    const bool tall = a.length(-2) >= a.length(-1);
    Svd result = tallSvd(tall ? checked : adjoint(checked), true);
    if (full)
        result.u = completed(result.u);
    return tall ? result : Svd{adjoint(result.vh), result.s, adjoint(result.u)};
}

Array computeSingularValues(const Array& a)
{
    const Array checked = finiteMatrices(a, "svdvals", MatrixForm::Any);
    return tallSvd(a.length(-2) >= a.length(-1) ? checked : adjoint(checked), false).s;
}

Eigenpairs computeEigenpairs(const Array& a, bool vectors)
{
    const MatrixWorkspace space(finiteLowerTriangles(a, vectors ? "eigh" : "eigvalsh"));
    const Array values = space.vectors(dtypeOf(partOf(space.sizes.type)), a.length(-1));
    space.call("eigh", [&](Routines& routines) {
        return routines.eigh(space.sizes, space.values, bufferOf(values), vectors);
    });
    return {values, space.result()};
}

} // namespace tessera::array
