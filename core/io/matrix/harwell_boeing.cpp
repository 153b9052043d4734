#include "core/io/matrix/harwell_boeing.h"

#include "core/base/text.h"
#include "core/io/data_formats.h"
#include "core/io/matrix/matrix_entries.h"
#include "core/io/text/fortran_format.h"
#include "core/io/text/text_input.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::io {
namespace {

bool isBoeingType(std::string_view type)
{
    const auto among = [](char c, std::string_view letters) { return letters.find(c) != letters.npos; };
    return type.size() == 3 && among(type[0], "rcipq") && among(type[1], "surhz") && among(type[2], "ae");
}

// A format writes the same number of characters after each point.
bool isCut(std::string_view number, std::string_view before)
{
    const auto tail = [](std::string_view text) {
        return text.size() - std::min(text.find('.'), text.size());
    };
    return tail(number) < tail(before) && before.find_first_of("EeDd") != std::string_view::npos;
}

class BoeingReader {
public:
    BoeingReader(const std::filesystem::path& path, std::string_view text, const Progress& progress)
        : path_(path), rest_(text), size_(text.size()), progress_(progress)
    {
    }

    LoadedMatrix read(bool rightHandSides)
    {
        headerLine();
        const bool hasSides = counts(headerLine(), 3, 5)[4] > 0;
        const std::string_view third = trim(headerLine());
        const std::string type = lowerCase(third.substr(0, 3));
        if (!isBoeingType(type))
            fail(quote(third.substr(0, 3)) + " is no Harwell-Boeing matrix type",
                 "Start the line with a type such as RUA, RSA or CUA.");
        if (type[2] == 'e')
            fail("the matrix is elemental (type " + quote(third.substr(0, 3)) + "), which is not supported",
                 "Assemble it, and save it in the assembled form or as Matrix Market.");
        parts_ = type[0] == 'c' ? 2 : type[0] == 'r' || type[0] == 'i' ? 1 : 0;
        const std::vector<std::uint64_t> size = counts(third.substr(3), 3, 4);
        MatrixEntries entries(path_, line_, size[0], size[1], size[2],
                              type[1] == 's'   ? Symmetry::Symmetric
                              : type[1] == 'z' ? Symmetry::Skew
                              : type[1] == 'h' ? Symmetry::Hermitian
                                               : Symmetry::General);
        splitFormats(headerLine());
        const std::string_view sides = hasSides ? trim(headerLine()) : "";
        readColumns(entries, size[1], size[2], 2);

        if (hasSides && rightHandSides)
            return readSides(sides, size[0]);
        if (hasSides)
            notes_.push_back(path_.string() + " also holds a right-hand side, which is used only if the file "
                                              "is given as that too, with `rhs`.");
        else if (!trim(rest_).empty())
            notes_.push_back(
                fmt::format("{}:{}: the rest of the file is not part of the matrix, and is left out.",
                            path_.string(), line_ + 1));
        if (type[0] == 'q')
            notes_.push_back(path_.string() +
                             " keeps its values in another file, so each entry counts as 1.");
        return entries.finish(std::move(notes_));
    }

private:
    [[noreturn]] void fail(std::string cause, std::string remedy) const
    {
        throw ParseError(path_, line_, std::move(cause), std::move(remedy));
    }

    std::string_view headerLine()
    {
        if (rest_.empty())
            fail("the file ends inside its Harwell-Boeing header", "Download or save the file again.");
        ++line_;
        return takeLine(rest_);
    }

    // Counts that are left out are 0.
    std::vector<std::uint64_t> counts(std::string_view text, std::size_t fewest, std::size_t most) const
    {
        std::vector<std::uint64_t> found(most);
        for (std::size_t k = 0; k < most; ++k) {
            const std::optional<std::size_t> count = parseCount(takeWord(text));
            if (!count && k < fewest)
                fail(fmt::format("this line of a Harwell-Boeing header needs {}", counted(fewest, "count")),
                     "Check that the header is complete.");
            found[k] = count.value_or(0);
        }
        return found;
    }

    void splitFormats(std::string_view text)
    {
        int depth = 0;
        for (std::size_t k = 0, start = 0; k < text.size(); ++k)
            if (text[k] == '(' && depth++ == 0)
                start = k;
            else if (text[k] == ')' && --depth == 0)
                formats_.push_back(text.substr(start, k + 1 - start));
    }

