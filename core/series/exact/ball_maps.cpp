#include "core/series/exact/ball_maps.h"

#include "core/series/map_kernel.h"
#include "core/series/monomials.h"

#include <arb_mat.h>

namespace tessera::series::exact {
namespace {

// The polynomials of a row, to be taken of series without constant terms.
class RowPolynomials {
public:
    RowPolynomials(const Problem& problem, int inputs, const Rows& rows, std::size_t row,
                   const BallAlgebra& algebra)
        : variables_(problem.variables), size_(seriesSize(inputs, problem.order)),
          tree_(hornerTree(inputs, problem.order)), rows_(rows), row_(row), algebra_(algebra)
    {
    }

    double coefficient(int output, int column) const { return rows_.columns[output * size_ + column][row_]; }

    // With only its terms from degree `lowest` on. It goes by Horner's rule, as in the kernel.
    BallSeries of(const std::vector<BallSeries>& inner, int output, int lowest, int order, int node = 0) const
    {
        const HornerNode& own = tree_[node];
        BallSeries sum = constantSeries(own.degree < lowest ? 0 : coefficient(output, own.column));
        const BallAlgebra shorter(variables_, order - own.degree, algebra_.bits(), algebra_.progress());
        for (const int child : own.children)
            if (own.degree < order)
                shorter.addTo(
                    sum, 1,
                    shorter.multiply(of(inner, output, lowest, order, child), inner[tree_[child].variable]));
        return sum;
    }

private:
    int variables_;
    int size_;
    std::vector<HornerNode> tree_;
    const Rows& rows_;
    std::size_t row_;
    const BallAlgebra& algebra_;
};

// Row by row. It is empty if the balls cannot tell the matrix from a singular one.
std::vector<BallPart> inverseOfLinearPart(const RowPolynomials& map, int n, int bits)
{
    arb_mat_t matrix;
    arb_mat_t inverse;
    arb_mat_init(matrix, n, n);
    arb_mat_init(inverse, n, n);
    for (int k = 0; k < n * n; ++k)
        arb_set_d(arb_mat_entry(matrix, k / n, k % n), map.coefficient(k / n, 1 + k % n));
    std::vector<BallPart> rows(arb_mat_inv(inverse, matrix, bits) ? n : 0, BallPart(n));
    for (int k = 0; k < std::ssize(rows) * n; ++k)
        arb_set(rows[k / n][k % n], arb_mat_entry(inverse, k / n, k % n));
    arb_mat_clear(matrix);
    arb_mat_clear(inverse);
    return rows;
}

Outcome inverseOf(const RowPolynomials& map, const Problem& problem, const Node& node,
                  const BallAlgebra& algebra)
{
    constexpr int enoughBits = 4096; // for the range of doubles
    const int n = node.index;
    const std::vector<BallPart> linear = inverseOfLinearPart(map, n, algebra.bits());
    if (linear.empty() && algebra.bits() < enoughBits)
        return {.kind = Outcome::Kind::NeedsBits};
    double sensitivity = linear.empty() ? INFINITY : 0;
    for (int k = 0; k < std::ssize(linear) * n; ++k)
        sensitivity +=
            std::fabs(algebra.number(kernel::Op::Mul, map.coefficient(k / n, 1 + k % n), linear[k % n][k / n])
                          .nearestDouble());
    if (sensitivity >= singularSensitivity(problem.precision))
        return {.kind = Outcome::Kind::Undefined,
                .hazard = {node.origin, "the map's linear part is singular to working precision", true,
                           "Expand it about a point where its Jacobian is regular."}};

    std::vector<BallSeries> inverse(n, constantSeries(0));
    for (int i = 0; i < n && algebra.order() > 0; ++i)
        inverse[i].push_back(linear[i]);
    for (int degree = 2; degree <= algebra.order(); ++degree) {
        std::vector<BallSeries> next(n);
        for (int l = 0; l < n; ++l) {
            const BallSeries rest = map.of(inverse, l, 2, degree);
            for (int i = 0; i < n; ++i)
                algebra.addTo(next[i], algebra.number(kernel::Op::Neg, linear[i][l]), rest);
        }
        for (int i = 0; i < n; ++i)
            inverse[i].push_back(degree < std::ssize(next[i]) ? next[i][degree] : BallPart());
    }
    return {.series = std::move(inverse)};
}

} // namespace

Outcome mapOf(const Problem& problem, const Node& node, const Rows& rows, std::size_t row,
              const BallAlgebra& algebra)
{
    const RowPolynomials outer(problem, node.index, rows, row, algebra);
    if (node.kind == Node::Kind::Inverse)
        return inverseOf(outer, problem, node, algebra);
    std::vector<BallSeries> inner(node.index, constantSeries(0));
    for (int j = 0; j < node.index; ++j) {
        const int first = node.degree * seriesSize(node.index, problem.order) +
                          j * seriesSize(problem.variables, problem.order);
        inner[j] = algebra.fromColumns({rows.columns.data() + first, rows.columns.size() - first}, row,
                                       algebra.order());
        inner[j][0][0] = 0;
    }
    Outcome outcome;
    for (int i = 0; i < node.degree; ++i)
        outcome.series.push_back(outer.of(inner, i, 0, algebra.order()));
    return outcome;
}

} // namespace tessera::series::exact
