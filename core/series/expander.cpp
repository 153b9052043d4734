#include "core/series/expander.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/series/complex_mgf.h"
#include "core/series/functions.h"
#include "core/series/mgf.h"
#include "core/series/verdict.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace tessera::series {

using kernel::Op;

Expander::Expander(const Problem& problem, const PlannerSettings& settings, kernel::Builder& builder,
                   bool unrollAll, const Progress& progress)
    : problem_(problem), graph_(problem.graph), settings_(settings), builder_(builder),
      plain_(builder_, settings.arithmetic), s_(plain_),
      parts_(s_, problem.variables, problem.derivatives, settings.budget, unrollAll, progress),
      algebra_(parts_, problem.order + settings.nextDegrees + settings.spareDegrees), series_(graph_.size()),
      lost_(graph_.size()), uses_(graph_.size())
{
}

Series Expander::stored(std::int64_t offset, int degree, double roundings)
{
    Polynomial parts;
    for (int k = 0; k <= degree; ++k)
        parts.push_back(parts_.stored(k, offset + seriesSize(problem_.variables, k - 1), roundings));
    return {std::move(parts)};
}

std::vector<Polynomial> Expander::expand(Input input, kernel::BufferId vertices)
{
    input_ = std::move(input);
    vertices_ = vertices;
    countUses();
    findOverallFactors();
    evaluate(graph_.nodesFor(problem_.results, 0));
    std::vector<Polynomial> results;
    results.reserve(problem_.results.size());
    for (const NodeId id : problem_.results)
        results.push_back(algebra_.spread(series_[id]));
    return results;
}

void Expander::requireShortCode() const
{
    if (builder_.size() > limits::kernelOperations)
        throw LimitError("the formula is past the limit of " +
                             counted(limits::kernelOperations, "compiled operation"),
                         "Shorten it, or write what repeats as a loop over a range.");
}

// log(a^p) is taken as p log(a), which neither overflows nor cancels.
bool Expander::isLogOfPower(const Node& node) const
{
    return node.op == Op::Log && graph_[node.operands[0]].op == Op::Pow;
}

const std::vector<NodeId>& Expander::operandsOf(const Node& node) const
{
    return isLogOfPower(node) ? graph_[node.operands[0]].operands : node.operands;
}

void Expander::countUses()
{
    for (const NodeId id : problem_.results)
        ++uses_[id];
    for (NodeId id = graph_.size(); id-- > 0;)
        for (const NodeId operand : operandsOf(graph_[id]))
            uses_[operand] += uses_[id] > 0;
}

// The numbers, such as a volume, that only multiply or divide a whole result and differ between
// rows. A product is taken apart, since only its factors show whether a zero is exact.
void Expander::findOverallFactors()
{
    for (const NodeId result : problem_.results) {
        std::vector<NodeId> factors;
        for (std::vector pending{result}; !pending.empty();) {
            const NodeId id = pending.back();
            const Node& node = graph_[id];
            pending.pop_back();
            if (uses_[id] > 1 || !node.dependsOnRow)
                continue;
            if (node.op == Op::Mul || node.op == Op::Div || node.op == Op::Neg)
                pending.insert(pending.end(), node.operands.begin(), node.operands.end());
            else if (!node.dependsOnU)
                factors.push_back(id);
        }
        for (const NodeId id : factors)
            overallFactors_[id] = factors.size();
    }
}

// Such a factor's error is the same share of each coefficient, and need not meet the series' looser
// bounds.
Series Expander::checkedApart(const Estimate& x, std::size_t factors)
{
    const double share = toleranceOf(settings_.arithmetic) / 4 / static_cast<double>(factors);
    if (!x.absolute.is(0) || x.relative >= share)
        require(plain_.apply(Op::Less, x.absolute, plain_.multiply(share - x.relative, plain_.abs(x.value))));
    return algebra_.constant(s_.make(x.value));
}

void Expander::evaluate(const std::vector<NodeId>& nodes)
{
    for (const NodeId id : nodes) {
        const Node& node = graph_[id];
        if (uses_[id] == 0 || node.kind == Node::Kind::Counter || node.kind == Node::Kind::Carried)
            continue;
        if (node.kind == Node::Kind::Loop)
            evaluateLoop(id);
        current_ = id;
        for (const NodeId operand : operandsOf(node))
            lost_[id] = std::max(lost_[id], lost_[operand]);
        series_[id] = evaluate(node);
        if (const auto factor = overallFactors_.find(id); factor != overallFactors_.end())
            series_[id] = checkedApart(valueOf(series_[id]), factor->second);
        for (const NodeId operand : operandsOf(node))
            if (--uses_[operand] == 0)
                series_[operand] = {};
        requireShortCode();
    }
}

