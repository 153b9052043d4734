#include "core/taylor/exact/evaluation.h"

#include "core/taylor/exact/domain.h"

#include <arb_mat.h>

#include <utility>

namespace tessera::taylor::exact {
namespace {

// Directions of unlike lengths, in opposite pairs, whose components have no simple ratio.
Ball stepAlong(const Trial& trial, int axis)
{
    constexpr double lengths[Trial::directions] = {1, -1.37, 0.61, -0.83};
    const bool secondPair = trial.direction >= 2;
    const double spread = std::fmod(std::sqrt(secondPair ? 11.0 : 7.0) * (axis + 1) * (axis + 1), 1);
    Ball step = lengths[trial.direction] * (secondPair && axis % 2 == 1 ? -1 : 1) * (0.3 + spread);
    arb_mul_2exp_si(step, step, -trial.shift);
    return step;
}

Ball determinantOf(int n, int bits, const std::function<Ball(int row, int column)>& entry)
{
    arb_mat_t matrix;
    arb_mat_init(matrix, n, n);
    for (int k = 0; k < n * n; ++k)
        arb_set(arb_mat_entry(matrix, k / n, k % n), entry(k / n, k % n));
    Ball result;
    arb_mat_det(result, matrix, bits);
    arb_mat_clear(matrix);
    return result;
}

} // namespace

Evaluation::Evaluation(const Expansion& expansion, const Formula& formula, const SimplexSet& simplices)
    : expansion_(expansion), formula_(formula), simplices_(simplices), lastUse_(formula.graph.size(), -1),
      series_(formula.graph.size())
{
    const Graph& graph = formula.graph;
    lastUse_[formula.result] = graph.size();
    for (NodeId id = formula.result; id >= 0; --id) {
        if (lastUse_[id] < 0)
            continue;
        for (const NodeId operand : graph[id].operands) {
            const bool across = graph[operand].dependsOnSimplex != graph[id].dependsOnSimplex;
            lastUse_[operand] = std::max(lastUse_[operand], across ? graph.size() : id);
        }
    }
    for (NodeId id = 0; id <= formula.result; ++id)
        if (lastUse_[id] >= 0)
            (graph[id].dependsOnSimplex ? ownNodes_ : commonNodes_).push_back(id);
}

Outcome Evaluation::run(std::size_t simplex, const Trial& trial, const Progress& progress)
{
    simplex_ = simplex;
    const BallAlgebra algebra(simplices_.shape.dimension, trial.order, trial.bits, progress);
    const Common& common = commonTo(trial, algebra);
    Outcome outcome = common.outcome;
    if (outcome.kind == Outcome::Kind::Series)
        evaluate(ownNodes_, common, trial, algebra, outcome);
    if (outcome.kind == Outcome::Kind::Series)
        outcome.series = ownNodes_.empty() ? common.series.at(formula_.result)
                                           : std::exchange(series_[formula_.result], {});
    return outcome;
}

const Evaluation::Common& Evaluation::commonTo(const Trial& trial, const BallAlgebra& algebra)
{
    if (const auto found = common_.find(trial); found != common_.end())
        return found->second;
    constexpr std::size_t mostKept = 100;
    if (common_.size() >= mostKept)
        common_.clear();
    Common common;
    evaluate(commonNodes_, common, trial, algebra, common.outcome);
    for (const NodeId id : commonNodes_)
        if (lastUse_[id] == formula_.graph.size())
            common.series[id] = std::move(series_[id]);
    return common_[trial] = std::move(common);
}

void Evaluation::evaluate(const std::vector<NodeId>& nodes, const Common& common, const Trial& trial,
                          const BallAlgebra& algebra, Outcome& outcome)
{
    using kernel::Op;
    const Graph& graph = formula_.graph;
    std::vector<const BallSeries*> x;
    for (const NodeId id : nodes) {
        const Node& node = graph[id];
        x.clear();
        for (const NodeId operand : node.operands) {
            const auto shared = common.series.find(operand);
            x.push_back(shared == common.series.end() ? &series_[operand] : &shared->second);
        }

        BallSeries exponent;
        BallSeries onTheEdge;
        const bool anywhere = node.op == Op::Add || node.op == Op::Sub || node.op == Op::Mul;
        if (node.kind == Node::Kind::Operation && !anywhere) {
            if (node.op == Op::Pow && graph[node.operands[1]].isWhole())
                x[1] = &(exponent = constantSeries(*graph[node.operands[1]].value));
            const BallSeries*& argument = node.op == Op::Div ? x[1] : x[0];
            const Ball& p = constantTerm(*x.back());
            Ball at = constantTerm(*argument);
            if (Outcome stop = checkDomain(node, at, p, trial); stop.kind != Outcome::Kind::Series) {
                outcome = std::move(stop);
                return;
            }
            if (isCorner(node, at, p, trial))
                outcome.corners.insert(id);
            if (!node.dependsOnU)
                argument = &(onTheEdge = constantSeries(at));
        }

        series_[id] = evaluate(node, x, trial, algebra);
        if (id == trial.flipped)
            series_[id] = algebra.scale(-1, series_[id]);
        for (const NodeId operand : node.operands)
            if (lastUse_[operand] == id)
                series_[operand] = {};
    }
}

BallSeries Evaluation::evaluate(const Node& node, const std::vector<const BallSeries*>& x, const Trial& trial,
                                const BallAlgebra& algebra) const
{
    using kernel::Op;
    const auto [vertices, dimension] = simplices_.shape;
    switch (node.kind) {
    case Node::Kind::Constant:
    case Node::Kind::Parameter: return constantSeries(*node.value);
    case Node::Kind::Pi: return constantSeries(algebra.number(Op::Acos, -1));
    case Node::Kind::Column:
        return constantSeries(simplices_.parameters.at(formula_.columns[node.index])[simplex_]);
    case Node::Kind::Coordinate:
        return constantSeries(coordinate(node.index / dimension, node.index % dimension));
    case Node::Kind::Volume: return constantSeries(volume(trial.bits));
    case Node::Kind::Variable: {
        const Ball at = expansion_.at.empty() ? 0 : expansion_.at[node.index];
        return algebra.variable(
            node.index, trial.shift == 0 ? at : algebra.number(Op::Add, at, stepAlong(trial, node.index)));
    }
    case Node::Kind::Centroid: {
        Ball sum;
        for (int i = 0; i < vertices; ++i)
            sum = algebra.number(Op::Add, sum, coordinate(i, node.index));
        return constantSeries(algebra.number(Op::Div, sum, vertices));
    }
    case Node::Kind::Determinant: {
        const auto n = static_cast<int>(std::lround(std::sqrt(x.size())));
        return constantSeries(
            determinantOf(n, trial.bits, [&](int i, int j) { return constantTerm(*x[i * n + j]); }));
    }
    case Node::Kind::MgfExponent: return constantSeries(0); // any split will do, and this one takes no work
    case Node::Kind::MgfCentred:
    case Node::Kind::Mgf: {
        std::vector<BallSeries> nodes(vertices);
        for (int i = 0; i < vertices; ++i)
            for (int j = 0; j < dimension; ++j)
                algebra.addTo(nodes[i], coordinate(i, j), *x[j]);
        return mgfOfNodes(algebra, std::move(nodes));
    }
    case Node::Kind::Operation: break;
    }
    switch (node.op) {
    case Op::Add: return algebra.add(*x[0], *x[1]);
    case Op::Sub: return algebra.add(*x[0], *x[1], -1);
    case Op::Mul: return algebra.multiply(*x[0], *x[1]);
    case Op::Div: return algebra.divide(*x[0], *x[1]);
    case Op::Pow: return algebra.power(*x[0], constantTerm(*x[1]));
    default: return algebra.function(node.op, *x[0]);
    }
}

Ball Evaluation::coordinate(int vertex, int axis) const
{
    const SimplexShape shape = simplices_.shape;
    return simplices_.coordinates[(simplex_ * shape.vertices + vertex) * shape.dimension + axis];
}

// |det E| / n! for the edges E, or the root of det(E E') in its place where E is not square.
Ball Evaluation::volume(int bits) const
{
    using kernel::Op;
    const int n = simplices_.shape.vertices - 1;
    const int d = simplices_.shape.dimension;
    const auto edge = [&](int i, int j) {
        return apply(Op::Sub, coordinate(i + 1, j), coordinate(0, j), bits);
    };
    const auto innerProduct = [&](int i, int k) {
        Ball sum;
        for (int j = 0; j < d; ++j)
            arb_addmul(sum, edge(i, j), edge(k, j), bits);
        return sum;
    };
    Ball content =
        apply(Op::Abs, n == d ? determinantOf(n, bits, edge) : determinantOf(n, bits, innerProduct), 0, bits);
    if (n < d)
        arb_sqrtpos(content, content, bits);
    Ball factorial;
    arb_fac_ui(factorial, n, bits);
    return apply(Op::Div, content, factorial, bits);
}

} // namespace tessera::taylor::exact
