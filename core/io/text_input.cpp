#include "core/io/text_input.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fast_float/fast_float.h>
#include <iconv.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

namespace tessera::io {
namespace {

using namespace std::string_view_literals;

std::optional<std::string> recoded(std::string_view bytes, const char* encoding, std::size_t mostBytes)
{
    const iconv_t opened = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(opened) == -1)
        return std::nullopt;
    const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
    std::string text(mostBytes, '\0');
    char* from = const_cast<char*>(bytes.data());
    char* to = text.data();
    std::size_t left = bytes.size();
    if (iconv(converter.get(), &from, &left, &to, &mostBytes) == static_cast<std::size_t>(-1))
        return std::nullopt;
    text.resize(to - text.data());
    return text;
}

// Numbers are ASCII, so without a mark every other byte of UTF-16 is mostly zero.
const char* wideEncodingOf(std::string_view start)
{
    if (start.starts_with("\xFF\xFE\0\0"sv) || start.starts_with("\0\0\xFE\xFF"sv))
        return start[0] ? "UTF-32LE" : "UTF-32BE";
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
        return start[0] == '\xFF' ? "UTF-16LE" : "UTF-16BE";
    std::size_t zeros[2] = {};
    for (std::size_t k = 0; k < start.size(); ++k)
        zeros[k % 2] += start[k] == '\0';
    if (start.size() % 2 != 0 || std::max(zeros[0], zeros[1]) <= start.size() / 4)
        return nullptr;
    return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

// Whether each leading byte has its continuation bytes. It passes over ASCII far faster than iconv would.
bool isUtf8(std::string_view text)
{
    for (std::size_t k = 0; k < text.size();) {
        std::uint64_t eight = ~0ULL;
        if (k + sizeof eight <= text.size())
            std::memcpy(&eight, &text[k], sizeof eight);
        if ((eight & 0x8080808080808080) == 0) {
            k += sizeof eight;
            continue;
        }
        const int length = std::countl_one(static_cast<unsigned char>(text[k++]));
        if (length == 1 || length > 4)
            return false;
        for (int more = 1; more < length; ++more)
            if (k == text.size() || (text[k++] & 0xC0) != 0x80)
                return false;
    }
    return true;
}

bool isDigitCharacter(char c)
{
    return c >= '0' && c <= '9';
}

// Indices and counts fill many tables, and need none of the work of rounding.
bool parseShortInteger(std::string_view text, double& value)
{
    constexpr std::size_t mostDigits = 9;
    if (text.empty() || text.size() > mostDigits)
        return false;
    int integer = 0;
    for (const char c : text) {
        if (!isDigitCharacter(c))
            return false;
        integer = 10 * integer + (c - '0');
    }
    value = integer;
    return true;
}

bool parseWhole(std::string_view text, char decimal, double& value)
{
    const char* last = text.data() + text.size();
    const auto [end, status] = fast_float::from_chars_advanced(
        text.data(), last, value, fast_float::parse_options(fast_float::chars_format::general, decimal));
    return status != std::errc::invalid_argument && end == last;
}

bool parseRespelt(std::string_view text, char decimal, double& value)
{
    constexpr std::size_t longest = 100;
    char plain[longest + 1];
    std::size_t size = 0;
    text = trim(text);
    if (text.starts_with('+') && !text.starts_with("+-"))
        text.remove_prefix(1);
    if (text.ends_with("NaN32") || text.ends_with("Inf32")) // Julia's, in single precision
        text.remove_suffix(2);
    for (bool point = false; !text.empty(); text.remove_prefix(1)) {
        if (size + 2 > longest)
            return false;
        char c = text[0];
        if (text.starts_with("−") || text.starts_with("–")) {
            c = '-';
            text.remove_prefix(2);
        } else if (text.starts_with("\xEF\xBC") && text.size() > 2) { // full-width forms follow ASCII's order
            c = static_cast<char>((text[2] & 0x3F) + ' ');
            text.remove_prefix(2);
        } else if (text.starts_with("\u00A0") && (size == 0 || text.size() == 2)) {
            text.remove_prefix(1);
            continue;
        } else if (c == 'D' || c == 'd' || (point && (c == 'Q' || c == 'q' || c == 'f'))) {
            c = 'e';
        }
        // Fortran leaves the letter out where the exponent has three digits.
        if ((c == '+' || c == '-') && point && text.size() == 4 && isDigitCharacter(plain[size - 1]))
            plain[size++] = 'e';
        point |= c == decimal;
        plain[size++] = c;
    }
    return parseWhole({plain, size}, decimal, value);
}

} // namespace

std::string_view decodeText(const std::filesystem::path& path, std::string_view bytes, std::string& storage)
{
    constexpr std::size_t sample = 4096;
    if (const char* encoding = wideEncodingOf(bytes.substr(0, sample))) {
        storage = recoded(bytes, encoding, bytes.size() / 2 * 3).value_or(std::string(1, '\0'));
        bytes = storage;
    }
    if (bytes.substr(0, sample).find('\0') != std::string_view::npos)
        throw ParseError(path, 0, "this is not UTF-8 text, nor UTF-16",
                         bytes.starts_with("PK") || bytes.starts_with("\xD0\xCF")
                             ? "If it is a spreadsheet, save it as CSV."
                             : "Give a text table, a .json file or a .npy file.");
    while (bytes.starts_with("\xEF\xBB\xBF"))
        bytes.remove_prefix(3);
    if (bytes.ends_with('\x1A')) // the end of a file under DOS
        bytes.remove_suffix(1);
    return bytes;
}

std::string_view asUtf8(std::string_view text, std::string& storage)
{
    if (isUtf8(text))
        return text;
    for (const char* encoding : {"WINDOWS-1252", "ISO-8859-1"})
        if (std::optional<std::string> converted = recoded(text, encoding, 3 * text.size()))
            return storage = std::move(*converted);
    return text;
}

std::string_view takeLine(std::string_view& text)
{
    const std::string_view line(text.begin(),
                                std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
    return line;
}

std::string_view takeWord(std::string_view& text)
{
    const auto blank = [](unsigned char c) { return c <= ' '; };
    const auto* first = std::ranges::find_if_not(text, blank);
    const std::string_view word(first, std::find_if(first, text.end(), blank));
    text = {word.end(), text.end()};
    return word;
}

std::optional<double> parseWrittenNumber(std::string_view text, char decimal)
{
    double value = 0;
    if (parseShortInteger(text, value) || parseWhole(text, decimal, value) ||
        parseRespelt(text, decimal, value))
        return value;
    return std::nullopt;
}

} // namespace tessera::io
