#include "core/taylor/plan.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/taylor/formula.h"
#include "core/taylor/functions.h"
#include "core/taylor/mgf.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tessera::taylor {
namespace {

using kernel::Op;

void validate(const Expansion& expansion, SimplexShape shape)
{
    shape.validate();
    if (!isReal(expansion.precision))
        throw InputError("the precision must be f64 or f32");
    if (expansion.order < 0)
        throw InputError(fmt::format("order {} is negative", expansion.order), "Orders start at 0.");
    const int highest = expansion.precision == Type::F64 ? limits::order : limits::orderF32;
    if (expansion.order > highest)
        throw LimitError(fmt::format("order {} is past the limit of {} for {}", expansion.order, highest,
                                     nameOf(expansion.precision)),
                         "Lower the order.");
    int fitting = expansion.order;
    while (std::cmp_greater(seriesSize(shape.dimension, fitting), limits::coefficients))
        --fitting;
    if (fitting < expansion.order)
        throw LimitError(
            fmt::format("order {} in {} dimensions is past the limit of {} coefficients for each simplex",
                        expansion.order, shape.dimension, limits::coefficients),
            fmt::format("The highest order in {} dimensions is {}.", shape.dimension, fitting));
    if (!expansion.at.empty() && std::ssize(expansion.at) != shape.dimension)
        throw InputError(fmt::format("the expansion point has {}, but the simplices have dimension {}",
                                     counted(expansion.at.size(), "coordinate"), shape.dimension),
                         "Give --at one number for each dimension.");
    if (!std::all_of(expansion.at.begin(), expansion.at.end(), [](double x) { return std::isfinite(x); }))
        throw InputError("the expansion point is not finite", "Give --at finite numbers.");
}

// The product of the factorials of each monomial's powers.
std::vector<double> factorials(int variables, int order)
{
    std::vector<double> products;
    for (const std::vector<int>& powers : exponents(variables, order)) {
        long double product = 1;
        for (const int power : powers)
            for (int k = 2; k <= power; ++k)
                product *= k;
        products.push_back(static_cast<double>(product));
    }
    return products;
}

// Turns each node of a formula into a series.
class Planner {
public:
    Planner(const Expansion& expansion, const Formula& formula, SimplexShape shape, const CodeBudget& budget,
            bool unrollAll, const Progress& progress)
        : expansion_(expansion), formula_(formula), graph_(formula.graph), builder_(expansion.precision),
          s_(builder_, expansion.precision), geometry_(s_, shape),
          parts_(s_, shape.dimension, budget, unrollAll, progress), algebra_(parts_, expansion.order),
          series_(graph_.size())
    {
        if (!formula.columns.empty())
            columns_ =
                builder_.input("parameters", expansion.precision, static_cast<int>(formula.columns.size()));
    }

