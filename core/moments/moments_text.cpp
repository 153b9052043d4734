#include "core/moments/moments_text.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace tessera::taylor {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

std::string exactText(double x)
{
    return std::isnan(x) ? "nan" : fmt::format("{}", x);
}

std::string jsonNumber(double x)
{
    return std::isfinite(x) ? exactText(x) : '"' + exactText(x) + '"';
}

std::string jsonList(std::span<const double> values)
{
    std::vector<std::string> items(values.size());
    std::ranges::transform(values, items.begin(), jsonNumber);
    return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string jsonMatrix(std::span<const double> values, std::size_t d)
{
    std::vector<std::string> rows(d);
    for (std::size_t i = 0; i < d; ++i)
        rows[i] = jsonList(values.subspan(i * d, d));
    return fmt::format("[{}]", fmt::join(rows, ", "));
}

std::string jsonMoments(std::vector<std::string> names, const std::vector<double>& values)
{
    for (std::size_t k = 0; k < names.size(); ++k)
        names[k] = fmt::format("\"{}\": {}", names[k], jsonNumber(values[k]));
    return fmt::format("{{{}}}", fmt::join(names, ", "));
}

TextRows momentRows(const Moments& m)
{
    TextRows rows{{"moment", "raw", "central", "cumulant"}};
    const std::vector<std::string> names = momentNames(m.dimension, m.order);
    for (std::size_t k = 0; k < names.size(); ++k)
        rows.push_back({names[k], exactText(m.raw[k]), exactText(m.central[k]), exactText(m.cumulants[k])});
    return rows;
}

TextRows propertyRows(const Moments& moments)
{
    TextRows rows;
    for (const Property& property : propertiesOf(moments)) {
        rows.push_back({property.name});
        std::ranges::transform(property.values, std::back_inserter(rows.back()), exactText);
    }
    return rows;
}

std::string inColumns(const TextRows& rows)
{
    std::vector<std::size_t> widths;
    for (const std::vector<std::string>& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t k = 0; k < row.size(); ++k)
            widths[k] = std::max(widths[k], row[k].size());
    }
    std::string text;
    for (const std::vector<std::string>& row : rows)
        for (std::size_t k = 0; k < row.size(); ++k)
            text += k + 1 < row.size() ? fmt::format("{:<{}}  ", row[k], widths[k]) : row[k] + '\n';
    return text;
}

std::string withCommas(TextRows rows)
{
    std::string text;
    for (std::vector<std::string>& row : rows) {
        row.resize(rows[0].size());
        text += fmt::format("{}\n", fmt::join(row, ","));
    }
    return text;
}

} // namespace

std::string axisName(int axis, int dimension)
{
    return dimension <= 3 ? std::string(1, "xyz"[axis]) : fmt::format("x{}", axis);
}

std::vector<Property> propertiesOf(const Moments& m)
{
    const int d = m.dimension;
    std::vector<Property> properties{{"measure", {m.measure}}, {"centroid", m.centroid}};
    const auto addRows = [&](std::string_view name, const std::vector<double>& matrix, bool numbered) {
        for (std::ptrdiff_t i = 0; i < d; ++i)
            properties.push_back(
                {fmt::format("{}_{}", name,
                             numbered ? std::to_string(i + 1) : axisName(static_cast<int>(i), d)),
                 {matrix.begin() + i * d, matrix.begin() + (i + 1) * d}});
    };
    addRows("covariance", m.covariance, false);
    addRows("inertia", m.inertia, false);
    addRows("principal_axis", m.principalAxes, true);
    properties.push_back({"principal_variances", m.principalVariances});
    properties.push_back({"principal_inertia", m.principalInertia});
    properties.push_back({"semi_axes", m.semiAxes});
    return properties;
}

std::string momentsAsText(const mesh::Body& body, const Moments& moments)
{
    TextRows rows{{"kind", std::string(nameOf(body.kind))}, {"simplices", std::to_string(body.simplices)}};
    if (body.solids + body.cavities > 1)
        rows.push_back(
            {"shells", counted(body.solids, "solid") + ", " + counted(body.cavities, "cavity", "cavities")});
    std::ranges::move(propertyRows(moments), std::back_inserter(rows));
    return inColumns(rows) + '\n' + inColumns(momentRows(moments));
}

std::string momentsAsJson(const mesh::Body& body, const Moments& m)
{
    const std::vector<std::string> names = momentNames(m.dimension, m.order);
    const auto inQuotes = [](std::string_view word) { return fmt::format("\"{}\"", word); };
    const std::pair<const char*, std::string> fields[] = {
        {"kind", inQuotes(nameOf(body.kind))},
        {"simplices", std::to_string(body.simplices)},
        {"dimension", std::to_string(m.dimension)},
        {"order", std::to_string(m.order)},
        {"device", inQuotes(m.report.device.id)},
        {"solids", std::to_string(body.solids)},
        {"cavities", std::to_string(body.cavities)},
        {"open_edges", std::to_string(body.openEdges.size())},
        {"flat_simplices", std::to_string(body.flat.size())},
        {"repeated_simplices", std::to_string(body.repeated)},
        {"reversed_triangles", std::to_string(body.reversed)},
        {"overlap", jsonNumber(body.overlap)},
        {"measure", jsonNumber(m.measure)},
        {"centroid", jsonList(m.centroid)},
        {"covariance", jsonMatrix(m.covariance, m.dimension)},
        {"inertia", jsonMatrix(m.inertia, m.dimension)},
        {"principal_axes", jsonMatrix(m.principalAxes, m.dimension)},
        {"principal_variances", jsonList(m.principalVariances)},
        {"principal_inertia", jsonList(m.principalInertia)},
        {"semi_axes", jsonList(m.semiAxes)},
        {"raw", jsonMoments(names, m.raw)},
        {"central", jsonMoments(names, m.central)},
        {"cumulants", jsonMoments(names, m.cumulants)},
    };
    std::string text;
    for (const auto& [key, value] : fields)
        text += fmt::format("{}\n  \"{}\": {}", text.empty() ? '{' : ',', key, value);
    return text + "\n}\n";
}

std::string momentsAsCsv(const Moments& moments)
{
    return withCommas(momentRows(moments));
}

std::string propertiesAsCsv(const Moments& moments)
{
    TextRows rows{{"property"}};
    for (int j = 1; j <= moments.dimension; ++j)
        rows[0].push_back(fmt::format("value_{}", j));
    std::ranges::move(propertyRows(moments), std::back_inserter(rows));
    return withCommas(std::move(rows));
}

} // namespace tessera::taylor
