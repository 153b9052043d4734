// For n + 1 nodes, the mgf is n! times the divided difference of exp. That is a quotient of differences where
// the nodes lie apart, and a quickly converging sum where they lie together.

#include "core/series/exact/ball_series.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tessera::series::exact {
namespace {

class DividedDifferences {
public:
    DividedDifferences(const BallAlgebra& algebra, std::vector<BallSeries> nodes)
        : algebra_(algebra), nodes_(std::move(nodes))
    {
        std::ranges::stable_sort(nodes_, [](const BallSeries& a, const BallSeries& b) {
            return arf_cmp(arb_midref(arb_srcptr(constantTerm(a))), arb_midref(arb_srcptr(constantTerm(b)))) <
                   0;
        });
    }

    const BallSeries& over(int first, int last)
    {
        if (const auto found = known_.find({first, last}); found != known_.end())
            return found->second;
        return known_[{first, last}] = compute(first, last);
    }

private:
    BallSeries compute(int first, int last)
    {
        if (first == last)
            return algebra_.function(kernel::Op::Exp, nodes_[first]);
        const BallSeries gap = algebra_.add(nodes_[last], nodes_[first], -1);
        if (constantTerm(gap).isZero())
            return bySum(first, last, 0);
        constexpr int close = 12; // each further term of the sum gains at least this many bits
        const auto closeness = -arf_abs_bound_lt_2exp_si(arb_midref(arb_srcptr(constantTerm(gap))));
        if (closeness >= close)
            return bySum(first, last, 2 + static_cast<int>(algebra_.bits() / closeness));
        const BallSeries& later = over(first + 1, last);
        return algebra_.divide(algebra_.add(later, over(first, last - 1), -1), gap);
    }

    // exp(c) sum_m h_m(t - c) / (n + m)!, where h_m(..., t[j]) = h_m(...) + t[j] h_{m-1}(..., t[j]). The
    // terms that are left out are far smaller than the roundings that the radii hold.
    BallSeries bySum(int first, int last, int extraTerms)
    {
        Ball centre;
        arb_get_mid_arb(centre, constantTerm(nodes_[first]));
        std::vector<BallSeries> h(algebra_.order() + extraTerms + 1, constantSeries(0));
        h[0] = constantSeries(1);
        for (int j = first; j <= last; ++j) {
            const BallSeries node = algebra_.add(nodes_[j], constantSeries(centre), -1);
            for (std::size_t m = 1; m < h.size(); ++m)
                h[m] = algebra_.add(algebra_.multiply(node, h[m - 1]), h[m]);
        }
        BallSeries sum;
        for (std::size_t m = 0; m < h.size(); ++m) {
            Ball factorial;
            arb_fac_ui(factorial, last - first + m, algebra_.bits());
            algebra_.addTo(sum, algebra_.number(kernel::Op::Div, 1, factorial), h[m]);
        }
        return algebra_.scale(algebra_.number(kernel::Op::Exp, centre), sum);
    }

    const BallAlgebra& algebra_;
    std::vector<BallSeries> nodes_; // by their constant terms
    std::map<std::pair<int, int>, BallSeries> known_;
};

} // namespace

BallSeries mgfOfNodes(const BallAlgebra& algebra, std::vector<BallSeries> nodes)
{
    const int n = static_cast<int>(nodes.size()) - 1;
    const bool atZero =
        std::ranges::all_of(nodes, [](const BallSeries& t) { return constantTerm(t).isZero(); });
    Ball factorial;
    arb_fac_ui(factorial, n, algebra.bits());
    BallSeries result = algebra.scale(factorial, DividedDifferences(algebra, std::move(nodes)).over(0, n));
    if (atZero)
        result[0][0] = 1; // and not n! times a rounded 1 / n!
    return result;
}

// The sum above, about the first node. Its terms grow to exp(spread) before they fall, which costs bits.
std::vector<BallSeries> complexMgfOfNodes(const BallAlgebra& algebra,
                                          const std::vector<const BallSeries*>& nodes)
{
    using kernel::Op;
    using Complex = std::vector<BallSeries>;
    const auto addProduct = [&](Complex& sum, const Complex& a, const Complex& b) {
        algebra.addTo(sum[0], 1, algebra.add(algebra.multiply(a[0], b[0]), algebra.multiply(a[1], b[1]), -1));
        algebra.addTo(sum[1], 1, algebra.add(algebra.multiply(a[0], b[1]), algebra.multiply(a[1], b[0])));
    };
    const int n = static_cast<int>(nodes.size()) / 2 - 1;
    const Complex zero(2, constantSeries(0));
    std::vector<Complex> offsets(n + 1, zero);
    double spread = 0;
    for (int k = 2; k < std::ssize(nodes); ++k) {
        offsets[k / 2][k % 2] = algebra.add(*nodes[k], *nodes[k % 2], -1);
        spread = std::max(spread, std::fabs(constantTerm(offsets[k / 2][k % 2]).nearestDouble()));
    }
    if (!(spread < algebra.bits()))
        return Complex(2, constantSeries(NAN));
    int extra = 0;
    for (double lost = 0; spread > 0 && lost > -algebra.bits() - 3 * spread;)
        lost += std::log2(2 * spread / ++extra);

    std::vector<Complex> h(n + 1, {constantSeries(1), zero[1]}); // h_m of the nodes up to each
    Complex sum = h[n];
    Ball weight = 1;
    for (int m = 1; m <= algebra.order() + extra; ++m) {
        h[0] = zero;
        for (int j = 1; j <= n; ++j) {
            Complex next = h[j - 1];
            addProduct(next, offsets[j], h[j]);
            h[j] = std::move(next);
        }
        weight = algebra.number(Op::Div, weight, n + m);
        for (const int part : {0, 1})
            algebra.addTo(sum[part], weight, h[n][part]);
    }
    const BallSeries size = algebra.function(Op::Exp, *nodes[0]);
    Complex result = zero;
    addProduct(result, sum,
               {algebra.multiply(size, algebra.function(Op::Cos, *nodes[1])),
                algebra.multiply(size, algebra.function(Op::Sin, *nodes[1]))});
    return result;
}

} // namespace tessera::series::exact
