#include "core/io/table/simplex_table.h"

#include "core/base/text.h"
#include "core/io/table/table_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace tessera::io {
namespace {

constexpr std::string_view axisLetters = "xyz";
constexpr const char* headerHelp = "Name the columns x0,y0,x1,y1,... or v0_0,v0_1,... or simplex,x,y.";

struct Place {
    std::size_t vertex;
    std::size_t axis;

    auto operator<=>(const Place&) const = default;
};

// x0, y_1, v2_0 and the like, in lower case.
std::optional<Place> placeOf(std::string_view name)
{
    if (name.size() < 2)
        return std::nullopt;
    const std::size_t underscore = name.find('_');
    const std::size_t letter = axisLetters.find(name[0]);
    if (letter != std::string_view::npos) {
        const auto vertex = parseCount(name.substr(underscore == 1 ? 2 : 1));
        return vertex ? std::optional(Place{*vertex, letter}) : std::nullopt;
    }
    if (name[0] != 'v' || underscore == std::string_view::npos)
        return std::nullopt;
    const auto vertex = parseCount(name.substr(1, underscore - 1));
    const auto axis = parseCount(name.substr(underscore + 1));
    return vertex && axis ? std::optional(Place{*vertex, *axis}) : std::nullopt;
}

bool isSimplexColumn(std::string_view name)
{
    return name == "simplex" || name == "x" || name == "y" || name == "z" || placeOf(name);
}

// Whether the names only number the columns, as pandas and R do for an array: 0, 1, 2 or V1, V2, V3.
bool onlyNumbers(std::span<const std::string> names)
{
    while (!names.empty() && names.back().empty())
        names = names.first(names.size() - 1);
    if (names.empty() || (names.size() < 3 && names[0] != "0"))
        return false;
    const std::string prefix = names[0].substr(0, names[0].find_first_of("01"));
    const std::size_t start = names[0].ends_with('1');
    for (std::size_t k = 0; k < names.size(); ++k)
        if (names[k] != prefix + std::to_string(start + k))
            return false;
    // x0, x1, x2 is more likely a mistake than what R makes of a matrix, and v0_0, v0_1, v0_2 is one point.
    return prefix == "x" ? start == 1 && names.size() > 3 : !placeOf(names[0]);
}

// A column that holds no coordinate.
struct Extra {
    std::size_t column;
    std::string name;
    std::vector<std::string_view> cells{};
};

class SimplexTable {
public:
    SimplexTable(const std::filesystem::path& path, std::string_view text, const Progress& progress,
                 const TableOptions& options)
        : path_(path), table_(path, text, options, isSimplexColumn), layout_(table_.layout()),
          options_(options), progress_(progress)
    {
    }

    LoadedSimplices read(int dimension)
    {
        std::vector<std::string> names;
        names.reserve(layout_.header.size());
        for (const std::string& cell : layout_.header)
            names.push_back(ColumnName(cell).name);
        const bool bare = names.empty() || onlyNumbers(std::span(names).subspan(layout_.indexColumns));
        if (!bare && (!options_.anyColumns || namesSimplices(names)))
            readHeader(names);
        if (!bare && options_.anyColumns)
            takeEveryColumn();
        if (!table_.next())
            table_.fail(names.empty() ? "the table is empty" : "the table is empty below its header",
                        "Give a row for each simplex.");
        if (bare)
            assumeShape(dimension);
        do
            readRow();
        while (table_.next());
        for (const Extra& extra : extras_)
            if (lines_.size() > 1 && marksSummary(extra.cells.back()))
                table_.note(lines_.back(), "the row " + quote(extra.cells.back()) +
                                               " is read like the others; remove it if it sums them up");
        if (vertexPerRow_)
            groupVertices();
        readExtras();
        if (set().shape.vertices == 0 && set().parameters.empty())
            table_.fail("the table has no column of numbers",
                        "If its cells are not told apart, give the separator.");
        result_.notes.insert(result_.notes.begin(), table_.notes().begin(), table_.notes().end());
        return std::move(result_);
    }

private:
    SimplexSet& set() { return result_.simplices; }

    // Such as x0,y0,x1,y1 does, and x0,y0 or x1,x2,x3 does not.
    static bool namesSimplices(const std::vector<std::string>& names)
    {
        std::set<std::size_t> vertices;
        std::set<std::size_t> axes;
        std::size_t places = 0;
        for (const std::string& name : names)
            if (const std::optional<Place> place = placeOf(name)) {
                vertices.insert(place->vertex);
                axes.insert(place->axis);
                ++places;
            }
        const bool fillsAGrid = vertices.size() > 1 && places == vertices.size() * axes.size() &&
                                vertices.size() <= axes.size() + 1 && *vertices.begin() <= 1 &&
                                *vertices.rbegin() - *vertices.begin() + 1 == vertices.size() &&
                                *axes.begin() == 0;
        return fillsAGrid || (std::ranges::count(names, "simplex") > 0 && std::ranges::count(names, "x") > 0);
    }

