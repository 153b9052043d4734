#include "core/io/table/array_table.h"

#include "core/base/text.h"
#include "core/io/array/array_text.h"
#include "core/io/table/table_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tessera::io {
namespace {

constexpr double exactIntegers = 0x1p53; // f64 holds every integer up to here

std::optional<std::int64_t> parseInteger(std::string_view cell)
{
    cell.remove_prefix(cell.starts_with('+'));
    std::int64_t value = 0;
    const auto [end, status] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    return status == std::errc() && end == cell.data() + cell.size() ? std::optional(value) : std::nullopt;
}

// A quick test for most labels. Of the words, only nan, inf, true and false are values.
bool isPlainlyText(std::string_view cell)
{
    const std::string start = lowerCase(cell.substr(0, 3));
    return start[0] >= 'a' && start[0] <= 'z' && start != "nan" && start != "inf" && start != "tru" &&
           start != "fal";
}

// A cell to name in a message. Line 0 means none.
struct Sample {
    std::size_t line = 0;
    std::size_t column = 0;
    std::string_view text;

    explicit operator bool() const { return line != 0; }
};

struct Column {
    bool named = false;
    bool hasNumbers = false;
    Sample firstText;
    Sample firstEmpty;
    std::size_t emptyCells = 0; // NA and the like included
    bool blank = true;          // without even an NA
};

// Whether two bare columns could be one with decimal commas: 1,5 and 2,25.
class CommaEvidence {
public:
    CommaEvidence(const TableLayout& layout, const TableOptions& options)
        : possible_(layout.separator == ',' && layout.width == 2 && layout.header.empty() &&
                    options.separator == 0 && options.decimal == 0 && !options.indexColumn)
    {
    }

    void add(const std::vector<std::string_view>& cells, std::size_t line)
    {
        possible_ =
            possible_ && !cells[0].empty() && !cells[1].empty() && cells[0].end() + 1 == cells[1].begin();
        if (!possible_)
            return;
        const Sample row{line, 0, {cells[0].begin(), cells[1].end()}};
        const std::string_view fraction = cells[1];
        possible_ = parseWrittenNumber(row.text, ',') || parseGrouped(row.text, ',');
        if (rows_++ == 0)
            first_ = row;
        const bool padded = fraction.size() > 1 && fraction[0] == '0' && parseCount(fraction.substr(1, 1));
        if (!telling_ && (padded || cells[0] == "-0"))
            telling_ = row;
        constexpr std::size_t manyDecimals = 6;
        const bool exponent = !parseCount(fraction) && fraction.find_first_of("eE") != fraction.npos;
        const bool likeFraction = fraction.ends_with('5') || fraction.ends_with("50") || exponent;
        likeFractions_ += likeFraction;
        longOnes_ +=
            !likeFraction && fraction.size() >= manyDecimals && fraction.size() > cells[0].size() + 2;
        const double whole = parseWrittenNumber(cells[0]).value_or(NAN);
        rises_ &= whole > lastWhole_;
        lastWhole_ = whole;
        endsInZero_ |= fraction.ends_with('0') && fraction != "0" && !exponent;
        lengthsDiffer_ |= length_ != 0 && length_ != fraction.size();
        length_ = fraction.size();
    }

    // Programs write a fixed number of decimals, or else no zeros at the end.
    bool plausible() const { return possible_ && (!endsInZero_ || !lengthsDiffer_); }

    // A row to name if two columns are no likelier than one: integers are not written 05 or -0, and seldom do
    // most end like halves and quarters, or have many more digits than a column that numbers nothing.
    Sample doubtfulRow(bool oneColumnServes) const
    {
        if (possible_ && telling_)
            return telling_;
        const std::size_t signs = likeFractions_ + (rises_ ? 0 : longOnes_);
        return oneColumnServes && plausible() && 2 * signs > rows_ ? first_ : Sample();
    }

private:
    bool possible_;
    Sample first_;
    Sample telling_;
    std::size_t rows_ = 0;
    std::size_t likeFractions_ = 0;
    std::size_t longOnes_ = 0;
    bool rises_ = true; // the first column, as if it numbered the rows
    double lastWhole_ = -HUGE_VAL;
    bool endsInZero_ = false;
    bool lengthsDiffer_ = false;
    std::size_t length_ = 0;
};

class ArrayTable {
public:
    ArrayTable(const std::filesystem::path& path, std::string_view text, const Progress& progress,
               const TableOptions& options, Wanted::Kind purpose)
        : path_(path), table_(path, text, options), progress_(progress), purpose_(purpose),
          commas_(table_.layout(), options), columns_(table_.layout().width),
          indexColumns_(std::min(table_.layout().indexColumns, columns_.size()))
    {
    }

