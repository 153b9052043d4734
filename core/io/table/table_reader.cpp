#include "core/io/table/table_reader.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace tessera::io {

char parseSeparator(std::string_view text)
{
    for (const auto& [name, separator] : {std::pair{"comma", ','},
                                          {"semicolon", ';'},
                                          {"tab", '\t'},
                                          {"\\t", '\t'},
                                          {"space", ' '},
                                          {"bar", '|'}})
        if (lowerCase(text) == name)
            return separator;
    if (text.size() != 1 ||
        !(std::ispunct(static_cast<unsigned char>(text[0])) || text == " " || text == "\t") ||
        text.find_first_of("\".+-#") == 0)
        throw InputError(quote(text) + " cannot separate cells",
                         "Give comma, semicolon, tab, space or bar, or a character such as ':'.");
    return text[0];
}

char parseDecimalMark(std::string_view text)
{
    const std::string word = lowerCase(text);
    if (word != "." && word != "point" && word != "," && word != "comma")
        throw InputError(quote(text) + " is no decimal mark", "Give point or comma.");
    return word == "." || word == "point" ? '.' : ',';
}

TableReader::TableReader(std::filesystem::path path, std::string_view bytes, const TableOptions& options,
                         const KnownName& known)
    : path_(std::move(path)),
      layout_(findTableLayout(path_, asUtf8(path_, decodeText(path_, bytes, decoded_), western_), options,
                              known)),
      rows_(layout_.belowHeader, layout_.separator, layout_.belowHeaderLine), line_(layout_.headerLine)
{
    if (!western_.empty())
        layout_.notes.push_back(path_.string() +
                                " is not UTF-8, and is read as Windows-1252; `encoding` names another.");
    const DecimalEvidence& seen = layout_.decimals;
    if (options.decimal != 0 || seen.decides()) {
        decimal_ = options.decimal != 0 ? options.decimal : seen.commas > seen.points ? ',' : '.';
        mark_ = Mark::Settled;
    } else if (seen.vaguePoint || seen.vagueComma) {
        settleDecimal(false);
    }
}

void TableReader::fail(std::string cause, std::string remedy) const
{
    throw ParseError(path_, line_, std::move(cause), std::move(remedy));
}

void TableReader::note(std::size_t line, std::string_view text)
{
    layout_.notes.push_back(fmt::format("{}:{}: {}.", path_.string(), line, text));
}

void TableReader::Passed::add(std::size_t line)
{
    firstLine = count++ == 0 ? line : std::min(firstLine, line);
}

void TableReader::notePassed(Passed& lines, std::string_view why, std::string_view remedy)
{
    if (lines.count > 0)
        note(lines.firstLine,
             fmt::format("line {} {}, and is passed over{}; {}", lines.firstLine, why,
                         lines.count > 1 ? fmt::format(" with {} more", lines.count - 1) : "", remedy));
    lines = {};
}

// Whether what follows a comment's mark has the table's width, and values where the table has numbers.
bool TableReader::resemblesRow(std::string_view text) const
{
    using Kind = TableLayout::Kind;
    RowSplitter splitter(text, layout_.separator);
    if (!splitter.next() || layout_.kinds.empty())
        return false;
    const std::vector<std::string_view>& cells = splitter.cells();
    if (cells.size() < layout_.neededWidth || cells.size() > layout_.width)
        return false;
    for (std::size_t k = 0; k < std::min(cells.size(), layout_.kinds.size()); ++k)
        if (layout_.kinds[k] == Kind::Numbers && !isNumberCell(cells[k]) && !isMissing(cells[k]))
            return false;
    return true;
}

void TableReader::passComment()
{
    std::string_view rest = rows_.fromRow();
    const std::string_view line = takeLine(rest);
    std::string_view text = afterCommentMark(line);
    if (layout_.separator == '\t') // the tabs at its ends part cells
        text = line.substr(std::min(line.find_first_not_of("#%!/ "), line.size()));
    if (rows_.line() == layout_.headerLine || !resemblesRow(text))
        return;
    const std::string label = "# " + std::string(text.substr(0, text.find(layout_.separator)));
    if (layout_.kinds[0] == TableLayout::Kind::Text && line.starts_with(label) &&
        label.find_first_of("0123456789") == 2)
        throw ParseError(path_, rows_.line(), quote(label) + " could label a row, or start a comment",
                         "Put a label in quotes, or start a comment with ##.");
    comments_.add(rows_.line());
}

bool TableReader::atData() const
{
    if (rows_.line() < layout_.bodyLine)
        return false;
    const std::string_view row = rows_.fromRow();
    if (row.starts_with("# ") && !layout_.numberedLabels)
        return false;
    return row.starts_with('"') || !isRemark(rows_.cells(), layout_.width);
}

