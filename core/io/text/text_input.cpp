#include "core/io/text/text_input.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fast_float/fast_float.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <memory>
#include <numeric>

namespace tessera::io {
namespace {

// Nothing if the bytes are not in that encoding.
std::optional<std::string> recoded(std::string_view bytes, const std::string& encoding)
{
    const iconv_t opened = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(opened) == -1)
        throw InputError("unknown encoding " + quote(encoding),
                         "Give a name such as latin2, shift_jis or utf-16le.");
    const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
    std::string text;
    char* from = const_cast<char*>(bytes.data());
    for (std::size_t left = bytes.size(); left > 0;) {
        char piece[1 << 14];
        char* to = piece;
        std::size_t room = sizeof piece;
        if (iconv(converter.get(), &from, &left, &to, &room) == static_cast<std::size_t>(-1) &&
            errno != E2BIG)
            return std::nullopt;
        text.append(piece, to);
    }
    return text;
}

[[noreturn]] void refuseEncoding(const std::filesystem::path& path)
{
    throw ParseError(path, 0, "this is not UTF-8 text, nor Windows-1252, nor UTF-16 with its byte-order mark",
                     "If it is text, name its encoding, as in `encoding=utf-16le`, or save it as UTF-8.");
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

std::string_view decodeText(const std::filesystem::path& path, std::string_view bytes, std::string& storage,
                            std::string encoding)
{
    if (encoding.empty() && (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")))
        encoding = "UTF-16";
    if (!encoding.empty()) {
        std::optional<std::string> text = recoded(bytes, encoding);
        if (!text)
            throw ParseError(path, 0, "this is not text in the encoding " + quote(encoding),
                             "If it is whole, name another with `encoding`.");
        bytes = storage = std::move(*text);
    }
    constexpr std::size_t sample = 4096;
    if (bytes.substr(0, sample).find('\0') != std::string_view::npos) {
        if (bytes.starts_with("PK") || bytes.starts_with("\xD0\xCF"))
            throw ParseError(path, 0, "this is not UTF-8 text", "If it is a spreadsheet, save it as CSV.");
        refuseEncoding(path);
    }
    while (bytes.starts_with("\xEF\xBB\xBF"))
        bytes.remove_prefix(3);
    if (bytes.ends_with('\x1A')) // the end of a file under DOS
        bytes.remove_suffix(1);
    return bytes;
}

std::string_view asUtf8(const std::filesystem::path& path, std::string_view text, std::string& storage)
{
    const bool ascii = (std::accumulate(text.begin(), text.end(), '\0', std::bit_or<char>()) & 0x80) == 0;
    if (ascii || recoded(text, "UTF-8"))
        return text;
    std::optional<std::string> western = recoded(text, "WINDOWS-1252");
    if (!western)
        refuseEncoding(path);

    return storage = std::move(*western);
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
