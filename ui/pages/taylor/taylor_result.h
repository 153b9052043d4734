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

    std::vector<bool> redoneSums{}; // for each item, if rows are added

    /// The table has so many rows for each item, which is a simplex, a group or the sum: one for each
    /// component of a vector or a gradient.
    std::size_t rowsEach() const;
    bool addsRows() const { return !report.groups.empty(); }

    /// The item that a simplex of `source` counts in.
    std::size_t itemOf(std::size_t simplex) const;

    /// These take a row of `table`, and give its item's label and its component's name, if it has one.
    std::string label(std::size_t row) const;
    QString componentName(std::size_t row) const;

    /// Both, with what the item is, as in "simplex 3, ∂/∂v[0, 1]".
    QString describeRow(std::size_t row) const;

    /// Whether a row of `table`, or one that was added into it, needed more precision.
    bool wasRedone(std::size_t row) const;

    /// With its monomial, for running text.
    QString describeColumn(std::size_t column) const;

    bool isPreview() const { return !wholeColumns.empty(); }
    const std::vector<std::string>& columns() const { return isPreview() ? wholeColumns : table.columns(); }
    std::size_t rows() const { return isPreview() ? source->size() * rowsEach() : table.rows(); }
    bool holds(std::size_t row) const { return row >= firstRow && row - firstRow < table.rows(); }
};

using SharedResult = std::shared_ptr<const TaylorResult>;

/// A plot's title: the formula's last line, and what the row is if one is given.
QString plotTitle(const TaylorResult& result, std::optional<std::size_t> row);

/// The size of one row's coefficients by total degree, beside the largest in the batch.
PlotData sizeByDegree(const SharedResult& result, std::size_t row);

/// Writes the same file as `tessera taylor -o`.
void saveTable(const TaylorResult& result, const std::filesystem::path& path, const Progress& progress);

} // namespace tessera::ui
