#include "core/io/table/row_splitter.h"

#include <algorithm>

namespace tessera::io {

RowSplitter::RowSplitter(std::string_view text, char separator, std::size_t line)
    : at_(text.data()), end_(text.data() + text.size()), start_(at_), separator_(separator), nextLine_(line)
{
    for (const unsigned char c : {separator, separator == ' ' ? '\t' : separator, '\n', '\r'})
        stops_[c] = true;
}

const char* RowSplitter::afterPadding(const char* at) const
{
    while (at != end_ && isPadding(*at))
        ++at;
    return at;
}

bool RowSplitter::endsCell(const char* at) const
{
    at = separator_ == ' ' ? at : afterPadding(at);
    return at == end_ || stops_[static_cast<unsigned char>(*at)];
}

void RowSplitter::leaveLine()
{
    while (!atLineEnd(at_))
        ++at_;
    at_ += rest().starts_with("\r\n") ? 2 : at_ != end_;
    ++nextLine_;
}

const char* RowSplitter::closingQuote(char escape) const
{
    for (const char* at = at_ + 1; at != end_; ++at)
        if (*at == escape && at + 1 != end_ && at[1] == '"')
            ++at;
        else if (*at == '"')
            return at;
    return nullptr;
}

// A quote inside is doubled, or follows a backslash as in R's write.table.
std::string_view RowSplitter::quotedCell()
{
    const char* first = std::find(at_ + 1, end_, '"');
    const bool backslashed =
        first != end_ && first[-1] == '\\' && (separator_ == ' ' || !endsCell(first + 1));
    char escape = '\\';
    const char* last = backslashed ? closingQuote(escape) : nullptr;
    if (!last || !endsCell(last + 1)) {
        escape = '"';
        last = closingQuote(escape);
    }
    if (!last || !endsCell(last + 1)) {
        fault_ = last ? "text follows a closing quote" : "a quote is never closed";
        const char* start = at_;
        while (!atLineEnd(at_))
            ++at_;
        return {start, at_};
    }
    const std::string_view cell(at_ + 1, last);
    at_ = afterPadding(last + 1);
    nextLine_ += std::ranges::count(cell, '\n');
    if (last == first)
        return cell;
    std::string& plain = unescaped_.emplace_back();
    for (std::size_t k = 0; k < cell.size(); ++k) {
        k += cell[k] == escape && k + 1 < cell.size() && cell[k + 1] == '"';
        plain += cell[k];
    }
    return plain;
}

const char* RowSplitter::endOfPlainCell(const char* at) const
{
    while (at != end_ && !stops_[static_cast<unsigned char>(*at)])
        ++at;
    return at;
}

// Julia and MATLAB put blanks inside a complex number, as in 1.0 + 2.0im. Returns `at` if no such part
// follows.
const char* RowSplitter::endOfImaginaryPart(const char* at) const
{
    const char* sign = afterPadding(at);
    if (end_ - sign < 3 || sign[1] != ' ' || (*sign != '+' && *sign != '-'))
        return at;
    const char* first = afterPadding(sign + 1);
    const std::string_view part(first, endOfPlainCell(first));
    const bool imaginary = part.ends_with("im") || part.ends_with('i') || part.ends_with('j');
    return imaginary && part.find_first_of("0123456789NI") == 0 ? part.end() : at;
}

// Returns whether the row holds anything. A lone "" does: pandas writes a missing value so.
bool RowSplitter::splitLine()
{
    bool filled = false;
    for (;;) {
        if (at_ != end_ && *at_ == '"') {
            cells_.push_back(quotedCell());
        } else {
            const char* first = at_;
            const char* last = endOfPlainCell(at_);
            if (separator_ == ' ')
                last = endOfImaginaryPart(last);
            at_ = last;
            while (last != first && isPadding(last[-1]))
                --last;
            cells_.emplace_back(first, last);
        }
        filled |= !cells_.back().empty();
        if (separator_ == ' ')
            at_ = afterPadding(at_);
        if (atLineEnd(at_) || (separator_ == ' ' && rest().starts_with("# ")))
            return filled || (cells_.size() == 1 && at_ != start_);
        if (separator_ != ' ')
            at_ = afterPadding(at_ + 1);
    }
}

// A first cell such as "# 2" may be a label, so its row is split, for the caller to judge.
bool RowSplitter::atComment() const
{
    if (!rest().starts_with("# "))
        return rest().starts_with("##") || rest().starts_with("```");
    const std::size_t digitsEnd = std::min(rest().find_first_not_of("0123456789", 2), rest().size());
    const char* after = afterPadding(at_ + digitsEnd);
    return digitsEnd == 2 || after == end_ || *after != separator_;
}

std::optional<RowSplitter::Line> RowSplitter::advance()
{
    while (at_ != end_) {
        start_ = at_ = afterPadding(at_);
        line_ = nextLine_;
        fault_ = nullptr;
        cells_.clear();
        const bool comment = atComment();
        const bool filled = !comment && splitLine();
        leaveLine();
        if (comment || filled || cells_.size() > 1)
            return comment ? Line::Comment : filled ? Line::Cells : Line::EmptyCells;
    }
    return std::nullopt;
}

bool RowSplitter::next()
{
    std::optional<Line> line = advance();
    while (line && line != Line::Cells)
        line = advance();
    return line.has_value();
}

} // namespace tessera::io
