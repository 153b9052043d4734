#pragma once

#include "core/series/graph.h"

#include <span>

namespace tessera::series {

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
    /// Of the simplex with these coordinates, vertex by vertex. Neither they nor its centroid depend on u.
    Quantity mgf(std::span<const Quantity> w, std::span<const Quantity> coordinates,
                 std::span<const Quantity> centroid);

private:
    Quantity fromFactors(NodeId exponent, NodeId rest);
    Quantity multiply(const Quantity& a, const Quantity& b);
    Quantity divide(const Quantity& a, const Quantity& b);
    Quantity power(const Quantity& a, const Quantity& b);

    Graph& graph_;
};

} // namespace tessera::series
