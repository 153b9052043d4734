#include "core/io/array/json.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/array/array_text.h"
#include "core/io/data_formats.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <istream>
#include <optional>
#include <set>
#include <utility>

namespace tessera::io {
namespace {

using Json = nlohmann::json;

// Python writes NaN, Infinity and -Infinity bare, which is no JSON. They become strings, in `storage`.
std::string_view withQuotedWords(std::string_view text, std::string& storage)
{
    if (text.find("NaN") == std::string_view::npos && text.find("Infinity") == std::string_view::npos)
        return text;
    bool inString = false;
    while (!text.empty()) {
        std::size_t length = 0;
        for (const std::string_view word : {"NaN", "Infinity", "-Infinity"})
            if (!inString && text.starts_with(word))
                length = word.size();
        if (length > 0) {
            storage.append(1, '"').append(text.substr(0, length)).append(1, '"');
        } else {
            inString ^= text[0] == '"';
            length = inString && text[0] == '\\' && text.size() > 1 ? 2 : 1;
            storage += text.substr(0, length);
        }
        text.remove_prefix(length);
    }
    return storage;
}

// The value of a string that stands for nan or an infinity, as we, Python or R's jsonlite write them.
std::optional<double> parseNonFinite(std::string_view text)
{
    const std::optional<double> x = text == "NA" ? NAN : parseNumber(text);
    return x && !std::isfinite(*x) && text.find_first_of("0123456789") == std::string_view::npos
               ? x
               : std::nullopt;
}

// Reads from memory, and tells how far the parser has come.
class Cursor : public std::streambuf {
public:
    explicit Cursor(std::string_view text)
    {
        char* begin = const_cast<char*>(text.data());
        setg(begin, begin, begin + text.size());
    }

    std::size_t line() const { return 1 + std::count(eback(), std::max(eback(), gptr() - 1), '\n'); }
    double fraction() const { return static_cast<double>(gptr() - eback()) / (egptr() - eback()); }
};

// Follows nested lists as they are parsed, so that no tree is built.
class ListReader : public Json::json_sax_t {
public:
    ListReader(const std::filesystem::path& path, std::string_view text, std::size_t deepest,
               const char* syntaxHelp)
        : path_(path), cursor_(text), deepest_(deepest), syntaxHelp_(syntaxHelp)
    {
    }

    bool binary(binary_t&) override { return refuse("binary data"); }

    bool start_array(std::size_t) override
    {
        if (!counts_.empty())
            ++counts_.back();
        counts_.push_back(0);
        if (counts_.size() > lengths_.size()) {
            if (hasNumbers_ || counts_.size() > deepest_)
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
             syntaxHelp_);
    }

protected:
    void parse()
    {
        std::istream stream(&cursor_);
        Json::sax_parse(stream, static_cast<Json::json_sax_t*>(this));
    }

    std::vector<std::size_t> lengths() const
    {
        std::vector<std::size_t> result(lengths_.size());
        std::transform(lengths_.begin(), lengths_.end(), result.begin(), [](auto length) { return *length; });
        return result;
    }

    const std::filesystem::path& path() const { return path_; }
    double fraction() const { return cursor_.fraction(); }

    [[noreturn]] void fail(std::string cause, std::string remedy) const
    {
        throw ParseError(path_, cursor_.line(), std::move(cause), std::move(remedy));
    }

    bool refuse(const std::string& found) const
    {
        fail("expected a number or a list, found " + found, "Write nested lists of numbers.");
    }

    void countNumber()
    {
        if (counts_.size() != lengths_.size())
            fail("the lists are nested unevenly", "Put every number at the same depth.");
        if (!counts_.empty())
            ++counts_.back();
        hasNumbers_ = true;
    }

private:
    const std::filesystem::path& path_;
    Cursor cursor_;
    std::size_t deepest_;
    const char* syntaxHelp_;
    bool hasNumbers_ = false;
    std::vector<std::size_t> counts_;                 // items so far in each open list
    std::vector<std::optional<std::size_t>> lengths_; // for each depth
};

// Takes finite numbers and nothing else.
class RealReader : public ListReader {
public:
    RealReader(const std::filesystem::path& path, std::string_view text)
        : ListReader(path, text, limits::axes,
                     "Check the brackets and commas, and that all numbers are finite.")
    {
    }

    DenseArray read() &&
    {
        parse();
        return {lengths(), std::move(values_)};
    }

