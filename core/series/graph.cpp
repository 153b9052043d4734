#include "core/series/graph.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/kernel/arithmetic.h"
#include "core/series/exact/host_arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace tessera::series {

using kernel::Op;

NodeId Graph::intern(Node node)
{
    const auto identity =
        node.kind == Node::Kind::Constant ? std::bit_cast<std::int64_t>(*node.value) : node.index;
    const auto [entry, isNew] =
        known_.try_emplace({node.kind, node.op, identity, node.degree, node.operands}, size());
    if (!isNew)
        return entry->second;
    if (nodes_.size() >= limits::formulaOperations)
        throw LimitError("the formula is past the limit of " +
                             counted(limits::formulaOperations, "operation"),
                         "Shorten its loops.");
    using enum Node::Kind;
    const bool isMap = node.kind == Composed || node.kind == Inverse;
    // A node with several results is worked out for each row, as the host keeps those only for the latest.
    node.dependsOnRow |= node.kind == ComplexMgf || node.kind == Column || node.kind == Coordinate ||
                         node.kind == Given || isMap;
    node.dependsOnU |= node.kind == Variable || isMap;
    for (const NodeId operand : node.operands) {
        const bool takesValue = node.kind == Step || node.kind == Preference || node.kind == AtPoint;
        const bool passesU = !takesValue && nodes_[operand].kind != Loop;
        node.dependsOnU |= passesU && nodes_[operand].dependsOnU;
        node.dependsOnRow |= nodes_[operand].dependsOnRow;
        node.loops |= nodes_[operand].loops;
    }
    if (node.kind == Loop)
        node.loops &= ~nodes_[node.operands[0]].loops;
    node.neverNegative = isNeverNegative(node);
    node.origin = origin_;
    nodes_.push_back(std::move(node));
    return entry->second;
}

NodeId Graph::constant(double x)
{
    return std::isfinite(x) ? intern({.kind = Node::Kind::Constant, .value = x})
                            : intern({.kind = Node::Kind::NotFinite});
}

NodeId Graph::parameter(double x)
{
    return std::isfinite(x) ? intern({.kind = Node::Kind::Parameter, .index = size(), .value = x})
                            : constant(x);
}

NodeId Graph::combine(Node::Kind kind, std::vector<NodeId> operands, int index)
{
    return intern({.kind = kind, .index = index, .operands = std::move(operands)});
}

NodeId Graph::map(Node::Kind kind, int inputs, int outputs)
{
    return intern({.kind = kind, .index = inputs, .degree = outputs});
}

NodeId Graph::special(Special function, int coefficient, NodeId a)
{
    return intern({.kind = Node::Kind::Special,
                   .index = static_cast<int>(function),
                   .degree = coefficient,
                   .operands = {a}});
}

NodeId Graph::given(int index, int degree)
{
    return intern({.kind = Node::Kind::Given, .index = index, .degree = degree, .dependsOnU = degree > 0});
}

std::vector<int> Graph::degrees(int order) const
{
    std::vector<int> found;
    found.reserve(nodes_.size());
    for (const Node& node : nodes_) {
        int degree = order;
        if (!node.dependsOnU)
            degree = 0;
        else if (node.kind == Node::Kind::Variable)
            degree = 1;
        else if (node.op == Op::Add || node.op == Op::Sub || node.op == Op::Neg)
            degree = std::max(found[node.operands.front()], found[node.operands.back()]);
        else if (node.op == Op::Mul || (node.op == Op::Div && found[node.operands[1]] == 0))
            degree = found[node.operands[0]] + found[node.operands[1]];
        found.push_back(std::min(degree, order));
    }
    return found;
}

NodeId Graph::step(Op op, NodeId a, NodeId b, Node::Kind kind)
{
    if (a == b)
        return constant(op != Op::Less);
    Node node{.kind = kind, .op = op, .operands = b < 0 ? std::vector{a} : std::vector{a, b}};
    const Node& first = nodes_[a];
    const Node& last = nodes_[node.operands.back()];
    if (first.kind == Node::Kind::Constant && last.kind == Node::Kind::Constant)
        return constant(computeOnHost(op, *first.value, *last.value).number.high);
    return intern(std::move(node));
}

NodeId Graph::select(NodeId condition, NodeId a, NodeId b)
{
    if (nodes_[condition].kind == Node::Kind::Constant || a == b)
        return isConstant(condition, 0) ? b : a;
    return combine(Node::Kind::Select, {condition, a, b});
}

NodeId Graph::beginLoop()
{
    constexpr int deepest = 60;
    if (++openLoops_ > deepest)
        throw LimitError("the loops of a series are nested past the limit of " + counted(deepest, "level"));
    return intern({.kind = Node::Kind::Counter,
                   .index = size(),
                   .dependsOnRow = true,
                   .loops = std::uint64_t{1} << (openLoops_ - 1)});
}

NodeId Graph::carried(bool dependsOnU)
{
    return intern({.kind = Node::Kind::Carried,
                   .index = size(),
                   .dependsOnU = dependsOnU,
                   .dependsOnRow = true,
                   .loops = std::uint64_t{1} << (openLoops_ - 1)});
}

