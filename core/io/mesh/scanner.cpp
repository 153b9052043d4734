#include "core/io/mesh/scanner.h"

#include "core/base/text.h"
#include "core/io/text/text_input.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace tessera::io::meshfile {
namespace {

constexpr const char* truncatedRemedy =
    "It is truncated, or a count in it is wrong: copy or export it again.";

bool endsLine(char c)
{
    return c == '\n' || c == '\r';
}

// Control characters count too: old programs pad their files with NUL or end them with Ctrl-Z.
bool separatesWords(char c)
{
    return static_cast<unsigned char>(c) <= ' ';
}

bool isWhole(double x)
{
    return x == std::floor(x) && std::fabs(x) < 0x1p53;
}

template <class T>
T loadStored(const char* bytes, bool swapped)
{
    std::array<char, sizeof(T)> copy{};
    std::memcpy(copy.data(), bytes, sizeof(T));
    if (swapped)
        std::reverse(copy.begin(), copy.end());
    return std::bit_cast<T>(copy);
}

} // namespace

std::size_t bytesOf(Scalar type)
{
    constexpr std::size_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[static_cast<int>(type)];
}

bool isKeyword(std::string_view word, std::string_view keyword)
{
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    return std::ranges::equal(word, keyword, {}, lower, lower);
}

Scanner::Scanner(std::filesystem::path path, std::string_view bytes, const Progress& progress)
    : path_(std::move(path)), bytes_(bytes), progress_(progress)
{
    if (bytes_.starts_with("\xEF\xBB\xBF"))
        seek(3);
}

void Scanner::setBinary(bool bigEndian)
{
    binary_ = true;
    swapped_ = bigEndian != (std::endian::native == std::endian::big);
}

void Scanner::report()
{
    constexpr std::size_t step = 1 << 20;
    nextReport_ = next_ + step;
    progress_.report(static_cast<double>(next_) / static_cast<double>(bytes_.size() + 1));
}

// The length of a backslash and the line end after it, or 0.
std::size_t Scanner::continuationAt(std::size_t offset) const
{
    if (bytes_[offset] != '\\' || !syntax_.continuations)
        return 0;
    const std::size_t end = bytes_.find_first_not_of(" \t", offset + 1);
    if (end == std::string_view::npos || !endsLine(bytes_[end]))
        return 0;
    return end - offset + (bytes_.substr(end, 2) == "\r\n" ? 2 : 1);
}

bool Scanner::endsWord(std::size_t offset) const
{
    return offset == bytes_.size() || separatesWords(bytes_[offset]) ||
           (bytes_[offset] == '#' && syntax_.comments) || continuationAt(offset) != 0;
}

void Scanner::skipBlanks()
{
    while (next_ < bytes_.size() && !endsLine(bytes_[next_])) {
        if (separatesWords(bytes_[next_]))
            ++next_;
        else if (bytes_[next_] == '#' && syntax_.comments)
            next_ = std::find_if(bytes_.begin() + next_, bytes_.end(), endsLine) - bytes_.begin();
        else if (const std::size_t length = continuationAt(next_))
            next_ += length;
        else
            return;
    }
}

void Scanner::skipToWord()
{
    if (next_ >= nextReport_)
        report();
    while (atLineEnd() && next_ < bytes_.size())
        ++next_;
}

bool Scanner::atLineEnd()
{
    skipBlanks();
    return next_ == bytes_.size() || endsLine(bytes_[next_]);
}

bool Scanner::atEnd()
{
    skipToWord();
    return next_ == bytes_.size();
}

std::string_view Scanner::wordOnLine()
{
    if (atLineEnd())
        return {};
    mark_ = next_;
    while (!endsWord(next_))
        ++next_;
    return bytes_.substr(mark_, next_ - mark_);
}

std::string_view Scanner::word()
{
    if (!inRecord_)
        skipToWord();
    return wordOnLine();
}

std::string_view Scanner::peek()
{
    const std::size_t next = next_;
    const std::size_t mark = mark_;
    const std::string_view found = word();
    next_ = next;
    mark_ = mark;
    return found;
}

void Scanner::expect(std::string_view keyword)
{
    if (const std::string_view found = word(); !isKeyword(found, keyword))
        unexpected(found, quote(keyword));
}

std::string_view Scanner::restOfLine()
{
    const std::string_view text(bytes_.begin() + next_,
                                std::find_if(bytes_.begin() + next_, bytes_.end(), endsLine));
    next_ += text.size();
    return text;
}

std::string_view Scanner::line()
{
    const std::string_view text = restOfLine();
    next_ += rest().starts_with("\r\n") ? 2 : next_ < bytes_.size();
    return text;
}

void Scanner::beginRecord(const char* what)
{
    if (binary_)
        return;
    if (atEnd())
        unexpected({}, what);
    mark_ = next_;
    inRecord_ = true;
}

void Scanner::endRecord()
{
    if (binary_)
        return;
    while (!wordOnLine().empty()) {
    }
    inRecord_ = false;
}

