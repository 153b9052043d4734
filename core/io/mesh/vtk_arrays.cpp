// A binary array is a header and then its bytes. The header is their number, or for compressed data: how many
// blocks there are, their size, the last one's size if that is less, and then each block's packed size.

#include "core/io/mesh/vtk_arrays.h"

#include "core/base/text.h"
#include "core/io/archive/compression.h"

#include <fmt/format.h>
#include <lz4.h>
#include <lzma.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <climits>

namespace tessera::io::meshfile {
namespace {

constexpr const char* exportAgain = "It is truncated or damaged: copy or export it again.";

constexpr std::string_view zlibCompressor = "vtkZLibDataCompressor";
constexpr std::string_view lz4Compressor = "vtkLZ4DataCompressor";
constexpr std::string_view lzmaCompressor = "vtkLZMADataCompressor";

// -1 for a character that is no digit.
constexpr std::array<std::int8_t, 256> base64Digits = [] {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<std::int8_t, 256> values{};
    values.fill(-1);
    for (std::size_t k = 0; k < digits.size(); ++k)
        values[digits[k]] = static_cast<std::int8_t>(k);
    return values;
}();

Scalar vtkScalarNamed(const Scanner& in, std::string_view name)
{
    constexpr std::string_view names[] = {"Int8",   "UInt8", "Int16",  "UInt16",  "Int32",
                                          "UInt32", "Int64", "UInt64", "Float32", "Float64"};
    const std::string_view* found = std::ranges::find(names, name);
    if (found == std::end(names))
        in.fail(fmt::format("an array has the type {}", quote(name)), "Give one such as Float64 or Int32.");
    return static_cast<Scalar>(found - names);
}

// Whether the block unpacks to exactly `size` bytes.
bool unpackBlock(std::string_view compressor, std::string_view packed, char* block, std::size_t size)
{
    const auto* from = reinterpret_cast<const std::uint8_t*>(packed.data());
    auto* to = reinterpret_cast<std::uint8_t*>(block);
    if (compressor == zlibCompressor) {
        uLongf written = size;
        return uncompress(to, &written, from, packed.size()) == Z_OK && written == size;
    }
    if (compressor == lz4Compressor)
        return size <= INT_MAX && packed.size() <= INT_MAX &&
               LZ4_decompress_safe(packed.data(), block, static_cast<int>(packed.size()),
                                   static_cast<int>(size)) == static_cast<int>(size);
    std::uint64_t memory = 128 << 20; // twice what the highest level needs
    std::size_t read = 0;
    std::size_t written = 0;
    return lzma_stream_buffer_decode(&memory, 0, nullptr, from, &read, packed.size(), to, &written, size) ==
               LZMA_OK &&
           written == size;
}

} // namespace

// Raw bytes or base64, taken a part at a time. Some writers pad the header's base64 and start afresh for the
// data, and an appended array runs on into the next, so no decoder of a whole text serves.
class VtkDocument::Bytes {
public:
    Bytes(const Scanner& in, std::string_view stored, bool base64) : in_(in), stored_(stored), base64_(base64)
    {
    }

    std::string take(std::uint64_t count)
    {
        if (count > stored_.size())
            failAtEnd();
        if (!base64_) {
            const std::string_view taken = stored_.substr(0, count);
            stored_.remove_prefix(count);
            return std::string(taken);
        }
        std::string bytes(count, '\0');
        for (char& byte : bytes)
            byte = decodeByte();
        return bytes;
    }

private:
    char decodeByte()
    {
        while (bitCount_ < 8) {
            if (stored_.empty())
                failAtEnd();
            const auto letter = static_cast<unsigned char>(stored_.front());
            stored_.remove_prefix(1);
            if (const std::int8_t digit = base64Digits[letter]; digit >= 0) {
                bits_ = bits_ << 6 | static_cast<std::uint8_t>(digit);
                bitCount_ += 6;
            } else if (letter == '=') {
                bitCount_ = 0;
            } else if (letter > ' ') {
                in_.fail(fmt::format("this array has {} in its base64", quote(std::string(1, letter))),
                         exportAgain);
            }
        }
        bitCount_ -= 8;
        return static_cast<char>(bits_ >> bitCount_);
    }