    bool number_integer(number_integer_t x) override { return number(static_cast<double>(x)); }
    bool number_unsigned(number_unsigned_t x) override { return number(static_cast<double>(x)); }
    bool number_float(number_float_t x, const string_t&) override { return number(x); }
    bool null() override { return refuse("null"); }
    bool boolean(bool) override { return refuse("true or false"); }
    bool start_object(std::size_t) override { return refuse("an object"); }
    bool key(string_t&) override { return refuse("an object"); }
    bool end_object() override { return refuse("an object"); }

    bool string(string_t& text) override
    {
        return refuse(parseNonFinite(text) ? quote(text) + ", which is not finite"
                                           : "the text " + quote(text));
    }

private:
    bool number(double x)
    {
        countNumber();
        values_.push_back(x);
        return true;
    }

    std::vector<double> values_;
};

// Takes lists of any type, alone or as the value of an object that may state their shape and dtype.
class TypedReader : public ListReader {
public:
    TypedReader(const std::filesystem::path& path, std::string_view text, const Progress& progress)
        : ListReader(path, text, limits::axes + 1, // a complex number is one more list
                     "Check the brackets and commas. What is not finite is NaN, Infinity or -Infinity."),
          progress_(progress)
    {
    }

    HostArray read() &&
    {
        parse();
        const DType type = stated_.value_or(reals_.empty() ? DType::F64 : found_);
        HostArray array(type, shapeFor(type));
        if (type == DType::Bool)
            copyIntegers<bool>(array);
        else if (type == DType::I32)
            copyIntegers<std::int32_t>(array);
        else if (type == DType::I64)
            copyIntegers<std::int64_t>(array);
        else
            withRealType(partOf(type), [&]<class Real>(Real) {
                std::copy(reals_.begin(), reals_.end(), static_cast<Real*>(array.memory().get()));
            });
        progress_.report(1);
        return array;
    }

    bool boolean(bool x) override { return !inValue() || integer(x, DType::Bool); }
    bool null() override { return !inValue() || refuse("null"); }
    bool number_integer(number_integer_t x) override { return !inValue() || integer(x, DType::I64); }

    bool number_unsigned(number_unsigned_t x) override
    {
        if (!std::in_range<std::int64_t>(x))
            return !inValue() || real(static_cast<double>(x));
        if (member_ != Member::Shape || depth_ != 2)
            return number_integer(static_cast<std::int64_t>(x));
        shape_->push_back(static_cast<std::int64_t>(x));
        return true;
    }

    bool number_float(number_float_t x, const string_t& token) override
    {
        if (stated_ && partOf(*stated_) == Type::F32) { // rounding twice can miss the nearest f32
            std::string digits = token;
            std::replace(digits.begin(), digits.end(), ',', '.'); // a token has the locale's decimal mark
            if (float nearest = 0;
                std::from_chars(digits.data(), digits.data() + digits.size(), nearest).ec == std::errc())
                x = nearest;
        }
        return !inValue() || real(x);
    }

    bool string(string_t& text) override
    {
        if (member_ == Member::Dtype) {
            for (int k = 0; k <= static_cast<int>(DType::C128); ++k)
                if (text == nameOf(static_cast<DType>(k)))
                    stated_ = static_cast<DType>(k);
            if (stated_)
                return true;
        }
        if (!inValue())
            return true;
        const std::optional<double> x = parseNonFinite(text);
        return x ? real(*x) : refuse("the text " + quote(text));
    }

    bool start_array(std::size_t size) override
    {
        ++depth_;
        if (member_ != Member::Shape || depth_ != 2)
            return !inValue() || ListReader::start_array(size);
        shape_.emplace();
        return true;
    }

    bool end_array() override
    {
        --depth_;
        return member_ != Member::Value || ListReader::end_array();
    }

    bool start_object(std::size_t) override { return depth_++ == 0 || !inValue() || refuse("an object"); }

    bool key(string_t& name) override
    {
        if (depth_ > 1)
            return true;
        member_ = name == "value"   ? Member::Value
                  : name == "shape" ? Member::Shape
                  : name == "dtype" ? Member::Dtype
                                    : Member::Other;
        if (member_ != Member::Other && !seen_.insert(member_).second)
            fail("the key " + quote(name) + " appears twice", "Remove one.");
        return true;
    }

    bool end_object() override
    {
        if (--depth_ == 0 && !seen_.contains(Member::Value))
            fail("the object has no key 'value'",
                 "Give nested lists, or an object with shape, dtype and value.");
        return true;
    }

private:
    enum class Member { Value, Shape, Dtype, Other };

