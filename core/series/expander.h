#pragma once

#include "core/series/geometry.h"
#include "core/series/planner.h"
#include "core/series/series.h"

namespace tessera::series {

/// Turns the nodes of a problem into series, in a kernel that is being built, and notes where they can fail.
class Expander {
public:
    /// The series of a Column, a Coordinate or a Given.
    using Input = std::function<Series(const Node&)>;

    /// With `unrollAll`, it throws TooLongToUnroll if the kernel outgrows its budget.
    Expander(const Problem& problem, const PlannerSettings& settings, kernel::Builder& builder,
             bool unrollAll, const Progress& progress);

    Estimates& numbers() { return s_; }
    SeriesAlgebra& algebra() { return algebra_; }

    /// The series whose coefficients lie in scratch from `offset` on.
    Series stored(std::int64_t offset, int degree, double roundings = 0);

    /// The parts of each result. `vertices` is the buffer of the rows' simplices, if they have any.
    std::vector<Polynomial> expand(Input input, kernel::BufferId vertices = {});

    /// Leaves the row in doubt unless this holds.
    void require(const Scalar& condition);
    const Scalar& defined() const { return defined_; }
    bool doubtsEveryRow() const { return doubtsEveryRow_; }
    bool wantsSpareDegrees() const { return wantsSpareDegrees_; }

    /// Multiply-adds for each row, with every step of the loops.
    std::size_t work() const { return parts_.work() + repeatedWork_; }

    void requireShortCode() const;

private:
    bool isLogOfPower(const Node& node) const;
    const std::vector<NodeId>& operandsOf(const Node& node) const;
    void countUses();
    void findOverallFactors();
    Series checkedApart(const Estimate& x, std::size_t factors);
    void evaluate(const std::vector<NodeId>& nodes);
    Series evaluate(const Node& node);
    Estimate valueOf(const Series& a);
    std::vector<Estimate> valuesOf(std::span<const Series> series);
    Geometry simplexOf(const Node& node, std::span<const Series> x, int margin);
    Estimate stepOf(const Node& node, const std::vector<Estimate>& x);
    Series selected(const Scalar& truth, const Series& a, const Series& b);
    Series selectedByEntry(const Scalar& taken, const Series& a, const Series& b);
    Series onlyIf(const Scalar& condition, const Series& a);
    int degreesOf(NodeId carried) const;
    std::vector<Part> stateOf(std::span<const NodeId> values, std::span<const NodeId> carried);
    std::vector<Series> variablesOf(const std::vector<Part>& state, std::span<const NodeId> carried);
    int stepsOf(const Node& loop) const;
    void evaluateLoop(NodeId id);
    Series operate(const Node& node, const Series& a, const Series& b);
    Series quotient(const Node& node, Series a, Series b);
    Estimate exponentOf(const Node& node, const Estimate& p);
    Series raised(const Node& node, const Series& base, const Estimate& p);
    Series applied(const Node& node, kernel::Op op, const Series& a);
    void requireBounded(const Estimate& x);

    const Problem& problem_;
    const Graph& graph_;
    const PlannerSettings& settings_;
    kernel::Builder& builder_;
    Scalars plain_;
    Estimates s_;
    PartAlgebra parts_;
    SeriesAlgebra algebra_;

    Input input_;
    kernel::BufferId vertices_;
    std::vector<Series> series_;
    std::vector<int> lost_; // how many of each node's highest degrees are wrong
    std::vector<int> uses_;
    std::map<NodeId, std::size_t> overallFactors_;  // with how many their result has
    std::map<NodeId, std::vector<Series>> results_; // of the nodes that have several
    std::size_t repeatedWork_ = 0;                  // in the steps of loops after their first
    NodeId current_ = 0;
    Scalar defined_ = 1;
    bool doubtsEveryRow_ = false;
    bool wantsSpareDegrees_ = false;
};

} // namespace tessera::series
