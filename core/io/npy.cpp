#include "core/io/npy.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

namespace tessera::io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr const char* saveAgain = "Save it again with numpy.save.";

struct Half {
    std::uint16_t bits;

    explicit operator double() const
    {
        const int exponent = bits >> 10 & 31;
        const int fraction = bits & 1023;
        const double size = exponent == 31  ? (fraction ? NAN : INFINITY)
                            : exponent == 0 ? std::ldexp(fraction, -24)
                                            : std::ldexp(fraction + 1024, exponent - 25);
        return bits >> 15 ? -size : size;
    }
};

template <class T>
void decode(const char* bytes, bool swapped, std::vector<double>& values)
{
    for (double& value : values) {
        std::array<char, sizeof(T)> raw;
        std::memcpy(raw.data(), bytes, sizeof(T));
        if (swapped)
            std::reverse(raw.begin(), raw.end());
        value = static_cast<double>(std::bit_cast<T>(raw));
        bytes += sizeof(T);
    }
}

struct Element {
    std::string_view code;
    std::size_t size;
    void (*decode)(const char*, bool, std::vector<double>&);
};

constexpr Element elements[] = {
    {"f8", 8, decode<double>},        {"f4", 4, decode<float>},         {"f2", 2, decode<Half>},
    {"f16", 16, decode<long double>}, {"i8", 8, decode<std::int64_t>},  {"i4", 4, decode<std::int32_t>},
    {"i2", 2, decode<std::int16_t>},  {"i1", 1, decode<std::int8_t>},   {"u8", 8, decode<std::uint64_t>},
    {"u4", 4, decode<std::uint32_t>}, {"u2", 2, decode<std::uint16_t>}, {"u1", 1, decode<std::uint8_t>},
    {"b1", 1, decode<std::uint8_t>}};

// The header is a Python dictionary.
class Header {
public:
    Header(const std::filesystem::path& path, std::string_view text) : path_(path), text_(text) {}

    std::string_view type() const
    {
        const std::string_view rest = after("descr");
        const std::size_t end = rest.find_first_of("'\"", 1);
        if (rest.starts_with('['))
            throw ParseError(path_, 0, "the array holds records, not real numbers", "Save a plain array.");
        if (end == std::string_view::npos || end < 2)
            fail("descr");
        return rest.substr(1, end - 1);
    }

    bool columnMajor() const
    {
        const std::string_view rest = after("fortran_order");
        if (!rest.starts_with("True") && !rest.starts_with("False"))
            fail("fortran_order");
        return rest.starts_with("True");
    }

    std::vector<std::size_t> shape() const
    {
        std::string_view rest = after("shape");
        if (!rest.starts_with('(') || rest.find(')') == std::string_view::npos)
            fail("shape");
        std::vector<std::size_t> lengths;
        for (rest = trim(rest.substr(1, rest.find(')') - 1)); !rest.empty();) {
            const std::size_t comma = std::min(rest.find(','), rest.size());
            std::string_view digits = trim(rest.substr(0, comma));
            digits.remove_suffix(digits.ends_with('L')); // Python 2
            const auto length = parseCount(digits);
            if (!length)
                fail("shape");
            lengths.push_back(*length);
            rest = trim(rest.substr(std::min(comma + 1, rest.size())));
        }
        return lengths;
    }

private:
    [[noreturn]] void fail(std::string_view key) const
    {
        throw ParseError(path_, 0, fmt::format("the .npy header has no valid '{}'", key), saveAgain);
    }

    std::string_view after(std::string_view key) const
    {
        const std::size_t colon = text_.find(':', text_.find(key));
        if (colon == std::string_view::npos)
            fail(key);
        return trim(text_.substr(colon + 1));
    }

    const std::filesystem::path& path_;
    std::string_view text_;
};

std::vector<double> toRowMajor(const DenseArray& columnMajor)
{
    const std::vector<std::size_t>& shape = columnMajor.shape;
    std::vector<std::size_t> strides(shape.size(), 1);
    for (std::size_t axis = 1; axis < shape.size(); ++axis)
        strides[axis] = strides[axis - 1] * shape[axis - 1];
    std::vector<double> values(columnMajor.values.size());
    std::vector<std::size_t> index(shape.size());
    std::size_t source = 0;
    for (double& value : values) {
        value = columnMajor.values[source];
        for (std::size_t axis = shape.size(); axis-- > 0;
             source -= std::exchange(index[axis], 0) * strides[axis]) {
            source += strides[axis];
            if (++index[axis] < shape[axis])
                break;
        }
    }
    return values;
}

} // namespace

bool looksLikeNpy(std::string_view bytes)
{
    return bytes.starts_with(magic);
}

DenseArray parseNpy(const std::filesystem::path& path, std::string_view bytes)
{
    constexpr std::size_t lengthAt = 8;
    if (!looksLikeNpy(bytes) || bytes.size() < lengthAt + 4 || bytes[6] < 1 || bytes[6] > 3)
        throw ParseError(path, 0, "this is not a .npy file of version 1 to 3", saveAgain);
    const std::size_t lengthSize = bytes[6] == 1 ? 2 : 4;
    std::size_t headerSize = 0;
    std::memcpy(&headerSize, bytes.data() + lengthAt, lengthSize);
    bytes.remove_prefix(lengthAt + lengthSize);
    if (headerSize > bytes.size())
        throw ParseError(path, 0, "the file is truncated inside its header", saveAgain);
    const Header header(path, bytes.substr(0, headerSize));
    bytes.remove_prefix(headerSize);

    const std::string_view type = header.type();
    const std::string_view code =
        type.substr(std::string_view("<>|=").find(type[0]) != std::string_view::npos);
    const Element* element = std::find_if(std::begin(elements), std::end(elements),
                                          [&](const Element& e) { return e.code == code; });
    if (element == std::end(elements))
        throw ParseError(path, 0,
                         "the array's type " + quote(type) +
                             (code.starts_with('c') ? " is complex," : " is") + " not a real number",
                         "Convert it with astype(float).");

    DenseArray array{header.shape(), {}};
    long double promised = 1;
    for (const std::size_t length : array.shape)
        promised = length == 0 ? 0 : promised * length;
    if (promised * element->size != bytes.size())
        throw ParseError(path, 0,
                         fmt::format("the file {}: shape ({}) takes {:.0f} bytes, and it has {}",
                                     promised * element->size > bytes.size() ? "is truncated"
                                                                             : "holds more than one array",
                                     fmt::join(array.shape, ", "), promised * element->size, bytes.size()),
                         saveAgain);
    array.values.resize(bytes.size() / element->size);
    element->decode(bytes.data(), type[0] == '>', array.values);
    if (header.columnMajor())
        array.values = toRowMajor(array);
    return array;
}

void NpyWriter::begin(const RowLayout& layout)
{
    constexpr std::size_t preamble = 10;
    constexpr std::size_t alignment = 64;
    std::string header = fmt::format("{{'descr': '<f{}', 'fortran_order': False, 'shape': ({}, {}), }}",
                                     sizeOf(layout.type), layout.rows, layout.columns.size());
    header.append(alignment - 1 - (preamble + header.size()) % alignment, ' ').push_back('\n');
    output_.write(std::string(magic) + '\1' + '\0' + static_cast<char>(header.size()) + '\0' + header);
    rowBytes_ = layout.rowBytes();
}

void NpyWriter::write(const void* values, std::size_t rows)
{
    output_.write({static_cast<const char*>(values), rows * rowBytes_});
}

} // namespace tessera::io
