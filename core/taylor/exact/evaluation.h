#pragma once

#include "core/taylor/exact/ball_series.h"
#include "core/taylor/formula.h"
#include "core/taylor/hazard.h"

#include <map>
#include <set>

namespace tessera::taylor::exact {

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
    BallSeries series{};
    Hazard hazard{};
    std::set<NodeId> corners{}; // roots and absolute values whose arguments are about as small as the shift
};

/// Runs a formula for one simplex at a time, and remembers what is the same for all. One thread uses it.
class Evaluation {
public:
    Evaluation(const Expansion& expansion, const Formula& formula, const SimplexSet& simplices);

    Outcome run(std::size_t simplex, const Trial& trial, const Progress& progress);

private:
    struct Common {
        Outcome outcome;
        std::map<NodeId, BallSeries> series; // those that the simplex's own nodes read
    };

    const Common& commonTo(const Trial& trial, const BallAlgebra& algebra);
    void evaluate(const std::vector<NodeId>& nodes, const Common& common, const Trial& trial,
                  const BallAlgebra& algebra, Outcome& outcome);
    BallSeries evaluate(const Node& node, const std::vector<const BallSeries*>& x, const Trial& trial,
                        const BallAlgebra& algebra) const;
    Ball coordinate(int vertex, int axis) const;
    Ball volume(int bits) const;

    const Expansion& expansion_;
    const Formula& formula_;
    const SimplexSet& simplices_;
    std::vector<NodeId> commonNodes_;
    std::vector<NodeId> ownNodes_;
    std::vector<NodeId> lastUse_; // by which node; past all if it is read across the two lists
    std::map<Trial, Common> common_;
    std::vector<BallSeries> series_;
    std::size_t simplex_ = 0;
};

} // namespace tessera::taylor::exact
