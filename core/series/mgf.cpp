// For an n-simplex, mgf(w) is n! times the divided difference of exp at the nodes t[i] = w . v[i]:
//
//     mgf = sum_m h_m(t[0], ..., t[n]) n! / (n + m)!,   where sum_m h_m z^m = prod_i 1 / (1 - z t[i]).
//
// Where w is zero at the expansion point, h_m starts at degree m and the sum is finite. Elsewhere the
// nodes are shifted to end at 0 and halved until the sum converges quickly, and then doubled back
// by squaring the matrix of divided differences. Nothing is divided by a difference of nodes.

#include "core/series/mgf.h"

#include "core/series/functions.h"

#include <algorithm>
#include <cmath>

namespace tessera::series {
namespace {

using kernel::Op;
using kernel::Value;

constexpr double nearZero = 0.5;

class MomentGenerator {
public:
    MomentGenerator(SeriesAlgebra& algebra, Geometry& geometry, std::vector<Series> w)
        : algebra_(algebra), parts_(algebra.parts()), s_(algebra.numbers()), plain_(s_.scalars()),
          geometry_(geometry), n_(geometry.shape().vertices - 1), direction_(algebra.align(w)),
          depths_(n_ + 1)
    {
        std::vector<Estimate> point;
        for (Series& component : w) {
            point.push_back(algebra.constantTerm(component.parts));
            increments_.push_back(std::move(component.parts));
            if (!increments_.back().empty())
                increments_.back()[0] = {};
        }
        atZero_ = std::all_of(point.begin(), point.end(), [](const Estimate& x) { return x.is(0); });
        if (!atZero_)
            shift(point);
    }

    Series whole()
    {
        const Polynomial shifted = expand([&](int i, int j) { return geometry_.coordinate(i, j); }, false);
        return algebra_.multiply(algebra_.constant(s_.apply(Op::Exp, top_)),
                                 algebra_.make(shifted, direction_));
    }

    Series exponent()
    {
        std::vector<Estimate> centre(increments_.size());
        for (int j = 0; j < std::ssize(centre); ++j)
            centre[j] = atZero_ ? geometry_.centroid(j) : s_.add(geometry_.coordinate(0, j), centreOffset(j));
        return algebra_.make(algebra_.withConstant(dot(centre), top_), direction_);
    }

    Series centred()
    {
        std::vector<Estimate> offsets(increments_.size());
        for (int j = 0; j < std::ssize(offsets); ++j)
            offsets[j] = centreOffset(j);
        const auto fromCentre = [&](int i, int j) { return s_.subtract(geometry_.edge(i, j), offsets[j]); };
        return algebra_.make(expand(fromCentre, atZero_), direction_);
    }

private:
    // Finds the highest node at the expansion point, and how far each lies below it.
    void shift(const std::vector<Estimate>& point)
    {
        std::vector<Estimate> heights(n_ + 1); // above node 0
        Scalar largest = 0;
        for (int i = 1; i <= n_; ++i) {
            for (int j = 0; j < std::ssize(point); ++j)
                heights[i] = s_.multiplyAdd(point[j], geometry_.edge(i, j), heights[i]);
            largest = plain_.larger(largest, heights[i].value);
        }
        const Estimate highest = s_.make(largest);
        for (int i = 0; i <= n_; ++i)
            depths_[i] = s_.subtract(highest, heights[i]);
        top_ = highest;
        for (int j = 0; j < std::ssize(point); ++j)
            top_ = s_.multiplyAdd(point[j], geometry_.coordinate(0, j), top_);
    }

    // From vertex 0 to the centroid. Away from zero, to any point near the mean of X under the weight
    // exp(w . X), which gathers at the highest nodes.
    Estimate centreOffset(int axis)
    {
        if (atZero_) {
            Estimate sum = 0;
            for (int i = 1; i <= n_; ++i)
                sum = s_.add(sum, geometry_.edge(i, axis));
            return s_.multiply(sum, s_.divide(1, n_ + 1));
        }
        Scalar total = 0;
        Scalar moment = 0;
        for (int i = 0; i <= n_; ++i) {
            const Scalar weight = plain_.divide(1, plain_.add(1, depths_[i].value));
            total = plain_.add(total, weight);
            moment = plain_.multiplyAdd(weight, geometry_.edge(i, axis).value, moment);
        }
        return s_.make(plain_.divide(moment, total));
    }