    LoadedArray read()
    {
        readHeader();
        while (table_.next()) {
            // A matrix cannot hold nan, and empty rows above a bare table are a spreadsheet's margin.
            if (purpose_ == Wanted::Kind::Array && (rows_ > 0 || hasHeader()))
                for (const std::size_t line : table_.takeEmptyRows())
                    readEmptyRow(line);
            readRow();
        }
        if (rows_ == 0)
            table_.fail(table_.layout().header.empty() ? "the table is empty"
                                                       : "the table has no numbers below its header",
                        "Give it at least one row of numbers.");
        weighCommas();
        noteSummaryRow();
        const std::vector<std::size_t> kept = chooseColumns();
        noteGaps(kept);
        HostArray array = assemble(kept);
        progress_.report(1);
        return {std::move(array), table_.notes()};
    }

    bool hasHeader() const { return !table_.layout().header.empty(); }

private:
    void note(std::size_t line, std::string_view text) { table_.note(line, text); }

    [[noreturn]] void refuse(const Sample& cell) const
    {
        throw ParseError(path_, cell.line,
                         fmt::format("{} in column {} is not a number", quote(cell.text), cell.column + 1),
                         table_.remedyFor(cell.text,
                                          "Give a number, or leave the cell empty for nan. Start remarks "
                                          "with ##, or pass over a title with `skip-lines`."));
    }

    void readHeader()
    {
        const std::vector<std::string>& header = table_.layout().header;
        for (std::size_t column = 0; column < header.size(); ++column)
            columns_[column].named = !header[column].empty();
        if (const auto name = std::ranges::find_if_not(header, &std::string::empty); name != header.end())
            note(table_.line(), "the row that starts with " + quote(*name) + " is passed over as a header");
    }

    void readEmptyRow(std::size_t line)
    {
        ++rows_;
        for (std::size_t column = 0; column < columns_.size(); ++column)
            reals_.push_back(readCell({line, column, {}}));
    }

    void readRow()
    {
        constexpr std::size_t cellsBetweenReports = 1 << 16;
        if (rows_ == 0 && hasHeader())
            lastLine_ = std::max(table_.layout().headerLine, table_.layout().belowHeaderLine - 1);
        if (lastLine_ > 0 && skippedLine_ == 0 && table_.line() > lastLine_ + 1)
            skippedLine_ = lastLine_ + 1;
        lastLine_ = table_.line();
        lastLabel_ = table_.cells()[0];
        commas_.add(table_.cells(), table_.line());
        ++rows_;
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            if (reals_.size() % cellsBetweenReports == 0)
                progress_.report(table_.fraction());
            reals_.push_back(readCell({table_.line(), column, trim(table_.cells()[column])}));
        }
    }

    // Returns the real part.
    double readCell(const Sample& cell)
    {
        Column& column = columns_[cell.column];
        column.blank &= cell.text.empty();
        if (cell.column < indexColumns_)
            return 0;
        if (isMissing(cell.text)) {
            if (column.emptyCells++ == 0)
                column.firstEmpty = cell;
            return NAN;
        }
        if (column.firstText && isPlainlyText(cell.text))
            return NAN;
        const std::optional<double> x = readNumber(cell);
        if (x) {
            column.hasNumbers = true;
        } else if (!column.firstText) {
            column.firstText = cell;
            if (resemblesNumber(cell.text) || isNumberCell(cell.text))
                refuse(cell);
        }
        if (column.hasNumbers && column.firstText)
            refuse(column.firstText);
        return x.value_or(NAN);
    }

