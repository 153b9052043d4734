#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::io {

/// Splits a text table into rows of cells. The first row decides the separator (comma, semicolon, tab
/// or spaces) and the number of cells. Blank rows and # comments are passed over.
class TableReader {
public:
    /// `path` is for messages. The text must outlive the reader, and the reader its cells.
    TableReader(std::filesystem::path path, std::string_view text);

    /// Moves to the next row, if there is one. Throws ParseError if it is ragged.
    bool next();

    const std::vector<std::string_view>& cells() const { return cells_; }
    std::size_t line() const { return line_; }

    /// How much of the text has been read, from 0 to 1.
    double fraction() const { return rest_.empty() ? 1 : 1 - static_cast<double>(rest_.size()) / size_; }

    /// Throws ParseError for the current row.
    [[noreturn]] void fail(std::string cause, std::string remedy) const;

private:
    bool isComment(std::string_view text) const;
    bool skipToRow();
    void chooseSeparator();
    void skipPadding();
    bool atLineEnd() const { return rest_.empty() || rest_[0] == '\n' || rest_[0] == '\r'; }
    std::string_view plainCell();
    std::string_view quotedCell();

    std::filesystem::path path_;
    std::string_view rest_;
    std::size_t size_;
    char separator_ = 0;
    std::size_t width_ = 0;
    std::size_t line_ = 0;
    std::size_t nextLine_ = 1;
    std::vector<std::string_view> cells_;
    std::deque<std::string> unescaped_;
};

} // namespace tessera::io
