#include "core/io/matrix/matrix_market.h"

#include "core/base/text.h"
#include "core/io/array/array_text.h"
#include "core/io/data_formats.h"
#include "core/io/matrix/matrix_entries.h"
#include "core/io/text/text_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace tessera::io {
namespace {

// What follows %%MatrixMarket, in lower case, if the line is the banner.
std::optional<std::string> bannerOf(std::string_view line)
{
    line = trim(line);
    if (!line.starts_with('%'))
        return std::nullopt;
    const std::string text = lowerCase(trim(line.substr(std::min(line.find_first_not_of('%'), line.size()))));
    constexpr std::string_view name = "matrixmarket";
    std::string_view rest = std::string_view(text).substr(std::min(name.size(), text.size()));
    const std::string_view words = rest;
    const std::string_view object = takeWord(rest);
    const bool banner = line.starts_with("%%") || object == "matrix" || object == "vector";
    return banner && text.starts_with(name) ? std::optional(std::string(words)) : std::nullopt;
}

class MatrixMarketReader {
public:
    MatrixMarketReader(const std::filesystem::path& path, std::string_view text, const Progress& progress)
        : path_(path), rest_(text), size_(text.size()), progress_(progress)
    {
    }

    LoadedMatrix read()
    {
        readBanner();
        readSize();
        MatrixEntries entries(path_, line_, rows_, columns_, *dense_ ? 0 : promised_, symmetry_);
        if (*dense_)
            promised_ = symmetry_ == Symmetry::General ? rows_ * columns_
                        : symmetry_ == Symmetry::Skew  ? rows_ * (rows_ - 1) / 2
                                                       : rows_ * (rows_ + 1) / 2;
        if (promised_ > (rest_.size() + 1) / 2)
            refuseCount(countLinesLeft());
        settleField();
        if (*dense_ && symmetry_ == Symmetry::Skew)
            settleSkewDiagonal();
        entries.reserve(*dense_ ? 0 : promised_, parts_ == 2);
        if (*dense_)
            readArray(entries);
        else
            readCoordinates(entries);
        if (const std::size_t more = countLinesLeft(); more > 0)
            refuseCount(promised_ + more);
        return entries.finish(std::move(notes_));
    }

private:
    [[noreturn]] void fail(std::string cause, std::string remedy) const
    {
        throw ParseError(path_, line_, std::move(cause), std::move(remedy));
    }

    [[noreturn]] void refuseCount(std::uint64_t found) const
    {
        throw ParseError(path_, sizeLine_,
                         fmt::format("too {} entries: the size line promises {}, and the file has {}",
                                     found < promised_ ? "few" : "many", promised_, found),
                         found < promised_
                             ? "The file may be cut short. Complete it, or correct the size line."
                             : "Correct the size line or the banner.");
    }

    static bool startsComment(char c) { return c == '%' || c == '#'; }

    // Splits the next line that holds more than a comment.
    bool nextLine()
    {
        constexpr std::size_t linesBetweenReports = 1 << 16;
        for (words_.clear(); words_.empty() && !rest_.empty();) {
            if (++line_ % linesBetweenReports == 0)
                progress_.report(1 - static_cast<double>(rest_.size()) / size_);
            const char* at = rest_.begin();
            while (at != rest_.end() && *at != '\n' && *at != '\r' && !startsComment(*at)) {
                const char* first = at;
                while (at != rest_.end() && static_cast<unsigned char>(*at) > ' ')
                    ++at;
                if (at == first)
                    ++at;
                else
                    words_.emplace_back(first, at);
            }
            rest_ = {at, rest_.end()};
            takeLine(rest_);
        }
        return !words_.empty();
    }

    std::size_t countLinesLeft()
    {
        std::size_t count = 0;
        while (nextLine())
            ++count;
        return count;
    }

