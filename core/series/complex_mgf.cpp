// The sum and the squaring of mgf.cpp, on pairs of series.

#include "core/series/complex_mgf.h"

#include "core/series/mgf.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tessera::series {
namespace {

using kernel::Op;

class ComplexMoments {
public:
    using Complex = std::array<Polynomial, 2>;

    ComplexMoments(SeriesAlgebra& algebra, const std::vector<Series>& nodes)
        : algebra_(algebra), parts_(algebra.parts()), s_(algebra.numbers()), plain_(s_.scalars()),
          n_(static_cast<int>(nodes.size()) / 2 - 1), one_{algebra.one(), {}}
    {
        for (std::size_t k = 0; k < nodes.size(); k += 2)
            nodes_.push_back({algebra.spread(nodes[k]), algebra.spread(nodes[k + 1])});
    }

    Complex whole()
    {
        const auto isAtZero = [](const Complex& t) { return !partOf(t[0], 0) && !partOf(t[1], 0); };
        if (std::ranges::all_of(nodes_, isAtZero))
            return faces(0, 0).back();

        // The shift takes the highest real part to 0, and the first imaginary one.
        std::array centre{valueOf(0, 0).value, valueOf(0, 1).value};
        for (int i = 1; i <= n_; ++i)
            centre[0] = plain_.larger(centre[0], valueOf(i, 0).value);
        const std::array shift{s_.make(centre[0]), s_.make(centre[1])};
        Scalar furthest = 0;
        for (int i = 0; i <= n_; ++i) {
            for (const int part : {0, 1})
                nodes_[i][part] =
                    algebra_.withConstant(nodes_[i][part], s_.subtract(valueOf(i, part), shift[part]));
            furthest = plain_.larger(
                furthest, plain_.add(plain_.abs(valueOf(i, 0).value), plain_.abs(valueOf(i, 1).value)));
        }
        const Estimate size = s_.apply(Op::Exp, shift[0]);
        const Complex factor{Polynomial{parts_.scalar(s_.multiply(size, s_.apply(Op::Cos, shift[1])))},
                             Polynomial{parts_.scalar(s_.multiply(size, s_.apply(Op::Sin, shift[1])))}};
        return sum({{1, factor, scaleAndSquare(furthest)}});
    }

private:
    struct Product {
        Estimate weight;
        const Complex& a;
        const Complex& b;
    };

    Estimate valueOf(int node, int part) { return algebra_.constantTerm(nodes_[node][part]); }

    Complex sum(const std::vector<Product>& products, int lowest = 0)
    {
        std::vector<SeriesAlgebra::Product> real;
        std::vector<SeriesAlgebra::Product> imaginary;
        for (const auto& [weight, a, b] : products) {
            real.push_back({weight, a[0], b[0]});
            real.push_back({s_.negate(weight), a[1], b[1]});
            imaginary.push_back({weight, a[0], b[1]});
            imaginary.push_back({weight, a[1], b[0]});
        }
        return {algebra_.sum(real, lowest, true), algebra_.sum(imaginary, lowest, true)};
    }

    // The mgf of the faces with nodes from `first` to each later one.
    std::vector<Complex> faces(int first, int extra)
    {
        std::vector<Complex> h(algebra_.order() + extra + 1);
        h[0] = one_;
        std::vector<Complex> results;
        for (int j = first; j <= n_; ++j) {
            std::vector<Product> terms{{1, one_, one_}};
            Estimate weight = 1;
            for (int m = 1; m < std::ssize(h); ++m) {
                h[m] = sum({{1, one_, h[m]}, {1, nodes_[j], h[m - 1]}}, m - extra);
                weight = s_.divide(weight, j - first + m);
                terms.push_back({weight, one_, h[m]});
            }
            results.push_back(sum(terms));
        }
        return results;
    }

    // As a loop's state, the faces from i to j lie end to end.
    void append(std::vector<Part>& state, const Complex& face)
    {
        for (const Polynomial& half : face)
            for (int k = 0; k <= algebra_.order(); ++k)
                state.push_back(partOf(half, k) ? parts_.tightened(half[k]) : parts_.zeros(k));
    }

    Complex faceOf(const std::vector<Part>& state, int i, int j) const
    {
        const std::ptrdiff_t size = algebra_.order() + 1;
        const auto first = state.begin() + 2 * size * (i * (2 * n_ + 1 - i) / 2 + j);
        return {Polynomial(first, first + size), Polynomial(first + size, first + 2 * size)};
    }

    Complex scaleAndSquare(const Scalar& furthest)
    {
        const auto [halvings, smallest] = countHalvings(plain_, furthest);
        const Complex scale{Polynomial{parts_.scalar(s_.make(smallest))}, {}};
        for (Complex& node : nodes_)
            node = sum({{1, scale, node}});
        std::vector<Part> start;
        for (int i = 0; i <= n_; ++i)
            for (const Complex& face : faces(i, extraTerms(plain_.arithmetic())))
                append(start, face);

        const auto square = [&](kernel::Value, const std::vector<Part>& state) {
            std::vector<Part> next;
            for (int i = 0; i <= n_; ++i)
                for (int j = i; j <= n_; ++j)
                    append(next, doubled(state, i, j));
            return next;
        };
        Scalar unused = 0;
        return faceOf(parts_.iterate(halvings, start, unused, square), 0, n_);
    }

    Complex doubled(const std::vector<Part>& state, int i, int j)
    {
        std::vector<std::pair<Complex, Complex>> factors;
        for (int l = i; l <= j; ++l)
            factors.emplace_back(faceOf(state, i, l), faceOf(state, l, j));
        std::vector<Product> products;
        double weight = std::ldexp(1.0, i - j);
        for (int l = i; l <= j; ++l) {
            products.push_back({weight, factors[l - i].first, factors[l - i].second});
            weight = weight * (j - l) / (l - i + 1);
        }
        return sum(products);
    }

    SeriesAlgebra& algebra_;
    PartAlgebra& parts_;
    Estimates& s_;
    Scalars& plain_;
    int n_;
    Complex one_;
    std::vector<Complex> nodes_;
};

} // namespace

std::vector<Series> complexMgf(SeriesAlgebra& algebra, const std::vector<Series>& nodes)
{
    std::vector<Series> parts;
    for (const Polynomial& half : ComplexMoments(algebra, nodes).whole())
        parts.push_back(algebra.make(algebra.withConstant(half, algebra.constantTerm(half)), {}));
    return parts;
}

} // namespace tessera::series
