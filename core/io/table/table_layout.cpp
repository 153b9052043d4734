#include "core/io/table/table_layout.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/table/table_sample.h"
#include "core/io/text/text_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

namespace tessera::io {
namespace {

// Whether the cells are whole numbers that rise by 1, from a start between these bounds.
bool countsFrom(std::span<const std::string_view> cells, std::size_t lowest, std::size_t highest)
{
    const std::optional<std::size_t> start = cells.empty() ? std::nullopt : parseCount(cells[0]);
    for (std::size_t k = 0; start && k < cells.size(); ++k)
        if (parseCount(cells[k]) != *start + k)
            return false;
    return start && *start >= lowest && *start <= highest;
}

std::string_view firstFilled(const SampledRow& row)
{
    const auto found = std::ranges::find_if_not(row.cells, &std::string_view::empty);
    return found == row.cells.end() ? "" : *found;
}

// Excel's first line sep=; names the separator.
char declaredSeparator(std::string_view line)
{
    line.remove_prefix(line.starts_with('"'));
    const bool declares = line.size() > 4 && lowerCase(line.substr(0, 4)) == "sep=" &&
                          line.find_first_not_of(",;\t\" ", 5) == std::string_view::npos;
    return !declares ? '\0' : line[4];
}

// Octave saves text unless told otherwise. Read as a table, its variables would run together.
void refuseOctaveVariables(const std::filesystem::path& path, std::string_view text)
{
    if (!text.starts_with("# Created by Octave"))
        return;
    const bool dense = text.find("# type: matrix") != text.npos || text.find("# type: scalar") != text.npos;
    if (!dense || text.find("# name:") != text.rfind("# name:") || text.find("# ndims:") != text.npos)
        throw ParseError(path, 0, "of Octave's text format, only a single real matrix is read",
                         "Save the file with -v7.");
}

class LayoutFinder {
public:
    LayoutFinder(const std::filesystem::path& path, std::string_view text, std::size_t line,
                 const TableOptions& options, const KnownName& known)
        : path_(path), text_(text), firstLine_(line), options_(options), known_(known),
          sample_(sampleTable(text, line, options)), rows_(sample_.rows)
    {
    }

    TableLayout find()
    {
        std::erase_if(rows_, [&](const SampledRow& row) {
            return !row.from.starts_with('"') &&
                   isRemark(row.cells, row.width == sample_.width ? row.cells.size() : 0);
        });
        layout_.separator = sample_.separator;
        settleNumberedLabels();
        findUsualRow();
        dropIndexName();
        const std::optional<std::size_t> header = options_.header == false ? std::nullopt : findHeader();
        std::size_t first = header.value_or(0);
        while (!header && first < usual_ && isTitle(rows_[first]))
            ++first;
        if (first > 0)
            note(rows_[0].line,
                 fmt::format("{} above the table, from {} on, {} passed over", counted(first, "line"),
                             quote(firstFilled(rows_[0])), first == 1 ? "is" : "are"));
        if (first < rows_.size() &&
            (header || options_.header.value_or(false) || (!options_.header && isNumberedHeader(first)))) {
            takeHeader(first++);
            for (; first < usual_ && sample_.width > 0 && isUnitsRow(rows_[first]); ++first)
                note(rows_[first].line, "the row with " + quote(firstFilled(rows_[first])) +
                                            " holds no numbers, and is passed over as part of the header");
        }
        describeBody(first);
        if (layout_.header.empty() && options_.header != false)
            findHeaderInComments();
        findIndexColumns();
        return std::move(layout_);
    }

private:
    void note(std::size_t line, std::string_view text)
    {
        layout_.notes.push_back(fmt::format("{}:{}: {}.", path_.string(), line, text));
    }

    std::vector<std::string_view> columnFrom(std::size_t first, std::size_t column) const
    {
        std::vector<std::string_view> cells;
        for (const SampledRow& row : std::span(rows_).subspan(first))
            if (column < row.cells.size())
                cells.push_back(row.cells[column]);
        return cells;
    }

    template <class Cells>
    std::size_t countKnown(const Cells& cells) const
    {
        return !known_ ? 0 : std::ranges::count_if(cells, [&](std::string_view cell) {
            return known_(ColumnName(cell).name);
        });
    }

