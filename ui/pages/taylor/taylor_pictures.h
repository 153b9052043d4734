#pragma once

#include "ui/pages/taylor/taylor_result.h"

/// The plots of a Taylor result. Rows count within the result's own table. Each function throws InputError
/// if it has nothing to show.
namespace tessera::ui {

/// Cell [i, j] is the coefficient with powers i and j of two variables, or the largest of those if there are
/// more variables. It holds log10 of the size, unless `withSigns`.
PlotData exponentMap(const SharedResult& result, std::size_t row, std::pair<int, int> variables,
                     bool withSigns);

/// One column against the simplex's or the group's index, for the component of `row`, which is marked.
PlotData acrossBatch(const SharedResult& result, std::size_t row, std::size_t column);

/// The same values, counted.
PlotData batchHistogram(const SharedResult& result, std::size_t row, std::size_t column,
                        DeviceRegistry& devices, const Progress& progress);

struct DirectionPlots {
    PlotData curves; // the formula and its series
    PlotData errors; // by order, for three distances
    double error;    // of the whole series, over the whole distance
};

/// Along the line from `distance` behind the point to `distance` ahead. An empty direction is the diagonal.
DirectionPlots alongDirection(const SharedResult& result, std::size_t row, const QString& direction,
                              const QString& distance, DeviceRegistry& devices, const Progress& progress);

/// The result's kernel in cuda, opencl or llvm.
std::string kernelText(const TaylorResult& result, const std::string& dialect, DeviceRegistry& devices,
                       const Progress& progress);

} // namespace tessera::ui