    void takeEveryColumn()
    {
        for (std::size_t column = 0; column < layout_.header.size() && !vertexPerRow_; ++column) {
            const std::string& name = layout_.header[column];
            if (!name.empty() && std::ranges::count(layout_.header, name) > 1)
                table_.fail("column " + quote(name) + " appears twice", "Rename or remove one.");
            if (!name.empty() && std::ranges::count(extras_, column, &Extra::column) == 0)
                extras_.push_back({column, name});
        }
    }

    // Without names, each column of numbers is a coordinate, unless it counts the rows and is one too many.
    void findCoordinates(int dimension)
    {
        using Kind = TableLayout::Kind;
        for (std::size_t column = 0; column < layout_.width; ++column) {
            const Kind kind = column < layout_.kinds.size() ? layout_.kinds[column] : Kind::Numbers;
            const std::string_view cell = table_.cells()[column];
            if (column < layout_.indexColumns ||
                (kind == Kind::Text && (column == 0 || layout_.sampledRows > 1) && !resemblesNumber(cell) &&
                 !marksGap(cell)))
                extras_.push_back({column, ""});
            else if (kind == Kind::Empty && (coordinateColumns_.empty() || column >= layout_.neededWidth))
                spareColumns_.push_back(column);
            else
                coordinateColumns_.push_back(column);
        }
        const std::size_t count = coordinateColumns_.size();
        if (count > 1 && coordinateColumns_[0] == 0 && layout_.firstColumnCounts && !options_.indexColumn &&
            (dimension > 1 ? count % dimension == 1
                           : dimension == 0 && (count == 7 || count == 10 || count == 13))) {
            coordinateColumns_.erase(coordinateColumns_.begin());
            table_.note(table_.line(),
                        "column 1 counts the rows, and is left out; `index-column=no` keeps it");
        }
    }

    void assumeShape(int dimension)
    {
        findCoordinates(dimension);
        const int columns = static_cast<int>(coordinateColumns_.size());
        const int assumed = columns == 6 ? 2 : columns == 9 || columns == 12 ? 3 : 0;
        const int d = dimension ? dimension : assumed;
        if (columns == 0)
            table_.fail("the table holds no numbers", "If its cells are not told apart, give `separator`.");
        if (d == 0)
            table_.fail(counted(columns, "column") + " without a header could be several kinds of simplex",
                        std::string("Give the dimension with `dim`, `index-column=yes` if the first column "
                                    "names the rows, or a header. ") +
                            headerHelp);
        if (columns % d != 0)
            table_.fail(
                fmt::format("{} do not make whole vertices of dimension {}", counted(columns, "column"), d),
                "Check `dim`.");
        set().shape = {columns / d, d};
        if (!dimension)
            result_.notes.push_back(
                fmt::format("{} {}, so its {} columns are read as {}. `dim` says otherwise.", path_.string(),
                            layout_.header.empty() ? "has no header" : "only numbers its columns", columns,
                            set().shape.describe()));
    }

    void readHeader(const std::vector<std::string>& names)
    {
        std::set<std::string_view> seen;
        for (const std::string& cell : layout_.header) {
            if (!cell.empty() && !seen.insert(cell).second)
                table_.fail("column " + quote(cell) + " appears twice", "Rename or remove one.");
        }
        const auto columnOf = [&](std::string_view name) -> std::optional<std::size_t> {
            const auto found = std::find(names.begin(), names.end(), name);
            return found == names.end() ? std::nullopt : std::optional(found - names.begin());
        };
        labelColumn_ = columnOf("simplex");

        std::map<Place, std::size_t> places;
        const auto note = [&](Place place, std::size_t column) {
            if (!places.emplace(place, column).second)
                table_.fail("column " + quote(names[column]) + " names a coordinate twice",
                            "Rename or remove one.");
        };
        vertexPerRow_ = labelColumn_ && columnOf("x");
        for (std::size_t column = 0; column < names.size(); ++column) {
            const std::string& name = names[column];
            if (vertexPerRow_ && name.size() == 1 && axisLetters.find(name[0]) != std::string_view::npos)
                note({0, axisLetters.find(name[0])}, column);
            else if (const auto place = vertexPerRow_ ? std::nullopt : placeOf(name))
                note(*place, column);
            else if (!name.empty() || column < layout_.indexColumns)
                extras_.push_back({column, layout_.header[column]});
        }
        if (places.empty())
            table_.fail("the header names no coordinates",
                        fmt::format("{} To read them in their order, give `skip-lines={}`.", headerHelp,
                                    table_.line()));
        std::set<std::string_view> units;
        for (const auto& [place, column] : places)
            units.insert(ColumnName(layout_.header[column]).unit);
        units.erase("");
        if (units.size() > 1)
            table_.fail(fmt::format("the coordinates are in both {} and {}", quote(*units.begin()),
                                    quote(*units.rbegin())),
                        "Convert them to one unit.");
        arrange(places, names[places.begin()->second][0] == 'v');
    }