    void readBanner()
    {
        std::string_view text = rest_;
        for (std::size_t number = 1; !text.empty(); ++number) {
            const std::string_view line = trim(takeLine(text));
            if (const std::optional<std::string> banner = bannerOf(line)) {
                for (std::string_view words = *banner; !trim(words).empty();)
                    readBannerWord(takeWord(words), number);
                return;
            }
            if (!line.empty() && !startsComment(line[0]))
                break;
        }
        notes_.push_back(path_.string() + " has no %%MatrixMarket banner, so it is read as a general matrix "
                                          "and nothing is mirrored.");
    }

    void readBannerWord(std::string_view word, std::size_t line)
    {
        if (word == "matrix" || word == "vector")
            vector_ = word == "vector";
        else if (word == "coordinate" || word == "array")
            dense_ = word == "array";
        else if (word == "real" || word == "double" || word == "integer" || word == "unsigned-integer")
            parts_ = 1;
        else if (word == "complex" || word == "pattern")
            parts_ = word == "complex" ? 2 : 0;
        else if (word == "symmetric" || word == "hermitian")
            symmetry_ = word == "symmetric" ? Symmetry::Symmetric : Symmetry::Hermitian;
        else if (word == "skew-symmetric" || word == "skew_symmetric" || word == "skew")
            symmetry_ = Symmetry::Skew;
        else if (word != "general" && word != "unsymmetric")
            throw ParseError(path_, line, "the banner has the unknown word " + quote(word),
                             suggest(word,
                                     {"matrix", "coordinate", "array", "real", "integer", "complex",
                                      "pattern", "general", "symmetric", "skew-symmetric", "hermitian"},
                                     "Write it as in '%%MatrixMarket matrix coordinate real general'."));
        if (std::exchange(skewBefore_, word == "skew") && word == "symmetric")
            symmetry_ = Symmetry::Skew;
    }

    void readSize()
    {
        if (!nextLine())
            fail("the file ends before its size line", "Give the numbers of rows, columns and entries.");
        sizeLine_ = line_;
        const std::size_t axes = vector_ ? 1 : 2;
        dense_ = dense_.value_or(words_.size() == axes);
        const char* remedy = vector_   ? "Give the length, and in the coordinate form the number of entries."
                             : *dense_ ? "Give the numbers of rows and columns."
                                       : "Give the numbers of rows, columns and entries.";
        if (words_.size() != axes + !*dense_)
            fail("the size line has " + counted(words_.size(), "item"), remedy);
        std::array<std::uint64_t, 3> sizes{};
        for (std::size_t k = 0; k < words_.size(); ++k) {
            const std::optional<double> x = parseWrittenNumber(words_[k]);
            if (x > 0x1p62)
                throw LimitError("the size " + quote(words_[k]) + " is more than any memory holds",
                                 "Correct the size line.", fmt::format("{}:{}", path_.string(), line_));
            const std::int64_t size = wholeNumberOf(x).value_or(-1);
            if (size < 0)
                fail(quote(words_[k]) + " in the size line is not a count", remedy);
            sizes[k] = size;
        }
        rows_ = sizes[0];
        columns_ = vector_ ? 1 : sizes[1];
        promised_ = sizes[axes];
    }

    std::size_t indexCount() const { return *dense_ ? 0 : vector_ ? 1 : 2; }

    // Without a field in the banner, the first entry shows it.
    void settleField()
    {
        if (*dense_ && parts_ == 0)
            fail("an array cannot be a pattern", "Write 'coordinate' or 'real' in the banner.");
        if (parts_ >= 0)
            return;
        MatrixMarketReader ahead = *this;
        const int given = ahead.nextLine() ? static_cast<int>(ahead.words_.size() - indexCount()) : 1;
        parts_ = given == 0 || given == 2 ? given : 1;
        if (parts_ != 1)
            notes_.push_back(fmt::format("{} names no field, and its first entry shows it to be {}.",
                                         path_.string(), parts_ == 0 ? "a pattern" : "complex"));
    }

    // The format leaves out the zeros on a skew diagonal, but SciPy long wrote them.
    void settleSkewDiagonal()
    {
        std::uint64_t words = 0;
        for (MatrixMarketReader ahead = *this; ahead.nextLine();)
            words += ahead.words_.size();
        skipsDiagonal_ = words != (promised_ + rows_) * parts_;
        promised_ += skipsDiagonal_ ? 0 : rows_;
    }

