#include "core/base/text.h"

#include "core/base/error.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace tessera {
namespace {

// Insertions, deletions, substitutions and swaps of neighbours that turn a into b.
std::size_t editDistance(std::string_view a, std::string_view b)
{
    std::vector<std::vector<std::size_t>> d(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i)
        for (std::size_t j = 0; j <= b.size(); ++j) {
            if (i == 0 || j == 0) {
                d[i][j] = i + j;
                continue;
            }
            d[i][j] = std::min({d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                d[i][j] = std::min(d[i][j], d[i - 2][j - 2] + 1);
        }
    return d[a.size()][b.size()];
}

} // namespace

std::string_view trim(std::string_view text)
{
    const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
    while (!text.empty() && blank(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && blank(text.back()))
        text.remove_suffix(1);
    return text;
}

std::string lowerCase(std::string_view text)
{
    std::string out(text);
    for (char& c : out)
        if (c >= 'A' && c <= 'Z')
            c = static_cast<char>(c - 'A' + 'a');
    return out;
}

std::optional<double> parseNumber(std::string_view text)
{
    text = trim(text);
    if (text.starts_with('+') && !text.starts_with("+-"))
        text.remove_prefix(1);
    double value = 0;
    const auto [end, status] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
    if (status == std::errc::invalid_argument || end != text.data() + text.size())
        return std::nullopt;
    return value;
}

std::optional<std::size_t> parseCount(std::string_view text)
{
    std::size_t value = 0;
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (status != std::errc() || end != text.data() + text.size())
        return std::nullopt;
    return value;
}

std::string counted(std::size_t count, std::string_view singular, std::string_view plural)
{
    if (count != 1 && !plural.empty())
        return fmt::format("{} {}", count, plural);
    return fmt::format("{} {}{}", count, singular, count == 1 ? "" : "s");
}

std::string suggest(std::string_view name, const std::vector<std::string>& candidates,
                    std::string_view otherwise)
{
    constexpr std::size_t longestName = 64;
    const std::string* nearest = nullptr;
    std::size_t best = name.size() < 2 ? 1 : name.size() < 6 ? 2 : 3;
    for (const std::string& candidate : candidates) {
        if (std::max(name.size(), candidate.size()) > longestName)
            continue;
        const std::size_t distance = editDistance(lowerCase(name), lowerCase(candidate));
        // Of two that are as near, a slip is likelier after the first letter.
        const bool startsAlike = nearest && candidate.starts_with(name[0]) && !nearest->starts_with(name[0]);
        if (distance < best || (distance == best && startsAlike)) {
            best = distance;
            nearest = &candidate;
        }
    }
    return nearest ? "Did you mean " + quote(*nearest) + "?" : std::string(otherwise);
}

} // namespace tessera
