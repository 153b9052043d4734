#pragma once

#include "core/kernel/ir.h"
#include "core/lang/source.h"
#include "core/series/special.h"

#include <algorithm>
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
        Given,       // series number `index` of those that are worked out beforehand, as by a Stage
        Variable,    // u[index], about the point that is its operand
        AtPoint,     // its operand's value there
        Operation,   // `op` of the operands; the exponent of a Pow does not depend on u
        Special,     // of its operand, coefficient `degree` of the Special function that `index` names
        Required,    // operand 1 if operand 0 is 1, and else a Fault, in `index`, at the place in the others
        Step,        // a comparison, as 0 or 1, or a Floor: `op` of the operands' values at the point
        Preference,  // a Less whose other answer would be as right, as in the choice of a pivot
        Select,      // the second operand if the first, which is 0 or 1, is 1, and else the third
        Determinant, // of the operands, row by row, none of which depends on u
        Volume,      // of the simplex with `index` vertices whose coordinates, free of u, are the operands
        Mgf,         // the operands are w, then such a simplex, then its centroid
        MgfExponent, // mgf = exp(MgfExponent) * MgfCentred
        MgfCentred,
        ComplexMgf, // its operands are the real and the imaginary part of each w . v[i], and so are its
                    // results
        Composed,   // `degree` series in `index` variables, after as many series. Their coefficients are the
                    // columns
        Inverse,    // of the map of `index` series whose coefficients are the columns
        Counter,    // of the steps that a loop has done
        Carried,    // what a loop's variable holds as a step begins
        Loop,       // `index` steps, or one of the counts below; LoopParts names its operands
        Result, // number `index` of its operand's results, which for a Loop are its variables' last values
    };

    /// A Loop on plain numbers that ends once its first variable is 0. It is not checked, and its results
    /// count as exact: they are only where something else starts from.
    static constexpr int searching = -1;
    static constexpr int mostSearchSteps = 400;

    /// A Loop whose every step doubles the degrees and the digits that are right, until all are.
    static constexpr int doubling = -2;

    Kind kind = Kind::Constant;
    kernel::Op op = kernel::Op::Constant;
    int index = 0;
    int degree = 0; // of a Given, the highest that may be other than zero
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

/// What a Required node rules out.
enum class Fault : std::uint8_t { NoRoot, MultipleRoot };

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
    NodeId map(Node::Kind kind, int inputs, int outputs);
    NodeId special(Special function, int coefficient, NodeId a);

    /// Of degree 0, it is a plain number.
    NodeId given(int index, int degree);

    /// At least the degree of each node as a polynomial in u, up to `order`.
    std::vector<int> degrees(int order) const;

    bool holds(Node::Kind kind) const { return std::ranges::count(nodes_, kind, &Node::kind) > 0; }
    bool isInLoop() const { return openLoops_ > 0; }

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
    std::map<std::tuple<Node::Kind, kernel::Op, std::int64_t, int, std::vector<NodeId>>, NodeId> known_;
    lang::Origin origin_;
    int openLoops_ = 0;
};

} // namespace tessera::series