    // Some programs give each entry of a pattern its 1. Any other value contradicts the banner.
    void checkPatternValue() const
    {
        const std::string_view word = words_.back();
        if (number(word) != 1)
            fail("the banner says 'pattern', where every entry is 1, and this one has the value " +
                     quote(word),
                 "Write 'real' in the banner to use the values, or remove them.");
    }

    std::int64_t index(std::string_view word) const
    {
        std::int64_t value = 0;
        const auto [end, status] = std::from_chars(word.begin(), word.end(), value);
        if (status == std::errc() && end == word.end())
            return value;
        const std::optional<std::int64_t> whole = wholeNumberOf(parseWrittenNumber(word));
        if (!whole)
            fail(quote(word) + " is not an index", "Give a whole number from 1 up to the size.");
        return *whole;
    }

    double number(std::string_view word) const
    {
        const std::optional<double> x = parseWrittenNumber(word);
        if (!x)
            fail(quote(word) + " is not a number",
                 "Write numbers as in -1234.5 or 1e-3, with a decimal point.");
        return *x;
    }

    std::complex<double> valueAt(std::size_t first) const
    {
        return {parts_ == 0 ? 1 : number(words_[first]), parts_ == 2 ? number(words_[first + 1]) : 0};
    }

    [[noreturn]] void refuseWidth(std::uint64_t found) const
    {
        const std::size_t expected = indexCount() + parts_;
        if (words_.size() < expected && trim(rest_).empty())
            refuseCount(found);
        fail(fmt::format("the line has {}, and {} entries have {}", counted(words_.size(), "item"),
                         parts_ == 0   ? "pattern"
                         : parts_ == 1 ? "real"
                                       : "complex",
                         expected),
             "Correct the line, or the field in the banner.");
    }

    void readCoordinates(MatrixEntries& entries)
    {
        for (std::uint64_t k = 0; k < promised_; ++k) {
            if (!nextLine())
                refuseCount(k);
            if (parts_ == 0 && words_.size() == indexCount() + 1)
                checkPatternValue();
            else if (words_.size() != indexCount() + parts_)
                refuseWidth(k);
            const int i = entries.row(index(words_[0]), 1, line_);
            const int j = vector_ ? 0 : entries.column(index(words_[1]), 1, line_);
            entries.add(i, j, valueAt(indexCount()), line_);
        }
    }

    // Down each column, from the diagonal if there is a symmetry.
    void readArray(MatrixEntries& entries)
    {
        std::uint64_t found = 0;
        std::size_t next = 0;
        bool noted = columns_ == 1;
        words_.clear();
        for (std::uint64_t j = 0; j < columns_ && found < promised_; ++j)
            for (std::uint64_t i = symmetry_ == Symmetry::General ? 0 : j + skipsDiagonal_; i < rows_;
                 ++i, ++found, next += parts_) {
                if (next == words_.size()) {
                    next = 0;
                    if (!nextLine())
                        refuseCount(found);
                    if (words_.size() % parts_ != 0)
                        refuseWidth(found);
                } else if (!std::exchange(noted, true)) {
                    notes_.push_back(fmt::format("{}:{}: several values share a line. They still go down the "
                                                 "columns, not along the rows.",
                                                 path_.string(), line_));
                }
                if (const std::complex<double> value = valueAt(next); value != 0.0)
                    entries.add(static_cast<int>(i), static_cast<int>(j), value, line_);
            }
        if (const std::size_t more = (words_.size() - next) / parts_; more > 0)
            refuseCount(found + more + countLinesLeft());
    }

    const std::filesystem::path& path_;
    std::string_view rest_;
    std::size_t size_;
    const Progress& progress_;
    std::size_t line_ = 0;
    std::vector<std::string_view> words_;
    std::vector<std::string> notes_;

