#include "core/series/exact/evaluation.h"

#include "core/series/exact/ball_maps.h"
#include "core/series/exact/domain.h"

#include <arb_mat.h>

#include <bit>
#include <utility>

namespace tessera::series::exact {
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

// |det E| / n! for the edges E, or the root of det(E E') in its place where E is not square.
Ball volumeOf(const std::vector<const BallSeries*>& coordinates, int vertices, int bits)
{
    using kernel::Op;
    const int n = vertices - 1;
    const int d = static_cast<int>(coordinates.size()) / vertices;
    const auto edge = [&](int i, int j) {
        return apply(Op::Sub, constantTerm(*coordinates[(i + 1) * d + j]), constantTerm(*coordinates[j]),
                     bits);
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

} // namespace

Evaluation::Evaluation(const Problem& problem, const Rows& rows)
    : problem_(problem), graph_(problem.graph), rows_(rows), givens_(problem), lastUse_(graph_.size(), -1),
      entries_(graph_.size())
{
    for (const NodeId id : problem.results)
        lastUse_[id] = graph_.size();
    for (NodeId id = graph_.size(); id-- > 0;) {
        if (lastUse_[id] < 0)
            continue;
        const Node& node = graph_[id];
        for (const NodeId operand : node.operands) {
            const bool kept = graph_[operand].dependsOnRow != node.dependsOnRow || node.depth() > 0 ||
                              graph_[operand].depth() > 0;
            lastUse_[operand] = std::max(lastUse_[operand], kept ? graph_.size() : id);
        }
        if (node.kind == Node::Kind::Loop)
            bodies_[id] = graph_.nodesFor(LoopParts(node).next, graph_[LoopParts(node).counter].depth());
    }
    for (const NodeId id : graph_.nodesFor(problem.results, 0))
        (graph_[id].dependsOnRow ? ownNodes_ : commonNodes_).push_back(id);
}

Outcome Evaluation::run(std::size_t row, const Trial& trial, const Progress& progress)
{
    row_ = row;
    trial_ = trial;
    searching_ = false;
    const BallAlgebra algebra(problem_.variables, trial.order, trial.bits, progress);
    const Common& common = commonTo(algebra);
    for (const auto& [id, entry] : common.entries)
        entries_[id] = entry;
    corners_ = common.corners;
    evaluate(ownNodes_, algebra);

    Outcome outcome;
    outcome.corners = corners_;
    for (const NodeId id : problem_.results) {
        if (entries_[id]->stop)
            return entries_[id]->stop->outcome;
        outcome.series.push_back(entries_[id]->series);
    }
    return outcome;
}

const Evaluation::Common& Evaluation::commonTo(const BallAlgebra& algebra)
{
    if (const auto found = common_.find(trial_); found != common_.end())
        return found->second;
    constexpr std::size_t mostKept = 100;
    if (common_.size() >= mostKept)
        common_.clear();

    corners_.clear();
    evaluate(commonNodes_, algebra);
    Common common{{}, corners_};
    for (const NodeId id : commonNodes_)
        if (lastUse_[id] == graph_.size())
            common.entries[id] = entries_[id];
    return common_[trial_] = std::move(common);
}

void Evaluation::evaluate(const std::vector<NodeId>& nodes, const BallAlgebra& algebra)
{
    for (const NodeId id : nodes) {
        entries_[id] = evaluate(id, algebra);
        for (const NodeId operand : graph_[id].operands)
            if (lastUse_[operand] == id)
                entries_[operand] = nullptr;
    }
}

Evaluation::SharedEntry Evaluation::stopped(NodeId id, Outcome outcome) const
{
    return std::make_shared<Entry>(Entry{{}, std::make_shared<Stop>(Stop{id, std::move(outcome)})});
}

Evaluation::SharedEntry Evaluation::stopped(NodeId id, Outcome::Kind kind, std::string_view reason) const
{
    Outcome outcome;
    outcome.kind = kind;
    outcome.hazard.origin = graph_[id].origin;
    outcome.hazard.reason = reason;
    return stopped(id, std::move(outcome));
}

Evaluation::SharedEntry Evaluation::evaluate(NodeId id, const BallAlgebra& algebra)
{
    using enum Node::Kind;
    const Node& node = graph_[id];
    switch (node.kind) {
    case Counter:
    case Carried: return entries_[id];
    case Loop: evaluateLoop(id, algebra); return nullptr;
    case Result:
        if (const SharedEntry& whole = entries_[node.operands[0]]; whole && whole->stop)
            return whole;
        return results_.at(node.operands[0])[node.index];
    case Composed:
    case Inverse: return several(id, mapOf(problem_, node, rows_, row_, algebra));
    case NotFinite: return stopped(id, Outcome::Kind::Undefined, "it holds a number that is not finite");
    case Select: {
        const SharedEntry& condition = entries_[node.operands[0]];
        if (condition->stop)
            return condition;
        return entries_[node.operands[constantTerm(condition->series).isZero() ? 2 : 1]];
    }
    default: break;
    }

    std::vector<const BallSeries*> x;
    SharedEntry firstStopped;
    for (const NodeId operand : node.operands) {
        const SharedEntry& entry = entries_[operand];
        if (entry->stop && (!firstStopped || entry->stop->node < firstStopped->stop->node))
            firstStopped = entry;
        x.push_back(&entry->series);
    }
    const bool compares = node.kind == Step || node.kind == Preference;
    // To a search, what is undefined is NaN, for which no comparison holds.
    if (firstStopped)
        return searching_ && compares ? std::make_shared<Entry>(Entry{constantSeries(0)}) : firstStopped;
    if (compares)
        return step(id, x);
    if (node.kind == Required)
        return required(id, x);
    if (node.kind == ComplexMgf)
        return several(id, {.series = complexMgfOfNodes(algebra, x)});
    if (node.kind == Operation || node.kind == Special)
        return operate(id, std::move(x), algebra);
    return std::make_shared<Entry>(Entry{compute(node, x, algebra)});
}

Evaluation::SharedEntry Evaluation::several(NodeId id, Outcome outcome)
{
    if (outcome.kind != Outcome::Kind::Series)
        return stopped(id, std::move(outcome));
    results_[id].clear();
    for (BallSeries& result : outcome.series)
        results_[id].push_back(std::make_shared<Entry>(Entry{std::move(result)}));
    return nullptr;
}

Evaluation::SharedEntry Evaluation::required(NodeId id, const std::vector<const BallSeries*>& x) const
{
    if (!constantTerm(*x[0]).isZero())
        return std::make_shared<Entry>(Entry{*x[1]});
    std::vector<double> place;
    for (std::size_t k = 2; k < x.size(); ++k)
        place.push_back(constantTerm(*x[k]).nearestDouble());
    return stopped(id, {.kind = Outcome::Kind::Undefined,
                        .hazard = hazardOf(static_cast<Fault>(graph_[id].index), place, graph_[id].origin)});
}

int Evaluation::stepsOf(const Node& loop) const
{
    constexpr int bitsOfASearch = 40;
    const auto doublings = [](unsigned n) { return static_cast<int>(std::bit_width(n)); };
    if (loop.index == Node::doubling)
        return doublings(trial_.order + 1) + doublings(trial_.bits / bitsOfASearch);
    return loop.index == Node::searching ? Node::mostSearchSteps : loop.index;
}

void Evaluation::evaluateLoop(NodeId id, const BallAlgebra& algebra)
{
    const LoopParts loop(graph_[id]);
    const auto entriesOf = [&](std::span<const NodeId> nodes) {
        std::vector<SharedEntry> entries;
        entries.reserve(nodes.size());
        for (const NodeId node : nodes)
            entries.push_back(entries_[node]);
        return entries;
    };
    std::vector<SharedEntry> state = entriesOf(loop.initial);
    const bool searches = graph_[id].index == Node::searching;
    const bool searchedBefore = std::exchange(searching_, searching_ || searches);
    for (int done = 0; done < stepsOf(graph_[id]); ++done) {
        algebra.progress().check();
        entries_[loop.counter] = std::make_shared<Entry>(Entry{constantSeries(done)});
        for (std::size_t k = 0; k < state.size(); ++k)
            entries_[loop.carried[k]] = state[k];
        evaluate(bodies_.at(id), algebra);
        state = entriesOf(loop.next);
        if (!searches)
            continue;
        for (SharedEntry& entry : state)
            if (!entry->stop)
                entry = std::make_shared<Entry>(Entry{constantSeries(constantTerm(entry->series).middle())});
        if (state[0]->stop || constantTerm(state[0]->series).isZero())
            break;
    }
    searching_ = searchedBefore;
    results_[id] = std::move(state);
}

Evaluation::SharedEntry Evaluation::step(NodeId id, const std::vector<const BallSeries*>& x) const
{
    const Node& node = graph_[id];
    const auto seen = [&](const BallSeries* a) {
        return searching_ ? constantTerm(*a).middle() : constantTerm(*a);
    };
    const std::optional<Ball> value = stepOf(node, seen(x.front()), seen(x.back()), trial_);
    if (!value)
        return stopped(id, Outcome::Kind::NeedsBits, "");
    return std::make_shared<Entry>(Entry{constantSeries(*value)});
}

Evaluation::SharedEntry Evaluation::operate(NodeId id, std::vector<const BallSeries*> x,
                                            const BallAlgebra& algebra)
{
    using kernel::Op;
    const Node& node = graph_[id];
    BallSeries exponent;
    BallSeries onTheEdge;
    if (node.op != Op::Add && node.op != Op::Sub && node.op != Op::Mul) {
        if (node.op == Op::Pow && graph_[node.operands[1]].isWhole())
            x[1] = &(exponent = constantSeries(*graph_[node.operands[1]].value));
        const BallSeries*& argument = node.op == Op::Div ? x[1] : x[0];
        const Ball& p = constantTerm(*x.back());
        Ball at = constantTerm(*argument);
        if (Outcome stop = checkDomain(node, at, p, trial_); stop.kind != Outcome::Kind::Series)
            return stopped(id, std::move(stop));
        if (isCorner(node, at, p, trial_))
            corners_.insert(id);
        if (!node.dependsOnU)
            argument = &(onTheEdge = constantSeries(at));
    }
    BallSeries result;
    switch (node.op) {
    case Op::Add: result = algebra.add(*x[0], *x[1]); break;
    case Op::Sub: result = algebra.add(*x[0], *x[1], -1); break;
    case Op::Mul: result = algebra.multiply(*x[0], *x[1]); break;
    case Op::Div: result = algebra.divide(*x[0], *x[1]); break;
    case Op::Pow: result = algebra.power(*x[0], constantTerm(*x[1])); break;
    case Op::Constant:
        result = specialOf(algebra, static_cast<Special>(node.index), node.degree, *x[0]);
        break;
    default: result = algebra.function(node.op, *x[0]);
    }
    return std::make_shared<Entry>(
        Entry{id == trial_.flipped ? algebra.scale(-1, result) : std::move(result)});
}

BallSeries Evaluation::compute(const Node& node, const std::vector<const BallSeries*>& x,
                               const BallAlgebra& algebra) const
{
    using enum Node::Kind;
    switch (node.kind) {
    case Column: return constantSeries(rows_.columns[node.index][row_]);
    case Coordinate:
        return constantSeries(rows_.coordinates[row_ * problem_.shape.coordinates() + node.index]);
    case Given:
        return algebra.fromColumns(std::span(rows_.columns).subspan(givens_.first.at(node.index)), row_,
                                   node.degree);
    case AtPoint: return constantSeries(constantTerm(*x[0]));
    case Volume: return constantSeries(volumeOf(x, node.index, trial_.bits));
    case Variable: {
        const Ball& at = constantTerm(*x[0]);
        return algebra.variable(
            node.index,
            trial_.shift == 0 ? at : algebra.number(kernel::Op::Add, at, stepAlong(trial_, node.index)));
    }
    case Determinant: {
        const auto n = static_cast<int>(std::lround(std::sqrt(x.size())));
        return constantSeries(
            determinantOf(n, trial_.bits, [&](int i, int j) { return constantTerm(*x[i * n + j]); }));
    }
    case MgfExponent: return constantSeries(0); // any split will do, and this one takes no work
    case MgfCentred:
    case Mgf: {
        const int dimension = static_cast<int>(x.size()) / (node.index + 2);
        std::vector<BallSeries> nodes(node.index);
        for (int i = 0; i < node.index; ++i)
            for (int j = 0; j < dimension; ++j)
                algebra.addTo(nodes[i], constantTerm(*x[(i + 1) * dimension + j]), *x[j]);
        return mgfOfNodes(algebra, std::move(nodes));
    }
    default: return constantSeries(*node.value);
    }
}

} // namespace tessera::series::exact
