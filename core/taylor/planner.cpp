#include "core/taylor/planner.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/taylor/functions.h"
#include "core/taylor/mgf.h"
#include "core/taylor/verdict.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace tessera::taylor {
namespace {

using kernel::Op;

class Planner {
public:
    Planner(const Expansion& expansion, const Formula& formula, SimplexShape shape,
            const PlannerSettings& settings, bool unrollAll, const Progress& progress)
        : expansion_(expansion), formula_(formula), graph_(formula.graph), settings_(settings),
          builder_(settings.arithmetic.real), plain_(builder_, settings.arithmetic), s_(plain_),
          geometry_(s_, shape),
          parts_(s_, shape.dimension, expansion.derivatives, settings.budget, unrollAll, progress),
          algebra_(parts_, expansion.order + settings.nextDegrees + settings.spareDegrees),
          series_(graph_.size()), lost_(graph_.size())
    {
        if (!formula.columns.empty())
            columns_ = builder_.input("parameters", plain_.real(), static_cast<int>(formula.columns.size()));
    }

    Planned run()
    {
        const int dimension = geometry_.shape().dimension;
        Plan& plan = result_.plan;
        plan.real = plain_.real();
        plan.width = seriesSize(dimension, expansion_.order);
        const kernel::BufferId output = builder_.output("coefficients", plan.real, plan.width);
        if (settings_.arithmetic.wide)
            requireFusedMultiplyAdd();
        evaluateGraph();

        const int checked = expansion_.order + settings_.nextDegrees;
        Polynomial parts = algebra_.spread(series_[formula_.result]);
        parts.resize(checked + 1);
        const std::size_t unrolled = builder_.size();
        const BoundedRow row = parts_.finish(parts, checked);
        store(output, row.row);
        const kernel::Value doubtful = doubtfulDegrees(plain_, row, dimension, expansion_.order);
        const kernel::Value all = builder_.i32(expansion_.order + 1);
        const kernel::Value status = builder_.select(plain_.condition(defined_), doubtful, all);
        builder_.storeRow(builder_.output("status", Type::I32, 1), {status});

        plain_.finish();
        plan.work = parts_.work() + unrolled + plan.width;
        plan.kernel = std::move(builder_).finish();
        plan.columns = formula_.columns;
        return std::move(result_);
    }

private:
    void store(kernel::BufferId output, const Row& row)
    {
        if (row.offset >= 0)
            return builder_.storeScratchRow(output, row.offset);
        std::vector<kernel::Value> values(result_.plan.width);
        for (std::size_t k = 0; k < values.size(); ++k)
            values[k] = plain_.value(row.values[k]);
        builder_.storeRow(output, std::move(values));
    }

    // Double-double rests on it, and without it (1 + 2^-30)^2 loses its last term.
    void requireFusedMultiplyAdd()
    {
        const Scalar x = Scalars::varying(plain_.value(plain_.shared(1 + 0x1p-30)));
        require(plain_.apply(Op::Less, 1 + 0x1p-29, plain_.multiply(x, x)));
    }

    // log(a^p) is taken as p log(a), which neither overflows nor cancels.
    bool isLogOfPower(const Node& node) const
    {
        return node.op == Op::Log && graph_[node.operands[0]].op == Op::Pow;
    }

    const std::vector<NodeId>& operandsOf(const Node& node) const
    {
        return isLogOfPower(node) ? graph_[node.operands[0]].operands : node.operands;
    }

    // The numbers, such as a volume, that only multiply or divide the whole formula and differ between
    // simplices. A product is taken apart, since only its factors show whether a zero is exact.
    std::set<NodeId> overallFactors(const std::vector<int>& uses) const
    {
        std::set<NodeId> factors;
        for (std::vector pending{formula_.result}; !pending.empty();) {
            const NodeId id = pending.back();
            const Node& node = graph_[id];
            pending.pop_back();
            if (uses[id] > 1 || !node.dependsOnSimplex)
                continue;
            if (node.op == Op::Mul || node.op == Op::Div || node.op == Op::Neg)
                pending.insert(pending.end(), node.operands.begin(), node.operands.end());
            else if (!node.dependsOnU)
                factors.insert(id);
        }
        return factors;
    }

    // Such a factor's error is the same share of each coefficient, and need not meet the series' looser
    // bounds.
    Series checkedApart(const Estimate& x, std::size_t factors)
    {
        const double share = toleranceOf(settings_.arithmetic) / 4 / static_cast<double>(factors);
        if (!x.absolute.is(0) || x.relative >= share)
            require(
                plain_.apply(Op::Less, x.absolute, plain_.multiply(share - x.relative, plain_.abs(x.value))));
        return algebra_.constant(s_.make(x.value));
    }

    void evaluateGraph()
    {
        std::vector<int> uses(graph_.size());
        uses[formula_.result] = 1;
        for (NodeId id = formula_.result; id >= 0; --id)
            for (const NodeId operand : operandsOf(graph_[id]))
                uses[operand] += uses[id] > 0;
        const std::set<NodeId> factors = overallFactors(uses);
        for (current_ = 0; current_ <= formula_.result; ++current_) {
            if (uses[current_] == 0)
                continue;
            const Node& node = graph_[current_];
            for (const NodeId operand : operandsOf(node))
                lost_[current_] = std::max(lost_[current_], lost_[operand]);
            series_[current_] = evaluate(node);
            if (factors.contains(current_))
                series_[current_] = checkedApart(valueOf(series_[current_]), factors.size());
            for (const NodeId operand : operandsOf(node))
                if (--uses[operand] == 0)
                    series_[operand] = {};
            if (builder_.size() > limits::kernelOperations)
                throw LimitError("the formula is past the limit of " +
                                     counted(limits::kernelOperations, "compiled operation"),
                                 "Shorten its loops.");
        }
    }

