#pragma once

#include "core/taylor/job.h"

/// A formula and its truncated series on the line u = at + t * direction.
namespace tessera::taylor {

/// The direction scaled to length 1. Throws InputError if it is zero or has another dimension.
std::vector<double> unitDirection(std::vector<double> direction, int dimension);

/// The formula itself at each t, added over the simplices, in f64; NaN where it is undefined. One kernel
/// serves every order, point, direction and t. Of a vector or a gradient, it gives one component.
std::vector<double> valuesAlong(const Expansion& expansion, const SimplexSet& simplices,
                                std::span<const double> direction, std::span<const double> t,
                                DeviceRegistry& devices, const Progress& progress = {},
                                std::size_t component = 0);

/// The coefficients of 1, t, t^2..., from one row of the expansion's result.
std::vector<double> seriesAlong(const Expansion& expansion, std::span<const double> row,
                                std::span<const double> direction);

/// The series up to t^order at each t.
std::vector<double> partialSums(std::span<const double> series, int order, std::span<const double> t);

/// For each order, the largest |partial sum - value| where |t| <= reach and the value is finite. NaN if
/// there is no such t.
std::vector<double> errorsByOrder(std::span<const double> series, std::span<const double> t,
                                  std::span<const double> values, double reach);

} // namespace tessera::taylor
