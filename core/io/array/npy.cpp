#include "core/io/array/npy.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include "core/base/tuning.h"
#include "core/io/data_formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>
#include <utility>

namespace tessera::io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr const char* saveAgain = "Save it again with numpy.save.";
constexpr std::size_t alignment = 64; // of the elements in a file, and of an array in memory
constexpr std::size_t elementsInAPiece = 1 << 20;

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

// Converts `count` elements that lie `stride` bytes apart.
using ElementDecoder = void (*)(const char* bytes, std::size_t stride, bool swapped, void* values,
                                std::size_t count);

// An element is `Parts` numbers: two if it is complex.
template <class Stored, class T, std::size_t Parts = 1>
void decode(const char* bytes, std::size_t stride, bool swapped, void* values, std::size_t count)
{
    using Between = std::conditional_t<std::is_same_v<Stored, Half>, double, Stored>;
    for (std::size_t k = 0; k < count * Parts; ++k) {
        std::array<char, sizeof(Stored)> raw;
        std::memcpy(raw.data(), bytes + k / Parts * stride + k % Parts * sizeof(Stored), sizeof(Stored));
        if (swapped)
            std::reverse(raw.begin(), raw.end());
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): an i1 is a number
        static_cast<T*>(values)[k] = static_cast<T>(static_cast<Between>(std::bit_cast<Stored>(raw)));
    }
}

struct Element {
    std::string_view code;
    std::size_t size;
    DType type;  // that an array holds it in
    bool native; // its bytes are those of that type
    ElementDecoder toType;
    ElementDecoder toDouble; // null if it is complex
};

template <class Stored, class T = Stored>
constexpr Element real(std::string_view code)
{
    return {code,
            sizeof(Stored),
            dtypeOf<T>(),
            std::is_same_v<Stored, T>,
            decode<Stored, T>,
            decode<Stored, double>};
}

template <class Stored, class T = Stored>
constexpr Element complex(std::string_view code)
{
    return {code,
            2 * sizeof(Stored),
            dtypeOf<std::complex<T>>(),
            std::is_same_v<Stored, T>,
            decode<Stored, T, 2>,
            nullptr};
}

// The first for each type is the one that is written.
constexpr Element elements[] = {real<double>("f8"),
                                real<float>("f4"),
                                real<Half, float>("f2"),
                                real<long double, double>("f16"),
                                real<std::int64_t>("i8"),
                                real<std::int32_t>("i4"),
                                real<std::int16_t, std::int32_t>("i2"),
                                real<std::int8_t, std::int32_t>("i1"),
                                real<std::uint64_t, std::int64_t>("u8"),
                                real<std::uint32_t, std::int64_t>("u4"),
                                real<std::uint16_t, std::int32_t>("u2"),
                                real<std::uint8_t, std::int32_t>("u1"),
                                real<std::uint8_t, bool>("b1"),
                                complex<float>("c8"),
                                complex<double>("c16"),
                                complex<long double, double>("c32")};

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

// What a file holds.
struct Contents {
    const Element* element;
    bool swapped;
    std::vector<std::size_t> shape;
    bool columnMajor;
    std::string_view data;

    std::size_t count() const { return data.size() / element->size; }
};

// The file has `unread` more bytes after these.
Contents parseContents(const std::filesystem::path& path, std::string_view bytes, bool onlyReal,
                       std::size_t unread = 0)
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
    if (element == std::end(elements) || (onlyReal && !element->toDouble))
        throw ParseError(path, 0,
                         "the array's type " + quote(type) +
                             (!onlyReal               ? " is not a number"
                              : code.starts_with('c') ? " is complex, not a real number"
                                                      : " is not a real number"),
                         "Convert it with astype(float).");

    std::vector<std::size_t> shape = header.shape();
    long double promised = 1;
    for (const std::size_t length : shape)
        promised = length == 0 ? 0 : promised * length;
    const std::size_t present = bytes.size() + unread;
    if (promised * element->size != present)
        throw ParseError(
            path, 0,
            fmt::format("the file {}: shape ({}) takes {:.0f} bytes, and it has {}",
                        promised * element->size > present ? "is truncated" : "holds more than one array",
                        fmt::join(shape, ", "), promised * element->size, present),
            saveAgain);
    const bool columnMajor = header.columnMajor() && shape.size() > 1;
    return {element, type[0] == '>', std::move(shape), columnMajor, bytes};
}

