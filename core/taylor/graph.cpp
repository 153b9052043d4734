#include "core/taylor/graph.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/kernel/arithmetic.h"
#include "core/taylor/exact/host_arithmetic.h"

#include <bit>
#include <cmath>
#include <numbers>

namespace tessera::taylor {

using kernel::Op;

NodeId Graph::intern(Node node)
{
    const auto identity =
        node.kind == Node::Kind::Constant ? std::bit_cast<std::int64_t>(*node.value) : node.index;
    const auto [entry, isNew] = known_.try_emplace({node.kind, node.op, identity, node.operands}, size());
    if (!isNew)
        return entry->second;
    if (nodes_.size() >= limits::formulaOperations)
        throw LimitError("the formula is past the limit of " +
                             counted(limits::formulaOperations, "operation"),
                         "Shorten its loops.");
    using enum Node::Kind;
    node.dependsOnU = node.kind == Variable;
    node.dependsOnSimplex = node.kind != Constant && node.kind != Pi && node.kind != Parameter &&
                            node.kind != Variable && node.kind != Operation && node.kind != Determinant;
    for (const NodeId operand : node.operands) {
        node.dependsOnU |= nodes_[operand].dependsOnU;
        node.dependsOnSimplex |= nodes_[operand].dependsOnSimplex;
    }
    node.neverNegative = isNeverNegative(node);
    node.span = span_;
    nodes_.push_back(std::move(node));
    return entry->second;
}

NodeId Graph::constant(double x)
{
    return intern({.kind = Node::Kind::Constant, .value = x});
}

NodeId Graph::pi()
{
    return intern({.kind = Node::Kind::Pi, .value = std::numbers::pi});
}

NodeId Graph::parameter(int index, double x)
{
    return intern({.kind = Node::Kind::Parameter, .index = index, .value = x});
}

NodeId Graph::input(Node::Kind kind, int index)
{
    return intern({.kind = kind, .index = index});
}

NodeId Graph::combine(Node::Kind kind, std::vector<NodeId> operands)
{
    return intern({.kind = kind, .operands = std::move(operands)});
}

bool Graph::isConstant(NodeId id, double x) const
{
    return nodes_[id].kind == Node::Kind::Constant && nodes_[id].value == x;
}

// (s * x) * y = s * (x * y), and likewise for / y, where only the number s differs between simplices.
// The product of series is then computed once for the batch.
std::optional<NodeId> Graph::withFactorOutside(Op op, NodeId scaled, NodeId other)
{
    if (nodes_[scaled].op != Op::Mul || !nodes_[other].dependsOnU || nodes_[other].dependsOnSimplex)
        return std::nullopt;
    for (const int k : {0, 1}) {
        const NodeId s = nodes_[scaled].operands[k];
        const NodeId x = nodes_[scaled].operands[1 - k];
        if (nodes_[s].dependsOnSimplex && !nodes_[s].dependsOnU && !nodes_[x].dependsOnSimplex)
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

} // namespace tessera::taylor
