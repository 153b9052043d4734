#include "core/io/table/table_cells.h"

#include "core/base/text.h"
#include "core/io/text/text_input.h"

#include <algorithm>

namespace tessera::io {
namespace {

constexpr std::string_view decimalDigits = "0123456789";

std::size_t leadingDigits(std::string_view text)
{
    return std::min(text.find_first_not_of(decimalDigits), text.size());
}

// The length of the first of the marks that the text starts with, or 0.
std::size_t leadingMark(std::string_view text, std::initializer_list<std::string_view> marks)
{
    const auto* mark = std::ranges::find_if(marks, [&](std::string_view m) { return text.starts_with(m); });
    return mark == marks.end() ? 0 : mark->size();
}

// Julia's letter for single precision is f, but that also ends Inf.
bool endsInExponentLetter(std::string_view text)
{
    return text.find_last_of("eEdDf") == text.size() - 1 && !text.ends_with("nf");
}

} // namespace

std::optional<std::complex<double>> parseComplex(std::string_view cell, char decimal)
{
    const bool bracketed = cell.starts_with('(') && cell.ends_with(')');
    if (bracketed)
        cell = trim(cell.substr(1, cell.size() - 2));
    std::optional<double> real;
    std::optional<double> imaginary;
    if (cell.ends_with('j') || cell.ends_with('J') || cell.ends_with('i') || cell.ends_with("im")) {
        cell.remove_suffix(cell.ends_with("*im") ? 3 : cell.ends_with("im") ? 2 : 1);
        std::size_t sign = cell.find_first_of("+-", 1);
        if (sign != std::string_view::npos && endsInExponentLetter(cell.substr(0, sign)))
            sign = cell.find_first_of("+-", sign + 1);
        real = sign == std::string_view::npos ? 0 : parseWrittenNumber(cell.substr(0, sign), decimal);
        imaginary = parseWrittenNumber(cell.substr(sign + 1), decimal);
        if (imaginary && sign != std::string_view::npos && cell[sign] == '-')
            imaginary = -*imaginary;
    } else if (const std::size_t comma = cell.find(',');
               bracketed && comma != cell.npos && cell.find('.') < comma) {
        real = parseWrittenNumber(cell.substr(0, comma));
        imaginary = parseWrittenNumber(cell.substr(comma + 1));
    }
    return real && imaginary ? std::optional(std::complex(*real, *imaginary)) : std::nullopt;
}

std::optional<double> parseTruth(std::string_view cell)
{
    const std::string word = cell.size() <= 5 ? lowerCase(cell) : "";
    return word == "true" || word == "false" ? std::optional<double>(word == "true") : std::nullopt;
}

std::optional<double> parseRatio(std::string_view cell)
{
    const bool negative = cell.starts_with('-');
    const std::size_t bar = cell.find("//");
    if (bar == std::string_view::npos)
        return std::nullopt;
    const std::optional<std::size_t> above = parseCount(cell.substr(negative, bar - negative));
    const std::optional<std::size_t> below = parseCount(cell.substr(bar + 2));
    if (!above || !below)
        return std::nullopt;
    const double size = static_cast<double>(*above) / static_cast<double>(*below);
    return negative ? -size : size;
}

std::optional<double> parseGrouped(std::string_view cell, char decimal)
{
    cell = trim(cell);
    const std::size_t sign = leadingMark(cell, {"-", "+", "−"});
    const std::size_t digits = leadingDigits(cell.substr(sign));
    if (digits == 0 || digits > 3 || cell[sign] == '0')
        return std::nullopt;
    std::string plain(cell.substr(0, sign + digits));
    cell.remove_prefix(plain.size());
    const std::string_view mark = cell.substr(
        0, leadingMark(cell, {decimal == '.' ? "," : ".", " ", "'", "’", "\u00A0", "\u2009", "\u202F"}));
    if (mark.empty())
        return std::nullopt;
    for (; cell.starts_with(mark) && leadingDigits(cell.substr(mark.size())) == 3;
         cell.remove_prefix(mark.size() + 3))
        plain += cell.substr(mark.size(), 3);
    if (!cell.empty() && cell[0] != decimal)
        return std::nullopt;
    return parseWrittenNumber(plain.append(cell), decimal);
}

bool isNumberCell(std::string_view cell)
{
    const auto with = [&](char decimal) {
        return parseWrittenNumber(cell, decimal) || parseGrouped(cell, decimal) ||
               parseComplex(cell, decimal);
    };
    const std::size_t comma = cell.find(',');
    return with('.') || parseTruth(cell) || parseRatio(cell) ||
           (comma > 0 && comma < cell.size() - 1 && with(','));
}

bool resemblesNumber(std::string_view cell)
{
    std::string bare;
    while (!cell.empty()) {
        const std::size_t mark = leadingMark(cell, {",", ";", "|", "\t", " ", "'", "%", "$", "(", ")", "€",
                                                    "£", "¥", "//", "’", "\u00A0", "\u2009", "\u202F"});
        if (mark == 0)
            bare += cell[0];
        cell.remove_prefix(std::max<std::size_t>(mark, 1));
    }
    if (bare.ends_with('-'))
        bare.pop_back();
    return parseWrittenNumber(bare) || parseComplex(bare, '.');
}

bool isMissing(std::string_view cell)
{
    return cell.empty() || cell == "NA" || cell == "<NA>" || cell == "missing" || cell == "nothing";
}

bool marksGap(std::string_view cell)
{
    constexpr std::string_view marks[] = {"N/A", "n/a", "null", "NULL", "None", "-", "?", "#N/A"};
    return (!cell.empty() && isMissing(cell)) ||
           (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?'))) ||
           (cell.size() > 1 && cell.find_first_not_of('*') == cell.npos) || // too wide for its Fortran format
           std::ranges::find(marks, cell) != std::end(marks);
}

bool marksSummary(std::string_view cell)
{
    constexpr std::string_view words[] = {"total", "totals", "grand total", "sum", "mean", "average"};
    return std::ranges::find(words, lowerCase(trim(cell))) != std::end(words);
}

std::string_view afterCommentMark(std::string_view text)
{
    if (text.empty() || (text[0] != '#' && text[0] != '%' && text[0] != '!' && !text.starts_with("//")))
        return text;
    for (const std::string_view error : {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"})
        if (text.starts_with(error))
            return text;
    return trim(text.substr(std::min(text.find_first_not_of(text[0]), text.size())));
}

bool isRemark(const std::vector<std::string_view>& cells, std::size_t width)
{
    const std::string_view text = afterCommentMark(cells[0]);
    if (text.size() == cells[0].size())
        return false;
    if (cells.size() == 1 || text.empty()) // but # may name a column of row numbers
        return cells[0] != "#" || cells.size() != width || cells.size() == 1 || cells[1].empty();
    if (parseCount(text) && !cells[0].starts_with("# ")) // a label such as #12
        return false;
    const auto isValue = [](std::string_view cell) {
        return isNumberCell(cell) || (!cell.empty() && isMissing(cell));
    };
    return cells.size() != width || std::ranges::none_of(cells, isValue);
}

void DecimalEvidence::add(std::string_view cell)
{
    if (cell.find_first_of(".,") == std::string_view::npos)
        return;
    const auto with = [&](char decimal) {
        return parseWrittenNumber(cell, decimal) || parseGrouped(cell, decimal);
    };
    const bool point = with('.');
    const bool comma = with(',');
    if (point && comma)
        (cell.find('.') != std::string_view::npos ? vaguePoint : vagueComma) = true;
    else if (point || comma)
        ++(point ? points : commas);
}

ColumnName::ColumnName(std::string_view cell)
{
    cell = trim(cell);
    const std::size_t open = cell.find_first_of("([");
    if (open != std::string_view::npos && open > 0 && leadingDigits(cell.substr(open + 1)) == 0) {
        unit = cell.substr(open);
        cell = cell.substr(0, open);
    }
    name = lowerCase(cell);
    std::erase_if(name,
                  [](char c) { return std::string_view(" \t'[]()").find(c) != std::string_view::npos; });
}

} // namespace tessera::io