// Moves to the next row of data, and keeps count of the lines that might have been meant for one.
bool TableReader::findRow()
{
    using Line = RowSplitter::Line;
    const auto passEmptyRows = [&] {
        for (const std::size_t line : emptyRows_)
            empties_.add(line);
        emptyRows_.clear();
    };
    passEmptyRows();
    while (const std::optional<Line> line = rows_.advance()) {
        if (line == Line::Cells && atData())
            return true;
        if (line != Line::EmptyCells)
            passComment();
        else if (rows_.cells().size() >= layout_.neededWidth)
            emptyRows_.push_back(rows_.line());
        else
            empties_.add(rows_.line());
    }
    passEmptyRows();
    notePassed(empties_, "has only empty cells", "fill in a row that should count");
    notePassed(comments_, "looks like a row but starts like a comment",
               "to keep such a row, put its label in quotes");
    return false;
}

bool TableReader::next()
{
    if (!findRow())
        return false;
    line_ = rows_.line();
    if (rows_.fault())
        fail(rows_.fault(), "Put the whole cell in quotes, and write a quote inside it as two.");
    if (rows_.cells().size() != layout_.width)
        fitRow();
    return true;
}

// Rows may differ in the separators at their ends.
void TableReader::fitRow()
{
    std::vector<std::string_view>& cells = rows_.cells();
    const std::size_t found = cells.size();
    while (cells.size() > layout_.width && cells.back().empty())
        cells.pop_back();
    if (cells.size() > layout_.width || cells.size() < layout_.neededWidth)
        fail(fmt::format("ragged row: it has {}, and the first row has {}", counted(found, "column"),
                         layout_.width),
             fmt::format(
                 "Give every row the same number of columns. {}",
                 layout_.separator == ',' && std::min(found, layout_.width) == 1
                     ? "For one column with decimal commas, give `decimal=comma`."
                     : "If the table is misread, `separator` and `skip-lines` say how it is laid out."));
    cells.resize(layout_.width);
}

// The first rows did not show the decimal mark, so the first cell that does decides. Midway, cells such as
// 1.234 may have been read with a point already.
void TableReader::settleDecimal(bool midway)
{
    mark_ = Mark::Settled;
    if (layout_.body.find(layout_.separator == ',' ? '"' : ',') == std::string_view::npos)
        return;
    DecimalEvidence seen;
    for (RowSplitter all(layout_.body, layout_.separator); !seen.decides() && all.next();)
        for (const std::string_view cell : all.cells())
            seen.add(cell);
    if (seen.decides() ? seen.points >= seen.commas : !seen.vagueComma)
        return;
    if (seen.decides() ? midway && seen.vaguePoint : layout_.separator != ';' || seen.vaguePoint) {
        mark_ = Mark::Ambiguous;
        return;
    }
    decimal_ = ',';
    if (!seen.decides())
        note(layout_.bodyLine,
             "the commas are read as decimal marks; if they set thousands apart, give `decimal=point`");
}

std::optional<double> TableReader::unusualNumber(std::string_view cell)
{
    if (mark_ != Mark::Settled && cell.find(',') != std::string_view::npos && isNumberCell(cell)) {
        if (mark_ == Mark::Open)
            settleDecimal(true);
        if (mark_ == Mark::Ambiguous)
            fail(fmt::format("the comma in {} could be a decimal mark, or set thousands apart", quote(cell)),
                 "Say which mark is decimal, with `decimal=comma` or `decimal=point`.");
        if (const std::optional<double> x = parseWrittenNumber(cell, decimal_))
            return x;
    }
    if (const std::optional<double> x = parseRatio(cell))
        return x;
    // Between tabs or commas, 1 234 could as well be two cells.
    if (trim(cell).find(' ') != std::string_view::npos && decimal_ != ',' && layout_.separator != ';')
        return std::nullopt;
    const std::optional<double> x = parseGrouped(cell, decimal_);
    if (x && !std::exchange(notedGroups_, true))
        note(line_, fmt::format("{} is read as {}, with the decimal mark '{}'; `decimal` says otherwise",
                                quote(cell), *x, decimal_));
    return x;
}

std::string TableReader::remedyFor(std::string_view cell, std::string_view otherwise) const
{
    const char other = decimal_ == '.' ? ',' : '.';
    if (parseWrittenNumber(cell, other) || parseGrouped(cell, other) || parseComplex(cell, other))
        return fmt::format(
            "The table is read with the decimal mark '{}'. Use one mark throughout, and name it "
            "with `decimal` or the separator with `separator`.",
            decimal_);
    if (resemblesNumber(cell))
        return "Write numbers as in -1234.5, 1e-3 or 1+2j, without units. If this is several cells, give "
               "`separator`.";
    return std::string(otherwise);
}

} // namespace tessera::io