// Fills `values`, of `valueSize` bytes each, in row-major order.
void decodeAll(const Contents& contents, ElementDecoder decoder, void* values, std::size_t valueSize,
               const Progress& progress)
{
    const std::size_t count = contents.count();
    const std::vector<std::size_t> shape = contents.columnMajor ? contents.shape : std::vector{count};
    std::vector<std::size_t> strides(shape.size(), contents.element->size);
    for (std::size_t axis = 1; axis < shape.size(); ++axis)
        strides[axis] = strides[axis - 1] * shape[axis - 1];

    std::vector<std::size_t> index(shape.size());
    std::size_t source = 0;
    for (std::size_t done = 0; done < count;) {
        if (done % elementsInAPiece == 0)
            progress.report(static_cast<double>(done) / count);
        std::size_t step = std::min(shape.back() - index.back(), elementsInAPiece - done % elementsInAPiece);
        decoder(contents.data.data() + source, strides.back(), contents.swapped,
                static_cast<char*>(values) + done * valueSize, step);
        done += step;
        for (std::size_t axis = shape.size(); axis-- > 0; step = 1) {
            source += step * strides[axis];
            index[axis] += step;
            if (index[axis] < shape[axis])
                break;
            source -= std::exchange(index[axis], 0) * strides[axis];
        }
    }
}

// A u8 past the range of i64 has wrapped round.
void refuseWrapped(const std::filesystem::path& path, std::span<const std::int64_t> values)
{
    const auto wrapped = std::find_if(values.begin(), values.end(), [](std::int64_t x) { return x < 0; });
    if (wrapped != values.end())
        throw ParseError(path, 0,
                         fmt::format("element {} is {}, which is past the range of i64",
                                     wrapped - values.begin(), static_cast<std::uint64_t>(*wrapped)),
                         "Convert it with astype(float).");
}

std::string preambleFor(DType type, const Shape& shape)
{
    constexpr std::size_t headerAt = 10;
    const Element* element = std::find_if(std::begin(elements), std::end(elements),
                                          [&](const Element& e) { return e.type == type; });
    std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                     element->size == 1 ? '|' : '<', element->code, describe(shape));
    header.append(alignment - 1 - (headerAt + header.size()) % alignment, ' ').push_back('\n');
    return std::string(magic) + '\1' + '\0' + static_cast<char>(header.size() % 256) +
           static_cast<char>(header.size() / 256) + header;
}

} // namespace

bool looksLikeNpy(std::string_view bytes)
{
    return bytes.starts_with(magic);
}

DenseArray parseNpy(const std::filesystem::path& path, std::string_view bytes)
{
    const Contents contents = parseContents(path, bytes, true);
    DenseArray array{contents.shape, std::vector<double>(contents.count())};
    decodeAll(contents, contents.element->toDouble, array.values.data(), sizeof(double), {});
    return array;
}

std::optional<LargeNpy> openLargeNpy(const std::filesystem::path& path)
{
    constexpr std::size_t pieceBytes = 1 << 17;
    std::error_code irregular;
    const std::size_t size = std::filesystem::file_size(path, irregular);
    if (irregular || size < 8 * pieceBytes)
        return std::nullopt;
    const auto file = std::make_shared<std::ifstream>();
    file->rdbuf()->pubsetbuf(nullptr, 0);
    file->open(path, std::ios::binary);
    std::string head(pieceBytes, 0);
    constexpr char shortHeaderVersion = 1;
    if (!file->read(head.data(), pieceBytes) || !looksLikeNpy(head) || head[6] != shortHeaderVersion)
        return std::nullopt;
    const Contents contents = parseContents(path, head, true, size - pieceBytes);
    if (contents.columnMajor)
        return std::nullopt;
    const std::size_t start = pieceBytes - contents.data.size();
    const auto read = [=, element = contents.element, swapped = contents.swapped](
                          std::size_t first, std::size_t count, const Progress& progress) {
        const std::size_t each = element->size;
        std::string piece(std::min(pieceBytes, count * each), 0);
        if (piece.size() == pieceBytes)
            requireHostMemory(DType::F64, {static_cast<std::int64_t>(count)});
        std::vector<double> values;
        values.reserve(count);
        preferHugePages(values.data(), count * sizeof(double));
        file->seekg(static_cast<std::streamoff>(start + first * each));
        for (std::size_t done = 0; done < count; done = values.size()) {
            progress.check();
            const std::size_t step = std::min(count - done, pieceBytes / each);
            if (!file->read(piece.data(), static_cast<std::streamsize>(step * each)))
                throw FileError(path, "cannot read to the end", "Check that nothing else is writing it.");
            values.resize(done + step);
            if (element->code == "f8" && !swapped)
                std::memcpy(&values[done], piece.data(), step * each);
            else
                element->toDouble(piece.data(), each, swapped, &values[done], step);
        }
        return values;
    };
    return LargeNpy{contents.shape, (size - start) / contents.element->size, read};
}

