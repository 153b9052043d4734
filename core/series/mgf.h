#pragma once

#include "core/series/geometry.h"
#include "core/series/series.h"

/// mgf(w) = E[exp(w . X)], for X uniform on the work item's simplex.
namespace tessera::series {

Series mgf(SeriesAlgebra& algebra, Geometry& geometry, std::vector<Series> w);

/// mgf(w) = exp(mgfExponent(w)) * mgfCentred(w), where the second factor does not grow with the
/// simplex's distance from the origin.
Series mgfExponent(SeriesAlgebra& algebra, Geometry& geometry, std::vector<Series> w);
Series mgfCentred(SeriesAlgebra& algebra, Geometry& geometry, std::vector<Series> w);

/// How often nodes that lie this far from zero must be halved to come near it, and the factor that does it.
std::pair<kernel::Value, Scalar> countHalvings(Scalars& s, const Scalar& distance);

/// Near zero, the sum needs this many terms more than the order.
int extraTerms(Arithmetic arithmetic);

} // namespace tessera::series