    // (w - its constant term) . x
    Polynomial dot(const std::vector<Estimate>& x)
    {
        std::vector<Polynomial> factors(x.size());
        std::vector<SeriesAlgebra::Product> products;
        for (std::size_t j = 0; j < x.size(); ++j) {
            factors[j] = {parts_.scalar(x[j])};
            products.push_back({1, factors[j], increments_[j]});
        }
        return algebra_.sum(products);
    }

    // The mgf of the simplex with these coordinates, divided by exp(top_). `balanced` ones add up to zero.
    Polynomial expand(const std::function<Estimate(int vertex, int axis)>& coordinate, bool balanced)
    {
        std::vector<Polynomial> nodes;
        for (int i = 0; i <= n_; ++i) {
            std::vector<Estimate> x(increments_.size());
            for (int j = 0; j < std::ssize(x); ++j)
                x[j] = coordinate(i, j);
            nodes.push_back(dot(x));
        }
        if (atZero_ || n_ == 0)
            return faces(nodes, 0, n_, balanced).back();
        return scaleAndSquare(nodes);
    }

    // The mgf of the faces with nodes 0 to j, for each j from `first` on, by the sum above.
    // h_m(..., t[j]) = h_m(...) + t[j] h_{m-1}(..., t[j]), and parts of h_m below m - extra are negligible.
    std::vector<Polynomial> faces(std::span<const Polynomial> nodes, int extra, int first,
                                  bool balanced = false)
    {
        // h[m] is h_m times a power of two that follows n! / (n + m)!, lest it overflow.
        constexpr double rescale = 0x1p-16;
        const int terms = algebra_.order() + extra;
        std::vector<double> steps(terms + 1, 1);
        double owed = 1;
        for (int m = 1; m <= terms; ++m) {
            owed *= n_ + m;
            steps[m] = owed * rescale > 1 ? rescale : 1;
            owed *= steps[m];
        }

        std::vector<Polynomial> h(terms + 1);
        h[0] = algebra_.one();
        std::vector<Polynomial> results;
        for (int j = 0; j < std::ssize(nodes); ++j) {
            std::vector<SeriesAlgebra::Product> series{{1, algebra_.one(), h[0]}};
            Estimate weight = 1;
            for (int m = 1; m <= terms; ++m) {
                // h_1 is the sum of the nodes, and those of a segment are opposite.
                if (balanced && j == n_ && (m == 1 || (n_ == 1 && m % 2 == 1)))
                    h[m].clear();
                else
                    h[m] = algebra_.sum({{1, algebra_.one(), h[m]}, {steps[m], nodes[j], h[m - 1]}},
                                        m - extra, true);
                weight = s_.divide(weight, (j + m) * steps[m]);
                series.push_back({weight, algebra_.one(), h[m]});
            }
            if (j >= first)
                results.push_back(algebra_.sum(series, 0, true));
        }
        return results;
    }

    // F[i][j] is the mgf of the face with nodes i to j. As a loop's state, the F[i][j] with i < j lie end to
    // end.
    using Faces = std::map<std::pair<int, int>, Polynomial>;

    std::vector<Part> flatten(const Faces& f) const
    {
        std::vector<Part> flat;
        for (const auto& entry : f)
            for (int k = 0; k <= algebra_.order(); ++k)
                flat.push_back(partOf(entry.second, k));
        return flat;
    }

    Faces unflatten(const std::vector<Part>& flat) const
    {
        Faces f;
        auto next = flat.begin();
        for (int i = 0; i < n_; ++i)
            for (int j = i + 1; j <= n_; ++j, next += algebra_.order() + 1)
                f[{i, j}].assign(next, next + algebra_.order() + 1);
        return f;
    }

    // F[i][j](2 t) = 2^-(j-i) sum_l binomial(j - i, l - i) F[i][l](t) F[l][j](t)
    // The stretch of u halves as the scale doubles, which divides the part of degree k by 2^k.
    Polynomial doubled(const Faces& f, const std::vector<Polynomial>& vertices, int i, int j)
    {
        const Polynomial ends =
            algebra_.sum({{1, algebra_.one(), vertices[i]}, {1, algebra_.one(), vertices[j]}});
        std::vector<SeriesAlgebra::Product> products{{1, ends, f.at({i, j})}};
        double binomial = 1;
        for (int l = i + 1; l < j; ++l) {
            binomial = binomial * (j - l + 1) / (l - i);
            products.push_back({binomial, f.at({i, l}), f.at({l, j})});
        }
        Polynomial result = algebra_.sum(products);
        for (int k = 0; k < std::ssize(result); ++k)
            result[k] = parts_.scale(std::ldexp(1.0, i - j - k), result[k]);
        return result;
    }

