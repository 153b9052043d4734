#include "core/io/text/fortran_format.h"

#include "core/base/text.h"

#include <algorithm>
#include <charconv>
#include <string>

namespace tessera::io {
namespace {

class FormatParser {
public:
    explicit FormatParser(std::string_view text) : text_(lowerCase(text)) { std::erase(text_, ' '); }

    // When a format runs out, Fortran takes a new line and goes back to the last outermost group.
    std::optional<FortranFormat> parse()
    {
        if (!take('(') || !items(0) || fields_.empty())
            return std::nullopt;
        FortranFormat format{std::move(fields_), {}};
        fields_.clear();
        column_ = 0;
        at_ = lastGroup_;
        if (!items(0) || fields_.empty())
            return std::nullopt;
        format.later = std::move(fields_);
        return format;
    }

private:
    bool take(char c)
    {
        const bool found = at_ < text_.size() && text_[at_] == c;
        at_ += found;
        return found;
    }

    int number(int otherwise)
    {
        constexpr int largest = 9999;
        take('+');
        at_ = std::from_chars(text_.data() + at_, text_.data() + text_.size(), otherwise).ptr - text_.data();
        return std::clamp(otherwise, -largest, largest);
    }

    // Up to and including the closing bracket.
    bool items(int depth)
    {
        constexpr int deepest = 8;
        constexpr int mostSteps = 100'000;
        while (!take(')')) {
            if (++steps_ > mostSteps || depth > deepest)
                return false;
            if (take(',') || take(':'))
                continue;
            const std::size_t start = at_;
            const int count = number(1);
            if (take('p')) {
                scale_ = count;
                continue;
            }
            if (count < 1)
                return false;
            if (take('x')) {
                column_ += count;
            } else if (take('(')) {
                lastGroup_ = depth == 0 ? start : lastGroup_;
                const std::size_t inside = at_;
                for (int k = 0; k < count; ++k) {
                    at_ = inside;
                    if (++steps_ > mostSteps || !items(depth + 1))
                        return false;
                }
            } else if (!descriptor(count)) {
                return false;
            }
        }
        return true;
    }

    bool descriptor(int count)
    {
        const bool integer = take('i');
        if (take('e'))
            at_ += at_ < text_.size() && (text_[at_] == 's' || text_[at_] == 'n');
        else if (!integer && !take('d') && !take('f') && !take('g'))
            return false;
        const int width = number(0);
        const int decimals = take('.') ? number(0) : 0;
        if (!integer && take('e'))
            number(0);
        steps_ += count;
        for (; count > 0 && width > 0; --count, column_ += width)
            fields_.push_back(
                {column_, static_cast<std::size_t>(width), integer ? 0 : decimals, integer ? 0 : scale_});
        return width > 0;
    }

    std::string text_;
    std::size_t at_ = 0;
    std::size_t lastGroup_ = 1;
    int steps_ = 0;
    std::size_t column_ = 0;
    int scale_ = 0;
    std::vector<FortranField> fields_;
};

} // namespace

// Rewrites the text with a plain exponent, so that it is rounded only once.
std::optional<double> FortranField::read(std::string_view text) const
{
    constexpr std::size_t longest = 100;
    text = trim(text);
    if (text.empty() || text.size() > longest)
        return std::nullopt;
    const auto* end = std::find_if(text.begin() + (text[0] == '-' || text[0] == '+'), text.end(),
                                   [](char c) { return (c < '0' || c > '9') && c != '.'; });
    const std::string_view digits(text.begin(), end);
    const int implied = digits.find('.') == std::string_view::npos ? decimals : 0;
    std::string_view rest(end, text.end());
    int exponent = -scale;
    if (rest.empty() && implied == 0 && scale == 0)
        return parseNumber(text);
    if (!rest.empty()) {
        if (std::string_view("EeDdQq").find(rest[0]) != std::string_view::npos)
            rest = trim(rest.substr(1)); // old compilers write a blank for the plus
        else if (rest[0] != '+' && rest[0] != '-')
            return parseNumber(text); // NaN or Infinity
        rest.remove_prefix(rest.starts_with('+'));
        short written = 0;
        const auto [last, status] = std::from_chars(rest.begin(), rest.end(), written);
        if (status != std::errc() || last != rest.end())
            return std::nullopt;
        exponent = written;
    }
    char plain[longest + 16];
    char* next = std::ranges::copy(digits, plain).out;
    *next++ = 'e';
    return parseNumber({plain, std::to_chars(next, std::end(plain), exponent - implied).ptr});
}

std::optional<FortranFormat> parseFortranFormat(std::string_view text)
{
    return FormatParser(text).parse();
}

} // namespace tessera::io
