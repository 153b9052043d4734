#pragma once

#include "core/series/hazard.h"

#include <algorithm>
#include <cmath>

/// The method of Gragg, Bulirsch and Stoer, by which flows are followed. Column j of a step crosses it in 2 j
/// midpoint steps, and is extrapolated with those before it to order 2 j. The last correction is the estimate
/// of its error. Steps are measured as shares of the time from one result to the next.
namespace tessera::series {

struct Tolerance {
    double relative = 1e-12;
    double absolute = 1e-12;
    std::int64_t steps = 100'000; // from one result to the next

    auto attributes() const { return std::tie(relative, absolute, steps); }
};

/// Why a flow did not reach its end.
enum class FlowStop : std::uint8_t { None, Stuck, NotFinite, OutOfSteps, Switches };

Hazard hazardOf(FlowStop stop, double time, const Tolerance& tolerance, const lang::Origin& origin);

namespace extrapolation {

/// The column at which steps aim to pass. One more is tried before a step is given up.
inline int aimedColumn(const Tolerance& tolerance)
{
    const double digits = -std::log10(tolerance.relative > 0 ? tolerance.relative : tolerance.absolute);
    return static_cast<int>(std::clamp(std::round(digits / 2 + 1), 4.0, 7.0));
}

constexpr int firstTrustedColumn = 3;

/// No simple fraction, lest the first step keep time with a periodic force.
constexpr double firstStep = 0.0137;

/// A column's error counts as at least that of the one before over this, since a correction can be small by
/// chance.
constexpr double mostGainOfAColumn = 300;

/// A step in which a column gains less is rough, as at a jump of f. Its corrections then fall short of its
/// error, so the larger of the last two counts, times the column's square.
constexpr double leastGainOfAColumn = 4;

/// A step changes by safety * error^(-1 / (2 j - 1)), within these bounds.
constexpr double safety = 0.85;
constexpr double mostGrowth = 4;
constexpr double mostShrinking = 0.1;

/// As a share of what has been covered, the shortest step that time can resolve. It passes with this many
/// times the tolerance, which takes it over a jump of f and not over a pole.
constexpr double shortestStep = 0x1p-50;
constexpr double errorOfShortest = 1000;
constexpr double leastCovered = 0x1p-100;

/// T[j][l + 1] = T[j][l] + weight * (T[j][l] - T[j - 1][l]), from l = 1 on.
inline double weightOf(int column, int level)
{
    const double coarser = column - level;
    return coarser * coarser / (column * column - coarser * coarser);
}

} // namespace extrapolation
} // namespace tessera::series
