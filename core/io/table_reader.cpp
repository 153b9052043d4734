#include "core/io/table_reader.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::io {

TableReader::TableReader(std::filesystem::path path, std::string_view text)
    : path_(std::move(path)), rest_(text), size_(text.size())
{
    constexpr std::size_t sample = 4096;
    if (rest_.starts_with("\xEF\xBB\xBF"))
        rest_.remove_prefix(3);
    if (rest_.substr(0, sample).find('\0') != std::string_view::npos)
        fail("this is not UTF-8 text", "Give a UTF-8 table, a .json file or a .npy file.");
}

void TableReader::fail(std::string cause, std::string remedy) const
{
    throw ParseError(path_, line_, std::move(cause), std::move(remedy));
}

// A row may start with #12 or #DIV/0!, and must not vanish for it.
bool TableReader::isComment(std::string_view text) const
{
    constexpr std::string_view errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#NUM!",
                                           "#REF!", "#NAME?",  "#NULL!"};
    return text.starts_with('#') &&
           std::find(std::begin(errors), std::end(errors), text) == std::end(errors) &&
           (text.starts_with("# ") || text.starts_with("##") ||
            text.find_first_of(separator_ == ' ' ? " \t" : ",;\t") == std::string_view::npos);
}

bool TableReader::skipToRow()
{
    for (;; ++nextLine_) {
        if (rest_.empty())
            return false;
        const auto* end =
            std::find_if(rest_.begin(), rest_.end(), [](char c) { return c == '\n' || c == '\r'; });
        const std::string_view text = trim({rest_.begin(), end});
        if (text.find_first_not_of(",; \t") != std::string_view::npos && !isComment(text))
            return true;
        rest_.remove_prefix(end - rest_.begin());
        rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : !rest_.empty());
    }
}

void TableReader::chooseSeparator()
{
    std::string unquoted;
    for (bool inside = false; const char c : rest_) {
        inside ^= c == '"';
        if (!inside && (c == '\n' || c == '\r'))
            break;
        if (!inside)
            unquoted += c;
    }
    separator_ = ' ';
    for (const char candidate : {',', '\t', ';'})
        if (trim(unquoted).find(candidate) != std::string_view::npos &&
            !(candidate == '\t' && unquoted.find(",\t") != std::string::npos))
            separator_ = candidate;
}

void TableReader::skipPadding()
{
    while (!rest_.empty() && (rest_[0] == ' ' || (rest_[0] == '\t' && separator_ != '\t')))
        rest_.remove_prefix(1);
}

std::string_view TableReader::plainCell()
{
    const char other = separator_ == ' ' ? '\t' : separator_;
    const auto* end = std::find_if(rest_.begin(), rest_.end(), [&](char c) {
        return c == separator_ || c == other || c == '\n' || c == '\r';
    });
    const std::string_view cell(rest_.begin(), end);
    rest_.remove_prefix(cell.size());
    return trim(cell);
}

std::string_view TableReader::quotedCell()
{
    std::size_t end = rest_.find('"', 1);
    while (end != std::string_view::npos && rest_.substr(end).starts_with("\"\""))
        end = rest_.find('"', end + 2);
    if (end == std::string_view::npos)
        fail("a quote is never closed", "Close it, and write a quote inside a cell as two.");
    const std::string_view cell = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    nextLine_ += std::count(cell.begin(), cell.end(), '\n');
    if (cell.find('"') == std::string_view::npos)
        return cell;
    std::string& plain = unescaped_.emplace_back();
    for (std::size_t k = 0; k < cell.size(); k += cell[k] == '"' ? 2 : 1)
        plain += cell[k];
    return plain;
}

bool TableReader::next()
{
    if (!skipToRow())
        return false;
    line_ = nextLine_;
    if (separator_ == 0)
        chooseSeparator();
    cells_.clear();
    for (;;) {
        skipPadding();
        cells_.push_back(rest_.starts_with('"') ? quotedCell() : plainCell());
        skipPadding();
        if (atLineEnd())
            break;
        if (separator_ != ' ' && rest_[0] != separator_)
            fail("text follows a closing quote", "Write a quote inside a cell as two.");
        rest_.remove_prefix(separator_ != ' ');
    }
    if (width_ == 0)
        width_ = cells_.size();
    if (cells_.size() != width_)
        fail(fmt::format("ragged row: it has {}, and the first row has {}", counted(cells_.size(), "column"),
                         width_),
             "Give every row the same number of columns.");
    return true;
}

} // namespace tessera::io
