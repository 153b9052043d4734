#include "core/taylor/graph.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/kernel/arithmetic.h"

#include <bit>
#include <cmath>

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
    node.dependsOnSimplex = node.kind != Constant && node.kind != Parameter && node.kind != Variable &&
                            node.kind != Operation && node.kind != Determinant;
    for (const NodeId operand : node.operands) {
        node.dependsOnU |= nodes_[operand].dependsOnU;
        node.dependsOnSimplex |= nodes_[operand].dependsOnSimplex;
    }
    node.span = span_;
    nodes_.push_back(std::move(node));
    return entry->second;
}

NodeId Graph::constant(double x)
{
    return intern({.kind = Node::Kind::Constant, .value = x});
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

NodeId Graph::apply(Op op, NodeId a, NodeId b)
{
    if ((op == Op::Add || op == Op::Mul) && a > b)
        std::swap(a, b);
    if (((op == Op::Add || op == Op::Sub) && isConstant(b, 0)) ||
        ((op == Op::Mul || op == Op::Div || op == Op::Pow) && isConstant(b, 1)))
        return a;
    if ((op == Op::Add || op == Op::Mul) && isConstant(a, op == Op::Mul))
        return b;
    if (const auto moved = op == Op::Mul || op == Op::Div ? withFactorOutside(op, a, b) : std::nullopt)
        return *moved;
    if (const auto moved = op == Op::Mul ? withFactorOutside(op, b, a) : std::nullopt)
        return *moved;

    Node node{
        .kind = Node::Kind::Operation, .op = op, .operands = b < 0 ? std::vector{a} : std::vector{a, b}};
    const Node& first = nodes_[a];
    const Node& last = nodes_[node.operands.back()];
    if (first.value && last.value) {
        // What is undefined stays an operation, so that it is reported with its place.
        const double x =
            kernel::apply(op, Type::F64, Type::F64, {.real = *first.value}, {.real = *last.value}).real;
        if (std::isfinite(x) && first.kind == Node::Kind::Constant && last.kind == Node::Kind::Constant)
            return constant(x);
        if (std::isfinite(x))
            node.value = x;
    }
    return intern(std::move(node));
}

} // namespace tessera::taylor