    // Where the other rows start with a number, "# 2,3,4" is one of them, turned into a comment.
    void settleNumberedLabels()
    {
        const auto marked = [](const SampledRow& row) { return row.from.starts_with("# "); };
        std::size_t labelled = 0;
        std::size_t bare = 0;
        for (const SampledRow& row : rows_)
            if (!marked(row) && row.numbers > 0 && row.width == sample_.width)
                ++(isNumberCell(row.cells[0]) || isMissing(row.cells[0]) ? bare : labelled);
        layout_.numberedLabels = labelled >= bare || options_.indexColumn == true;
        if (!layout_.numberedLabels)
            std::erase_if(rows_, marked);
    }

    // The first row that is like most: only titles and headers can stand above it.
    void findUsualRow()
    {
        std::vector<std::size_t> numbers;
        std::vector<std::size_t> names;
        for (const SampledRow& row : rows_)
            if (row.width == sample_.width && row.numbers > 0) {
                numbers.push_back(row.numbers);
                names.push_back(row.names);
            }
        usual_ = rows_.size();
        if (numbers.empty()) {
            sample_.width = 0;
            return;
        }
        std::ranges::sort(numbers);
        std::ranges::sort(names);
        usualNames_ = names[(names.size() - 1) / 2];
        for (std::size_t k = rows_.size(); k-- > 0;)
            if (const SampledRow& row = rows_[k];
                row.width == sample_.width && row.numbers + row.missing > 0) {
                filled_ = std::max(filled_, row.filled);
                if (row.names <= usualNames_ && (row.numbers + row.missing) * 2 > numbers[numbers.size() / 2])
                    usual_ = k;
            }
        if (usual_ == rows_.size())
            usual_ = std::ranges::find_if(rows_, [](const SampledRow& row) { return row.numbers > 0; }) -
                     rows_.begin();
    }

    // A printed DataFrame has the name of its index on a line of its own, below the header.
    void dropIndexName()
    {
        indexNamed_ = sample_.separator == ' ' && usual_ >= 2 && filled_ > 2 &&
                      rows_[usual_ - 1].width == 1 && rows_[usual_ - 1].names == 1 &&
                      rows_[usual_ - 2].names + 1 == filled_ && !options_.indexColumn &&
                      countsFrom(columnFrom(usual_, 0), 0, 1);
        if (!indexNamed_)
            return;
        --usual_;
        rows_[usual_ - 1].after = rows_[usual_].after;
        rows_[usual_ - 1].nextLine = rows_[usual_].nextLine;
        rows_.erase(rows_.begin() + static_cast<std::ptrdiff_t>(usual_));
    }

    // R's write.table gives the column of row names no cell in the header, and so does a printed DataFrame.
    bool lacksFirstName(std::size_t k) const
    {
        const SampledRow& row = rows_[k];
        if (row.width >= sample_.width || row.filled + 1 != filled_ || k + 1 == rows_.size() ||
            options_.indexColumn == false)
            return false;
        const std::vector<std::string_view> column = columnFrom(k + 1, 0);
        const bool named = countKnown(row.cells) > 0;
        if (options_.indexColumn == true || indexNamed_ ||
            (row.from.starts_with('"') && rows_[k + 1].from.starts_with('"')))
            return true;
        if (!named && rows_[k + 1].line > row.line + 1)
            return false;
        if (std::ranges::none_of(column, isNumberCell))
            return true;
        if (named)
            return std::ranges::all_of(column,
                                       [](std::string_view cell) { return parseCount(cell).has_value(); }) &&
                   std::set(column.begin(), column.end()).size() == column.size();
        if (row.filled == 1)
            refuseLoneName(k, countsFrom(column, 0, 1));
        return row.filled > 1 && countsFrom(column, 0, 1);
    }

    void refuseLoneName(std::size_t k, bool counts) const
    {
        const auto digits = [](std::string_view cell) {
            return !cell.empty() && cell.find_first_not_of("0123456789", cell[0] == '-') == cell.npos;
        };
        const std::vector<std::string_view> second = columnFrom(k + 1, 1);
        if (sample_.separator == ',' && options_.separator == 0 && options_.decimal == 0 &&
            std::ranges::all_of(columnFrom(k + 1, 0), digits) &&
            std::ranges::all_of(second, [](std::string_view cell) { return parseCount(cell).has_value(); }))
            throw ParseError(path_, rows_[k].line,
                             quote(rows_[k].cells[0]) +
                                 " could name one column with decimal commas, or be a title above two",
                             "Say which with `decimal=comma` or `separator=comma`.");
        if (counts && second.size() > 1)
            throw ParseError(path_, rows_[k].line,
                             quote(rows_[k].cells[0]) +
                                 " could name one column after row numbers, or be a title above two",
                             "Say which with `index-column=yes` or `index-column=no`.");
    }

