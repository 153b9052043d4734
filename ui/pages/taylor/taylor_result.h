#pragma once

#include "core/taylor/job.h"
#include "ui/common/plot_data.h"

namespace tessera::ui {

/// All that one Taylor job produced. It never changes, so threads share it.
struct TaylorResult {
    taylor::Job job;
    std::shared_ptr<const SimplexSet> simplices;
    RowTable table{};
    taylor::Report report{};
    std::vector<double> largestByDegree{};
    std::shared_ptr<const SimplexSet> source = simplices; // all of them, before any vertex was moved

    // In a preview, the members above describe a corner of the whole table.
    std::vector<std::string> wholeColumns{};
    std::size_t firstRow = 0;

    std::string label(std::size_t row) const { return job.sum ? "sum" : simplices->label(row); }

    bool isPreview() const { return !wholeColumns.empty(); }
    const std::vector<std::string>& columns() const { return isPreview() ? wholeColumns : table.columns(); }
    std::size_t rows() const { return isPreview() ? source->size() : table.rows(); }
    bool holds(std::size_t row) const { return row >= firstRow && row - firstRow < table.rows(); }
};

using SharedResult = std::shared_ptr<const TaylorResult>;

/// A plot's title: the formula's last line, and the simplex if a row is given.
QString plotTitle(const TaylorResult& result, std::optional<std::size_t> row);

/// The size of one row's coefficients by total degree, beside the largest in the batch.
PlotData sizeByDegree(const SharedResult& result, std::size_t row);

/// Writes the same file as `tessera taylor -o`.
void saveTable(const TaylorResult& result, const std::filesystem::path& path, const Progress& progress);

} // namespace tessera::ui
