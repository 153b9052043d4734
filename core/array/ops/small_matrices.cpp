#include "core/array/ops/small_matrices.h"

#include "core/array/ops/exact_arithmetic.h"
#include "core/array/ops/matrix_workspace.h"
#include "core/array/ops/refined_solutions.h"
#include "core/array/runtime/fusion.h"
#include "core/array/runtime/outline.h"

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

Rows readMatrix(Emitter& emitter, const Array& a, Elements axes, DType type)
{
    const std::int64_t n = a.length(-1);
    axes.resize(a.rank());
    Rows rows(n);
    for (std::int64_t r = 0; r < n; ++r)
        for (std::int64_t c = 0; c < n; ++c) {
            axes[a.rank() - 2] = emitter.literal(r);
            axes[a.rank() - 1] = emitter.literal(c);
            rows[r].push_back(cast(emitter.read(a, {.axes = axes}), type));
        }
    return rows;
}

Element hasLostPivot(const Rows& factors, DType type)
{
    Element lost = factors[0][0] == 0;
    for (std::size_t k = 1; k < factors.size(); ++k) {
        Element terms = sizeOf(factors[k][0]) * sizeOf(factors[0][k]);
        for (std::size_t j = 1; j < k; ++j)
            terms = multiplyAdd(sizeOf(factors[k][j]), sizeOf(factors[j][k]), terms);
        lost = lost | (sizeOf(factors[k][k]) <= terms * singularRatio(type, std::ssize(factors)));
    }
    return lost;
}

double smallestNormal(Element x)
{
    return partOf(x.dtype()) == Type::F32 ? 0x1p-126 : 0x1p-1022;
}

// The largest share that each unknown has of its column's largest, and what 1 amounts to in those
// units, by which an underflow in x or b is measured. NaN and infinity make the second NaN.
std::pair<Elements, Element> sharesOfUnknowns(const Rows& rows)
{
    const std::size_t n = rows.size();
    const Element zero = rows[0][0].realPart().like(0);
    const auto larger = [](Element x, Element y) { return select(x < y, y, x); };
    Elements shares(n, zero.like(leastShareOfAnUnknown));
    Element underflow = zero;
    for (std::size_t column = n; column < rows[0].size(); ++column) {
        Element largest = zero;
        for (const Elements& row : rows)
            largest = larger(largest, sizeOf(row[column]));
        const Element unit = select(largest == 0, zero, 1 / largest);
        for (std::size_t r = 0; r < n; ++r)
            shares[r] = larger(shares[r], sizeOf(rows[r][column]) * unit);
        // A NaN anywhere reaches the first unknown, which is found last.
        underflow = multiplyAdd(sizeOf(rows[0][column]) + largest, zero, underflow + unit);
    }
    return {shares, underflow};
}

// For L and U, followed by the columns of X. Elimination solves (A + E) x = b with |E| at most 4 n roundings
// of |L| |U|, so x is off by at most that share of |U^-1| |L^-1| |L| |U| |x|. Substitution in which every
// term adds to the size bounds that in turn.
Element isShownAccurate(const Rows& rows)
{
    const std::size_t n = rows.size();
    const auto size = [&](std::size_t r, std::size_t c) { return sizeOf(rows[r][c]); };
    auto [shares, underflow] = sharesOfUnknowns(rows);
    Elements afterU(n, underflow.like(0));
    for (std::size_t r = 0; r < n; ++r) {
        for (std::size_t c = r; c < n; ++c)
            afterU[r] = multiplyAdd(size(r, c), shares[c], afterU[r]);
        underflow = underflow + afterU[r] + shares[r]; // for a multiplier, and for an entry of U
    }
    Elements bounds;
    for (std::size_t r = 0; r < n; ++r) {
        Element bound = multiplyAdd(underflow, underflow.like(smallestNormal(underflow)), afterU[r]);
        for (std::size_t c = 0; c < r; ++c)
            bound = multiplyAdd(size(r, c), afterU[c] + bounds[c], bound);
        bounds.push_back(bound);
    }
    const DType type = underflow.dtype();
    const double allowed = solutionTolerance(type) / (4 * static_cast<double>(n) * roundingUnitOf(type));
    Element shown = constant(*underflow.builder, DType::Bool, 1);
    for (std::size_t r = n; r-- > 0;) {
        for (std::size_t c = r + 1; c < n; ++c)
            bounds[r] = multiplyAdd(size(r, c), bounds[c], bounds[r]);
        bounds[r] = bounds[r] / magnitude(rows[r][r]);
        shown = shown & (bounds[r] < allowed);
    }
    return shown;
}

// Each entry is read in a place of its own, so a long expression would be written out as often.
Array cheapToRead(const Array& a)
{
    constexpr std::int64_t heaviest = 3000;
    return a.node().weight * a.length(-1) * a.length(-1) > heaviest ? a.evaluate() : a;
}

} // namespace

