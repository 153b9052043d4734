#include "core/array/linalg.h"

#include "core/array/assembly.h"
#include "core/array/creation.h"
#include "core/array/elementwise.h"
#include "core/array/library.h"
#include "core/array/node.h"
#include "core/array/small_matrices.h"

#include <fmt/format.h>

#include <numeric>

namespace tessera::array {
namespace {

enum class Form { Any, Square };

Array matrices(const Array& a, const char* name, Form form)
{
    if (a.rank() < 2 || (form == Form::Square && a.length(-1) != a.length(-2)))
        throw InputError(fmt::format("{} needs {}matrices, not shape {}", name,
                                     form == Form::Square ? "square " : "", describe(a.shape())),
                         "The last two axes are the rows and the columns.");
    return astype(a, inexactType({a}));
}

Array finiteMatrices(const Array& a, const char* name, Form form)
{
    Array checked = matrices(a, name, form);
    if (all(isfinite(checked)).item() == 0)
        throw InputError(fmt::format("{} needs finite numbers", name), "Remove the NaN and infinite ones.");
    return checked;
}

Shape batchWith(const Array& a, const Shape& last)
{
    Shape shape(a.shape().begin(), a.shape().end() - 2);
    shape.insert(shape.end(), last.begin(), last.end());
    return shape;
}

Array adjoint(const Array& a)
{
    return conj(swapaxes(a, -1, -2));
}

// A column-major copy of matrices, which a routine may overwrite, and room for its other results.
class Workspace {
public:
    explicit Workspace(const Array& a)
        : like_(a), engine_(engineOf(a)),
          sizes{a.dtype(), elementCount(batchWith(a, {})), a.length(-2), a.length(-1)},
          values(copyOf(swapaxes(a, -1, -2)))
    {
    }

    Array vectors(DType type, std::int64_t length) const
    {
        const Shape shape = batchWith(like_, {length});
        return storedOn(engine_, type, shape, {engine_->allocate(type, shape)});
    }

    Buffer room(std::int64_t rows, std::int64_t columns) const
    {
        return engine_->allocate(sizes.type, batchWith(like_, {columns, rows}));
    }

    Array read(const Buffer& buffer, std::int64_t rows, std::int64_t columns) const
    {
        return swapaxes(storedOn(engine_, sizes.type, batchWith(like_, {columns, rows}), {buffer}), -1, -2);
    }

    Array result() const { return read(values, sizes.rows, sizes.columns); }

    void call(const char* name, const std::function<Method(Routines&)>& routine) const
    {
        if (like_.size() > 0)
            engine_->call(name,
                          static_cast<double>(like_.size()) *
                              static_cast<double>(std::min(sizes.rows, sizes.columns)),
                          routine);
    }

private:
    Array like_;
    std::shared_ptr<Engine> engine_;

public:
    const Matrices sizes;
    const Buffer values;
};

struct Factors {
    explicit Factors(const Array& a) : space(a), swaps(space.vectors(DType::I32, a.length(-1)))
    {
        space.call("lu", [&](Routines& routines) {
            return routines.lu(space.sizes, space.values, bufferOf(swaps));
        });
    }

    Array hasLostPivot() const
    {
        const Array size = abs(space.result());
        const Array terms = sum(tril(size * swapaxes(size, -1, -2), -1), -1);
        return diagonal(size) <= terms * singularRatio(space.sizes.type, space.sizes.rows);
    }