std::vector<NodeId> Graph::endLoop(int count, NodeId counter, const std::vector<NodeId>& initial,
                                   const std::vector<NodeId>& carried, const std::vector<NodeId>& next)
{
    --openLoops_;
    std::vector<NodeId> operands{counter};
    for (const std::vector<NodeId>* part : {&initial, &carried, &next})
        operands.insert(operands.end(), part->begin(), part->end());
    const NodeId loop = combine(Node::Kind::Loop, std::move(operands), count);
    std::vector<NodeId> results(carried.size());
    for (int k = 0; k < std::ssize(results); ++k)
        results[k] = intern({.kind = Node::Kind::Result,
                             .index = k,
                             .operands = {loop},
                             .dependsOnU = nodes_[carried[k]].dependsOnU});
    return results;
}

LoopParts::LoopParts(const Node& loop) : counter(loop.operands[0])
{
    const std::span<const NodeId> all = std::span(loop.operands).subspan(1);
    const std::size_t count = all.size() / 3;
    initial = all.first(count);
    carried = all.subspan(count, count);
    next = all.last(count);
}

std::vector<NodeId> Graph::nodesFor(std::span<const NodeId> roots, int depth) const
{
    std::vector<bool> seen(nodes_.size());
    std::vector<NodeId> found;
    for (std::vector<NodeId> pending(roots.begin(), roots.end()); !pending.empty();) {
        const NodeId id = pending.back();
        pending.pop_back();
        if (seen[id] || nodes_[id].depth() < depth)
            continue;
        seen[id] = true;
        if (nodes_[id].depth() == depth)
            found.push_back(id);
        pending.insert(pending.end(), nodes_[id].operands.begin(), nodes_[id].operands.end());
    }
    std::sort(found.begin(), found.end());
    return found;
}

bool Graph::isConstant(NodeId id, double x) const
{
    return nodes_[id].kind == Node::Kind::Constant && nodes_[id].value == x;
}

// (s * x) * y = s * (x * y), and likewise for / y, where only the number s differs between simplices.
// The product of series is then computed once for the batch.
std::optional<NodeId> Graph::withFactorOutside(Op op, NodeId scaled, NodeId other)
{
    if (nodes_[scaled].op != Op::Mul || !nodes_[other].dependsOnU || nodes_[other].dependsOnRow)
        return std::nullopt;
    for (const int k : {0, 1}) {
        const NodeId s = nodes_[scaled].operands[k];
        const NodeId x = nodes_[scaled].operands[1 - k];
        if (nodes_[s].dependsOnRow && !nodes_[s].dependsOnU && !nodes_[x].dependsOnRow)
            return apply(Op::Mul, s, apply(op, x, other));
    }
    return std::nullopt;
}

// As far as sums of squares go.
bool Graph::isNeverNegative(const Node& node) const
{
    if (node.kind != Node::Kind::Operation)
        return node.kind == Node::Kind::Constant && *node.value >= 0;
    const Node& a = nodes_[node.operands.front()];
    const Node& b = nodes_[node.operands.back()];
    switch (node.op) {
    case Op::Add: return a.neverNegative && b.neverNegative;
    case Op::Mul: return &a == &b || (a.neverNegative && b.neverNegative);
    case Op::Pow: return b.kind == Node::Kind::Constant && std::fmod(*b.value, 2) == 0;
    default: return false;
    }
}

// An even power of a norm or an absolute value has no corner at zero.
std::optional<NodeId> Graph::withoutRoot(NodeId root, double exponent)
{
    const Op op = nodes_[root].op;
    if ((op != Op::Abs && op != Op::Sqrt) || std::fmod(exponent, 2) != 0)
        return std::nullopt;
    const NodeId argument = nodes_[root].operands[0];
    if (op == Op::Sqrt && !nodes_[argument].neverNegative)
        return std::nullopt;
    return apply(Op::Pow, argument, constant(op == Op::Sqrt ? exponent / 2 : exponent));
}

NodeId Graph::apply(Op op, NodeId a, NodeId b)
{
    if ((op == Op::Add || op == Op::Mul) && a > b)
        std::swap(a, b);
    if (((op == Op::Add || op == Op::Sub) && isConstant(b, 0)) ||
        ((op == Op::Mul || op == Op::Div || op == Op::Pow) && isConstant(b, 1)))
        return a;
    if ((op == Op::Add || op == Op::Mul) && isConstant(a, op == Op::Mul))
        return b;
    if (op == Op::Log && nodes_[a].op == Op::Exp)
        return nodes_[a].operands[0];
    const bool fixedPower = op == Op::Pow && nodes_[b].kind == Node::Kind::Constant;
    if (fixedPower || (op == Op::Mul && a == b))
        if (const auto smooth = withoutRoot(a, fixedPower ? *nodes_[b].value : 2))
            return *smooth;
    if (const auto moved = op == Op::Mul || op == Op::Div ? withFactorOutside(op, a, b) : std::nullopt)
        return *moved;
    if (const auto moved = op == Op::Mul ? withFactorOutside(op, b, a) : std::nullopt)
        return *moved;

    Node node{
        .kind = Node::Kind::Operation, .op = op, .operands = b < 0 ? std::vector{a} : std::vector{a, b}};
    const Node& first = nodes_[a];
    const Node& last = nodes_[node.operands.back()];
    if (first.value && last.value) {
        // What is undefined stays an operation, so that it is reported with its place; and so does what
        // rounds.
        const double x =
            kernel::apply(op, Type::F64, Type::F64, {.real = *first.value}, {.real = *last.value}).real;
        if (std::isfinite(x) && first.kind == Node::Kind::Constant && last.kind == Node::Kind::Constant)
            if (const HostResult host = computeOnHost(op, *first.value, *last.value);
                host.exact && host.number == x)
                return constant(x);
        if (std::isfinite(x))
            node.value = x;
    }
    return intern(std::move(node));
}

} // namespace tessera::series