    bool vector_ = false;
    std::optional<bool> dense_;
    int parts_ = -1; // numbers in a value, once that is known
    Symmetry symmetry_ = Symmetry::General;
    bool skewBefore_ = false;
    bool skipsDiagonal_ = false; // of an array
    std::size_t sizeLine_ = 0;
    std::uint64_t rows_ = 0;
    std::uint64_t columns_ = 0;
    std::uint64_t promised_ = 0;
};

// A real or a complex value, and the end of its line.
void appendValueLine(TextPieces& pieces, const HostArray& values, std::int64_t position, char separator)
{
    const std::complex<double> value = values.at(position);
    appendElement(pieces.text(), value.real());
    if (isComplex(values.dtype()))
        appendElement(pieces.text() += separator, value.imag());
    pieces.text() += '\n';
    pieces.endItem();
}

} // namespace

bool looksLikeMatrixMarket(std::string_view text)
{
    while (!text.empty()) {
        const std::string_view line = trim(takeLine(text));
        if (bannerOf(line))
            return true;
        if (!line.empty() && line[0] != '%' && line[0] != '#')
            break;
    }
    return false;
}

LoadedMatrix parseMatrixMarket(const std::filesystem::path& path, std::string_view text,
                               const Progress& progress)
{
    constexpr std::string_view noBreakSpace = "\u00A0"; // in text that was copied from a web page
    constexpr std::size_t sample = 4096;
    if (text.substr(0, sample).find(noBreakSpace) == std::string_view::npos)
        return MatrixMarketReader(path, text, progress).read();
    std::string plain(text);
    for (std::size_t k = plain.find(noBreakSpace); k != std::string::npos; k = plain.find(noBreakSpace, k))
        plain[k] = plain[k + 1] = ' ';
    return MatrixMarketReader(path, plain, progress).read();
}

void writeEntryLines(Output& output, const sparse::Matrix& matrix, int base, char separator,
                     const Progress& progress)
{
    const sparse::Pattern& pattern = matrix.pattern();
    TextPieces pieces(output, matrix.entries(), progress);
    for (int i = 0; i < pattern.rows; ++i)
        for (int k = pattern.starts[i]; k < pattern.starts[i + 1]; ++k) {
            for (const int index : {i, pattern.indices[k]}) {
                appendElement(pieces.text(), index + base);
                pieces.text() += separator;
            }
            appendValueLine(pieces, matrix.values(), k, separator);
        }
    pieces.flush();
}

void writeMatrixMarket(Output& output, const sparse::Matrix& matrix, const Progress& progress)
{
    output.write(fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                             matrix.isComplex() ? "complex" : "real", matrix.rows(), matrix.columns(),
                             matrix.entries()));
    writeEntryLines(output, matrix, 1, ' ', progress);
}

void writeMatrixMarket(Output& output, const HostArray& array, const Progress& progress)
{
    const std::int64_t rows = array.shape()[0];
    const std::int64_t columns = array.rank() == 2 ? array.shape()[1] : 1;
    output.write(fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n",
                             isComplex(array.dtype()) ? "complex" : "real", rows, columns));
    TextPieces pieces(output, array.size(), progress);
    for (std::int64_t k = 0; k < array.size(); ++k)
        appendValueLine(pieces, array, k % rows * columns + k / rows, ' ');
    pieces.flush();
}

namespace {

LoadedNumbers readMarketFile(const Reading& in)
{
    return parseMatrixMarket(in.path, in.bytes, in.progress);
}

std::vector<std::string> writeMarketArray(const Writing& out, const HostArray& array)
{
    if (array.rank() != 1 && array.rank() != 2)
        throw InputError("Matrix Market holds one or two axes, and the array has shape " +
                             describe(array.shape()),
                         "Write a .npy file.", out.path.string());
    writeMatrixMarket(out.output, array, out.progress);
    return {};
}

} // namespace

extern const DataFormat matrixMarketFormat{
    .extensions = ".mtx .mm",
    .uses = AsArray | AsMatrix,
    .holds = DataFormat::Holds::Matrix,
    .text = true,
    .recognises = [](const std::filesystem::path&,
                     std::string_view bytes) { return looksLikeMatrixMarket(bytes); },
    .read = readMarketFile,
    .writeArray = writeMarketArray,
    .writeMatrix = writeMatrixMarket};

} // namespace tessera::io