double Scanner::real(const char* what)
{
    if (inRecord_)
        skipBlanks();
    else
        skipToWord();
    double value = 0;
    const auto [end, status] =
        fast_float::from_chars(bytes_.data() + next_, bytes_.data() + bytes_.size(), value);
    if (status == std::errc() && endsWord(end - bytes_.data())) {
        mark_ = next_;
        next_ = end - bytes_.data();
        return value;
    }
    const std::string_view text = wordOnLine();
    const std::optional<double> number = parseWrittenNumber(text);
    if (!number)
        unexpected(text, what);
    return *number;
}

std::int64_t Scanner::integerIn(std::string_view text, const char* what) const
{
    std::int64_t value = 0;
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (status == std::errc() && end == text.data() + text.size())
        return value;
    const std::optional<double> number = parseNumber(text); // as in +3 or 3.0
    if (!number || !isWhole(*number))
        unexpected(text, what);
    return static_cast<std::int64_t>(*number);
}

std::int64_t Scanner::integer(const char* what)
{
    return integerIn(word(), what);
}

std::string_view Scanner::take(std::size_t count, const char* what)
{
    if (next_ >= nextReport_)
        report();
    mark_ = next_;
    if (count > bytes_.size() - next_)
        fail(fmt::format("the file ends where {} should be", what), truncatedRemedy);
    next_ += count;
    return {bytes_.data() + mark_, count};
}

template <class Result>
Result Scanner::stored(Scalar type, const char* what)
{
    const char* bytes = take(bytesOf(type), what).data();
    const auto as = [&]<class T>(T) { return static_cast<Result>(loadStored<T>(bytes, swapped_)); };
    switch (type) {
    case Scalar::I8: return as(std::int8_t{});
    case Scalar::U8: return as(std::uint8_t{});
    case Scalar::I16: return as(std::int16_t{});
    case Scalar::U16: return as(std::uint16_t{});
    case Scalar::I32: return as(std::int32_t{});
    case Scalar::U32: return as(std::uint32_t{});
    case Scalar::I64: return as(std::int64_t{});
    case Scalar::U64: return as(std::uint64_t{});
    case Scalar::F32: return as(float{});
    default: return as(double{});
    }
}

double Scanner::real(Scalar type, const char* what)
{
    return binary_ ? stored<double>(type, what) : real(what);
}

std::int64_t Scanner::integer(Scalar type, const char* what)
{
    if (!binary_)
        return integer(what);
    if (type != Scalar::F32 && type != Scalar::F64)
        return stored<std::int64_t>(type, what);
    const auto value = stored<double>(type, what);
    if (!isWhole(value))
        unexpected(fmt::to_string(value), what);
    return static_cast<std::int64_t>(value);
}

double Scanner::coordinate(Scalar type)
{
    return finite(real(type, "a coordinate"));
}

double Scanner::finite(double value) const
{
    if (!std::isfinite(value))
        fail(
            fmt::format("the coordinate {} is not finite", std::isnan(value) ? "NaN" : fmt::to_string(value)),
            "Correct or remove this vertex.");
    return value;
}

void Scanner::skip(Scalar type, std::size_t count, const char* what)
{
    if (binary_)
        take(std::min(count, bytes_.size() + 1) * bytesOf(type), what);
    for (std::size_t k = 0; k < count && !binary_; ++k)
        if (word().empty())
            unexpected({}, what);
}

std::size_t Scanner::fitting(std::int64_t count, std::string_view items, std::size_t numbers,
                             std::size_t size) const
{
    if (count < 0)
        fail(fmt::format("the file declares {} {}", count, items), "Correct this count.");
    const std::size_t each = binary_ ? size : 2 * numbers;
    const std::size_t left = bytes_.size() - next_;
    if (each != 0 && static_cast<std::size_t>(count) > (left + !binary_) / each)
        fail(
            fmt::format("the file declares {} {}, but has only {} left", count, items, counted(left, "byte")),
            truncatedRemedy);
    return count;
}

std::size_t Scanner::lineOf(std::size_t offset) const
{
    std::size_t number = 1;
    for (std::size_t k = 0; k < offset; ++k)
        number += bytes_[k] == '\n' || (bytes_[k] == '\r' && bytes_.substr(k + 1, 1) != "\n");
    return number;
}

std::string Scanner::place(std::size_t offset) const
{
    return binary_ ? fmt::format("byte offset {}", offset) : fmt::format("line {}", lineOf(offset));
}

void Scanner::failAt(std::size_t offset, std::string cause, std::string remedy) const
{
    if (binary_)
        throw ParseError(path_, 0, fmt::format("at {}, {}", place(offset), cause), std::move(remedy));
    throw ParseError(path_, lineOf(offset), std::move(cause), std::move(remedy));
}

void Scanner::fail(std::string cause, std::string remedy) const
{
    failAt(mark_, std::move(cause), std::move(remedy));
}

void Scanner::unexpected(std::string_view found, std::string_view what) const
{
    if (found.empty() && std::ranges::all_of(rest(), separatesWords))
        fail(fmt::format("the file ends where {} should be", what), truncatedRemedy);
    if (found.empty())
        fail(fmt::format("the line ends where {} should be", what),
             "Complete the line, or correct the counts before it.");
    const bool comma = found.find(',') != std::string_view::npos;
    fail(fmt::format("found {} where {} should be", quote(found), what),
         comma ? "Write numbers with decimal points, and with spaces between them."
               : "Correct it, or the counts before it.");
}

} // namespace tessera::io::meshfile
