#pragma once

#include "core/kernel/ir.h"
#include "core/lang/source.h"

#include <bit>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <tuple>

namespace tessera::series {

using NodeId = int;

/// One operation on single series. `u` stands for the variables, and a row for one member of the batch.
struct Node {
    enum class Kind : std::uint8_t {
        Constant,
        NotFinite,   // stands for NaN or infinity, which no series may use
        Parameter,   // one number for the whole batch
        Column,      // the row's number in column `index`
        Coordinate,  // number `index` among the row's coordinates
        Variable,    // u[index], about the point that is its operand
        Operation,   // `op` of the operands; the exponent of a Pow does not depend on u
        Step,        // a comparison, as 0 or 1, or a Floor: `op` of the operands' values at the point
        Preference,  // a Less whose other answer would be as right, as in the choice of a pivot
        Select,      // the second operand if the first, which is 0 or 1, is 1, and else the third
        Determinant, // of the operands, row by row, none of which depends on u
        Volume,      // of the simplex with `index` vertices whose coordinates, free of u, are the operands
        Mgf,         // the operands are w, then such a simplex, then its centroid
        MgfExponent, // mgf = exp(MgfExponent) * MgfCentred
        MgfCentred,
        Counter,    // of the steps that a loop has done
        Carried,    // what a loop's variable holds as a step begins
        Loop,       // `index` steps; LoopParts names its operands
        LoopResult, // the last value of variable `index` of the Loop that is its operand
    };

    Kind kind = Kind::Constant;
    kernel::Op op = kernel::Op::Constant;
    int index = 0;
    std::vector<NodeId> operands{};
    std::optional<double> value{}; // in f64, if constants and parameters alone decide it
    bool dependsOnU = false;
    bool dependsOnRow = false;
    bool neverNegative = false;
    std::uint64_t loops = 0; // a bit for each loop around it whose steps change it, the outermost lowest
    lang::Origin origin{};

    bool isWhole() const { return value && *value == std::floor(*value); }

    /// How many loops it is worked out in.
    int depth() const { return static_cast<int>(std::bit_width(loops)); }
};

/// The operands of a Loop.
struct LoopParts {
    explicit LoopParts(const Node& loop);

    NodeId counter;
    std::span<const NodeId> initial;
    std::span<const NodeId> carried;
    std::span<const NodeId> next;
};

/// A function with its calls and arrays expanded. Equal nodes are one node, and operands come first.
class Graph {
public:
    const Node& operator[](NodeId id) const { return nodes_[id]; }
    int size() const { return static_cast<int>(nodes_.size()); }

    /// Sets the text that new nodes stand for.
    void locate(lang::Origin origin) { origin_ = std::move(origin); }

    NodeId constant(double x);
    NodeId parameter(double x);
    NodeId apply(kernel::Op op, NodeId a, NodeId b = -1);
    NodeId step(kernel::Op op, NodeId a, NodeId b = -1, Node::Kind kind = Node::Kind::Step);
    NodeId select(NodeId condition, NodeId a, NodeId b);
    NodeId combine(Node::Kind kind, std::vector<NodeId> operands, int index = 0);

    /// Opens a loop, and gives its counter. Its variables and its body follow, and then endLoop().
    NodeId beginLoop();
    NodeId carried(bool dependsOnU);

    /// Gives the last value of each variable.
    std::vector<NodeId> endLoop(int count, NodeId counter, const std::vector<NodeId>& initial,
                                const std::vector<NodeId>& carried, const std::vector<NodeId>& next);

    /// In order, the nodes that the roots need and that are worked out within exactly `depth` loops.
    std::vector<NodeId> nodesFor(std::span<const NodeId> roots, int depth) const;

private:
    bool isConstant(NodeId id, double x) const;
    std::optional<NodeId> withFactorOutside(kernel::Op op, NodeId scaled, NodeId other);
    std::optional<NodeId> withoutRoot(NodeId root, double exponent);
    bool isNeverNegative(const Node& node) const;
    NodeId intern(Node node);

    std::vector<Node> nodes_;
    std::map<std::tuple<Node::Kind, kernel::Op, std::int64_t, std::vector<NodeId>>, NodeId> known_;
    lang::Origin origin_;
    int openLoops_ = 0;
};

} // namespace tessera::series
