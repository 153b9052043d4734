#pragma once

#include "core/kernel/ir.h"
#include "core/lang/source.h"

#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace tessera::taylor {

using NodeId = int;

/// One scalar operation of a formula.
struct Node {
    enum class Kind : std::uint8_t {
        Constant,
        Pi,
        Parameter,  // one number for the whole batch
        Column,     // per-simplex parameter number `index`
        Variable,   // u[index]
        Coordinate, // v[index / d, index % d]
        Centroid,   // centroid[index]
        Volume,
        Operation,   // `op` of the operands; the exponent of a Pow does not depend on u
        Determinant, // of the operands, row by row, none of which depends on u
        Mgf,         // of the operands
        MgfExponent, // mgf = exp(MgfExponent) * MgfCentred
        MgfCentred,
    };

    Kind kind = Kind::Constant;
    kernel::Op op = kernel::Op::Constant;
    int index = 0;
    std::vector<NodeId> operands{};
    std::optional<double> value{}; // in f64, if constants and parameters alone decide it
    bool dependsOnU = false;
    bool dependsOnSimplex = false;
    bool neverNegative = false;
    lang::Span span{};

    bool isWhole() const { return value && *value == std::floor(*value); }
};

/// A formula with its loops, calls and arrays expanded. Equal nodes are one node, and operands come first.
class Graph {
public:
    const Node& operator[](NodeId id) const { return nodes_[id]; }
    int size() const { return static_cast<int>(nodes_.size()); }

    /// Sets the text that new nodes stand for.
    void locate(lang::Span span) { span_ = span; }

    NodeId constant(double x);
    NodeId pi();
    NodeId parameter(int index, double x);
    NodeId input(Node::Kind kind, int index = 0);
    NodeId apply(kernel::Op op, NodeId a, NodeId b = -1);
    NodeId combine(Node::Kind kind, std::vector<NodeId> operands);

private:
    bool isConstant(NodeId id, double x) const;
    std::optional<NodeId> withFactorOutside(kernel::Op op, NodeId scaled, NodeId other);
    std::optional<NodeId> withoutRoot(NodeId root, double exponent);
    bool isNeverNegative(const Node& node) const;
    NodeId intern(Node node);

    std::vector<Node> nodes_;
    std::map<std::tuple<Node::Kind, kernel::Op, std::int64_t, std::vector<NodeId>>, NodeId> known_;
    lang::Span span_;
};

} // namespace tessera::taylor
