#include "core/taylor/geometry.h"

namespace tessera::taylor {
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

} // namespace

Geometry::Geometry(Scalars& scalars, SimplexShape shape)
    : scalars_(scalars), shape_(shape),
      vertices_(scalars.builder().input("vertices", scalars.real(), static_cast<int>(shape.coordinates())))
{
}

Scalar Geometry::coordinate(int vertex, int axis)
{
    kernel::Builder& b = scalars_.builder();
    return Scalars::varying(b.loadRow(vertices_, b.i32(vertex * shape_.dimension + axis)));
}

Scalar Geometry::edge(int vertex, int axis)
{
    return scalars_.subtract(coordinate(vertex, axis), coordinate(0, axis));
}

Scalar Geometry::centroid(int axis)
{
    Scalar sum = 0;
    for (int i = 0; i < shape_.vertices; ++i)
        sum = scalars_.add(sum, coordinate(i, axis));
    return scalars_.divide(sum, shape_.vertices);
}

Scalar Geometry::volume()
{
    const int n = shape_.vertices - 1;
    const int d = shape_.dimension;
    if (n == 0)
        return 1;
    kernel::Builder& b = scalars_.builder();
    LocalMatrix edges(b, n, d);
    edges.forEach(b.i32(0), n, [&](Value i) {
        edges.forEach(b.i32(0), d, [&](Value j) {
            const Value column = b.add(b.mul(b.add(i, b.i32(1)), b.i32(d)), j);
            edges.set(i, j, b.sub(b.loadRow(vertices_, column), b.loadRow(vertices_, j)));
        });
    });
    const Value content =
        n == d ? b.apply(Op::Abs, eliminate(scalars_, edges, n)) : orthogonalize(scalars_, edges, n, d);
    double factorial = 1;
    for (int k = 2; k <= n; ++k)
        factorial *= k;
    return scalars_.divide(Scalars::varying(content), factorial);
}

Scalar determinant(Scalars& scalars, std::span<const Scalar> entries, int n)
{
    kernel::Builder& b = scalars.builder();
    LocalMatrix matrix(b, n, n);
    for (int k = 0; k < n * n; ++k)
        matrix.set(b.i32(k / n), b.i32(k % n), scalars.value(entries[k]));
    return Scalars::varying(eliminate(scalars, matrix, n));
}

} // namespace tessera::taylor