    Series evaluate(const Node& node)
    {
        std::vector<Series> x;
        for (const NodeId operand : operandsOf(node))
            x.push_back(series_[operand]);
        const int dimension = geometry_.shape().dimension;
        switch (node.kind) {
        case Node::Kind::Constant: return algebra_.constant(*node.value);
        case Node::Kind::Pi: return algebra_.constant(s_.pi());
        case Node::Kind::Parameter: return algebra_.constant(s_.make(plain_.shared(*node.value)));
        case Node::Kind::Column: return algebra_.constant(inputOf(s_, columns_, node.index));
        case Node::Kind::Variable: return algebra_.variable(node.index, pointCoordinate(node.index));
        case Node::Kind::Coordinate:
            return algebra_.constant(geometry_.coordinate(node.index / dimension, node.index % dimension));
        case Node::Kind::Centroid: return algebra_.constant(geometry_.centroid(node.index));
        case Node::Kind::Volume: return algebra_.constant(geometry_.volume());
        case Node::Kind::Mgf: return mgf(algebra_, geometry_, std::move(x));
        case Node::Kind::MgfExponent: return mgfExponent(algebra_, geometry_, std::move(x));
        case Node::Kind::MgfCentred: return mgfCentred(algebra_, geometry_, std::move(x));
        case Node::Kind::Determinant: {
            std::vector<Estimate> entries;
            entries.reserve(x.size());
            for (const Series& entry : x)
                entries.push_back(valueOf(entry));
            return algebra_.constant(
                determinant(s_, entries, static_cast<int>(std::lround(std::sqrt(x.size())))));
        }
        default: return operate(node, x.front(), x.back());
        }
    }

    Estimate valueOf(const Series& a) { return algebra_.constantTerm(a.parts); }

    Estimate pointCoordinate(int index)
    {
        const std::vector<double>& at = expansion_.at;
        const bool origin =
            expansion_.adjustable ? at.empty() : std::ranges::all_of(at, [](double x) { return x == 0; });
        return origin ? Estimate(0) : s_.make(plain_.shared(at[index]));
    }

    Series operate(const Node& node, const Series& a, const Series& b)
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

    Series quotient(const Node& node, Series a, Series b)
    {
        if (graph_[node.operands[1]].dependsOnU && valueOf(b).is(0)) {
            const int degrees = divideOutCommonPower(algebra_, a, b);
            lost_[current_] += degrees;
            if (degrees == 0 || lost_[current_] > settings_.spareDegrees) {
                result_.wantsSpareDegrees = true;
                require(0);
            } else if (b.direction) {
                require(plain_.apply(Op::Less, 0, parts_.lengthOf(b.direction).value_or(0)));
            }
        }
        require(s_.isClearOfZero(valueOf(b)));
        return divide(algebra_, a, b);
    }

    // One that comes out whole in f64, as 0.1 * 30 does, is that whole number.
    Estimate exponentOf(const Node& node, const Estimate& p)
    {
        if (!node.value || p.exact())
            return p;
        if (p.value.constant())
            return node.isWhole() ? *node.value : p;
        return s_.select(plain_.shared(node.isWhole()), s_.make(plain_.shared(*node.value)), p);
    }

    Series raised(const Node& node, const Series& base, const Estimate& p)
    {
        Series result = power(algebra_, base, p, expansion_.adjustable);
        if (isWholeExponent(p) && (p.value.constant() || !expansion_.adjustable))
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
    Series applied(const Node& node, Op op, const Series& a)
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
    void requireBounded(const Estimate& x) { require(plain_.apply(Op::Less, s_.error(x), INFINITY)); }

    void require(const Scalar& condition)
    {
        result_.plan.doubtsEveryRow |= condition.known() && condition.number == 0;
        defined_ = plain_.apply(Op::And, defined_, condition);
    }

    const Expansion& expansion_;
    const Formula& formula_;
    const Graph& graph_;
    const PlannerSettings& settings_;
    kernel::Builder builder_;
    Scalars plain_;
    Estimates s_;
    Geometry geometry_;
    PartAlgebra parts_;
    SeriesAlgebra algebra_;
    std::vector<Series> series_;
    std::vector<int> lost_; // how many of each node's highest degrees are wrong
    NodeId current_ = 0;
    kernel::BufferId columns_;
    Scalar defined_ = 1;
    Planned result_;
};

} // namespace

Planned planKernel(const Expansion& expansion, const Formula& formula, SimplexShape shape,
                   const PlannerSettings& settings, const Progress& progress)
{
    try {
        return Planner(expansion, formula, shape, settings, true, progress).run();
    } catch (const TooLongToUnroll&) {
        return Planner(expansion, formula, shape, settings, false, progress).run();
    }
}

} // namespace tessera::taylor