    std::optional<double> readNumber(const Sample& cell)
    {
        if (const auto x = table_.number(cell.text)) {
            if (onlyIntegers_ || std::fabs(*x) >= exactIntegers)
                trackInteger(cell, *x);
            return x;
        }
        if (const auto z = table_.complexNumber(cell.text)) {
            imaginaries_.resize(reals_.size());
            imaginaries_.push_back(z->imag());
            return z->real();
        }
        return parseTruth(cell.text);
    }

    void trackInteger(const Sample& cell, double x)
    {
        const std::optional<std::int64_t> integer = parseInteger(cell.text);
        onlyIntegers_ &= integer.has_value();
        if (!integer || (x < 0x1p63 && static_cast<std::int64_t>(x) == *integer))
            return;
        longIntegers_.emplace_back(reals_.size(), *integer);
        if (!firstLongInteger_)
            firstLongInteger_ = cell;
    }

    void weighCommas()
    {
        const bool oneColumnServes = purpose_ != Wanted::Kind::Matrix;
        if (const Sample row = commas_.doubtfulRow(oneColumnServes))
            throw ParseError(path_, row.line,
                             quote(row.text) + " could be one number with a decimal comma, or two numbers",
                             "Say which with `decimal=comma` or `separator=comma`.");
        if (oneColumnServes && commas_.plausible())
            note(table_.layout().bodyLine,
                 "the commas part two columns; if they are decimal marks in one, give `decimal=comma`");
    }

    void noteSummaryRow()
    {
        if (rows_ > 1 && marksSummary(lastLabel_))
            note(lastLine_,
                 "the row " + quote(lastLabel_) + " is read like the others; remove it if it sums them up");
    }

    std::vector<std::size_t> chooseColumns()
    {
        const auto isSpare = [&](std::size_t k) { return columns_[k].blank && !columns_[k].named; };
        std::size_t first = 0;
        for (; first < indexColumns_ || (first + 1 < columns_.size() && isSpare(first)); ++first)
            note(table_.layout().bodyLine,
                 fmt::format("column {} {}", first + 1,
                             isSpare(first)
                                 ? "is empty, and is left out"
                                 : "only names the rows, and is left out; `index-column=no` keeps it"));
        if (first == columns_.size())
            table_.fail("the table has nothing but its index column", "Leave `index-column` out.");
        std::size_t width = columns_.size();
        while (width > first + 1 && isSpare(width - 1))
            --width;
        if (width < columns_.size())
            note(columns_[width].firstEmpty.line,
                 fmt::format("the rows end with a separator, and nothing after column {} is read", width));

        const bool hasNumbers =
            std::any_of(columns_.begin(), columns_.end(), [](const Column& c) { return c.hasNumbers; });
        std::vector<std::size_t> kept;
        for (std::size_t column = first; column < width; ++column) {
            const Sample& text = columns_[column].firstText;
            if (!text)
                kept.push_back(column);
            else if (!hasNumbers || (rows_ == 1 && column > first &&
                                     !columns_[column].named)) // one word does not make a column of labels
                refuse(text);
            else
                note(text.line, fmt::format("column {} holds text, such as {}, and is left out", column + 1,
                                            quote(text.text)));
        }
        return kept;
    }

    void noteGaps(const std::vector<std::size_t>& kept)
    {
        std::size_t count = 0;
        Sample first;
        for (const std::size_t column : kept) {
            const Sample& empty = columns_[column].firstEmpty;
            count += columns_[column].emptyCells;
            if (empty && (!first || empty.line < first.line))
                first = empty;
        }
        onlyIntegers_ &= count == 0;
        if (count > 0)
            note(first.line,
                 fmt::format("column {} of line {} is {}, and is read as nan ({} in all)", first.column + 1,
                             first.line, first.text.empty() ? "empty" : first.text,
                             counted(count, "empty cell")));
        if (columns_.size() == 1 && skippedLine_ != 0) // it may stand for a missing value
            note(skippedLine_,
                 fmt::format(
                     "lines without a value, such as line {}, are passed over; write nan to keep a place",
                     skippedLine_));
    }

