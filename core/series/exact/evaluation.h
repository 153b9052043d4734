#pragma once

#include "core/series/exact/ball_series.h"
#include "core/series/hazard.h"

#include <map>
#include <memory>
#include <set>

namespace tessera::series::exact {

/// One way of running a formula in ball arithmetic.
struct Trial {
    int order = 0;
    int bits = 0;
    bool last = false; // no more bits will come, so what is still next to zero is zero

    // To take a limit, the point moves by 2^-shift along one of `directions` fixed ones.
    static constexpr int directions = 4;
    int shift = 0;
    int direction = 0;
    NodeId flipped = -1; // a root or an absolute value that takes its other sign

    auto operator<=>(const Trial&) const = default;
};

struct Outcome {
    enum class Kind : std::uint8_t {
        Series,
        NeedsBits, // an argument's ball reaches over the edge of its domain
        Undefined, // an argument is outside its domain
        Singular,  // an argument that depends on u is on the edge
    };

    Kind kind = Kind::Series;
    std::vector<BallSeries> series{}; // one for each result
    Hazard hazard{};
    std::set<NodeId> corners{}; // roots and absolute values whose arguments are about as small as the shift
};

/// Runs a problem for one row at a time, and remembers what is the same for all. One thread uses it.
class Evaluation {
public:
    Evaluation(const Problem& problem, const Rows& rows);

    Outcome run(std::size_t row, const Trial& trial, const Progress& progress);

private:
    struct Stop {
        NodeId node;
        Outcome outcome;
    };

    // What stops a node stops those that use it, but for a Select that takes its other arm.
    struct Entry {
        BallSeries series{};
        std::shared_ptr<const Stop> stop{};
    };
    using SharedEntry = std::shared_ptr<const Entry>;

    struct Common {
        std::map<NodeId, SharedEntry> entries; // those that the row's own nodes read
        std::set<NodeId> corners;
    };

    const Common& commonTo(const BallAlgebra& algebra);
    void evaluate(const std::vector<NodeId>& nodes, const BallAlgebra& algebra);
    SharedEntry evaluate(NodeId id, const BallAlgebra& algebra);
    int stepsOf(const Node& loop) const;
    void evaluateLoop(NodeId id, const BallAlgebra& algebra);
    SharedEntry several(NodeId id, Outcome outcome);
    SharedEntry required(NodeId id, const std::vector<const BallSeries*>& x) const;
    SharedEntry operate(NodeId id, std::vector<const BallSeries*> x, const BallAlgebra& algebra);
    SharedEntry step(NodeId id, const std::vector<const BallSeries*>& x) const;
    SharedEntry stopped(NodeId id, Outcome outcome) const;
    SharedEntry stopped(NodeId id, Outcome::Kind kind, std::string_view reason) const;
    BallSeries compute(const Node& node, const std::vector<const BallSeries*>& x,
                       const BallAlgebra& algebra) const;

    const Problem& problem_;
    const Graph& graph_;
    const Rows& rows_;
    const GivenColumns givens_;
    std::vector<NodeId> commonNodes_;
    std::vector<NodeId> ownNodes_;
    std::vector<NodeId> lastUse_; // by which node; past all if a loop or the other list reads it
    std::map<NodeId, std::vector<NodeId>> bodies_;
    std::map<NodeId, std::vector<SharedEntry>> results_; // of the nodes that have several
    std::map<Trial, Common> common_;
    std::vector<SharedEntry> entries_;
    std::set<NodeId> corners_;
    std::size_t row_ = 0;
    Trial trial_;
    bool searching_ = false;
};

} // namespace tessera::series::exact