    Plan run()
    {
        const int dimension = geometry_.shape().dimension;
        plan_.width = seriesSize(dimension, expansion_.order);
        const kernel::BufferId output = builder_.output("coefficients", expansion_.precision, plan_.width);
        evaluateGraph();
        const std::size_t unrolled = builder_.size();
        parts_.finish(output, algebra_.spread(series_[formula_.result]), expansion_.order,
                      expansion_.derivatives ? factorials(dimension, expansion_.order)
                                             : std::vector<double>());
        storeStatus();
        s_.finish();
        plan_.work = parts_.work() + unrolled + plan_.width;
        plan_.kernel = std::move(builder_).finish();
        plan_.columns = formula_.columns;
        plan_.warnings = formula_.warnings;
        return std::move(plan_);
    }

private:
    void evaluateGraph()
    {
        std::vector<int> uses(graph_.size());
        uses[formula_.result] = 1;
        for (NodeId id = formula_.result; id >= 0; --id)
            for (const NodeId operand : graph_[id].operands)
                uses[operand] += uses[id] > 0;
        for (NodeId id = 0; id <= formula_.result; ++id) {
            if (uses[id] == 0)
                continue;
            series_[id] = evaluate(graph_[id]);
            for (const NodeId operand : graph_[id].operands)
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
        x.reserve(node.operands.size());
        for (const NodeId operand : node.operands)
            x.push_back(series_[operand]);
        const int dimension = geometry_.shape().dimension;
        switch (node.kind) {
        case Node::Kind::Constant: return algebra_.constant(*node.value);
        case Node::Kind::Parameter: return algebra_.constant(s_.shared(*node.value));
        case Node::Kind::Column:
            return algebra_.constant(Scalars::varying(builder_.loadRow(columns_, builder_.i32(node.index))));
        case Node::Kind::Variable: return algebra_.variable(node.index, pointCoordinate(node.index));
        case Node::Kind::Coordinate:
            return algebra_.constant(geometry_.coordinate(node.index / dimension, node.index % dimension));
        case Node::Kind::Centroid: return algebra_.constant(geometry_.centroid(node.index));
        case Node::Kind::Volume: return algebra_.constant(geometry_.volume());
        case Node::Kind::Mgf: return mgf(algebra_, geometry_, std::move(x));
        case Node::Kind::MgfExponent: return mgfExponent(algebra_, geometry_, std::move(x));
        case Node::Kind::MgfCentred: return mgfCentred(algebra_, geometry_, std::move(x));
        case Node::Kind::Determinant: {
            std::vector<Scalar> entries;
            entries.reserve(x.size());
            for (const Series& entry : x)
                entries.push_back(algebra_.constantTerm(entry.parts));
            return algebra_.constant(
                determinant(s_, entries, static_cast<int>(std::lround(std::sqrt(x.size())))));
        }
        default: return operate(node, x.front(), x.back());
        }
    }

    Scalar pointCoordinate(int index)
    {
        const std::vector<double>& at = expansion_.at;
        const bool origin =
            expansion_.adjustable ? at.empty() : std::ranges::all_of(at, [](double x) { return x == 0; });
        return origin ? Scalar(0) : s_.shared(at[index]);
    }

    Series operate(const Node& node, const Series& a, const Series& b)
    {
        switch (node.op) {
        case Op::Add: return algebra_.add(a, b);
        case Op::Sub: return algebra_.add(a, b, -1);
        case Op::Neg: return algebra_.add({}, a, -1);
        case Op::Mul: return algebra_.multiply(a, b);
        case Op::Div:
            failIf(s_.apply(Op::Equal, algebra_.constantTerm(b.parts), 0), node, "it divides by zero");
            return divide(algebra_, a, b);
        case Op::Pow: {
            const Scalar p = algebra_.constantTerm(b.parts);
            checkPower(node, a, p);
            return adjusts(p) ? adjustablePower(algebra_, a, p) : power(algebra_, a, p);
        }
        default: checkDomain(node, algebra_.constantTerm(a.parts)); return function(algebra_, node.op, a);
        }
    }

    // A function of u needs its argument strictly inside the domain; a plain number may lie on the edge.
    void checkDomain(const Node& node, const Scalar& x)
    {
        switch (node.op) {
        case Op::Log:
            return failIf(s_.apply(Op::LessEqual, x, 0), node, "it takes the logarithm of zero or less");
        case Op::Log1p:
            return failIf(s_.apply(Op::LessEqual, x, -1), node, "it takes the logarithm of zero or less");
        case Op::Sqrt:
            if (node.dependsOnU)
                failIf(s_.apply(Op::Equal, x, 0), node,
                       "it takes the square root of zero, which has no derivative");
            return failIf(s_.apply(Op::Less, x, 0), node, "it takes the square root of a negative number");
        case Op::Abs:
            if (node.dependsOnU)
                failIf(s_.apply(Op::Equal, x, 0), node,
                       "it takes the absolute value of zero, which has no derivative");
            return;
        case Op::Asin:
        case Op::Acos:
            return failIf(s_.apply(node.dependsOnU ? Op::LessEqual : Op::Less, 1, s_.apply(Op::Abs, x)), node,
                          "its argument is not between -1 and 1");
        default: return;
        }
    }

    bool adjusts(const Scalar& p) const { return expansion_.adjustable && p.kind == Scalar::Kind::Shared; }

    void checkPower(const Node& node, const Series& base, const Scalar& p)
    {
        if (isWholeExponent(p) && !adjusts(p))
            return;
        const Scalar x = algebra_.constantTerm(base.parts);
        const Scalar zero = s_.apply(Op::Equal, x, 0);
        const Scalar fractional = s_.apply(Op::Less, s_.apply(Op::Floor, p), p);
        failIf(s_.apply(Op::And, s_.apply(Op::Less, x, 0), fractional), node,
               "it takes a fractional power of a negative number");
        failIf(s_.apply(Op::And, zero, s_.apply(Op::Less, p, 0)), node, "it takes a negative power of zero");
        if (node.dependsOnU)
            failIf(s_.apply(Op::And, zero, fractional), node, "it takes a fractional power of zero");
        if (node.dependsOnU && !base.constant() && (p.known() || !isLinear(base)))
            failIf(adjusts(p) ? s_.apply(Op::And, zero, s_.shared(!isWholeExponent(p))) : zero, node,
                   "a power of zero needs one whole exponent, up to 1024, for all simplices");
    }

    void failIf(const Scalar& condition, const Node& node, std::string_view reason)
    {
        const Hazard hazard{node.span, reason, node.dependsOnU};
        if (!condition.known()) {
            plan_.hazards.push_back(hazard);
            const kernel::Value fresh = builder_.apply(Op::And, s_.condition(condition),
                                                       builder_.apply(Op::Equal, status_, builder_.i32(0)));
            status_ = builder_.select(fresh, builder_.i32(std::ssize(plan_.hazards)), status_);
        } else if (condition.number != 0) {
            hazard.raise(expansion_, geometry_.shape().dimension);
        }
    }

    void storeStatus()
    {
        if (!plan_.hazards.empty())
            builder_.storeRow(builder_.output("status", Type::I32, 1), {status_});
    }

    const Expansion& expansion_;
    const Formula& formula_;
    const Graph& graph_;
    kernel::Builder builder_;
    Scalars s_;
    Geometry geometry_;
    PartAlgebra parts_;
    SeriesAlgebra algebra_;
    std::vector<Series> series_;
    kernel::BufferId columns_;
    kernel::Value status_ = builder_.i32(0);
    Plan plan_;
};

} // namespace

std::string Hazard::describe(const Expansion& expansion, int dimension) const
{
    const std::string text = quote(expansion.formula.slice(span));
    if (!dependsOnU)
        return fmt::format("{} is undefined: {}", text, reason);
    return fmt::format("{} is not analytic at u = ({}): {}", text,
                       fmt::join(expansion.at.empty() ? std::vector<double>(dimension) : expansion.at, ", "),
                       reason);
}

void Hazard::raise(const Expansion& expansion, int dimension) const
{
    throw NotAnalyticError(
        expansion.formula, span, describe(expansion, dimension),
        dependsOnU ? "Expand about another point with --at."
                   : "It is so for every simplex, at any --at. Check the formula and its parameters.");
}

Plan makePlan(const Expansion& expansion, const SimplexSet& simplices, const CodeBudget& budget,
              const Progress& progress)
{
    validate(expansion, simplices.shape);
    const Formula formula = readFormula(expansion.formula, simplices, expansion.parameters);
    try {
        return Planner(expansion, formula, simplices.shape, budget, true, progress).run();
    } catch (const TooLongToUnroll&) {
        return Planner(expansion, formula, simplices.shape, budget, false, progress).run();
    }
}

} // namespace tessera::taylor