    // Whether the rows between this one and the usual one, if any, are just a label and empty cells.
    bool standsOnBody(std::size_t k) const
    {
        return std::ranges::all_of(
            std::span(rows_).subspan(k + 1, usual_ - k - 1),
            [&](const SampledRow& row) { return row.width == sample_.width && row.filled == 1; });
    }

    // Of the rows above the usual one, that with the most known names, and then with the most names. Above a
    // single column a title has as many, so there it is the last.
    std::optional<std::size_t> findHeader() const
    {
        std::optional<std::size_t> best;
        std::pair<std::size_t, std::size_t> bestWorth;
        for (std::size_t k = 0; k < usual_; ++k) {
            const SampledRow& row = rows_[k];
            if (row.names <= row.numbers || (row.numbers > 0 && row.names <= usualNames_ + row.numbers))
                continue;
            const std::pair worth(countKnown(row.cells), row.names);
            const bool fits = row.width >= filled_ && row.filled <= sample_.width &&
                              (row.filled >= filled_ || row.names * 2 > std::min(filled_, sampledColumns));
            if (sample_.width == 0
                    ? !best || worth.first > bestWorth.first
                    : (worth > bestWorth || (worth == bestWorth && filled_ == 1)) &&
                          (fits || (worth.first > 1 && worth.first * 2 > row.names) ||
                           (standsOnBody(k) && (!best || worth.first > 0) && lacksFirstName(k)))) {
                best = k;
                bestWorth = worth;
            }
        }
        return best;
    }

    // A row that might be damaged data is no title.
    bool isTitle(const SampledRow& row) const
    {
        const std::string_view start = firstFilled(row);
        return !start.empty() && !isNumberCell(start) && !resemblesNumber(start) && !marksGap(start) &&
               (row.width != sample_.width || row.filled < filled_) &&
               (row.numbers == 0 ? row.width != sample_.width || usualNames_ == 0 || row.gaps == 0
                                 : usualNames_ == 0 && row.numbers <= row.names);
    }

    // Such as mm,s,-. A row of missing values is data.
    bool isUnitsRow(const SampledRow& row) const
    {
        const std::vector<std::string_view>& usual = rows_[usual_].cells;
        bool aboveNumber = false;
        for (std::size_t k = layout_.header[0].empty(); k < std::min(row.cells.size(), usual.size()); ++k)
            aboveNumber |= !row.cells[k].empty() && (isNumberCell(usual[k]) || marksGap(usual[k]));
        return aboveNumber && row.numbers == 0 && row.cells.size() > 1 &&
               row.gaps == static_cast<std::size_t>(std::ranges::count(row.cells, "-"));
    }

    // pandas numbers the columns of an array from 0, and writes each real with a point or an exponent.
    bool isNumberedHeader(std::size_t k)
    {
        constexpr std::size_t firstYear = 1800;
        constexpr std::size_t lastYear = 2200;
        const SampledRow& row = rows_[k];
        const std::span cells = std::span(row.cells).first(std::min(row.filled, row.cells.size()));
        if (cells.empty() || k + 1 == rows_.size())
            return false;
        const bool corner = !parseCount(cells[0]);
        const bool fromZero = countsFrom(cells.subspan(corner), 0, 0);
        if (fromZero && !corner && sample_.separator == ' ' && lacksFirstName(k))
            return true;
        const std::vector<std::string_view> column = columnFrom(k + 1, 0);
        if (cells[0].empty() && (fromZero || cells.size() > 2) && countsFrom(cells.subspan(1), 0, lastYear) &&
            std::ranges::none_of(column, &std::string_view::empty) &&
            (fromZero || countsFrom(column, 0, 1) || std::ranges::none_of(column, isNumberCell)))
            return true;
        if (!fromZero && !(cells.size() > 2 && countsFrom(cells.subspan(corner), firstYear, lastYear)))
            return false;
        const Spelling below = spellingFrom(k + 1, corner, cells.size());
        if (cells.size() > 2 && below.integers == 0 && below.reals > 0 &&
            (!corner || !isNumberCell(cells[0]))) {
            note(row.line,
                 "this row numbers the columns, and is read as a header; `header=no` says otherwise");
            return true;
        }
        const bool startsCount = column.size() > 1 && countsFrom(column, 1, 1);
        const bool asFromPandas = fromZero && !corner && row.line == firstLine_ && sample_.separator != ' ' &&
                                  below.reals > 0 && below.byColumns && !startsCount;
        if (asFromPandas)
            throw ParseError(
                path_, row.line,
                "the first row could be numbers, or the header with which pandas numbers the columns",
                "Say which with `header=no` or `header=yes`. Or write 0.0 for a number, or name the "
                "columns.");
        const bool plainIntegers = below.reals == 0 && (sample_.separator == ' ' || countsFrom(column, 1, 1));
        if (cells.size() > 2 || (!corner && !plainIntegers))
            note(row.line, "this row is read as numbers; if it is a header, give `header=yes`");
        return false;
    }