    // The columns must fill a grid of vertices and axes, each numbered from 0 or from 1.
    void arrange(const std::map<Place, std::size_t>& places, bool numberedAxes)
    {
        Place low{1, numberedAxes};
        Place high{0, 0};
        for (const auto& [place, column] : places) {
            low = {std::min(low.vertex, place.vertex), std::min(low.axis, place.axis)};
            high = {std::max(high.vertex, place.vertex), std::max(high.axis, place.axis)};
        }
        for (std::size_t vertex = low.vertex; vertex <= high.vertex; ++vertex)
            for (std::size_t axis = low.axis; axis <= high.axis; ++axis) {
                const auto found = places.find({vertex, axis});
                if (found == places.end())
                    table_.fail("the header lacks the column " +
                                    quote(numberedAxes || axis >= axisLetters.size()
                                              ? fmt::format("v{}_{}", vertex, axis)
                                          : vertexPerRow_ ? std::string(1, axisLetters[axis])
                                                          : fmt::format("{}{}", axisLetters[axis], vertex)),
                                "Give every coordinate of every vertex.");
                coordinateColumns_.push_back(found->second);
            }
        set().shape = {static_cast<int>(high.vertex - low.vertex + 1),
                       static_cast<int>(high.axis - low.axis + 1)};
    }

    void readRow()
    {
        constexpr std::size_t rowsBetweenChecks = 4096;
        if (lines_.size() % rowsBetweenChecks == 0)
            progress_.check();
        lines_.push_back(table_.line());
        for (const std::size_t column : coordinateColumns_) {
            const std::string_view cell = table_.cells()[column];
            const std::optional<double> x = table_.number(cell);
            if (!x || !std::isfinite(*x))
                table_.fail(cell.empty() ? fmt::format("column {} is empty", column + 1)
                                         : fmt::format("{} in column {} is not a {}number", quote(cell),
                                                       column + 1, x ? "finite " : ""),
                            x ? "Correct or remove this row."
                              : table_.remedyFor(
                                    cell, "Give each coordinate as a number, or start the row with ##."));
            set().coordinates.push_back(*x);
        }
        for (const std::size_t column : spareColumns_)
            if (!table_.cells()[column].empty())
                table_.fail(fmt::format("ragged row: its column {} is empty in the first row", column + 1),
                            "Give every row the same number of columns.");
        for (Extra& extra : extras_)
            extra.cells.push_back(table_.cells()[extra.column]);
    }

    // Gathers each simplex's rows, wherever they stand, in the order that the simplices first appear.
    void groupVertices()
    {
        const Extra& ids = *std::find_if(extras_.begin(), extras_.end(),
                                         [&](const Extra& e) { return e.column == labelColumn_; });
        std::unordered_map<std::string_view, std::size_t> numbers;
        std::vector<std::vector<std::size_t>> groups;
        for (std::size_t row = 0; row < ids.cells.size(); ++row) {
            if (ids.cells[row].empty())
                throw ParseError(path_, lines_[row], "the 'simplex' cell is empty",
                                 "Say which simplex each vertex belongs to.");
            const auto [entry, isNew] = numbers.try_emplace(ids.cells[row], groups.size());
            if (isNew)
                groups.emplace_back();
            groups[entry->second].push_back(row);
        }
        const std::size_t d = set().shape.dimension;
        const std::vector<double> points = std::exchange(set().coordinates, {});
        for (const std::vector<std::size_t>& rows : groups) {
            if (rows.size() != groups[0].size())
                throw ParseError(path_, lines_[rows.back()],
                                 fmt::format("ragged simplices: {} has {}, and the first has {}",
                                             quote(ids.cells[rows[0]]),
                                             counted(rows.size(), "vertex", "vertices"), groups[0].size()),
                                 "Give all simplices the same number of vertices.");
            for (const std::size_t row : rows)
                set().coordinates.insert(set().coordinates.end(), points.begin() + row * d,
                                         points.begin() + (row + 1) * d);
        }
        set().shape.vertices = static_cast<int>(groups[0].size());

        // A column describes simplices only if it is the same for all the vertices of each.
        for (Extra& extra : extras_) {
            std::vector<std::string_view> cells;
            for (const std::vector<std::size_t>& rows : groups)
                if (std::all_of(rows.begin(), rows.end(),
                                [&](std::size_t row) { return extra.cells[row] == extra.cells[rows[0]]; }))
                    cells.push_back(extra.cells[rows[0]]);
            extra.cells = std::move(cells);
        }
        std::erase_if(extras_, [&](const Extra& extra) { return extra.cells.size() != groups.size(); });
    }

