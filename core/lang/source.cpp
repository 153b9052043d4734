#include "core/lang/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tessera::lang {
namespace {

bool startsCharacter(char c)
{
    return (static_cast<unsigned char>(c) & 0xC0) != 0x80;
}

std::size_t characters(std::string_view text)
{
    return std::count_if(text.begin(), text.end(), startsCharacter);
}

std::size_t lineStart(std::string_view text, std::size_t offset)
{
    return text.substr(0, offset).rfind('\n') + 1;
}

std::string placeOf(const Source& source, Span span)
{
    const std::string_view before = std::string_view(source.text).substr(0, span.begin);
    return fmt::format("{}:{}:{}", source.name, std::count(before.begin(), before.end(), '\n') + 1,
                       characters(before.substr(lineStart(before, before.size()))) + 1);
}

std::string excerptOf(std::string_view text, Span span)
{
    constexpr std::size_t context = 60;
    const std::size_t at = span.begin;
    std::size_t begin = std::max(lineStart(text, at), at - std::min(at, context));
    std::size_t end = std::min({text.find_first_of("\r\n", at), text.size(), at + context});
    while (begin < at && !startsCharacter(text[begin]))
        ++begin;
    while (end > at && end < text.size() && !startsCharacter(text[end]))
        --end;

    std::string line(text.substr(begin, end - begin));
    std::replace_if(
        line.begin(), line.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
    const std::size_t width = characters(text.substr(at, std::min<std::size_t>(span.end, end) - at));
    return line + "\n" + std::string(characters(text.substr(begin, at - begin)), ' ') +
           std::string(std::max<std::size_t>(width, 1), '^');
}

} // namespace

ScriptError::ScriptError(const Source& source, Span span, std::string cause, std::string remedy)
    : Error(std::move(cause), std::move(remedy), placeOf(source, span)), span_(span),
      excerpt_(excerptOf(source.text, span))
{
}

void Origin::fail(std::string cause, std::string remedy) const
{
    if (source)
        throw ScriptError(*source, span, std::move(cause), std::move(remedy));
    throw InputError(std::move(cause), std::move(remedy));
}

} // namespace tessera::lang
