#pragma once

#include "core/array/graph/array.h"

#include <cmath>
#include <cstdint>
#include <optional>

/// Points that can be found again in another picture, and their matching.
namespace tessera::array {

struct OrbOptions {
    double downscale = 1.2; // from each level of the pyramid to the next
    std::int64_t levels = 8;
    std::int64_t most = 500;
    std::int64_t fastArc = 9;
    double fastThreshold = 0.08;
    double harrisK = 0.04;
};

/// Each array has a row for each feature.
struct Features {
    Array keypoints;    // (row, column) in the whole picture
    Array descriptors;  // 256 bools
    Array scales;       // by how much its level is smaller
    Array orientations; // towards the patch's centre of brightness, in radians from rightwards to downwards
    Array responses;    // Harris's
};

/// Oriented FAST corners of a grey picture with rotated BRIEF descriptors, the strongest first. The pairs of
/// pixels that a descriptor compares come from a fixed seed, so it matches only those that were made here.
Features orb(const Array& x, const OrbOptions& options = {});

/// Hamming's is the fraction of the elements that differ.
enum class Metric { Hamming, Euclidean, Minkowski };

struct MatchOptions {
    std::optional<Metric> metric{}; // if empty, Hamming for bools and else Euclidean
    double p = 2;                   // the order of Minkowski's norm
    double farthest = INFINITY;     // a match is nearer than this
    bool crossCheck = true;         // each must be the other's nearest
    double ratio = 1;               // if less than 1, a match is nearer than this times the second nearest
};

/// Pairs (i, j) in which row j of b is the nearest to row i of a.
Array matchDescriptors(const Array& a, const Array& b, const MatchOptions& options = {});

} // namespace tessera::array