HostArray parseTypedNpy(const std::filesystem::path& path, std::string_view bytes,
                        const std::shared_ptr<void>& owner, const Progress& progress)
{
    const Contents contents = parseContents(path, bytes, false);
    const Element& element = *contents.element;
    const Shape shape(contents.shape.begin(), contents.shape.end());
    if (std::any_of(shape.begin(), shape.end(), [](std::int64_t length) { return length < 0; }))
        throw ParseError(path, 0, "the .npy header has no valid 'shape'", saveAgain);

    char* data = const_cast<char*>(contents.data.data());
    const bool inPlace = owner && element.native && !contents.swapped && !contents.columnMajor &&
                         reinterpret_cast<std::uintptr_t>(data) % alignment == 0;
    HostArray array =
        inPlace ? HostArray(element.type, shape, {owner, data}) : HostArray(element.type, shape);
    if (!inPlace)
        decodeAll(contents, element.toType, array.memory().get(), sizeOf(element.type), progress);
    if (element.code == "u8")
        refuseWrapped(path, array.elements<const std::int64_t>());
    progress.report(1);
    return array;
}

void writeNpy(Output& output, const HostArray& array, const Progress& progress)
{
    output.write(preambleFor(array.dtype(), array.shape()));
    const std::string_view data(static_cast<const char*>(array.memory().get()), array.bytes());
    const std::size_t step = elementsInAPiece * sizeOf(array.dtype());
    for (std::size_t done = 0; done < data.size(); done += step) {
        progress.report(static_cast<double>(done) / data.size());
        output.write(data.substr(done, step));
    }
    progress.report(1);
}

void NpyWriter::begin(const RowLayout& layout)
{
    Shape shape = layout.components;
    shape.insert(shape.begin(), static_cast<std::int64_t>(layout.rows / layout.rowsForALabel()));
    shape.push_back(std::ssize(layout.columns));
    output_.write(preambleFor(dtypeOf(layout.type), shape));
    rowBytes_ = layout.rowBytes();
}

void NpyWriter::write(const void* values, std::size_t rows)
{
    output_.write({static_cast<const char*>(values), rows * rowBytes_});
}

namespace {

LoadedNumbers readNpyFile(const Reading& in)
{
    return LoadedArray{parseTypedNpy(in.path, in.bytes, in.file.owner, in.progress)};
}

LoadedSimplices readNpySimplices(const Reading& in, int dimension)
{
    return {simplicesOfArray(in.path, parseNpy(in.path, in.bytes), dimension), {}};
}

std::vector<std::string> writeNpyFile(const Writing& out, const HostArray& array)
{
    writeNpy(out.output, array, out.progress);
    return {};
}

void writeNpyMatrix(Output& output, const sparse::Matrix& matrix, const Progress& progress)
{
    writeNpy(output, matrix.toDense(), progress);
}

std::unique_ptr<RowSink> writeNpyRows(Output& output, int)
{
    return std::make_unique<NpyWriter>(output);
}

} // namespace

extern const DataFormat npyFormat{
    .extensions = ".npy",
    .uses = AsAnything,
    .recognises = [](const std::filesystem::path&, std::string_view bytes) { return looksLikeNpy(bytes); },
    .read = readNpyFile,
    .readSimplices = readNpySimplices,
    .writeArray = writeNpyFile,
    .writeMatrix = writeNpyMatrix,
    .writeRows = writeNpyRows};

} // namespace tessera::io
