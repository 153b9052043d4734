#include "core/io/json.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <istream>
#include <optional>

namespace tessera::io {
namespace {

using Json = nlohmann::json;

// Reads from memory, and tells how far the parser has come.
class Cursor : public std::streambuf {
public:
    explicit Cursor(std::string_view text)
    {
        char* begin = const_cast<char*>(text.data());
        setg(begin, begin, begin + text.size());
    }

    std::size_t line() const { return 1 + std::count(eback(), std::max(eback(), gptr() - 1), '\n'); }
};

// Takes the numbers as they are parsed, so that no tree is built.
class Reader : public Json::json_sax_t {
public:
    Reader(const std::filesystem::path& path, const Cursor& cursor) : path_(path), cursor_(cursor) {}

    DenseArray take() &&
    {
        for (const auto& length : lengths_)
            array_.shape.push_back(*length);
        return std::move(array_);
    }

    bool number_integer(number_integer_t x) override { return number(static_cast<double>(x)); }
    bool number_unsigned(number_unsigned_t x) override { return number(static_cast<double>(x)); }
    bool number_float(number_float_t x, const string_t&) override { return number(x); }
    bool null() override { return refuse("null"); }
    bool boolean(bool) override { return refuse("true or false"); }
    bool string(string_t& text) override { return refuse("the text " + quote(text)); }
    bool binary(binary_t&) override { return refuse("binary data"); }
    bool start_object(std::size_t) override { return refuse("an object"); }
    bool key(string_t&) override { return refuse("an object"); }
    bool end_object() override { return refuse("an object"); }

    bool start_array(std::size_t) override
    {
        constexpr std::size_t deepest = 32;
        if (!counts_.empty())
            ++counts_.back();
        counts_.push_back(0);
        if (counts_.size() > lengths_.size()) {
            if (!array_.values.empty() || counts_.size() > deepest)
                fail("the lists are nested unevenly or too deeply", "Put every number at the same depth.");
            lengths_.emplace_back();
        }
        return true;
    }

    bool end_array() override
    {
        std::optional<std::size_t>& expected = lengths_[counts_.size() - 1];
        if (expected && *expected != counts_.back())
            fail(fmt::format("ragged lists: this one has {}, and those before it have {}",
                             counted(counts_.back(), "item"), *expected),
                 "Give all lists at one depth the same length.");
        expected = counts_.back();
        counts_.pop_back();
        return true;
    }

    bool parse_error(std::size_t, const std::string& token, const Json::exception&) override
    {
        constexpr std::size_t context = 20;
        fail("this is not valid JSON, near " +
                 quote(token.substr(token.size() - std::min(context, token.size()))),
             "Check the brackets and commas, and that all numbers are finite.");
    }

private:
    [[noreturn]] void fail(std::string cause, std::string remedy) const
    {
        throw ParseError(path_, cursor_.line(), std::move(cause), std::move(remedy));
    }

    bool refuse(const std::string& found) const
    {
        fail("expected a number or a list, found " + found, "Write nested lists of numbers.");
    }

    bool number(double x)
    {
        if (counts_.size() != lengths_.size())
            fail("the lists are nested unevenly", "Put every number at the same depth.");
        if (!counts_.empty())
            ++counts_.back();
        array_.values.push_back(x);
        return true;
    }

    const std::filesystem::path& path_;
    const Cursor& cursor_;
    DenseArray array_;
    std::vector<std::size_t> counts_;                 // items so far in each open list
    std::vector<std::optional<std::size_t>> lengths_; // for each depth
};

} // namespace

DenseArray parseJsonArray(const std::filesystem::path& path, std::string_view text)
{
    Cursor cursor(text);
    std::istream stream(&cursor);
    Reader reader(path, cursor);
    Json::sax_parse(stream, &reader);
    return std::move(reader).take();
}

} // namespace tessera::io
