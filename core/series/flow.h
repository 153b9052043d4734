#pragma once

#include "core/series/extrapolation.h"
#include "core/series/stage.h"

namespace tessera::series {

/// y' = f(y, t) for series. From one result to the next, t = start + covered * length.
struct Flow {
    /// The Given nodes of `slopes` have these indices, then those of the parameters, and then those of y.
    enum Input : std::uint8_t { Covered, Start, Length, FirstParameter };

    Problem slopes{};           // its results are f, times the length if that is a series
    std::vector<int> degrees{}; // of each Given up to those of y, which are full series
    int differentiated = 0;     // how many of y's first components have derivatives among the later ones
    Tolerance tolerance{};
    lang::Origin origin{};

    int components() const { return static_cast<int>(slopes.results.size()); }
};

/// The inputs are y at the first time, the parameters and the times, and `areSeries` tells which depend on u.
/// The outputs are y at each time. Each row takes its own steps.
Stage flowStage(std::shared_ptr<const Flow> flow, const std::vector<bool>& areSeries);

} // namespace tessera::series