    // Whether an item is part of the value. One that shape or dtype has not taken by now is wrong there.
    bool inValue() const
    {
        if (member_ == Member::Shape)
            fail("the shape is not a list of lengths", "Write it as in [2, 3].");
        if (member_ == Member::Dtype)
            fail("the dtype is unknown", "Use bool, i32, i64, f32, f64, c64 or c128.");
        return member_ == Member::Value;
    }

    void add(double x)
    {
        constexpr std::size_t numbersBetweenReports = 1 << 16;
        if (reals_.size() % numbersBetweenReports == 0)
            progress_.report(fraction());
        countNumber();
        reals_.push_back(x);
    }

    bool real(double x)
    {
        add(x);
        found_ = DType::F64;
        return true;
    }

    bool integer(std::int64_t x, DType type)
    {
        add(static_cast<double>(x));
        found_ = std::max(found_, type);
        if (found_ != DType::F64)
            integers_.push_back(x);
        return true;
    }

    Shape shapeFor(DType type) const
    {
        const std::vector<std::size_t> found = lengths();
        Shape nesting(found.begin(), found.end());
        if (isComplex(type) && !reals_.empty()) {
            if (nesting.empty() || nesting.back() != 2)
                throw ParseError(path(), 0, "the complex values are not pairs",
                                 "Write each as [real, imaginary].");
            nesting.pop_back();
        }
        if (!shape_)
            return nesting;
        const auto zero = std::find(shape_->begin(), shape_->end(), 0); // lists show no axis after it
        if (nesting != Shape(shape_->begin(), zero + (zero != shape_->end())))
            throw ParseError(path(), 0,
                             "the value has shape " + describe(nesting) + ", but the file says " +
                                 describe(*shape_),
                             "Correct the shape, or remove it.");
        return *shape_;
    }

    template <class T>
    void copyIntegers(const HostArray& array) const
    {
        const std::span<T> elements = array.elements<T>();
        for (std::size_t k = 0; k < elements.size(); ++k) {
            if (k == integers_.size() || static_cast<T>(integers_[k]) != integers_[k])
                throw ParseError(path(), 0,
                                 fmt::format("element {} is {}, which is not of dtype {}", k, reals_[k],
                                             nameOf(array.dtype())),
                                 "Correct the dtype, or remove it.");
            elements[k] = static_cast<T>(integers_[k]);
        }
    }

    const Progress& progress_;
    Member member_ = Member::Value;
    std::size_t depth_ = 0; // open lists and objects
    std::set<Member> seen_;
    std::optional<Shape> shape_;
    std::optional<DType> stated_;
    DType found_ = DType::Bool;
    std::vector<double> reals_;          // every number
    std::vector<std::int64_t> integers_; // the same, up to the first that is not one
};

} // namespace

bool looksLikeJson(std::string_view text)
{
    text = trim(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    return text.starts_with('[') || text.starts_with('{');
}

DenseArray parseJsonArray(const std::filesystem::path& path, std::string_view text)
{
    std::string storage;
    return RealReader(path, withQuotedWords(text, storage)).read();
}

HostArray parseTypedJson(const std::filesystem::path& path, std::string_view text, const Progress& progress)
{
    std::string storage;
    return TypedReader(path, withQuotedWords(text, storage), progress).read();
}

namespace {

// A table's header, such as [m],[s], may start as JSON does.
bool looksLikeWholeJson(const std::filesystem::path&, std::string_view text)
{
    return looksLikeJson(text) && (trim(text).ends_with(']') || trim(text).ends_with('}'));
}

LoadedNumbers readJsonFile(const Reading& in)
{
    return LoadedArray{parseTypedJson(in.path, in.bytes, in.progress)};
}

LoadedSimplices readJsonSimplices(const Reading& in, int dimension)
{
    return {simplicesOfArray(in.path, parseJsonArray(in.path, in.bytes), dimension), {}};
}

std::vector<std::string> writeJsonFile(const Writing& out, const HostArray& array)
{
    printArrayAsJson(out.output, array, {}, out.progress);
    return {};
}

} // namespace

extern const DataFormat jsonFormat{.extensions = ".json",
                                   .uses = AsAnything,
                                   .text = true,
                                   .recognises = looksLikeWholeJson,
                                   .read = readJsonFile,
                                   .readSimplices = readJsonSimplices,
                                   .writeArray = writeJsonFile};

} // namespace tessera::io
