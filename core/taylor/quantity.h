#pragma once

#include "core/taylor/graph.h"

#include <span>

namespace tessera::taylor {

/// A scalar of a formula. One that holds an exp or an mgf also knows itself as exp(exponent) * rest.
struct Quantity {
    NodeId value = -1;
    NodeId exponent = -1;
    NodeId rest = -1;

    bool factored() const { return exponent >= 0; }
};

/// Arithmetic that keeps exponential factors apart wherever undoing one in series would cancel digits:
/// in logarithms, quotients, real powers, and products of two of them.
class QuantityAlgebra {
public:
    explicit QuantityAlgebra(Graph& graph) : graph_(graph) {}

    Quantity constant(double x) { return {graph_.constant(x)}; }
    Quantity apply(kernel::Op op, const Quantity& x);
    Quantity apply(kernel::Op op, const Quantity& a, const Quantity& b);
    Quantity mgf(std::span<const Quantity> w);

    /// Of an n by n matrix given row by row.
    Quantity determinant(std::span<const Quantity> entries, int n);

private:
    Quantity fromFactors(NodeId exponent, NodeId rest);
    Quantity multiply(const Quantity& a, const Quantity& b);
    Quantity divide(const Quantity& a, const Quantity& b);
    Quantity power(const Quantity& a, const Quantity& b);

    Graph& graph_;
};

} // namespace tessera::taylor
