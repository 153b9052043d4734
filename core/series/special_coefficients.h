#pragma once

#include "core/series/estimates.h"
#include "core/series/special.h"

namespace tessera::series {

/// The first Taylor coefficients of a function about x, as code without loops or tables. What the formulas
/// leave out is below a rounding of f64, so they do not serve double-double.
std::vector<Estimate> coefficientsOf(Estimates& numbers, Special function, const Estimate& x, int count);

} // namespace tessera::series