    FortranFormat format(std::size_t which, std::string_view what) const
    {
        constexpr std::size_t formatLine = 4;
        std::optional<FortranFormat> parsed =
            which < formats_.size() ? parseFortranFormat(formats_[which]) : std::nullopt;
        if (!parsed)
            throw ParseError(path_, formatLine,
                             which < formats_.size()
                                 ? "the Fortran format " + quote(formats_[which]) + " is not understood"
                                 : fmt::format("the header has no format for the {}", what),
                             "Give formats such as (16I5) or (1P,4E20.12).");
        return std::move(*parsed);
    }

    // Some writers, SciPy among them, do not keep to the widths that they declare. So where blanks or signs
    // part a line into the right number of numbers, those count.
    bool readLoosely(std::string_view text, std::span<const FortranField> fields)
    {
        for (std::size_t k = 0; k < fields.size(); ++k) {
            std::string_view word = takeWord(text);
            const std::size_t letter =
                std::ranges::find_if(word, [](char c) { return c > '9'; }) - word.begin();
            word = word.substr(0, word.find('-', letter + 2));
            text = {word.end(), text.end()};
            const std::optional<double> x =
                word.size() <= fields[k].width ? fields[k].read(word) : std::nullopt;
            if (!x)
                return false;
            numbers_[k] = {word, *x};
        }
        return trim(text).empty();
    }

    // Returns how many of the fields the line reaches. As in Fortran, a blank one is 0.
    std::size_t readStrictly(std::string_view text, std::span<const FortranField> fields)
    {
        for (std::size_t k = 0; k < fields.size(); ++k) {
            if (fields[k].start >= text.size() || trim(text.substr(fields[k].start)).empty())
                return k;
            const std::string_view word = trim(text.substr(fields[k].start, fields[k].width));
            const std::optional<double> x = word.empty() ? 0 : fields[k].read(word);
            if (!x && trim(rest_).empty() && text.size() < fields[k].start + fields[k].width)
                return k;
            if (!x)
                fail(fmt::format("{} in columns {} to {} is not a number", quote(word), fields[k].start + 1,
                                 fields[k].start + fields[k].width),
                     "Check the line against the formats and the counts of entries in the header.");
            numbers_[k] = {word, *x};
        }
        return fields.size();
    }

    template <class Take>
    void readSection(std::size_t which, std::uint64_t count, std::string_view what, Take take)
    {
        constexpr std::size_t linesBetweenReports = 1 << 14;
        if (count == 0)
            return;
        const FortranFormat layout = format(which, what);
        std::string_view previous;
        for (std::uint64_t done = 0; done < count;) {
            std::span<const FortranField> fields = done == 0 ? layout.first : layout.later;
            fields = fields.first(std::min<std::uint64_t>(fields.size(), count - done));
            numbers_.resize(fields.size());
            std::string_view text;
            while (trim(text).empty() && !rest_.empty()) {
                text = takeLine(rest_);
                if (++line_ % linesBetweenReports == 0)
                    progress_.report(1 - static_cast<double>(rest_.size()) / size_);
            }
            std::size_t found = readLoosely(text, fields) ? fields.size() : readStrictly(text, fields);
            // Without a line's end, a last value that is shorter than the one before it has been cut.
            if (found == fields.size() && text.end() == rest_.end() && fields.back().decimals > 0 &&
                text.size() < fields.back().start + fields.back().width &&
                isCut(numbers_.back().text, found > 1 ? numbers_[found - 2].text : previous))
                --found;
            if (found < fields.size())
                fail(fmt::format("too few entries: the header promises {} {}, and they end after {}", count,
                                 what, done + found),
                     "The file may be cut short. Complete it, or correct the header.");
            for (std::size_t k = 0; k < found; ++k, ++done) {
                noteImpliedPoint(fields[k], numbers_[k]);
                take(numbers_[k].value);
            }
            previous = numbers_.back().text;
        }
    }

    struct Number {
        std::string_view text;
        double value = 0;
    };

    void noteImpliedPoint(const FortranField& field, const Number& number)
    {
        if (field.decimals == 0 || notedPoint_ || number.value == 0 ||
            number.text.find('.') != number.text.npos)
            return;
        notedPoint_ = true;
        notes_.push_back(fmt::format("{}:{}: {} has no decimal point, so its Fortran format makes it {}.",
                                     path_.string(), line_, quote(number.text), number.value));
    }

    std::int64_t whole(double x) const
    {
        const std::optional<std::int64_t> index = wholeNumberOf(x);
        if (!index)
            fail(fmt::format("{} is not an index", x), "Check the counts of entries in the header.");
        return *index;
    }

