#include "core/array/small_matrices.h"

#include "core/array/emitter.h"
#include "core/array/fusion.h"

namespace tessera::array {
namespace {

using Rows = std::vector<Elements>;

Element sizeOf(Element x)
{
    return x.imag ? magnitude(x.realPart()) + magnitude(x.imagPart()) : magnitude(x);
}

// Gaussian elimination with partial pivoting, unrolled, on rows that may be longer than their number.
// L and U replace the square part. Returns the sign of the permutation.
Element eliminate(Rows& rows)
{
    Element sign = rows[0][0].like(1);
    for (std::size_t k = 0; k < rows.size(); ++k) {
        for (std::size_t r = k + 1; r < rows.size(); ++r) {
            const Element better = sizeOf(rows[k][k]) < sizeOf(rows[r][k]);
            sign = select(better, -sign, sign);
            for (std::size_t c = 0; c < rows[k].size(); ++c)
                rows[r][c] = select(better, std::exchange(rows[k][c], select(better, rows[r][c], rows[k][c])),
                                    rows[r][c]);
        }
        for (std::size_t r = k + 1; r < rows.size(); ++r) {
            rows[r][k] = select(rows[r][k] == 0, rows[r][k], rows[r][k] / rows[k][k]);
            for (std::size_t c = k + 1; c < rows[k].size(); ++c)
                rows[r][c] = rows[r][c] - rows[r][k] * rows[k][c];
        }
    }
    return sign;
}

Rows readMatrix(Emitter& emitter, const Array& a, Elements axes)
{
    const std::int64_t n = a.length(-1);
    axes.resize(a.rank());
    Rows rows(n);
    for (std::int64_t r = 0; r < n; ++r)
        for (std::int64_t c = 0; c < n; ++c) {
            axes[a.rank() - 2] = emitter.literal(r);
            axes[a.rank() - 1] = emitter.literal(c);
            rows[r].push_back(emitter.read(a, {.axes = axes}));
        }
    return rows;
}

Element hasLostPivot(const Rows& factors, DType type)
{
    Element lost = factors[0][0] == 0;
    for (std::size_t k = 1; k < factors.size(); ++k) {
        Element terms = sizeOf(factors[k][0]) * sizeOf(factors[0][k]);
        for (std::size_t j = 1; j < k; ++j)
            terms = terms + sizeOf(factors[k][j]) * sizeOf(factors[j][k]);
        lost = lost | (sizeOf(factors[k][k]) <= terms * singularRatio(type, std::ssize(factors)));
    }
    return lost;
}

// Each entry is read in a place of its own, so a long expression would be written out as often.
const Array& cheapToRead(const Array& a)
{
    constexpr std::int64_t heaviest = 3000;
    return a.node().weight * a.length(-1) * a.length(-1) > heaviest ? a.evaluate() : a;
}

} // namespace

double singularRatio(DType type, std::int64_t order)
{
    return 16 * std::sqrt(static_cast<double>(order)) * (partOf(type) == Type::F32 ? 0x1p-24 : 0x1p-53);
}

Array smallDeterminants(const Array& a)
{
    const auto determinant = [](Site& site) {
        Rows rows = readMatrix(site.emitter, site.operand(0), site.axes());
        Element product = eliminate(rows);
        for (std::size_t k = 0; k < rows.size(); ++k)
            product = product * rows[k][k];
        return product + 0.0; // never -0
    };
    const int n = static_cast<int>(a.length(-1));
    return gathered(a.dtype(), {a.shape().begin(), a.shape().end() - 2}, {{cheapToRead(a), 1.0 * n * n}},
                    {2 * n * n * n, 2.0 * n * n * n}, {determinant});
}

// An item solves for one column of one B.
SmallSolutions solveSmall(const Array& a, const Array& b)
{
    const std::int64_t n = a.length(-1);
    const std::shared_ptr<Engine> engine = engineOf({a, b});
    Shape items = b.shape();
    items.erase(items.end() - 2);
    const Buffer solutions = engine->allocate(b.dtype(), b.shape());
    const Buffer flags = engine->allocate(DType::Bool, items);
    const double cost = prepareToRead({cheapToRead(a), cheapToRead(b)}) + 2.0 * static_cast<double>(n);

    Emitter emitter;
    const Position at = emitter.layOut(items, true);
    Elements axes = emitter.axesOf(at, items);
    Rows rows = readMatrix(emitter, a, axes);
    axes.push_back(axes.back());
    const auto inRow = [&](std::int64_t r) {
        axes[b.rank() - 2] = emitter.literal(r);
        return Position{.axes = axes};
    };
    for (std::int64_t r = 0; r < n; ++r)
        rows[r].push_back(emitter.read(b, inRow(r)));
    eliminate(rows);
    const kernel::BufferId output = emitter.output(solutions, b.dtype());
    for (std::int64_t r = n; r-- > 0;) {
        for (std::int64_t c = r + 1; c < n; ++c)
            rows[r][n] = rows[r][n] - rows[r][c] * rows[c][n];
        rows[r][n] = rows[r][n] / rows[r][r];
        emitter.write(output, emitter.flatOf(inRow(r), b.shape()), rows[r][n]);
    }
    emitter.write(emitter.output(flags, DType::Bool), *at.flat, hasLostPivot(rows, a.dtype()));
    std::move(emitter).launch(*engine, elementCount(items), cost * static_cast<double>(n * n));
    return {storedOn(engine, b.dtype(), b.shape(), {solutions}),
            storedOn(engine, DType::Bool, items, {flags})};
}

} // namespace tessera::array
