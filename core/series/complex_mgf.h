#pragma once

#include "core/series/series.h"

namespace tessera::series {

/// The real and the imaginary part of the mgf, given those of w . v[i] for each vertex in turn.
std::vector<Series> complexMgf(SeriesAlgebra& algebra, const std::vector<Series>& nodes);

} // namespace tessera::series