    Workspace space;
    Array swaps;
};

// The flags have one more axis than the batch.
void refuseFlagged(const Array& flags, const char* fault, const char* remedy)
{
    const HostArray known = flags.toHost();
    for (std::int64_t k = 0; k < known.size(); ++k)
        if (known.at(k) != 0.0)
            throw InputError(flags.rank() == 1
                                 ? fmt::format("the matrix is {}", fault)
                                 : fmt::format("matrix {} of the batch is {}", k / flags.length(-1), fault),
                             remedy);
}

bool isSmallBatch(const Array& a)
{
    return a.length(-1) <= largestSmallMatrix && a.size() > a.length(-1) * a.length(-1);
}

Array solveMatrices(const Array& a, const Array& b)
{
    constexpr const char* singular = "singular to working precision";
    constexpr const char* remedy = "Check its rows for dependence, or use svd.";
    if (b.size() == 0)
        return b;
    if (isSmallBatch(a)) {
        const SmallSolutions solutions = solveSmall(a, b);
        refuseFlagged(solutions.singular, singular, remedy);
        return solutions.x;
    }
    const Factors factors(a);
    refuseFlagged(factors.hasLostPivot(), singular, remedy);
    const Workspace sides(b);
    sides.call("solve", [&](Routines& routines) {
        return routines.solveLu(sides.sizes, factors.space.values, bufferOf(factors.swaps), sides.values);
    });
    return sides.result();
}

Svd tallSvd(const Array& a, bool vectors)
{
    const Workspace space(a);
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

Eigenpairs hermitianPairs(const Array& a, bool vectors)
{
    const Workspace space(finiteMatrices(a, "eigh", Form::Square));
    const Array values = space.vectors(dtypeOf(partOf(space.sizes.type)), a.length(-1));
    space.call("eigh", [&](Routines& routines) {
        return routines.eigh(space.sizes, space.values, bufferOf(values), vectors);
    });
    return {values, space.result()};
}

} // namespace

Array solve(const Array& a, const Array& b)
{
    const DType type = inexactType({matrices(a, "solve", Form::Square), b});
    if (b.rank() == 0 || b.length(b.rank() == 1 ? 0 : -2) != a.length(-1))
        throw InputError(
            "shapes " + describe(a.shape()) + " and " + describe(b.shape()) + " do not match for solve",
            "The second needs as many rows as the first. For a batch of vectors, give b[..., None].");
    const Array sides = b.rank() == 1 ? expandDims(b, 1) : b;
    Shape shape = broadcastShape(batchWith(a, {}), batchWith(sides, {}));
    shape.insert(shape.end(), {a.length(-1), a.length(-1)});
    const Array left = broadcastTo(astype(a, type), shape);
    shape.back() = sides.length(-1);
    const Array x = solveMatrices(left, broadcastTo(astype(sides, type), shape));
    return b.rank() == 1 ? squeeze(x, AxisList{-1}) : x;
}

Array inv(const Array& a)
{
    const Array checked = matrices(a, "inv", Form::Square);
    return solve(checked, astype(eye(a.length(-1)), checked.dtype()));
}

Array det(const Array& a)
{
    const Array checked = matrices(a, "det", Form::Square);
    if (isSmallBatch(checked))
        return smallDeterminants(checked);
    const Factors factors(checked);
    const Array pivots = diagonal(factors.space.result());
    // Powers of two are taken out first, so that the product overflows only if its result does.
    const Array size = abs(pivots);
    const int widest = size.dtype() == DType::F32 ? 120 : 1000;
    const Array powers = where(isfinite(size), clip(round(log2(size)), -widest, widest), 0);
    const Array scaled = pivots * pow(2, -powers);
    const Array swapped = factors.swaps != arange(1, a.length(-1) + 1);
    const Array half = floor(sum(powers, -1) / 2);
    const Array product = prod(where(swapped, -scaled, scaled), -1);
    return where(product == 0, 0, product * pow(2, half) * pow(2, sum(powers, -1) - half));
}

Lu lu(const Array& a)
{
    const Factors factors(matrices(a, "lu", Form::Square));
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

Qr qr(const Array& a)
{
    const Workspace space(matrices(a, "qr", Form::Any));
    const std::int64_t k = std::min(a.length(-2), a.length(-1));
    const Buffer q = space.room(a.length(-2), k);
    space.call("qr", [&](Routines& routines) { return routines.qr(space.sizes, space.values, q); });
    return {space.read(q, a.length(-2), k), triu(sliceAlong(space.result(), -2, {.stop = k}))};
}

Array cholesky(const Array& a)
{
    const Workspace space(finiteMatrices(a, "cholesky", Form::Square));
    if (a.size() == 0)
        return space.result();
    const Array failed = space.vectors(DType::I32, 1);
    space.call("cholesky", [&](Routines& routines) {
        return routines.cholesky(space.sizes, space.values, bufferOf(failed));
    });
    refuseFlagged(failed, "not positive definite", "Check it with eigvalsh, or add to its diagonal.");
    return tril(space.result());
}

Svd svd(const Array& a, bool full)
{
    const Array checked = finiteMatrices(a, "svd", Form::Any);
    const bool tall = a.length(-2) >= a.length(-1);
    Svd result = tallSvd(tall ? checked : adjoint(checked), true);
    if (full)
        result.u = completed(result.u);
    return tall ? result : Svd{adjoint(result.vh), result.s, adjoint(result.u)};
}

Array svdvals(const Array& a)
{
    const Array checked = finiteMatrices(a, "svdvals", Form::Any);
    return tallSvd(a.length(-2) >= a.length(-1) ? checked : adjoint(checked), false).s;
}

Eigenpairs eigh(const Array& a)
{
    return hermitianPairs(a, true);
}

Array eigvalsh(const Array& a)
{
    return hermitianPairs(a, false).values;
}

} // namespace tessera::array
