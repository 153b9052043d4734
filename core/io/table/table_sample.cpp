#include "core/io/table/table_sample.h"

#include "core/io/table/table_cells.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace tessera::io {
namespace {

constexpr std::size_t sampledBytes = 1 << 16;

// Such as the 5;2 that commas make of 1,5;2,5.
bool isRunTogether(std::string_view cell)
{
    return cell.find_first_not_of("0123456789+-.eEdD ,;|\t") == std::string_view::npos &&
           cell.find_first_of(" ,;|\t") != std::string_view::npos &&
           cell.find_first_of("0123456789") != std::string_view::npos;
}

} // namespace

TableSample::TableSample(std::string_view text, char splitAt, std::size_t line)
    : separator(splitAt), splitter(std::make_unique<RowSplitter>(text, splitAt, line))
{
    constexpr std::size_t enoughRows = 200;
    constexpr std::size_t mostRows = 1000;
    struct Tally {
        std::size_t votes = 0;
        std::size_t rows = 0; // with numbers
        std::size_t digits = 0;
    };
    std::map<std::size_t, Tally> tallies; // by width
    std::size_t numericRows = 0;
    std::size_t runTogether = 0;
    const auto enough = [&] {
        const std::size_t bytes = text.size() - splitter->rest().size();
        return numericRows >= enoughRows || rows.size() >= mostRows ||
               (numericRows > 0 && bytes > (numericRows == 1 ? 16 : 1) * sampledBytes);
    };
    while (!enough() && splitter->next()) {
        const std::vector<std::string_view>& cells = splitter->cells();
        if (!splitter->fromRow().starts_with('"') && isRemark(cells, cells.size()))
            continue;
        SampledRow row{{cells.begin(), cells.begin() + std::min(cells.size(), sampledColumns)},
                       splitter->fromRow(),
                       splitter->rest(),
                       splitter->line(),
                       splitter->nextLine(),
                       cells.size(),
                       cells.size()};
        while (row.filled > 0 && cells[row.filled - 1].empty())
            --row.filled;
        Tally& tally = tallies[row.width];
        for (const std::string_view cell : row.cells) {
            if (cell.empty())
                continue;
            if (isNumberCell(cell)) {
                ++row.numbers;
                tally.digits += std::max<std::size_t>(
                    1, std::ranges::count_if(cell, [](char c) { return c >= '0' && c <= '9'; }));
            } else {
                ++(marksGap(cell) || resemblesNumber(cell) ? row.gaps : row.names);
                row.missing += isMissing(cell);
                runTogether += isRunTogether(cell);
            }
        }
        tally.votes += row.numbers > 0 ? row.numbers : row.names;
        tally.rows += row.numbers > 0;
        numericRows += row.numbers > 0;
        rows.push_back(std::move(row));
    }
    Tally usual;
    for (const auto& [candidate, tally] : tallies)
        if (tally.rows > 0 && tally.votes > usual.votes) {
            usual = tally;
            width = candidate;
        }
    digits = usual.digits;
    clean = width > 1 && runTogether * 10 < usual.rows && usual.rows * 2 >= rows.size() &&
            usual.rows * 5 > numericRows * 4;
}

// The separator that puts the most digits into numbers is best. But blanks also occur inside labels, so they
// yield to any separator that gives a clean table.
TableSample sampleTable(std::string_view text, std::size_t line, const TableOptions& options)
{
    if (options.separator != 0)
        return {text, options.separator, line};
    RowSplitter ahead(text, ','); // comments may fill many pages
    const std::string_view start = text.starts_with('#') && ahead.next()
                                       ? ahead.fromRow().substr(0, sampledBytes)
                                       : text.substr(0, sampledBytes);
    const auto worth = [](const TableSample& sample) {
        return std::tuple(sample.clean, sample.width > 1 ? sample.digits : 0,
                          sample.width == 0 && !sample.rows.empty() && sample.rows[0].width > 1);
    };
    std::optional<TableSample> best;
    for (const char separator : {';', '\t', ',', '|'}) {
        if (start.find(separator) == std::string_view::npos)
            continue;
        TableSample sample(text, separator, line);
        if (!best || worth(sample) > worth(*best))
            best = std::move(sample);
    }
    const bool commaIsTaken = best && best->separator == ',' && options.decimal == ',';
    if (best && best->clean && !commaIsTaken)
        return std::move(*best);
    TableSample blanks(text, ' ', line);
    if (best && worth(*best) > decltype(worth(*best))() && best->digits >= blanks.digits + commaIsTaken)
        return std::move(*best);
    if (blanks.width != 1 || options.decimal == ',')
        return blanks;
    return {text, ',', line}; // in a single column, 1,5 would be a ragged row or a number
}

} // namespace tessera::io
