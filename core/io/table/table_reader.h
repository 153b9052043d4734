#pragma once

#include "core/io/table/row_splitter.h"
#include "core/io/table/table_layout.h"
#include "core/io/text/text_input.h"

#include <utility>

namespace tessera::io {

/// The one reader of text tables. It finds their encoding, separator, decimal mark and header, and then gives
/// the rows of data, each with the same number of cells.
class TableReader {
public:
    /// `path` is for messages. The bytes must outlive the reader, and the reader its cells. `known` tells a
    /// header from a title or a comment. Throws ParseError where the layout is ambiguous.
    TableReader(std::filesystem::path path, std::string_view bytes, const TableOptions& options = {},
                const KnownName& known = {});
    TableReader(const TableReader&) = delete;
    TableReader& operator=(const TableReader&) = delete;

    const TableLayout& layout() const { return layout_; }

    /// Moves to the next row of data, if there is one. Throws ParseError if it is ragged. At the end,
    /// it notes the rows of empty cells that were passed over, and the comments that look like rows.
    bool next();

    /// The lines of the rows of empty cells just above this row, which then do not count as passed over.
    std::vector<std::size_t> takeEmptyRows() { return std::exchange(emptyRows_, {}); }

    const std::vector<std::string_view>& cells() const { return rows_.cells(); }

    /// Of the current row, or at first of the header.
    std::size_t line() const { return line_; }

    /// How much of the text has been read, from 0 to 1.
    double fraction() const
    {
        return 1 - static_cast<double>(rows_.rest().size()) / (layout_.belowHeader.size() + 1);
    }

    /// A cell's value, with the table's decimal mark. Throws ParseError if that mark is ambiguous.
    std::optional<double> number(std::string_view cell)
    {
        if (const std::optional<double> x = parseWrittenNumber(cell, decimal_))
            return *x; // NOLINT(bugprone-optional-value-conversion): GCC copies an optional through memory
        return unusualNumber(cell);
    }

    std::optional<std::complex<double>> complexNumber(std::string_view cell) const
    {
        return parseComplex(cell, decimal_);
    }

    /// How to mend a cell that is no number, or `otherwise` if it is plain text.
    std::string remedyFor(std::string_view cell, std::string_view otherwise) const;

    /// What was assumed or passed over so far.
    const std::vector<std::string>& notes() const { return layout_.notes; }
    void note(std::size_t line, std::string_view text);

    /// Throws ParseError for the current row.
    [[noreturn]] void fail(std::string cause, std::string remedy) const;

private:
    // Lines of one kind that are not read.
    struct Passed {
        std::size_t firstLine = 0;
        std::size_t count = 0;

        void add(std::size_t line);
    };

    bool findRow();
    bool atData() const;
    void passComment();
    bool resemblesRow(std::string_view text) const;
    void notePassed(Passed& lines, std::string_view why, std::string_view remedy);
    void fitRow();
    void settleDecimal(bool midway);
    std::optional<double> unusualNumber(std::string_view cell);

    std::filesystem::path path_;
    std::string decoded_;
    std::string western_; // the text, if it was Windows-1252
    TableLayout layout_;
    RowSplitter rows_;
    std::size_t line_;
    std::vector<std::size_t> emptyRows_;
    Passed empties_;
    Passed comments_;
    char decimal_ = '.';
    enum class Mark { Open, Settled, Ambiguous } mark_ = Mark::Open;
    bool notedGroups_ = false;
};

} // namespace tessera::io
