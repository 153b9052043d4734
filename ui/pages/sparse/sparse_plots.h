#pragma once

#include "ui/pages/sparse/sparse_results.h"

namespace tessera::ui {

/// `name` is the matrix as a formula, for hovering. `filled` is empty, or marks the entries that are fill-in.
PlotData pictureOf(const sparse::Matrix& matrix, const QString& name, const QString& title,
                   const Progress& progress, std::vector<bool> filled = {});

/// A vector, or the first columns of a matrix, against the row. Complex ones give two series each.
PlotData plotOfVectors(const HostArray& vectors, const QString& symbol, const QString& title);

PlotData plotOfStepTimes(const std::vector<RunStep>& steps, const QString& title);
PlotData plotOfStepErrors(const std::vector<RunStep>& steps);

/// A row for each step, and for each method.
std::string csvOf(const RefactorRun& run);
std::string csvOf(const Comparison& comparison);

/// A row for each entry of each picture, which says whether it is fill-in.
void saveAsCsv(const ShownOrderings& orderings, const std::filesystem::path& path, const Progress& progress);

/// The phases that the page compares, and their names.
const std::vector<std::pair<QString, double sparse::Phases::*>>& comparedPhases();

} // namespace tessera::ui