Series Expander::evaluate(const Node& node)
{
    using enum Node::Kind;
    std::vector<Series> x;
    for (const NodeId operand : operandsOf(node))
        x.push_back(series_[operand]);
    switch (node.kind) {
    case Constant: return algebra_.constant(*node.value);
    case NotFinite: return onlyIf(0, algebra_.constant(1));
    case Parameter: return algebra_.constant(s_.make(plain_.shared(*node.value)));
    case Column:
    case Coordinate:
    case Given: return input_(node);
    case AtPoint: return algebra_.constant(valueOf(x[0]));
    case Required: return onlyIf(plain_.apply(Op::Less, 0, valueOf(x[0]).value), x[1]);
    case Special: {
        Series result = special(algebra_, static_cast<series::Special>(node.index), node.degree, x[0]);
        requireBounded(valueOf(result));
        return result;
    }
    case ComplexMgf: results_[current_] = complexMgf(algebra_, x); return {};
    case Variable: return algebra_.variable(node.index, valueOf(x[0]));
    case Operation: return operate(node, x.front(), x.back());
    case Step:
    case Preference: return algebra_.constant(stepOf(node, valuesOf(x)));
    case Select: return selected(valueOf(x[0]).value, x[1], x[2]);
    case Determinant:
        return algebra_.constant(
            determinant(s_, valuesOf(x), static_cast<int>(std::lround(std::sqrt(x.size())))));
    case Volume: return algebra_.constant(simplexOf(node, x, 0).volume());
    case Mgf:
    case MgfExponent:
    case MgfCentred: {
        const int dimension = static_cast<int>(x.size()) / (node.index + 2);
        Geometry simplex = simplexOf(node, x, dimension);
        x.resize(dimension);
        const auto part = node.kind == Mgf ? mgf : node.kind == MgfExponent ? mgfExponent : mgfCentred;
        return part(algebra_, simplex, std::move(x));
    }
    case Result: return results_.at(node.operands[0])[node.index];
    default: return {};
    }
}

Estimate Expander::valueOf(const Series& a)
{
    return algebra_.constantTerm(a.parts);
}

std::vector<Estimate> Expander::valuesOf(std::span<const Series> series)
{
    std::vector<Estimate> values;
    values.reserve(series.size());
    for (const Series& a : series)
        values.push_back(valueOf(a));
    return values;
}

// The coordinates lie between `margin` operands at each end, of which the last are the centroid.
Geometry Expander::simplexOf(const Node& node, std::span<const Series> x, int margin)
{
    const int count = static_cast<int>(x.size()) - 2 * margin;
    const SimplexShape shape{node.index, count / node.index};
    bool isTheRows = shape == problem_.shape;
    for (int k = 0; k < count && isTheRows; ++k) {
        const Node& operand = graph_[node.operands[margin + k]];
        isTheRows = operand.kind == Node::Kind::Coordinate && operand.index == k;
    }
    std::vector<Estimate> edges;
    for (int k = count; isTheRows && std::cmp_less(k, vertexRowWidth(shape, plain_.real())); ++k)
        edges.push_back(inputOf(s_, vertices_, k));
    return {s_, shape, valuesOf(x.subspan(margin, count)), std::move(edges), valuesOf(x.last(margin))};
}

// The row is vouched for only if no error could have taken the operand across the step.
Estimate Expander::stepOf(const Node& node, const std::vector<Estimate>& x)
{
    const auto requireClear = [&](const Estimate& distance, const Scalar& exact) {
        require(plain_.apply(Op::Or, exact, s_.isClearOfZero(distance)));
    };
    const auto isExact = [&](const Estimate& a) {
        return plain_.apply(Op::Equal, s_.error(x[0].known() && x.back().known() ? a : s_.inKernel(a)), 0);
    };
    if (node.op == Op::Floor) {
        const Estimate whole = s_.make(plain_.apply(Op::Floor, x[0].value));
        requireClear(s_.subtract(x[0], whole), isExact(x[0]));
        requireClear(s_.subtract(x[0], s_.add(whole, 1)), isExact(x[0]));
        return whole;
    }
    if (node.kind == Node::Kind::Step)
        requireClear(s_.subtract(x[0], x[1]), plain_.apply(Op::And, isExact(x[0]), isExact(x[1])));
    return s_.make(plain_.select(plain_.apply(node.op, x[0].value, x[1].value), 1, 0));
}

