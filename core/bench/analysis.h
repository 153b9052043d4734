#pragma once

#include "core/bench/benchmark.h"

#include <span>

/// What follows from the results of one run. Nothing is said of a size or a contestant that was not measured.
namespace tessera::bench {

/// One contestant on one benchmark, by rising size.
struct Curve {
    std::string contestant;
    bool withTransfers = false; // its times include upload and download
    std::vector<Result> results{};

    /// Such as "cuda:0 with transfers".
    std::string label() const;

    /// Null if that size was not measured.
    const Result* at(std::size_t size) const;
};

/// With the medians of upload and download added to its times.
Result withTransfers(Result result);

/// In the order of their first results. A contestant that copies has a second curve, with transfers.
std::vector<Curve> curvesOf(std::span<const Result> results, const std::string& name);

/// The one without transfers, or null.
const Curve* findCurve(std::span<const Curve> curves, std::string_view contestant);

/// How many times as fast as the baseline a result is, if the baseline ran at its size.
std::optional<double> speedUp(const Result& result, std::span<const Curve> curves);

/// Where a contestant gets ahead of a rival and stays ahead, among the sizes that both ran.
struct Overtaking {
    std::size_t behindAt = 0; // the last size at which it is not faster; 0 if there is none
    std::size_t aheadAt = 0;  // the next; 0 if there is none
    double crossing = 0;      // between the two, where the straight lines of a log-log plot meet

    /// Such as "near 32,000 (between 10,000 and 100,000)".
    std::string text() const;
};

Overtaking overtaking(const Curve& contestant, const Curve& rival);

/// "10,000"
std::string sizeText(std::size_t size);

} // namespace tessera::bench