    // The values up to the first cell of text. A missing one is nan.
    std::vector<double> valuesOf(const Extra& extra)
    {
        std::vector<double> values;
        for (const std::string_view cell : extra.cells) {
            std::optional<double> x = isMissing(cell) ? NAN : table_.number(cell);
            if (!x)
                x = parseTruth(cell);
            if (!x)
                break;
            values.push_back(*x);
        }
        return values;
    }

    // How good a source of labels a column is. 0 means none.
    int labelWorth(const Extra& extra, bool text) const
    {
        const std::string name = ColumnName(extra.name).name;
        const std::vector<std::string_view>& cells = extra.cells;
        if (extra.column == labelColumn_)
            return 6;
        if (std::ranges::all_of(cells, &std::string_view::empty))
            return 0;
        if (name == "label" || name == "name")
            return 5;
        if (text && extra.column <= layout_.indexColumns)
            return 4;
        if (name == "id")
            return 3;
        if (extra.column < layout_.indexColumns ||
            name == "index") { // unless it is the usual 0, 1, 2 or 1, 2, 3
            const std::size_t start = cells[0] == "1";
            for (std::size_t k = 0; k < cells.size(); ++k)
                if (parseCount(cells[k]) != start + k)
                    return 2;
        }
        return text &&
               (name.empty() ||
                (cells.size() > 1 && std::unordered_set(cells.begin(), cells.end()).size() == cells.size()));
    }

    void readExtras()
    {
        const Extra* labels = nullptr;
        int bestWorth = 0;
        for (const Extra& extra : extras_) {
            const bool onlyLabels =
                extra.column == labelColumn_ || (extra.name.empty() && extra.column < layout_.indexColumns);
            std::vector<double> values = onlyLabels ? std::vector<double>() : valuesOf(extra);
            const bool mixed = std::ranges::any_of(values, [](double x) { return !std::isnan(x); });
            const bool text =
                onlyLabels ? !isNumberCell(extra.cells[0]) : values.size() < extra.cells.size() && !mixed;
            const int worth = labelWorth(extra, text);
            if (values.size() < extra.cells.size() && !extra.name.empty())
                set().texts[extra.name].assign(extra.cells.begin(), extra.cells.end());
            if (worth > bestWorth) {
                labels = &extra;
                bestWorth = worth;
            }
            if (values.size() == extra.cells.size() && !extra.name.empty())
                set().parameters[extra.name] = std::move(values);
            else if (!onlyLabels && worth < 3 && values.size() < extra.cells.size() &&
                     (mixed || isNumberCell(extra.cells[values.size()])))
                result_.notes.push_back(fmt::format("column {} is no parameter, because {} is not a number.",
                                                    quote(extra.name), quote(extra.cells[values.size()])));
        }
        if (labels)
            set().labels.assign(labels->cells.begin(), labels->cells.end());
    }

    const std::filesystem::path& path_;
    TableReader table_;
    const TableLayout& layout_;
    const TableOptions& options_;
    const Progress& progress_;
    LoadedSimplices result_;
    std::vector<std::size_t> coordinateColumns_;
    std::optional<std::size_t> labelColumn_;
    bool vertexPerRow_ = false;
    std::vector<std::size_t> spareColumns_; // empty ones, before or after those of a table without a header
    std::vector<Extra> extras_;
    std::vector<std::size_t> lines_; // of each row
};

} // namespace

LoadedSimplices parseSimplexTable(const std::filesystem::path& path, std::string_view text, int dimension,
                                  const Progress& progress, const TableOptions& options)
{
    return SimplexTable(path, text, progress, options).read(dimension);
}

} // namespace tessera::io