    template <class Take>
    void readValues(std::size_t which, std::uint64_t count, Take take)
    {
        const int parts = std::max(parts_, 1);
        readSection(which, count * parts, "values", [&, k = std::uint64_t{0}, real = 0.0](double x) mutable {
            if (parts == 2 && k % 2 == 0)
                real = x;
            else
                take(k / parts, parts == 2 ? std::complex(real, x) : x);
            ++k;
        });
    }

    void readColumns(MatrixEntries& entries, std::uint64_t columns, std::uint64_t count,
                     std::size_t valueFormat)
    {
        std::vector<int> starts;
        readSection(0, columns + 1, "column pointers", [&](double x) {
            const std::int64_t start = whole(x) - 1;
            const auto last = static_cast<std::int64_t>(count);
            if (starts.empty() && start != 0)
                fail(fmt::format("the first column starts at index {}, not at 1", x),
                     "If the file is zero-based, add 1 to every pointer and index.");
            if (starts.size() == columns && start != last)
                fail(fmt::format("too {} entries: the header promises {}, and the columns have {}",
                                 start < last ? "few" : "many", count, start),
                     "Correct the header or the column pointers.");
            if (!starts.empty() && (start < starts.back() || start > last))
                fail(fmt::format("the column pointer {} is an index out of range or out of order", x),
                     "Pointers rise from 1 to one more than the number of entries.");
            starts.push_back(static_cast<int>(start));
        });
        std::vector<int> rows;
        readSection(1, count, "row indices",
                    [&](double x) { rows.push_back(entries.row(whole(x), 1, line_)); });
        entries.reserve(count, parts_ == 2);
        int column = 0;
        const auto add = [&](std::uint64_t k, std::complex<double> value) {
            while (static_cast<int>(k) >= starts[column + 1])
                ++column;
            entries.add(rows[k], column, value, line_);
        };
        if (parts_ > 0)
            readValues(valueFormat, count, add);
        else
            for (std::uint64_t k = 0; k < count; ++k)
                add(k, 1);
    }

    // Type F is dense, and type M is stored like the matrix. Guesses and solutions may follow.
    LoadedMatrix readSides(std::string_view description, std::uint64_t rows)
    {
        constexpr std::size_t sideLine = 5;
        const std::string type = lowerCase(takeWord(description));
        const std::vector<std::uint64_t> size = counts(description, 0, 2);
        if (size[0] == 0 || (!type.starts_with('f') && !type.starts_with('m')))
            throw ParseError(path_, sideLine, "the right-hand sides are not described",
                             "Give their type, F or M, and their number.");
        MatrixEntries sides(path_, sideLine, rows, size[0], size[1]);
        const std::size_t valueFormat = parts_ == 0 ? 2 : 3;
        if (type.starts_with('m')) {
            parts_ = std::max(parts_, 1);
            readColumns(sides, size[0], size[1], valueFormat);
        } else {
            sides.reserve(0, parts_ == 2);
            readValues(valueFormat, rows * size[0], [&](std::uint64_t k, std::complex<double> value) {
                sides.add(static_cast<int>(k % rows), static_cast<int>(k / rows), value, line_);
            });
        }
        return sides.finish(std::move(notes_));
    }

    const std::filesystem::path& path_;
    std::string_view rest_;
    std::size_t size_;
    const Progress& progress_;
    std::size_t line_ = 0;
    int parts_ = 0; // numbers in a value
    std::vector<std::string_view> formats_;
    std::vector<Number> numbers_; // of the current line
    std::vector<std::string> notes_;
    bool notedPoint_ = false;
};

} // namespace

bool looksLikeHarwellBoeing(std::string_view text)
{
    takeLine(text);
    std::string_view second = takeLine(text);
    const std::string_view third = trim(takeLine(text));
    return parseCount(takeWord(second)) && isBoeingType(lowerCase(third.substr(0, 3))) &&
           trim(takeLine(text)).starts_with('(');
}

LoadedMatrix parseHarwellBoeing(const std::filesystem::path& path, std::string_view text, bool rightHandSides,
                                const Progress& progress)
{
    return BoeingReader(path, text, progress).read(rightHandSides);
}

namespace {

LoadedNumbers readBoeingFile(const Reading& in)
{
    return parseHarwellBoeing(in.path, in.bytes, in.file.wanted.kind == Wanted::Kind::Sides, in.progress);
}

} // namespace

extern const DataFormat harwellBoeingFormat{
    .extensions = ".rb .hb .rua .rsa .[rcip][surhz]a",
    .uses = AsMatrix,
    .holds = DataFormat::Holds::Matrix,
    .text = true,
    .recognises = [](const std::filesystem::path&,
                     std::string_view bytes) { return looksLikeHarwellBoeing(bytes); },
    .read = readBoeingFile};

} // namespace tessera::io