    // How the numbers of some columns are written.
    struct Spelling {
        std::size_t integers = 0;
        std::size_t reals = 0;
        bool byColumns = true; // as pandas writes them: a column has one kind, and no real is like .5 or 5.
    };

    Spelling spellingFrom(std::size_t firstRow, std::size_t firstColumn, std::size_t endColumn) const
    {
        Spelling all;
        for (std::size_t column = firstColumn; column < endColumn; ++column) {
            std::size_t integers = 0;
            std::size_t reals = 0;
            for (const std::string_view cell : columnFrom(firstRow, column))
                if (isNumberCell(cell)) {
                    ++(cell.find_first_not_of("-0123456789") == cell.npos ? integers : reals);
                    all.byColumns &= !cell.starts_with('.') && !cell.ends_with('.');
                }
            all.integers += integers;
            all.reals += reals;
            all.byColumns &= integers == 0 || reals == 0;
        }
        return all;
    }

    void takeHeader(std::size_t k)
    {
        RowSplitter whole(rows_[k].from, sample_.separator);
        whole.next();
        std::vector<std::string>& header = layout_.header;
        if (sample_.width > 0 && lacksFirstName(k)) {
            header.emplace_back();
            note(rows_[k].line,
                 "the header is one cell short, so the first column is taken for the rows' names");
        }
        for (const std::string_view cell : whole.cells())
            header.emplace_back(trim(cell));
        layout_.headerLine = rows_[k].line;
    }

    void describeBody(std::size_t first)
    {
        std::vector<std::string>& header = layout_.header;
        const bool any = first < rows_.size();
        layout_.body = any ? rows_[first].from : sample_.splitter->rest();
        layout_.bodyLine = any ? rows_[first].line : sample_.splitter->nextLine();
        layout_.belowHeader = first > 0 ? rows_[first - 1].after : text_;
        layout_.belowHeaderLine = first > 0 ? rows_[first - 1].nextLine : firstLine_;
        layout_.preamble = text_.substr(0, text_.size() - layout_.body.size());
        layout_.width = !header.empty() ? header.size() : any ? rows_[first].width : 0;
        layout_.neededWidth = header.empty() ? any ? rows_[first].filled : 0 : header.size();
        while (!header.empty() && layout_.neededWidth > 0 && header[layout_.neededWidth - 1].empty())
            --layout_.neededWidth;
        layout_.kinds.resize(std::min(layout_.width, sampledColumns));
        for (const SampledRow& row : std::span(rows_).subspan(first)) {
            layout_.neededWidth = std::max(layout_.neededWidth, std::min(row.filled, layout_.width));
            for (std::size_t k = 0; k < std::min(row.cells.size(), layout_.kinds.size()); ++k)
                if (!row.cells[k].empty()) {
                    using Kind = TableLayout::Kind;
                    if (layout_.kinds[k] != Kind::Numbers)
                        layout_.kinds[k] = isNumberCell(row.cells[k]) ? Kind::Numbers : Kind::Text;
                    layout_.decimals.add(row.cells[k]);
                }
        }
        layout_.sampledRows = rows_.size() - first;
        layout_.firstColumnCounts = layout_.sampledRows > 1 && countsFrom(columnFrom(first, 0), 0, 1);
    }

