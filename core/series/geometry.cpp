#include "core/series/geometry.h"

#include <cmath>

namespace tessera::series {
namespace {

using kernel::Op;
using kernel::Value;

// A work item's matrix. A small one is held in values and its loops are unrolled; a large one lies in
// scratch.
class LocalMatrix {
public:
    LocalMatrix(kernel::Builder& b, int rows, int columns) : b_(b), columns_(columns)
    {
        constexpr int longestUnrolled = 300;
        if (rows * rows * columns <= longestUnrolled)
            values_.resize(static_cast<std::size_t>(rows) * columns);
        else
            offset_ = b.allocateScratch(rows * columns);
    }

    Value get(Value i, Value j)
    {
        return values_.empty() ? b_.loadScratch(index(i, j), offset_) : entry(i, j);
    }

    void set(Value i, Value j, Value x)
    {
        if (values_.empty())
            b_.storeScratch(index(i, j), offset_, x);
        else
            entry(i, j) = x;
    }

    // state = body(k, state) for k from `begin` to `end`.
    Value fold(Value begin, int end, Value state, const std::function<Value(Value, Value)>& body)
    {
        if (values_.empty())
            return b_.loop(b_.sub(b_.i32(end), begin), {state},
                           [&](Value k, const std::vector<Value>& carried) {
                               return kernel::Builder::Iteration{{body(b_.add(begin, k), carried[0])}};
                           })[0];
        for (auto k = static_cast<int>(*b_.constantOf(begin)); k < end; ++k)
            state = body(b_.i32(k), state);
        return state;
    }

    void forEach(Value begin, int end, const std::function<void(Value)>& body)
    {
        fold(begin, end, b_.i32(0), [&](Value k, Value unused) {
            body(k);
            return unused;
        });
    }

private:
    Value index(Value i, Value j) { return b_.add(b_.mul(i, b_.i32(columns_)), j); }
    Value& entry(Value i, Value j) { return values_[static_cast<std::size_t>(*b_.constantOf(index(i, j)))]; }

    kernel::Builder& b_;
    int columns_;
    std::vector<Value> values_;
    std::int64_t offset_ = 0;
};

// -x / y, or 0 where y is 0: a column without a pivot needs no elimination.
Value multiplier(Scalars& s, Value x, Value y)
{
    kernel::Builder& b = s.builder();
    return b.select(b.apply(Op::Equal, y, s.value(0)), s.value(0), b.div(b.apply(Op::Neg, x), y));
}

// Gaussian elimination. Each simplex picks its own pivots, so rows are exchanged by selection.
Value eliminate(Scalars& s, LocalMatrix& a, int n)
{
    kernel::Builder& b = s.builder();
    return a.fold(b.i32(0), n, s.value(1), [&](Value k, Value product) {
        const Value next = b.add(k, b.i32(1));
        product = a.fold(next, n, product, [&](Value i, Value signedProduct) {
            const Value larger = b.less(b.apply(Op::Abs, a.get(k, k)), b.apply(Op::Abs, a.get(i, k)));
            a.forEach(k, n, [&](Value j) {
                const Value upper = a.get(k, j);
                const Value lower = a.get(i, j);
                a.set(k, j, b.select(larger, lower, upper));
                a.set(i, j, b.select(larger, upper, lower));
            });
            return b.select(larger, b.apply(Op::Neg, signedProduct), signedProduct);
        });
        const Value pivot = a.get(k, k);
        a.forEach(next, n, [&](Value i) {
            const Value factor = multiplier(s, a.get(i, k), pivot);
            a.forEach(next, n, [&](Value j) { a.set(i, j, b.fma(factor, a.get(k, j), a.get(i, j))); });
        });
        return b.mul(product, pivot);
    });
}

// The product of the diagonal of R in a = R' Q, by modified Gram-Schmidt, whose R is as good as
// Householder's.
Value orthogonalize(Scalars& s, LocalMatrix& a, int rows, int columns)
{
    kernel::Builder& b = s.builder();
    const auto dot = [&](Value i, Value k) {
        return a.fold(b.i32(0), columns, s.value(0),
                      [&](Value j, Value sum) { return b.fma(a.get(i, j), a.get(k, j), sum); });
    };
    return a.fold(b.i32(0), rows, s.value(1), [&](Value k, Value product) {
        const Value square = dot(k, k);
        a.forEach(b.add(k, b.i32(1)), rows, [&](Value i) {
            const Value factor = multiplier(s, dot(i, k), square);
            a.forEach(b.i32(0), columns,
                      [&](Value j) { a.set(i, j, b.fma(factor, a.get(k, j), a.get(i, j))); });
        });
        return b.mul(product, b.apply(Op::Sqrt, square));
    });
}

// The volume that some vectors span is at most the product of their lengths (Hadamard). So if each moves by a
// share of its length, the volume moves by the sum of those shares of that product.
class SpanError {
public:
    SpanError(Scalars& s, int vectors) : s_(s), roundings_(1 + std::sqrt(vectors)) {}

    void addVector(const Scalar& squaredLength, const Scalar& ownError)
    {
        const Arithmetic arithmetic = s_.arithmetic();
        const Scalar length = s_.apply(Op::Sqrt, s_.add(squaredLength, arithmetic.underflow()));
        const Scalar moved = s_.multiplyAdd(roundings_, length, ownError);
        const Scalar longest = s_.multiplyAdd(arithmetic.unit(), ownError, length);
        const Scalar fromThis = s_.multiplyAdd(product_, moved, arithmetic.underflow());
        error_ = s_.multiplyAdd(error_, longest, fromThis);
        product_ = s_.multiply(product_, longest);
    }

