#include "core/series/quantity.h"

#include <cmath>
#include <utility>

namespace tessera::series {

using kernel::Op;

Quantity QuantityAlgebra::fromFactors(NodeId exponent, NodeId rest)
{
    return {graph_.apply(Op::Mul, graph_.apply(Op::Exp, exponent), rest), exponent, rest};
}

Quantity QuantityAlgebra::apply(Op op, const Quantity& x)
{
    if (op == Op::Exp && graph_[x.value].dependsOnU)
        return fromFactors(x.value, graph_.constant(1));
    if (x.factored()) {
        if (op == Op::Log)
            return {graph_.apply(Op::Add, x.exponent, graph_.apply(Op::Log, x.rest))};
        if (op == Op::Sqrt)
            return fromFactors(graph_.apply(Op::Mul, graph_.constant(0.5), x.exponent),
                               graph_.apply(op, x.rest));
        if (op == Op::Neg || op == Op::Abs)
            return {graph_.apply(op, x.value), x.exponent, graph_.apply(op, x.rest)};
    }
    return {graph_.apply(op, x.value)};
}

Quantity QuantityAlgebra::apply(Op op, const Quantity& a, const Quantity& b)
{
    if (op == Op::Mul)
        return multiply(a, b);
    if (op == Op::Div)
        return divide(a, b);
    if (op == Op::Pow)
        return power(a, b);
    const NodeId value = graph_.apply(op, a.value, b.value);
    if (value == a.value)
        return a;
    if (value == b.value)
        return b;
    if (a.factored() && a.exponent == b.exponent)
        return {value, a.exponent, graph_.apply(op, a.rest, b.rest)};
    return {value};
}

Quantity QuantityAlgebra::multiply(const Quantity& a, const Quantity& b)
{
    if (a.factored() && b.factored())
        return fromFactors(graph_.apply(Op::Add, a.exponent, b.exponent),
                           graph_.apply(Op::Mul, a.rest, b.rest));
    if (b.factored())
        return multiply(b, a);
    const NodeId value = graph_.apply(Op::Mul, a.value, b.value);
    return a.factored() ? Quantity{value, a.exponent, graph_.apply(Op::Mul, a.rest, b.value)}
                        : Quantity{value};
}

Quantity QuantityAlgebra::divide(const Quantity& a, const Quantity& b)
{
    if (b.factored())
        return fromFactors(a.factored() ? graph_.apply(Op::Sub, a.exponent, b.exponent)
                                        : graph_.apply(Op::Neg, b.exponent),
                           graph_.apply(Op::Div, a.factored() ? a.rest : a.value, b.rest));
    const NodeId value = graph_.apply(Op::Div, a.value, b.value);
    return a.factored() ? Quantity{value, a.exponent, graph_.apply(Op::Div, a.rest, b.value)}
                        : Quantity{value};
}

Quantity QuantityAlgebra::power(const Quantity& a, const Quantity& b)
{
    if (graph_[b.value].dependsOnU)
        return apply(Op::Exp, multiply(b, apply(Op::Log, a)));
    if (!a.factored())
        return {graph_.apply(Op::Pow, a.value, b.value)};
    Quantity result =
        fromFactors(graph_.apply(Op::Mul, b.value, a.exponent), graph_.apply(Op::Pow, a.rest, b.value));
    // A whole power only multiplies, which cancels nothing.
    const std::optional<double> p = graph_[b.value].value;
    if (graph_[b.value].kind == Node::Kind::Constant && *p >= 0 && *p == std::floor(*p))
        result.value = graph_.apply(Op::Pow, a.value, b.value);
    return result;
}

Quantity QuantityAlgebra::mgf(std::span<const Quantity> w, std::span<const Quantity> coordinates,
                              std::span<const Quantity> centroid)
{
    std::vector<NodeId> operands;
    for (const std::span<const Quantity> part : {w, coordinates, centroid})
        for (const Quantity& x : part)
            operands.push_back(x.value);
    const auto vertices = static_cast<int>(coordinates.size() / w.size());
    return {graph_.combine(Node::Kind::Mgf, operands, vertices),
            graph_.combine(Node::Kind::MgfExponent, operands, vertices),
            graph_.combine(Node::Kind::MgfCentred, operands, vertices)};
}

} // namespace tessera::series
