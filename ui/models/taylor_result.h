#pragma once

#include "core/taylor/job.h"
#include "ui/models/plot_data.h"

namespace tessera::ui {

/// All that one Taylor job produced. It never changes, so threads share it.
struct TaylorResult {
    taylor::Job job;
    std::shared_ptr<const SimplexSet> simplices;
    RowTable table{};
    taylor::Report report{};
    std::vector<double> largestByDegree{};

    std::string label(std::size_t row) const { return job.sum ? "sum" : simplices->label(row); }
};

using SharedResult = std::shared_ptr<const TaylorResult>;

/// The size of one row's coefficients by total degree, beside the largest in the batch.
PlotData sizeByDegree(const SharedResult& result, std::size_t row);

/// Writes the same file as `tessera taylor -o`.
void saveTable(const TaylorResult& result, const std::filesystem::path& path, const Progress& progress);

} // namespace tessera::ui