    // The node scale * t(u / scale), without its constant term. Stretching u keeps the series in range
    // however often the nodes are halved, and a linear node is the same at every scale.
    Polynomial stretched(Polynomial increment, const Estimate& scale)
    {
        Estimate factor = 1;
        for (std::size_t k = 2; k < increment.size(); ++k) {
            factor = s_.divide(factor, scale);
            increment[k] = parts_.scale(factor, increment[k]);
        }
        return increment;
    }

    Polynomial scaleAndSquare(const std::vector<Polynomial>& increments)
    {
        Scalar deepest = 0;
        for (const Estimate& depth : depths_)
            deepest = plain_.larger(deepest, depth.value);
        const auto [halvings, smallest] = countHalvings(plain_, deepest);
        const Estimate scale = s_.make(smallest);
        std::vector<Polynomial> nodes;
        for (int i = 0; i <= n_; ++i)
            nodes.push_back(algebra_.withConstant(stretched(increments[i], scale),
                                                  s_.negate(s_.multiply(scale, depths_[i]))));
        Faces start;
        for (int i = 0; i < n_; ++i)
            for (int j = i;
                 Polynomial & face : faces(std::span(nodes).subspan(i), extraTerms(plain_.arithmetic()), 1))
                start[{i, ++j}] = std::move(face);

        Scalar carried = smallest;
        const auto square = [&](Value, const std::vector<Part>& state) {
            const Estimate currentScale = s_.make(carried);
            // The diagonal is computed afresh, since squaring would double its error each time.
            std::vector<Polynomial> vertices;
            for (int i = 0; i <= n_; ++i) {
                const Estimate height = s_.apply(Op::Exp, s_.negate(s_.multiply(currentScale, depths_[i])));
                vertices.push_back(exponential(algebra_, stretched(increments[i], currentScale), height));
            }
            carried = plain_.multiply(2, carried);
            const Faces f = unflatten(state);
            Faces next;
            for (const auto& entry : f)
                next[entry.first] = doubled(f, vertices, entry.first.first, entry.first.second);
            return flatten(next);
        };
        const Polynomial result =
            unflatten(parts_.iterate(halvings, flatten(start), carried, square)).at({0, n_});
        return algebra_.withConstant(result, algebra_.constantTerm(result));
    }

    SeriesAlgebra& algebra_;
    PartAlgebra& parts_;
    Estimates& s_;
    Scalars& plain_;
    Geometry& geometry_;
    int n_;
    Part direction_;
    std::vector<Polynomial> increments_; // w without its constant term
    bool atZero_ = true;
    Estimate top_ = 0;
    std::vector<Estimate> depths_;
};

} // namespace

// 0.5^15 / 15! < 2^-53
int extraTerms(Arithmetic arithmetic)
{
    return arithmetic.wide ? 25 : arithmetic.real == Type::F64 ? 14 : 8;
}

std::pair<Value, Scalar> countHalvings(Scalars& s, const Scalar& distance)
{
    constexpr int mostHalvings = 1100; // no finite distance needs more
    kernel::Builder& b = s.builder();
    const Value spread = s.value(distance);
    const auto state =
        b.loop(b.i32(mostHalvings), {b.i32(0), s.value(1)}, [&](Value, const std::vector<Value>& x) {
            const Value far = b.less(s.value(nearZero), b.mul(spread, x[1]));
            return kernel::Builder::Iteration{
                {b.add(x[0], b.convert(Type::I32, far)), b.select(far, b.mul(x[1], s.value(0.5)), x[1])},
                far};
        });
    return {state[0], Scalars::varying(state[1])};
}

Series mgf(SeriesAlgebra& algebra, Geometry& geometry, std::vector<Series> w)
{
    return MomentGenerator(algebra, geometry, std::move(w)).whole();
}

Series mgfExponent(SeriesAlgebra& algebra, Geometry& geometry, std::vector<Series> w)
{
    return MomentGenerator(algebra, geometry, std::move(w)).exponent();
}

Series mgfCentred(SeriesAlgebra& algebra, Geometry& geometry, std::vector<Series> w)
{
    return MomentGenerator(algebra, geometry, std::move(w)).centred();
}

} // namespace tessera::series