// What is undefined in the arm that is not taken leaves the row in doubt, and the host then settles it.
Series Expander::selected(const Scalar& truth, const Series& a, const Series& b)
{
    if (truth.known())
        return truth.number == 0 ? b : a;
    const Scalar taken = plain_.apply(Op::Less, 0, truth);
    if (a.constant() && b.constant()) {
        const Estimate first = valueOf(a);
        return algebra_.constant(s_.select(taken, first, valueOf(b)));
    }
    if (!settings_.arithmetic.bounded)
        return selectedByEntry(taken, a, b);
    const Series first = algebra_.multiply(algebra_.constant(s_.make(truth)), a);
    const Series second = algebra_.multiply(algebra_.constant(s_.make(plain_.select(taken, 0, 1))), b);
    return algebra_.add(first, second);
}

// Without a check no host comes after, so NaN in the other arm must not come through.
Series Expander::selectedByEntry(const Scalar& taken, const Series& a, const Series& b)
{
    const int degree = static_cast<int>(std::max(a.parts.size(), b.parts.size())) - 1;
    const int size = seriesSize(problem_.variables, degree);
    const std::int64_t first = builder_.allocateScratch(size);
    const std::int64_t second = builder_.allocateScratch(size);
    parts_.store(algebra_.spread(a), degree, first);
    parts_.store(algebra_.spread(b), degree, second);
    const kernel::Value condition = plain_.condition(taken);
    builder_.share(builder_.i32(size), [&](kernel::Value k) {
        const kernel::Value own = builder_.loadScratch(k, first);
        builder_.storeScratch(k, first, builder_.select(condition, own, builder_.loadScratch(k, second)));
    });
    return stored(first, degree);
}

// A kernel without a check has only NaN to tell of a failure.
Series Expander::onlyIf(const Scalar& condition, const Series& a)
{
    require(condition);
    if (settings_.arithmetic.bounded)
        return a;
    const Scalar poison = Scalars::varying(plain_.value(plain_.select(condition, 0, NAN)));
    return algebra_.add(a, algebra_.constant(s_.make(poison)));
}

int Expander::degreesOf(NodeId carried) const
{
    return graph_[carried].dependsOnU ? algebra_.order() + 1 : 1;
}

// The parts of a loop's variables, end to end.
std::vector<Part> Expander::stateOf(std::span<const NodeId> values, std::span<const NodeId> carried)
{
    std::vector<Part> state;
    for (std::size_t k = 0; k < values.size(); ++k) {
        const Polynomial parts = algebra_.spread(series_[values[k]]);
        for (int degree = 0; degree < degreesOf(carried[k]); ++degree) {
            const Part part = partOf(parts, degree);
            state.push_back(part ? parts_.tightened(part) : parts_.zeros(degree));
        }
    }
    return state;
}

std::vector<Series> Expander::variablesOf(const std::vector<Part>& state, std::span<const NodeId> carried)
{
    std::vector<Series> variables;
    auto next = state.begin();
    for (const NodeId id : carried) {
        const Polynomial parts(next, next + degreesOf(id));
        variables.push_back({algebra_.withConstant(parts, algebra_.constantTerm(parts))});
        next += degreesOf(id);
    }
    return variables;
}

int Expander::stepsOf(const Node& loop) const
{
    if (loop.index == Node::doubling)
        return static_cast<int>(std::bit_width(static_cast<unsigned>(algebra_.order() + 1)));
    return loop.index == Node::searching ? Node::mostSearchSteps : loop.index;
}

// Whether the row is still vouched for goes round with the state, or in a search whether that goes on.
void Expander::evaluateLoop(NodeId id)
{
    const LoopParts loop(graph_[id]);
    const int count = stepsOf(graph_[id]);
    const bool searches = graph_[id].index == Node::searching;
    const Scalar definedBefore = defined_;
    const auto workSoFar = [&] { return parts_.work() + builder_.size() + repeatedWork_; };
    Scalar vouched = plain_.select(defined_, 1, 0);
    const auto step = [&](kernel::Value index, const std::vector<Part>& state) {
        const std::size_t before = workSoFar();
        algebra_.enterLoop();
        defined_ = plain_.apply(Op::Less, 0, vouched);
        const bool rounded = plain_.real() == Type::F32 && count > 1 << 24;
        series_[loop.counter] =
            algebra_.constant(s_.make(Scalars::varying(builder_.convert(plain_.real(), index)), rounded));
        const std::vector<Series> variables = variablesOf(state, loop.carried);
        for (std::size_t k = 0; k < variables.size(); ++k)
            series_[loop.carried[k]] = variables[k];
        evaluate(graph_.nodesFor(loop.next, graph_[loop.counter].depth()));
        std::vector<Part> next = stateOf(loop.next, loop.carried);
        vouched = searches ? valueOf(series_[loop.next[0]]).value : plain_.select(defined_, 1, 0);
        algebra_.leaveLoop();
        constexpr int usualSearch = 8;
        repeatedWork_ += (workSoFar() - before) * (searches ? usualSearch : count - 1);
        return next;
    };
    const std::vector<Part> last =
        parts_.iterate(builder_.i32(count), stateOf(loop.initial, loop.carried), vouched, step, searches);
    defined_ = searches ? definedBefore : plain_.apply(Op::Less, 0, vouched);
    results_[id] = variablesOf(last, loop.carried);
    for (Series& variable : results_[id])
        if (searches)
            variable = algebra_.constant(s_.make(valueOf(variable).value));
    if (repeatedWork_ > limits::loopedMultiplyAdds)
        throw LimitError("the loops of a series are past the limit of " +
                             counted(limits::loopedMultiplyAdds, "multiply-add"),
                         "Lower the order, or take fewer steps.");
}