bool isSmallBatch(const Array& a)
{
    constexpr std::int64_t largestOrder = 8;
    return a.length(-1) <= largestOrder && a.size() > a.length(-1) * a.length(-1);
}

double widestModerateEntry(DType type)
{
    return partOf(type) == Type::F32 ? 0x1p40 : 0x1p330;
}

Eliminated smallDeterminants(const Array& a)
{
    const auto n = static_cast<double>(a.length(-1));
    const std::shared_ptr<Engine> engine = engineOf(a);
    const Shape items = batchWith(a, {});
    const Buffer determinants = engine->allocate(a.dtype(), items);
    const Buffer flags = engine->allocate(DType::Bool, items);
    const double cost = prepareToRead({cheapToRead(a)}) + 2 * n;

    const auto write = [&](Emitter& emitter) {
        const Position at = emitter.layOut(items, true);
        Rows rows = readMatrix(emitter, a, emitter.axesOf(at, items), a.dtype());
        Element largest = rows[0][0].realPart().like(1);
        Element smallest = largest; // but for zeros
        for (const Elements& row : rows)
            for (const Element entry : row) {
                const Element size = sizeOf(entry);
                largest = select(largest < size, size, largest);
                smallest = select((size < smallest) & (size > 0), size, smallest);
            }
        const double widest = widestModerateEntry(a.dtype());
        Element doubtful = (largest > widest) | (smallest < 1 / widest);
        Element product = eliminate(rows);
        for (std::size_t k = 0; k < rows.size(); ++k) {
            const Element exactlyZero = (product == 0) | (rows[k][k] == 0);
            product = product * rows[k][k];
            doubtful = doubtful | ((sizeOf(product) < smallestNormal(product)) & ~exactlyZero);
        }
        doubtful = doubtful | ~(sizeOf(product) < INFINITY);
        emitter.write(emitter.output(a.dtype()), *at.flat, product + 0.0); // never -0
        emitter.write(emitter.output(DType::Bool), *at.flat, doubtful);
        return elementCount(items);
    };
    launchKernel(*engine, {a}, {determinants, flags}, std::tuple(), cost * n * n, write);
    return {storedOn(engine, a.dtype(), items, {determinants}),
            storedOn(engine, DType::Bool, items, {flags})};
}

// An item solves for the whole of one B or, if that is wider than A, for one column.
Eliminated solveSmall(const Array& a, const Array& b, DType computed)
{
    const std::int64_t n = a.length(-1);
    const std::shared_ptr<Engine> engine = engineOf({a, b});
    const std::int64_t width = b.length(-1) <= n ? b.length(-1) : 1;
    const Shape items = batchWith(b, {b.length(-1) / width});
    const Buffer solutions = engine->allocate(b.dtype(), b.shape());
    const Buffer flags = engine->allocate(DType::Bool, items);
    const double cost =
        prepareToRead({cheapToRead(a), cheapToRead(b)}) + 2.0 * static_cast<double>(n + width);

    const auto write = [&](Emitter& emitter) {
        const Position at = emitter.layOut(items, true);
        const Elements ofItem = emitter.axesOf(at, items);
        Rows rows = readMatrix(emitter, a, ofItem, computed);
        const auto inB = [&](std::int64_t r, std::int64_t column) {
            Elements axes = ofItem;
            axes.back() = emitter.literal(r);
            axes.push_back(width == 1 ? ofItem.back() : emitter.literal(column));
            return Position{.axes = axes};
        };
        for (std::int64_t r = 0; r < n; ++r)
            for (std::int64_t column = 0; column < width; ++column)
                rows[r].push_back(cast(emitter.read(b, inB(r, column)), computed));
        eliminate(rows);
        const kernel::BufferId output = emitter.output(b.dtype());
        for (std::int64_t r = n; r-- > 0;)
            for (std::int64_t column = 0; column < width; ++column) {
                Element& x = rows[r][n + column];
                for (std::int64_t c = r + 1; c < n; ++c)
                    x = x - rows[r][c] * rows[c][n + column];
                x = x / rows[r][r];
                emitter.write(output, emitter.flatOf(inB(r, column), b.shape()), cast(x, b.dtype()));
            }
        Element doubtful = ~isShownAccurate(rows);
        if (partOf(a.dtype()) == Type::F32) // in f64, the bound shows a lost pivot too
            doubtful = doubtful | hasLostPivot(rows, a.dtype());
        emitter.write(emitter.output(DType::Bool), *at.flat, doubtful);
        return elementCount(items);
    };
    launchKernel(*engine, {a, b}, {solutions, flags}, computed, cost * static_cast<double>(n * n), write);
    return {storedOn(engine, b.dtype(), b.shape(), {solutions}),
            storedOn(engine, DType::Bool, items, {flags})};
}

} // namespace tessera::array
