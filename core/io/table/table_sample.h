#pragma once

#include "core/io/table/row_splitter.h"
#include "core/io/table/table_options.h"

#include <memory>

namespace tessera::io {

/// Only so many cells of a row are looked at to find a table's layout.
constexpr std::size_t sampledColumns = 256;

struct SampledRow {
    std::vector<std::string_view> cells; // the first ones
    std::string_view from;               // the text from here on
    std::string_view after;              // and from the next line on
    std::size_t line = 0;
    std::size_t nextLine = 0;
    std::size_t width = 0;
    std::size_t filled = 0; // the width without empty cells at the end
    std::size_t numbers = 0;
    std::size_t names = 0;
    std::size_t gaps = 0;
    std::size_t missing = 0; // the gaps that are read as nan, such as NA
};

/// The first rows of a table, as one separator splits them.
struct TableSample {
    TableSample(std::string_view text, char splitAt, std::size_t line);

    char separator;
    std::unique_ptr<RowSplitter> splitter; // owns the text of some cells
    std::vector<SampledRow> rows;
    std::size_t width = 0;  // the usual one among rows with numbers, or 0 if there are none
    std::size_t digits = 0; // in the numbers of such rows
    bool clean = false;     // most rows are such rows, and no cell is numbers run together
};

/// The sample for the separator that the options name, or else for the one that fits best.
TableSample sampleTable(std::string_view text, std::size_t line, const TableOptions& options);

} // namespace tessera::io