    template <class T, class Function>
    HostArray gather(const std::vector<std::size_t>& kept, Function valueAt) const
    {
        const auto rows = static_cast<std::int64_t>(rows_);
        const auto width = std::ssize(kept);
        HostArray array(dtypeOf<T>(), {rows, width});
        T* element = array.elements<T>().data();
        for (std::size_t row = 0; row < rows_; ++row)
            for (const std::size_t column : kept)
                *element++ = valueAt(row * columns_.size() + column);
        return array;
    }

    HostArray assemble(const std::vector<std::size_t>& kept)
    {
        const bool integers = firstLongInteger_ && onlyIntegers_ && imaginaries_.empty();
        if (firstLongInteger_)
            note(firstLongInteger_.line,
                 fmt::format("{} in column {} has more digits than f64 holds, so {}",
                             quote(firstLongInteger_.text), firstLongInteger_.column + 1,
                             integers ? "the table is read as i64" : "it is rounded"));
        if (integers)
            return gather<std::int64_t>(kept, [&, next = longIntegers_.begin()](std::size_t cell) mutable {
                return next != longIntegers_.end() && next->first == cell
                           ? (next++)->second
                           : static_cast<std::int64_t>(reals_[cell]);
            });
        if (imaginaries_.empty())
            return gather<double>(kept, [&](std::size_t cell) { return reals_[cell]; });
        imaginaries_.resize(reals_.size());
        return gather<std::complex<double>>(
            kept, [&](std::size_t cell) { return std::complex(reals_[cell], imaginaries_[cell]); });
    }

    const std::filesystem::path& path_;
    TableReader table_;
    const Progress& progress_;
    Wanted::Kind purpose_;
    CommaEvidence commas_;
    std::vector<Column> columns_;
    std::size_t indexColumns_;
    std::size_t rows_ = 0;
    std::size_t lastLine_ = 0;
    std::string_view lastLabel_;
    std::size_t skippedLine_ = 0;     // the first between two rows of numbers
    std::vector<double> reals_;       // of every cell
    std::vector<double> imaginaries_; // up to the last complex cell
    bool onlyIntegers_ = true;
    std::vector<std::pair<std::size_t, std::int64_t>> longIntegers_; // cells that f64 would round
    Sample firstLongInteger_;
};

} // namespace

LoadedArray parseArrayTable(const std::filesystem::path& path, std::string_view text,
                            const Progress& progress, const TableOptions& options, Wanted::Kind purpose)
{
    LoadedArray table = ArrayTable(path, text, progress, options, purpose).read();
    if (const HostArray& array = table.array; array.shape()[0] == 1 || array.shape()[1] == 1)
        table.array = HostArray(array.dtype(), {array.size()}, array.memory());
    return table;
}

MatrixTable parseMatrixTable(const std::filesystem::path& path, std::string_view text,
                             const Progress& progress, const TableOptions& options)
{
    ArrayTable table(path, text, progress, options, Wanted::Kind::Matrix);
    return {table.read(), table.hasHeader()};
}

std::vector<std::string> writeArrayTable(const std::filesystem::path& path, Output& output,
                                         const HostArray& array, const Progress& progress)
{
    if (array.rank() > 2)
        throw InputError("a table has two axes at most, and the array has shape " + describe(array.shape()),
                         "Merge axes with reshape, or write a .npy file.", path.string());
    if (array.size() == 0)
        return {fmt::format("{} is empty, because the array has shape {}.", path.string(),
                            describe(array.shape()))};
    const std::int64_t width = array.rank() == 2 ? array.shape()[1] : 1;
    TextPieces pieces(output, array.size(), progress);
    withDType(array.dtype(), [&]<class T>(T) {
        std::int64_t column = 0;
        for (const T x : array.elements<T>()) {
            appendElement(pieces.text(), x);
            column = column + 1 < width ? column + 1 : 0;
            pieces.text() += column == 0 ? '\n' : ',';
            pieces.endItem();
        }
    });
    pieces.flush();
    return {};
}

} // namespace tessera::io
