#include "core/io/simplex_table.h"

#include "core/base/text.h"
#include "core/io/table_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <unordered_map>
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

// A column that holds no coordinate.
struct Extra {
    std::size_t column;
    std::string name;
    std::vector<std::string_view> cells{};
};

class SimplexTable {
public:
    SimplexTable(const std::filesystem::path& path, std::string_view text, const Progress& progress)
        : path_(path), table_(path, text), progress_(progress)
    {
    }

    LoadedSimplices read(int dimension)
    {
        if (!table_.next())
            table_.fail("the table is empty", "Give a row for each simplex.");
        const auto& first = table_.cells();
        const auto isName = [](std::string_view cell) { return !cell.empty() && !parseNumber(cell); };
        const auto isNumber = [](std::string_view cell) { return parseNumber(cell).has_value(); };
        if (std::count_if(first.begin(), first.end(), isName) >
            std::count_if(first.begin(), first.end(), isNumber)) {
            readHeader();
        } else {
            assumeShape(dimension);
            readRow();
        }
        while (table_.next())
            readRow();
        if (lines_.empty())
            table_.fail("the table is empty below its header", "Give a row for each simplex.");
        if (vertexPerRow_)
            groupVertices();
        readExtras();
        return std::move(result_);
    }

private:
    SimplexSet& set() { return result_.simplices; }

    void assumeShape(int dimension)
    {
        spareColumn_ = table_.cells().back().empty();
        const int columns = static_cast<int>(table_.cells().size()) - spareColumn_;
        const int assumed = columns == 6 ? 2 : columns == 9 || columns == 12 ? 3 : 0;
        const int d = dimension ? dimension : assumed;
        if (d == 0)
            table_.fail(counted(columns, "column") + " without a header could be several kinds of simplex",
                        std::string("Give the dimension with --dim, or add a header. ") + headerHelp);
        if (columns % d != 0)
            table_.fail(
                fmt::format("{} do not make whole vertices of dimension {}", counted(columns, "column"), d),
                "Check --dim.");
        set().shape = {columns / d, d};
        coordinateColumns_.resize(columns);
        std::iota(coordinateColumns_.begin(), coordinateColumns_.end(), 0);
        if (!dimension)
            result_.notes.push_back(
                fmt::format("{} has no header, so its {} columns are read as {}. --dim says otherwise.",
                            path_.string(), columns, set().shape.describe()));
    }

    void readHeader()
    {
        std::vector<std::string> names;
        std::set<std::string_view> seen;
        for (const std::string_view cell : table_.cells()) {
            names.push_back(lowerCase(trim(cell)));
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
            else if (!name.empty())
                extras_.push_back({column, std::string(trim(table_.cells()[column]))});
        }
        if (places.empty())
            table_.fail("the header names no coordinates", headerHelp);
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
            const std::optional<double> x = parseNumber(cell);
            if (!x || !std::isfinite(*x))
                table_.fail(cell.empty() ? fmt::format("column {} is empty", column + 1)
                                         : fmt::format("{} in column {} is not a {}number", quote(cell),
                                                       column + 1, x ? "finite " : ""),
                            "Give each coordinate as a number with a decimal point.");
            set().coordinates.push_back(*x);
        }
        if (spareColumn_ && !table_.cells().back().empty())
            table_.fail("ragged row: its last column is empty in the first row",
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

    void readExtras()
    {
        for (const Extra& extra : extras_) {
            const auto text = std::find_if(extra.cells.begin(), extra.cells.end(), [](std::string_view cell) {
                return !cell.empty() && !parseNumber(cell);
            });
            if (extra.column == labelColumn_ ||
                (!labelColumn_ && extra.column == 0 && text == extra.cells.begin())) {
                labelColumn_ = extra.column;
                set().labels.assign(extra.cells.begin(), extra.cells.end());
            } else if (text == extra.cells.end()) {
                std::vector<double>& values = set().parameters[extra.name];
                values.clear();
                for (const std::string_view cell : extra.cells)
                    values.push_back(parseNumber(cell).value_or(NAN));
            } else if (text != extra.cells.begin()) {
                result_.notes.push_back(fmt::format("column {} is no parameter, because {} is not a number.",
                                                    quote(extra.name), quote(*text)));
            }
        }
    }

    const std::filesystem::path& path_;
    TableReader table_;
    const Progress& progress_;
    LoadedSimplices result_;
    std::vector<std::size_t> coordinateColumns_;
    std::optional<std::size_t> labelColumn_;
    bool vertexPerRow_ = false;
    bool spareColumn_ = false; // rows without a header end with a separator
    std::vector<Extra> extras_;
    std::vector<std::size_t> lines_; // of each row
};

} // namespace

LoadedSimplices parseSimplexTable(const std::filesystem::path& path, std::string_view text, int dimension,
                                  const Progress& progress)
{
    return SimplexTable(path, text, progress).read(dimension);
}

} // namespace tessera::io
