#include "core/io/table/triplet_table.h"

#include "core/base/text.h"
#include "core/io/matrix/matrix_entries.h"
#include "core/io/matrix/matrix_market.h"
#include "core/io/table/table_reader.h"
#include "core/io/text/text_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

namespace tessera::io {
namespace {

enum TripletRole { RowRole, ColumnRole, ValueRole, ImaginaryRole, NoRole };

// The role, and how weak a sign of it the name is: 'row' beats 'i'.
std::pair<TripletRole, std::size_t> roleOf(std::string_view cell)
{
    constexpr std::string_view names[] = {
        "row rows rowindex rowindices rowidx rowind rowid rownumber irow irn ia i r",
        "col column cols columns colindex columnindex colindices colidx colind colid columnid columnnumber "
        "jcol "
        "icol jcn ja j c",
        "value values val vals real re realpart valuereal valuere valreal valre data entry aij coefficient "
        "coef "
        "coeff weight v x a s",
        "imag imaginary im imagpart imaginarypart valueimag valueim valimag valim"};
    std::string name = ColumnName(cell).name;
    std::erase_if(name, [](unsigned char c) { return c < 0x80 && !std::isalnum(c); });
    for (const TripletRole role : {RowRole, ColumnRole, ValueRole, ImaginaryRole})
        for (std::string_view rest = names[role]; !rest.empty();)
            if (takeWord(rest) == name)
                return {role, names[role].size() - rest.size()};
    return {NoRole, 0};
}

// What a comment such as "# 5 rows, 4 columns, zero-based" declares.
struct TripletSize {
    std::optional<std::size_t> rows;
    std::optional<std::size_t> columns;
    std::optional<int> base;