    // NumPy's savetxt puts the header behind #, and does not change its separator to that of the numbers.
    void findHeaderInComments()
    {
        std::string_view rest = layout_.preamble;
        for (std::size_t line = firstLine_; known_ && !rest.empty(); ++line) {
            const std::string_view whole = trim(takeLine(rest));
            const std::string_view comment = afterCommentMark(whole);
            if (comment.size() == whole.size())
                continue;
            const std::size_t colon = comment.find(':'); // as in "columns: x0 y0"
            for (const std::string_view names : {comment, comment.substr(colon + 1)})
                for (const char separator : {' ', ';', '\t', ',', sample_.separator})
                    tryCommentedHeader(names, separator, line);
        }
    }

    void tryCommentedHeader(std::string_view names, char separator, std::size_t line)
    {
        RowSplitter splitter(names, separator);
        if (!splitter.next())
            return;
        std::vector<std::string_view>& cells = splitter.cells();
        while (cells.size() > 1 && cells.back().empty())
            cells.pop_back();
        const std::size_t known = countKnown(cells);
        if (known < 2 || (separator == ' ' && known * 2 < cells.size()))
            return;
        if (cells.size() >= layout_.neededWidth && cells.size() <= layout_.width) {
            layout_.header.assign(cells.begin(), cells.end());
            layout_.header.resize(layout_.width);
            layout_.headerLine = line;
        } else if (known == cells.size() && layout_.width > 0) {
            const std::string text =
                fmt::format("this comment names {}, and the rows have {}, so it is no header",
                            counted(cells.size(), "column"), layout_.neededWidth);
            if (layout_.notes.empty() || layout_.notes.back().find(text) == std::string::npos)
                note(line, text);
        }
    }

    // R's write.table quotes the rows' numbers, and no others.
    bool quotesRowNumbers() const
    {
        const auto body = std::span(rows_).last(layout_.sampledRows);
        const auto quotesFirstOnly = [](const SampledRow& row) {
            const auto quotedNumber = [](std::string_view cell) {
                return isNumberCell(cell) && cell.data()[-1] == '"';
            };
            return row.from.starts_with('"') && parseCount(row.cells[0]) && row.numbers + row.missing > 1 &&
                   std::ranges::count_if(row.cells, quotedNumber) == 1;
        };
        return !body.empty() && std::ranges::all_of(body, quotesFirstOnly);
    }

    void findIndexColumns()
    {
        constexpr std::string_view counters[] = {"index", "idx", "id", "no", "no.", "nr", "#", "row"};
        std::size_t& count = layout_.indexColumns;
        for (; count + 1 < std::min(layout_.header.size(), layout_.neededWidth); ++count) {
            const std::string name = ColumnName(layout_.header[count]).name;
            const bool counter = std::ranges::find(counters, name) != std::end(counters);
            if (!(name.empty() || name.starts_with("unnamed:") || name == "...1" ||
                  (count == 0 && counter && layout_.firstColumnCounts)))
                break;
        }
        if (layout_.header.empty() && quotesRowNumbers())
            count = 1;
        if (options_.indexColumn)
            count = *options_.indexColumn ? std::max<std::size_t>(count, 1) : 0;
    }

    const std::filesystem::path& path_;
    std::string_view text_;
    std::size_t firstLine_;
    const TableOptions& options_;
    const KnownName& known_;
    TableSample sample_;
    std::vector<SampledRow>& rows_;
    std::size_t usual_ = 0;
    std::size_t usualNames_ = 0;
    std::size_t filled_ = 0; // the usual rows have nothing after so many cells
    bool indexNamed_ = false;
    TableLayout layout_;
};

} // namespace

TableLayout findTableLayout(const std::filesystem::path& path, std::string_view text,
                            const TableOptions& options, const KnownName& known)
{
    refuseOctaveVariables(path, text);
    TableOptions settled = options;
    std::size_t line = 1;
    for (; line <= options.skipLines && !text.empty(); ++line)
        takeLine(text);
    std::string_view start = text.substr(0, 256);
    if (const char declared = declaredSeparator(takeLine(start))) {
        settled.separator = options.separator ? options.separator : declared;
        takeLine(text);
        ++line;
    }
    return LayoutFinder(path, text, line, settled, known).find();
}

} // namespace tessera::io
