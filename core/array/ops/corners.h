#pragma once

#include "core/array/graph/array.h"

#include <cstdint>
#include <optional>

/// Corners of a grey picture, and the peaks of a response.
namespace tessera::array {

/// The FAST response. Of the 16 pixels on a circle of radius 3, `arc` in a row must all be brighter than the
/// centre, or all darker, by more than the threshold. It is then the sum of the 16 differences, and else 0.
Array cornerFast(const Array& x, std::int64_t arc = 12, double threshold = 0.15);

struct PeakOptions {
    std::int64_t distance = 1;            // that two peaks exceed, along one axis at least
    std::optional<double> threshold{};    // that a peak exceeds; if empty, the least of the response
    std::optional<double> relative{};     // a further one, as a fraction of the highest
    std::optional<std::int64_t> border{}; // pixels at each edge that hold no peak; if empty, the distance
    std::optional<std::int64_t> most{};
};

/// The (row, column) of each local maximum, the highest first. Of equal ones that are too near, the first in
/// row-major order stays.
Array cornerPeaks(const Array& response, const PeakOptions& options = {});

} // namespace tessera::array