    void read(std::string_view comment)
    {
        std::string text = lowerCase(comment);
        std::ranges::replace_if(
            text, [](char c) { return std::string_view(",;#\"").find(c) != std::string::npos; }, ' ');
        TripletSize found;
        std::optional<std::size_t> count;
        for (std::string_view rest = text; !trim(rest).empty();) {
            const std::string_view word = takeWord(rest);
            if (count && (word == "rows" || word == "row"))
                found.rows = count;
            else if (count && (word == "columns" || word == "column"))
                found.columns = count;
            else if (word == "zero-based" || word == "0-based" || word == "one-based" || word == "1-based")
                found.base = word[0] == 'o' || word[0] == '1';
            else if (!parseCount(word))
                return; // some other remark
            count = parseCount(word);
        }
        if (found.rows && found.columns) {
            rows = found.rows;
            columns = found.columns;
        }
        base = found.base ? found.base : base;
    }
};

struct ListedTriplet {
    std::int64_t row;
    std::int64_t column;
    std::complex<double> value;
    std::size_t line;
};

LoadedMatrix assembleListed(const std::filesystem::path& path, const std::vector<ListedTriplet>& listed,
                            bool complex, const TripletSize& declared, std::vector<std::string> notes)
{
    std::int64_t lowest = 1;
    std::int64_t lastRow = 0;
    std::int64_t lastColumn = 0;
    for (const ListedTriplet& entry : listed) {
        lowest = std::min({lowest, entry.row, entry.column});
        lastRow = std::max(lastRow, entry.row);
        lastColumn = std::max(lastColumn, entry.column);
    }
    const int base = declared.base.value_or(lowest > 0);
    const std::size_t rows = declared.rows.value_or(lastRow + 1 - base);
    const std::size_t columns = declared.columns.value_or(lastColumn + 1 - base);
    MatrixEntries entries(path, 0, rows, columns, listed.size());
    entries.reserve(listed.size(), complex);
    for (const ListedTriplet& entry : listed)
        entries.add(entries.row(entry.row, base, entry.line), entries.column(entry.column, base, entry.line),
                    entry.value, entry.line);
    if (!declared.base || !declared.rows) {
        const char* counting = base == 0 ? "zero-based" : "one-based";
        notes.push_back(
            fmt::format("{0} is read as {1} triplets of a {2} by {3} matrix. A first line such as "
                        "'# {2} rows, {3} columns, {1}' settles it.",
                        path.string(), counting, rows, columns));
    }
    return entries.finish(std::move(notes));
}

using TripletColumns = std::array<std::optional<std::size_t>, NoRole>;

std::optional<TripletColumns> findTripletColumns(const std::vector<std::string>& header,
                                                 std::vector<std::size_t>& others)
{
    constexpr std::ptrdiff_t widest = 8; // a dense matrix may name its columns a to z
    if (std::ranges::count_if(header, [](const std::string& name) { return !name.empty(); }) > widest)
        return std::nullopt;
    TripletColumns columns;
    for (std::size_t k = 0; k < header.size(); ++k)
        if (const auto [role, rank] = roleOf(header[k]);
            role != NoRole && (!columns[role] || rank < roleOf(header[*columns[role]]).second))
            columns[role] = k;
    for (std::size_t k = 0; k < header.size(); ++k)
        if (!header[k].empty() && std::ranges::count(columns, k) == 0)
            others.push_back(k);
    return columns[RowRole] && columns[ColumnRole] ? std::optional(columns) : std::nullopt;
}

// The rows of a table of three columns as triplets, or none unless each starts with two indices.
std::vector<ListedTriplet> asTriplets(const HostArray& array)
{
    std::vector<ListedTriplet> listed;
    for (std::int64_t k = 0; array.shape()[1] == 3 && k < array.shape()[0]; ++k) {
        const std::int64_t i = wholeNumberOf(array.at(3 * k).real()).value_or(-1);
        const std::int64_t j = wholeNumberOf(array.at(3 * k + 1).real()).value_or(-1);
        if (i < 0 || j < 0 || array.at(3 * k).imag() != 0 || array.at(3 * k + 1).imag() != 0)
            return {};
        listed.push_back({i, j, array.at(3 * k + 2), 0});
    }
    return listed;
}

// The last index of the square matrix whose every row and column the triplets name, if there is one.
std::optional<std::int64_t> lastIndexOfSquare(const std::vector<ListedTriplet>& listed)
{
    const std::int64_t count = std::ssize(listed);
    std::vector<char> named(count + 1); // bit 0 for a row, and bit 1 for a column
    for (const ListedTriplet& entry : listed) {
        if (entry.row > count || entry.column > count)
            return std::nullopt;
        named[entry.row] |= 1;
        named[entry.column] |= 2;
    }
    const auto gap =
        std::find_if(named.begin() + (named[0] == 0), named.end(), [](char bits) { return bits != 3; });
    if (std::any_of(gap, named.end(), [](char bits) { return bits != 0; }))
        return std::nullopt;
    return gap - named.begin() - 1;
}

// People list no zeros and no place twice, and three triplets make a symmetric table only by chance.
bool couldBeFewTriplets(const std::vector<ListedTriplet>& listed, const HostArray& array)
{
    std::set<std::pair<std::int64_t, std::int64_t>> places;
    for (const ListedTriplet& entry : listed)
        if (entry.value == 0.0 || !places.emplace(entry.row, entry.column).second)
            return false;
    return listed.size() < 3 || array.at(1) != array.at(3) || array.at(2) != array.at(6) ||
           array.at(5) != array.at(7);
}

} // namespace

std::optional<LoadedMatrix> parseTripletTable(const std::filesystem::path& path, std::string_view text,
                                              const Progress& progress, const TableOptions& options)
{
    TableReader table(path, text, options,
                      [](std::string_view name) { return roleOf(name).first != NoRole; });
    const std::vector<std::string>& header = table.layout().header;
    std::vector<std::size_t> others;
    std::optional<TripletColumns> found = findTripletColumns(header, others);
    if (!found)
        return std::nullopt;
    TripletColumns& columns = *found;
    std::vector<std::string> notes;
    if (!columns[ValueRole] && others.size() > 1)
        table.fail("the header names a row and a column, but no value", "Name that column 'value'.");
    if (!columns[ValueRole] && others.empty())
        notes.push_back(path.string() + " has no column of values, so each entry counts as 1.");
    for (const std::size_t other : others) {
        notes.push_back(fmt::format("{}: column {} is {}.", path.string(), quote(header[other]),
                                    columns[ValueRole] ? "left out" : "read as the values"));
        columns[ValueRole] = columns[ValueRole].value_or(other);
    }
    TripletSize declared;
    for (std::string_view above = table.layout().preamble; !above.empty();)
        declared.read(takeLine(above));

    const auto index = [&](TripletRole role) {
        const std::string_view cell = table.cells()[*columns[role]];
        const std::optional<std::int64_t> whole = wholeNumberOf(table.number(cell));
        if (!whole)
            table.fail(fmt::format("{} in column {} is not an index", quote(cell), *columns[role] + 1),
                       "Give a whole number, counted from 0 or from 1.");
        return *whole;
    };
    bool complex = columns[ImaginaryRole].has_value();
    const auto value = [&](TripletRole role) -> std::complex<double> {
        const std::string_view cell = table.cells()[*columns[role]];
        if (const std::optional<double> x = table.number(cell))
            return *x;
        const std::optional<std::complex<double>> z =
            columns[ImaginaryRole] ? std::nullopt : table.complexNumber(cell);
        if (!z)
            table.fail(fmt::format("{} in column {} is not a number", quote(cell), *columns[role] + 1),
                       table.remedyFor(cell, "Give every entry a finite value."));
        complex = true;
        return *z;
    };
    constexpr std::size_t rowsBetweenReports = 1 << 14;
    std::vector<ListedTriplet> listed;
    while (table.next()) {
        if (listed.size() % rowsBetweenReports == 0)
            progress.report(table.fraction());
        listed.push_back(
            {index(RowRole), index(ColumnRole), columns[ValueRole] ? value(ValueRole) : 1, table.line()});
        if (columns[ImaginaryRole])
            listed.back().value.imag(value(ImaginaryRole).real());
    }
    if (listed.empty() && !declared.rows)
        table.fail("the table has no entries below its header", "Give a row for each entry.");
    notes.insert(notes.begin(), table.notes().begin(), table.notes().end());
    return assembleListed(path, listed, complex, declared, std::move(notes));
}

// Triplets of a square matrix that could be regular name every row and every column. So few tables of three
// columns do that by chance, unless they are square themselves.
LoadedMatrix matrixOfBareTable(const std::filesystem::path& path, MatrixTable bare,
                               std::optional<bool> triplets)
{
    LoadedArray& table = bare.loaded;
    const HostArray& array = table.array;
    const std::int64_t count = array.shape()[0];
    const std::vector<ListedTriplet> listed = asTriplets(array);
    if (listed.empty() && triplets == true)
        throw ParseError(path, 0, "the table does not have a row, a column and a value in each line",
                         "Leave `triplets` out.");
    if (listed.empty() || triplets == false)
        return matrixOfArray(path, array, std::move(table.notes));
    if (triplets == true)
        return assembleListed(path, listed, isComplex(array.dtype()), {}, std::move(table.notes));

    const std::optional<std::int64_t> last = lastIndexOfSquare(listed);
    const bool few = count <= 3;
    // Two entries far apart make no regular matrix, but neither are they much like two equations.
    constexpr std::int64_t vastIndex = 1'000'000;
    const bool vast = count == 2 && std::ranges::any_of(listed, [](const ListedTriplet& entry) {
                          return std::max(entry.row, entry.column) >= vastIndex;
                      });
    if ((last || vast) && few && !bare.hasHeader && couldBeFewTriplets(listed, array))
        throw ParseError(
            path, 0,
            fmt::format("the table could be {} of row, column and value, or a dense {} by 3 matrix",
                        counted(count, "triplet"), count),
            "Say which with `triplets=yes` or `triplets=no`. Or give it the header row,col,value for "
            "triplets, or V1,V2,V3 for a dense matrix.");
    if (!last || few) {
        if (last || !few || count == 2)
            table.notes.push_back(
                fmt::format("{} is read as a dense {} by 3 matrix. If it lists triplets, give it "
                            "the header row,col,value.",
                            path.string(), count));
        return matrixOfArray(path, array, std::move(table.notes));
    }
    const ListedTriplet& first = listed.front();
    if (first.value == static_cast<double>(count - 1) && first.row == first.column && first.row == last)
        throw ParseError(
            path, 0, "the first row could be an entry, or the size line of a Matrix Market file",
            "Add the header row,col,value, or a banner such as '%%MatrixMarket matrix coordinate "
            "real general'.");
    table.notes.push_back(path.string() +
                          " has three columns that could only by chance be a dense matrix. If "
                          "they are one, save it as .npy or as a Matrix Market array.");
    LoadedMatrix loaded = assembleListed(path, listed, isComplex(array.dtype()), {}, {});
    loaded.notes.insert(loaded.notes.end(), table.notes.begin(), table.notes.end());
    return loaded;
}

void writeTripletTable(Output& output, const sparse::Matrix& matrix, const Progress& progress)
{
    const sparse::Pattern& pattern = matrix.pattern();
    const bool evident = matrix.entries() > 0 && pattern.starts[pattern.rows - 1] < matrix.entries() &&
                         std::ranges::max(pattern.indices) == pattern.columns - 1 &&
                         (pattern.starts[1] > 0 || std::ranges::min(pattern.indices) == 0);
    if (!evident)
        output.write(fmt::format("# {}, {}, zero-based\n", counted(pattern.rows, "row"),
                                 counted(pattern.columns, "column")));
    output.write(matrix.isComplex() ? "row,col,real,imag\n" : "row,col,value\n");
    writeEntryLines(output, matrix, 0, ',', progress);
}

} // namespace tessera::io
