#include "core/io/table/csv_writer.h"

#include "core/base/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tessera::io {
namespace {

template <class Real>
void append(std::string& text, Real x)
{
    char digits[32];
    text.append(digits, std::to_chars(digits, std::end(digits), std::isnan(x) ? std::fabs(x) : x).ptr);
}

} // namespace

std::string csvCell(std::string_view text)
{
    const std::string_view start = trim(text).substr(0, 1);
    const bool formula = start.find_first_of("=+-@") == 0 && !parseNumber(text);
    if (!formula && text.find_first_of(",;\"\r\n\t") == std::string_view::npos && trim(text) == text &&
        start != "#")
        return std::string(text);
    std::string cell = formula ? "\"'" : "\"";
    for (const char c : text)
        cell.append(c == '"' ? 2 : 1, c);
    return cell + '"';
}

std::string formatNumber(double x, Type type)
{
    std::string text;
    withRealType(type, [&]<class Real>(Real) { append(text, static_cast<Real>(x)); });
    return text;
}

void CsvWriter::begin(const RowLayout& layout)
{
    layout_ = layout;
    std::string header = csvCell(layout.labelColumn) + (layout.components.empty() ? "" : ",component");
    for (const std::string& column : layout.columns)
        header += "," + csvCell(column);
    output_.write(header + "\n");
}

void CsvWriter::write(const void* values, std::size_t rows)
{
    constexpr std::size_t numbersInAPiece = 16384;
    const std::size_t width = layout_.columns.size();
    const std::size_t step = numbersInAPiece / width + 1;
    pieces_.resize(8 * static_cast<std::size_t>(workers_.count()));
    for (std::size_t first = 0; first < rows; first += step * pieces_.size()) {
        const std::size_t count = std::min(pieces_.size(), (rows - first + step - 1) / step);
        workers_.run(count, [&](std::size_t piece, int) {
            std::string text = std::move(pieces_[piece]); // neighbouring strings share a cache line
            text.clear();
            withRealType(layout_.type, [&]<class Real>(Real) {
                const std::size_t begin = first + piece * step;
                for (std::size_t row = begin; row < std::min(rows, begin + step); ++row) {
                    text += csvCell(layout_.label(written_ + row));
                    if (!layout_.components.empty())
                        text += "," + std::to_string((written_ + row) % layout_.rowsForALabel());
                    for (std::size_t column = 0; column < width; ++column)
                        append(text += ',', static_cast<const Real*>(values)[row * width + column]);
                    text += '\n';
                }
            });
            pieces_[piece] = std::move(text);
        });
        for (std::size_t piece = 0; piece < count; ++piece)
            output_.write(pieces_[piece]);
    }
    written_ += rows;
}

} // namespace tessera::io