Series Expander::operate(const Node& node, const Series& a, const Series& b)
{
    switch (node.op) {
    case Op::Add: return algebra_.add(a, b);
    case Op::Sub: return algebra_.add(a, b, -1);
    case Op::Neg: return algebra_.add({}, a, -1);
    case Op::Mul: return algebra_.multiply(a, b);
    case Op::Div: return quotient(node, a, b);
    case Op::Pow: return raised(node, a, exponentOf(graph_[node.operands[1]], valueOf(b)));
    default: break;
    }
    if (!isLogOfPower(node))
        return applied(node, node.op, a);
    const Node& exponent = graph_[operandsOf(node)[1]];
    const bool even = exponent.kind == Node::Kind::Constant && std::fmod(*exponent.value, 2) == 0;
    return algebra_.multiply(b, applied(node, Op::Log, even ? applied(node, Op::Abs, a) : a));
}

Series Expander::quotient(const Node& node, Series a, Series b)
{
    if (graph_[node.operands[1]].dependsOnU && valueOf(b).is(0)) {
        const int degrees = divideOutCommonPower(algebra_, a, b);
        lost_[current_] += degrees;
        if (degrees == 0 || lost_[current_] > settings_.spareDegrees || node.depth() > 0) {
            wantsSpareDegrees_ = true;
            require(0);
        } else if (b.direction) {
            require(plain_.apply(Op::Less, 0, parts_.lengthOf(b.direction).value_or(0)));
        }
    }
    require(s_.isClearOfZero(valueOf(b)));
    return divide(algebra_, a, b);
}

// One that comes out whole in f64, as 0.1 * 30 does, is that whole number.
Estimate Expander::exponentOf(const Node& node, const Estimate& p)
{
    if (!node.value || p.exact())
        return p;
    if (p.value.constant())
        return node.isWhole() ? *node.value : p;
    return s_.select(plain_.shared(node.isWhole()), s_.make(plain_.shared(*node.value)), p);
}

Series Expander::raised(const Node& node, const Series& base, const Estimate& p)
{
    Series result = power(algebra_, base, p, problem_.adjustable);
    if (isWholeExponent(p) && (p.value.constant() || !problem_.adjustable))
        return result;
    const Estimate x = valueOf(base);
    requireBounded(s_.power(x, p));
    if (node.dependsOnU) {
        const Scalar whole = plain_.apply(Op::Equal, plain_.apply(Op::Floor, p.value), p.value);
        require(plain_.apply(Op::Or, whole, s_.isClearOfZero(x)));
    }
    return result;
}

// A function of u needs its argument strictly inside the domain; a plain number may lie on the edge.
Series Expander::applied(const Node& node, Op op, const Series& a)
{
    Series result = function(algebra_, op, a);
    const bool arc = op == Op::Asin || op == Op::Acos;
    if (arc || op == Op::Log || op == Op::Log1p || op == Op::Sqrt || op == Op::Tan)
        requireBounded(valueOf(result));
    if (node.dependsOnU && (op == Op::Sqrt || op == Op::Abs))
        require(s_.isClearOfZero(valueOf(a)));
    if (node.dependsOnU && arc)
        require(s_.isClearOfZero(s_.subtract(1, s_.apply(Op::Abs, valueOf(a)))));
    return result;
}

// The result's own bound would show it too, unless the formula goes on to multiply by zero.
void Expander::requireBounded(const Estimate& x)
{
    require(plain_.apply(Op::Less, s_.error(x), INFINITY));
}

void Expander::require(const Scalar& condition)
{
    doubtsEveryRow_ |= condition.known() && condition.number == 0;
    defined_ = plain_.apply(Op::And, defined_, condition);
}

} // namespace tessera::series
