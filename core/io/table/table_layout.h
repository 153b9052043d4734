#pragma once

#include "core/io/table/table_cells.h"
#include "core/io/table/table_options.h"

#include <filesystem>
#include <functional>
#include <vector>

namespace tessera::io {

/// Whether a column's name, as ColumnName gives it, is one that the caller looks for.
using KnownName = std::function<bool(std::string_view name)>;

/// What the first rows of a table show.
struct TableLayout {
    enum class Kind { Empty, Text, Numbers };

    char separator = ',';
    std::vector<std::string> header; // empty, or a name for each column
    std::size_t headerLine = 0;
    std::string_view preamble; // all that stands above the first row of data
    std::string_view body;
    std::size_t bodyLine = 1;
    std::string_view belowHeader; // the body, and any comments and empty rows before it
    std::size_t belowHeaderLine = 1;
    bool numberedLabels = false; // "# 2" labels a row, and does not make it a comment
    std::size_t width = 0;
    std::size_t neededWidth = 0;  // a row may leave out the empty cells after so many
    std::size_t indexColumns = 0; // the first ones, which only number or name the rows
    std::vector<Kind> kinds;      // of the first columns
    std::size_t sampledRows = 0;
    bool firstColumnCounts = false; // 0, 1, 2 or 1, 2, 3
    DecimalEvidence decimals;
    std::vector<std::string> notes;
};

/// Finds the separator, the header and the first row of data in UTF-8 text. Throws ParseError where that is
/// ambiguous. `path` is for messages.
TableLayout findTableLayout(const std::filesystem::path& path, std::string_view text,
                            const TableOptions& options, const KnownName& known);

} // namespace tessera::io
