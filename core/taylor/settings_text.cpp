#include "core/taylor/settings_text.h"

#include "core/base/text.h"

#include <algorithm>
#include <cmath>

namespace tessera::taylor {
namespace {

std::vector<std::string_view> splitAtCommas(std::string_view text)
{
    std::vector<std::string_view> items;
    for (std::size_t comma = 0; comma != std::string_view::npos; text.remove_prefix(comma + 1)) {
        comma = text.find(',');
        items.push_back(trim(text.substr(0, comma)));
    }
    return items;
}

double finiteNumber(std::string_view text, const char* remedy)
{
    const std::optional<double> x = parseNumber(text);
    if (!x || !std::isfinite(*x))
        throw InputError(quote(text) + " is not a finite number", remedy);
    return *x;
}

} // namespace

std::vector<double> parsePoint(std::string_view text)
{
    std::vector<double> point;
    for (const std::string_view item : splitAtCommas(text))
        point.push_back(finiteNumber(item, "Write the point as in 1,-0.5."));
    return point;
}

void parseParameters(std::string_view text, std::map<std::string, double>& parameters)
{
    constexpr const char* remedy = "Write a parameter as in a=2.5.";
    for (const std::string_view item : splitAtCommas(text)) {
        const std::size_t equals = item.find('=');
        if (equals == std::string_view::npos)
            throw InputError(quote(item) + " is not of the form name=value", remedy);
        parameters[std::string(trim(item.substr(0, equals)))] = finiteNumber(item.substr(equals + 1), remedy);
    }
}

void parseColumns(std::string_view text, std::vector<std::string>& columns)
{
    for (const std::string_view item : splitAtCommas(text)) {
        if (item.empty())
            throw InputError("a column's name is empty", "Write the names as in c_0_0,c_1_0.");
        if (std::ranges::find(columns, item) == columns.end())
            columns.emplace_back(item);
    }
}

Shard parseShard(std::string_view text)
{
    const std::size_t slash = text.find('/');
    const auto index = parseCount(text.substr(0, slash));
    const auto count = slash == std::string_view::npos ? std::nullopt : parseCount(text.substr(slash + 1));
    if (!index || !count || *index >= *count)
        throw InputError(quote(text) + " is not a shard", "Write K/N, with K from 0 to N - 1.");
    return {*index, *count};
}

void parseVariables(std::string_view text, std::vector<Variable>& variables)
{
    for (const std::string_view item : splitAtCommas(text)) {
        const std::size_t equals = item.find('=');
        if (equals == std::string_view::npos || equals + 1 == item.size())
            throw InputError(quote(item) + " is not of the form name=value",
                             "Write a variable as in x=0.5, or x=COLUMN.");
        const std::string_view value = trim(item.substr(equals + 1));
        const std::optional<double> number = parseNumber(value);
        variables.push_back({std::string(trim(item.substr(0, equals))), number.value_or(0),
                             std::string(number ? "" : value)});
    }
}

} // namespace tessera::taylor