    [[noreturn]] void failAtEnd() const { in_.fail("the data of this array ends too soon", exportAgain); }

    const Scanner& in_;
    std::string_view stored_;
    bool base64_;
    unsigned bits_ = 0;
    int bitCount_ = 0;
};

VtkDocument::VtkDocument(Scanner& in) : in_(in), limit_(unpackedLimit(in.bytes().size()))
{
    const std::string_view bytes = in.bytes();
    const std::size_t tagEnd = bytes.find('>', bytes.find("<AppendedData"));
    if (tagEnd == std::string_view::npos || bytes[tagEnd - 1] == '/') {
        text_ = bytes;
    } else {
        text_ = std::string(bytes.substr(0, tagEnd + 1)) + "</AppendedData></VTKFile>";
        if (const std::size_t underscore = bytes.find('_', tagEnd); underscore != std::string_view::npos)
            appended_ = bytes.substr(underscore + 1);
    }
    // Nothing is unescaped, so the text of an element is the same stretch of the file.
    const pugi::xml_parse_result parsed = document_.load_buffer_inplace(
        text_.data(), text_.size(), pugi::parse_minimal | pugi::parse_cdata, pugi::encoding_utf8);
    if (parsed.status == pugi::status_out_of_memory)
        throw std::bad_alloc();
    if (!parsed)
        in.failAt(std::min<std::size_t>(parsed.offset, bytes.size()),
                  "the XML is broken: " + lowerCase(parsed.description()), exportAgain);
    mark(root());
    if (std::string_view(root().name()) != "VTKFile")
        in.fail(fmt::format("this XML file holds {}, and not a VTKFile", quote(root().name())),
                "Export the mesh as a .vtu file.");

    const auto choice = [&](const char* name, std::initializer_list<std::string_view> known) {
        const std::string_view value = root().attribute(name).value();
        if (!value.empty() && std::ranges::count(known, value) == 0)
            in.fail(fmt::format("the {} {} is unsupported", name, quote(value)),
                    fmt::format("Save the file with {}.", fmt::join(known, " or ")));
        return value;
    };
    bigEndian_ = choice("byte_order", {"LittleEndian", "BigEndian"}) == "BigEndian";
    headerBytes_ = choice("header_type", {"UInt32", "UInt64"}) == "UInt64" ? 8 : 4;
    compressor_ = choice("compressor", {zlibCompressor, lz4Compressor, lzmaCompressor});
}

void VtkDocument::mark(pugi::xml_node node) const
{
    in_.markAt(std::clamp<std::ptrdiff_t>(node.offset_debug(), 0, std::ssize(in_.bytes())));
}

// The numbers may lie before and after elements that describe the array.
std::vector<double> VtkDocument::textValues(pugi::xml_node array, std::size_t count) const
{
    std::vector<double> values;
    values.reserve(std::min(count, in_.bytes().size() / 2));
    for (const pugi::xml_node part : array.children()) {
        if (part.type() == pugi::node_element)
            continue;
        const auto start = static_cast<std::size_t>(part.offset_debug());
        const Progress unreported{in_.progress().cancelled, {}};
        Scanner text(in_.path(), in_.bytes().substr(0, start + std::string_view(part.value()).size()),
                     unreported);
        text.seek(std::min(start, text.bytes().size()));
        while (!text.atEnd())
            values.push_back(text.real("a number"));
    }
    if (values.size() != count)
        in_.fail(
            fmt::format("this array has {}, and should have {}", counted(values.size(), "number"), count),
            "Correct it, or the counts of its piece.");
    return values;
}

VtkDocument::Bytes VtkDocument::bytesIn(pugi::xml_node array) const
{
    const std::string_view format = array.attribute("format").value();
    if (format == "binary")
        return {in_, array.child_value(), true};
    if (format != "appended")
        in_.fail(fmt::format("this array has the format {}", quote(format)),
                 "Give 'ascii', 'binary' or 'appended'.");
    const std::optional<std::size_t> offset = parseCount(trim(array.attribute("offset").value()));
    if (!offset || *offset > appended_.size())
        in_.fail("the offset of this array is not within the appended data", exportAgain);
    const std::string_view encoding = root().child("AppendedData").attribute("encoding").value();
    return {in_, appended_.substr(*offset), encoding != "raw"};
}

std::uint64_t VtkDocument::headerNumber(Bytes& bytes) const
{
    std::string stored = bytes.take(headerBytes_);
    if (!bigEndian_)
        std::ranges::reverse(stored);
    std::uint64_t number = 0;
    for (const unsigned char byte : stored)
        number = number << 8 | byte;
    return number;
}

void VtkDocument::requireSize(std::uint64_t stored, std::size_t size) const
{
    if (stored != size)
        in_.fail(fmt::format("this array has {}, and should have {}", counted(stored, "byte"), size),
                 "Correct the counts of its piece, or export the mesh again.");
}

std::string VtkDocument::unpack(Bytes& bytes, std::size_t size) const
{
    const std::uint64_t blocks = headerNumber(bytes);
    const std::uint64_t blockSize = headerNumber(bytes);
    const std::uint64_t partial = headerNumber(bytes);
    const std::uint64_t lastSize = partial != 0 ? partial : blockSize;
    if (blocks == 0 || blockSize == 0 || lastSize > blockSize || blocks - 1 > size / blockSize)
        in_.fail("the header of this array does not fit the counts of its piece", exportAgain);
    requireSize((blocks - 1) * blockSize + std::min<std::uint64_t>(lastSize, UINT64_MAX - size), size);
    std::vector<std::uint64_t> packedSizes;
    while (packedSizes.size() < blocks)
        packedSizes.push_back(headerNumber(bytes));
    std::string unpacked;
    for (const std::uint64_t packedSize : packedSizes) {
        in_.progress().check();
        const std::string packed = bytes.take(packedSize);
        const std::size_t start = unpacked.size();
        unpacked.resize(start + std::min<std::size_t>(blockSize, size - start));
        if (!unpackBlock(compressor_, packed, &unpacked[start], unpacked.size() - start))
            in_.fail("the compressed data of this array is damaged", "Copy or export the file again.");
    }
    return unpacked;
}

std::vector<double> VtkDocument::values(pugi::xml_node array, std::size_t count)
{
    mark(array);
    // Arrays may share their appended data, so even those that are not compressed count.
    if (count > (limit_ - taken_) / sizeof(double))
        throw LimitError(fmt::format("the file's arrays unpack to more than the limit of {} bytes", limit_),
                         "Check its counts. If it is compressed and memory holds it, save it without.",
                         in_.path().string());
    taken_ += count * sizeof(double);
    if (std::string_view(array.attribute("format").as_string("ascii")) == "ascii")
        return textValues(array, count);
    if (count == 0)
        return {};

    const Scalar type = vtkScalarNamed(in_, array.attribute("type").value());
    const std::size_t size = count * bytesOf(type);
    Bytes bytes = bytesIn(array);
    if (compressor_.empty())
        requireSize(headerNumber(bytes), size);
    const std::string data = compressor_.empty() ? bytes.take(size) : unpack(bytes, size);
    const Progress unreported{in_.progress().cancelled, {}};
    Scanner numbers(in_.path(), data, unreported);
    numbers.seek(0); // the first bytes may look like a byte-order mark
    numbers.setBinary(bigEndian_);
    std::vector<double> values(count);
    for (double& value : values)
        value = numbers.real(type, "a number");
    return values;
}

} // namespace tessera::io::meshfile
