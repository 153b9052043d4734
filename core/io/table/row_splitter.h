#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::io {

/// Splits text into rows of cells.
class RowSplitter {
public:
    /// A comment starts with "# ", "##" or "```", and is not split.
    enum class Line { Cells, EmptyCells, Comment };

    /// The text starts at line `line`. It must outlive the splitter, and the splitter its cells.
    RowSplitter(std::string_view text, char separator, std::size_t line = 1);

    /// Moves to the next row that holds something, if there is one.
    bool next();

    /// The same, but it stops at any line that is not blank, and says what that is.
    std::optional<Line> advance();

    std::vector<std::string_view>& cells() { return cells_; }
    const std::vector<std::string_view>& cells() const { return cells_; }
    std::size_t line() const { return line_; }
    std::size_t nextLine() const { return nextLine_; }

    /// What is wrong with the row's quotes, or null. Its last cell is then the rest of the line.
    const char* fault() const { return fault_; }

    /// The text from the row's first cell on, and the text after the row.
    std::string_view fromRow() const { return {start_, end_}; }
    std::string_view rest() const { return {at_, end_}; }

private:
    bool atLineEnd(const char* at) const { return at == end_ || *at == '\n' || *at == '\r'; }
    bool isPadding(char c) const { return c == ' ' || (c == '\t' && separator_ != '\t'); }
    const char* afterPadding(const char* at) const;
    bool endsCell(const char* at) const;
    void leaveLine();
    bool atComment() const;
    const char* endOfPlainCell(const char* at) const;
    const char* endOfImaginaryPart(const char* at) const;
    bool splitLine();
    std::string_view quotedCell();
    const char* closingQuote(char escape) const;

    const char* at_;
    const char* end_;
    const char* start_;
    char separator_;
    std::array<bool, 256> stops_{}; // characters that end a cell without quotes
    std::size_t line_ = 0;
    std::size_t nextLine_;
    const char* fault_ = nullptr;
    std::vector<std::string_view> cells_;
    std::deque<std::string> unescaped_;
};

} // namespace tessera::io