    const Scalar& error() const { return error_; }

private:
    Scalars& s_;
    double roundings_; // by which the method moves each vector
    Scalar product_ = 1;
    Scalar error_ = 0;
};

Estimate byMinors(Estimates& s, std::span<const Estimate> a, int n)
{
    const auto minor = [&](int row, int i, int j) {
        const Estimate falling = s.multiply(a[row * n + j], a[(row + 1) * n + i]);
        return s.multiplyAdd(a[row * n + i], a[(row + 1) * n + j], s.negate(falling));
    };
    if (n <= 2)
        return n == 1 ? a[0] : minor(0, 0, 1);
    Estimate sum = 0;
    for (int j = 0; j < n; ++j)
        sum = s.multiplyAdd(a[j], minor(1, (j + 1) % n, (j + 2) % n), sum);
    return sum;
}

constexpr int mostRowsByMinors = 3;

} // namespace

Estimate inputOf(Estimates& numbers, kernel::BufferId buffer, int column)
{
    kernel::Builder& b = numbers.scalars().builder();
    const bool rounded = numbers.scalars().real() == Type::F32;
    return numbers.make(Scalars::varying(b.loadRow(buffer, b.i32(column))), rounded ? 1 : 0);
}

Geometry::Geometry(Estimates& numbers, SimplexShape shape, std::vector<Estimate> coordinates,
                   std::vector<Estimate> edges, std::vector<Estimate> centroid)
    : numbers_(numbers), shape_(shape), coordinates_(std::move(coordinates)), edges_(std::move(edges)),
      centroid_(std::move(centroid))
{
}

Estimate Geometry::edge(int vertex, int axis)
{
    if (vertex == 0)
        return 0;
    if (!edges_.empty())
        return edges_[(vertex - 1) * shape_.dimension + axis];
    const Estimate end = coordinate(vertex, axis);
    // As a number of its own: a sum of edges must not be taken apart into far larger coordinates.
    const Estimate difference = numbers_.subtract(end, coordinate(0, axis));
    return numbers_.make(difference.value, difference.relative, difference.absolute);
}

Estimate Geometry::volume()
{
    const int n = shape_.vertices - 1;
    Estimate factorial = 1;
    for (int k = 2; k <= n; ++k)
        factorial = numbers_.multiply(factorial, k);
    return n == 0 ? 1 : numbers_.divide(numbers_.apply(Op::Abs, content()), factorial);
}

// The volume of the parallelepiped on the edges, perhaps with a sign.
Estimate Geometry::content()
{
    const int n = shape_.vertices - 1;
    const int d = shape_.dimension;
    if (n == d && n <= mostRowsByMinors) {
        std::vector<Estimate> entries(static_cast<std::size_t>(n) * n);
        for (int k = 0; k < n * n; ++k)
            entries[k] = edge(1 + k / n, k % n);
        return byMinors(numbers_, entries, n);
    }
    Scalars& s = numbers_.scalars();
    kernel::Builder& b = s.builder();
    LocalMatrix edges(b, n, d);
    std::vector<Scalar> errors(n); // beyond the one rounding that SpanError allows each entry
    for (int i = 0; i < n; ++i)
        for (int j = 0; j < d; ++j) {
            Estimate entry = numbers_.inKernel(edge(i + 1, j));
            edges.set(b.i32(i), b.i32(j), s.value(entry.value));
            entry.relative = std::max(0.0, entry.relative - 1);
            Scalar& error = errors[n == d ? j : i];
            error = s.add(error, numbers_.error(entry));
        }

    // Elimination errs by columns, and Gram-Schmidt by rows.
    SpanError span(s, n);
    for (int k = 0; k < n; ++k) {
        const Value squares = edges.fold(b.i32(0), d, s.value(0), [&](Value j, Value sum) {
            const Value entry = n == d ? edges.get(j, b.i32(k)) : edges.get(b.i32(k), j);
            return b.fma(entry, entry, sum);
        });
        span.addVector(Scalars::varying(squares), errors[k]);
    }
    const Value product = n == d ? eliminate(s, edges, n) : orthogonalize(s, edges, n, d);
    return numbers_.make(Scalars::varying(product), 0, span.error());
}

Estimate determinant(Estimates& numbers, std::span<const Estimate> entries, int n)
{
    if (n <= mostRowsByMinors)
        return byMinors(numbers, entries, n);
    Scalars& s = numbers.scalars();
    kernel::Builder& b = s.builder();
    LocalMatrix matrix(b, n, n);
    SpanError span(s, n);
    for (int j = 0; j < n; ++j) {
        Scalar squares = 0;
        Scalar error = 0;
        for (int i = 0; i < n; ++i) {
            const Estimate entry = numbers.inKernel(entries[i * n + j]);
            matrix.set(b.i32(i), b.i32(j), s.value(entry.value));
            squares = s.multiplyAdd(entry.value, entry.value, squares);
            error = s.add(error, numbers.error(entry));
        }
        span.addVector(squares, error);
    }
    return numbers.make(Scalars::varying(eliminate(s, matrix, n)), 0, span.error());
}

} // namespace tessera::series
