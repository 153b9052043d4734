#include "core/io/mesh/cell_data.h"

#include "core/base/host.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tessera::io::meshfile {
namespace {

// A short file can name many columns, and give each a value for its last record alone.
bool columnsFit(double values)
{
    constexpr double alwaysFit = 1 << 22;
    constexpr double share = 4;
    return values <= alwaysFit || values * sizeof(double) * share <= static_cast<double>(availableMemory());
}

} // namespace

std::size_t CellColumns::columnFor(const std::string& name, bool ofTexts)
{
    const auto [entry, added] = columns_.try_emplace({name, ofTexts}, data_.columns.size());
    if (added)
        data_.columns.push_back({name});
    return entry->second;
}

void CellColumns::set(std::size_t column, std::size_t record, double value)
{
    std::vector<double>& values = data_.columns[column].values;
    if (record >= values.capacity()) {
        const std::size_t room = std::max(record + 1, 2 * values.capacity());
        held_ += room - values.capacity();
        if (!columnsFit(static_cast<double>(held_)))
            throw LimitError("the data of the mesh is too large for memory",
                             "Export the mesh with fewer arrays.");
        values.reserve(room);
    }
    if (record >= values.size())
        values.resize(record + 1, NAN);
    values[record] = value;
}

void CellColumns::set(std::size_t column, std::size_t record, const std::string& text)
{
    std::vector<std::string>& texts = data_.columns[column].texts;
    const auto [entry, added] = codes_.try_emplace({column, text}, texts.size());
    if (added)
        texts.push_back(text);
    set(column, record, static_cast<double>(entry->second));
}

void CellColumns::setArray(const std::string& name, std::size_t first, const std::vector<double>& values,
                           std::size_t components)
{
    for (std::size_t component = 0; component < std::min(components, values.size()); ++component) {
        const std::size_t column = numbers(components == 1 ? name : fmt::format("{}_{}", name, component));
        for (std::size_t tuple = values.size() / components; tuple-- > 0;)
            set(column, first + tuple, values[tuple * components + component]);
    }
}

void CellColumns::leaveOut(const std::string& what, const Error& reason)
{
    if (data_.notes.empty())
        data_.notes.push_back(fmt::format("left out {}: {}", what, reason.cause()));
}

void CellColumns::requireLength(std::size_t records, const char* record)
{
    const auto misfits = [&](const CellColumn& column) { return column.values.size() != records; };
    const auto first = std::ranges::find_if(data_.columns, misfits);
    if (first != data_.columns.end())
        data_.notes.push_back(fmt::format("left out the {} data '{}' and any like it: it has {} for {}",
                                          record, first->name, counted(first->values.size(), "value"),
                                          counted(records, record)));
    std::erase_if(data_.columns, misfits);
}

void addColumns(const CellData& data, SimplexSet& simplices, std::vector<std::string>& notes)
{
    notes.insert(notes.end(), data.notes.begin(), data.notes.end());
    if (!columnsFit(static_cast<double>(data.columns.size()) * static_cast<double>(data.records.size()))) {
        notes.emplace_back("left out the data of the cells, which is too large for memory");
        return;
    }
    for (const CellColumn& column : data.columns) {
        if (column.values.empty() || data.records.empty())
            continue;
        std::vector<double> values;
        values.reserve(data.records.size());
        for (const std::uint32_t record : data.records)
            values.push_back(record < column.values.size() ? column.values[record] : NAN);
        if (!column.texts.empty()) {
            std::vector<std::string>& texts = simplices.texts[column.name];
            for (const double code : values)
                texts.push_back(std::isnan(code) ? "none" : column.texts[static_cast<std::size_t>(code)]);
            continue;
        }
        // Whoever writes a formula may never have seen the mesh's arrays, so they hide no constant.
        std::string name = column.name;
        if (name == "e" || name == "pi") {
            name += '_';
            notes.push_back(fmt::format("the cell data '{}' is the column '{}'", column.name, name));
        }
        simplices.parameters[name] = std::move(values);
    }
}

} // namespace tessera::io::meshfile
