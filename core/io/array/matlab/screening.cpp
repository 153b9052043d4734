#include "core/io/array/matlab/screening.h"

#include "core/base/limits.h"
#include "core/io/archive/compression.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace tessera::io {
namespace {

constexpr std::size_t matlabHeaderBytes = 128;

// The numbers are those of MathWorks' "MAT-File Format".
enum ElementType { Int8Type = 1, Int32Type = 5, Uint32Type = 6, MatrixType = 14, CompressedType = 15 };
enum ArrayClass { StructClass = 2, SparseClass = 5, LastNumericClass = 15, OpaqueClass = 17 };
constexpr std::uint32_t complexFlag = 0x800;

// A tag and what follows it.
struct MatlabElement {
    std::uint32_t type = 0;
    std::string_view data;
    std::string_view whole; // with the tag and the padding
};

class Framing {
public:
    Framing(const std::filesystem::path& path, bool swapped) : path_(path), swapped_(swapped) {}

    void require(bool holds) const
    {
        if (!holds)
            throw ParseError(path_, 0, "the MATLAB file is truncated or damaged",
                             "Download or save the file again.");
    }

    std::uint32_t word(std::string_view bytes, std::size_t index) const
    {
        std::uint32_t value = 0;
        require(bytes.size() / sizeof value > index);
        std::memcpy(&value, bytes.data() + index * sizeof value, sizeof value);
        return swapped_ ? __builtin_bswap32(value) : value;
    }

    // Removes the first element. One of up to four bytes has its size in the upper half of its type.
    MatlabElement take(std::string_view& bytes) const
    {
        const std::uint32_t type = word(bytes, 0);
        const bool small = type > 0xFFFF;
        const std::size_t start = small ? 4 : 8;
        const std::size_t size = small ? type >> 16 : word(bytes, 1);
        require(size <= bytes.size() - start && (!small || size <= 4));
        const std::size_t end = type == CompressedType ? start + size : (start + size + 7) / 8 * 8;
        const MatlabElement element{type & 0xFFFF, bytes.substr(start, size), bytes.substr(0, end)};
        bytes.remove_prefix(element.whole.size());
        return element;
    }

    MatlabElement take(std::string_view& bytes, ElementType type) const
    {
        const MatlabElement element = take(bytes);
        require(element.type == type);
        return element;
    }

    // A matrix element with these contents.
    std::string framed(std::string contents) const
    {
        contents.resize((contents.size() + 7) / 8 * 8);
        std::uint32_t tag[] = {MatrixType, static_cast<std::uint32_t>(contents.size())};
        for (std::uint32_t& value : tag)
            value = swapped_ ? __builtin_bswap32(value) : value;
        return contents.insert(0, reinterpret_cast<const char*>(tag), sizeof tag);
    }

    // The contents of a matrix element as matio should see them, which is nothing if they are no numbers.
    std::string screened(std::string_view contents, std::string& name, int depth = 0) const
    {
        if (contents.empty())
            return {};
        if (depth > limits::nesting)
            throw LimitError("structures are nested too deeply", "Save the array by itself.", path_.string());
        std::string_view rest = contents;
        const MatlabElement flags = take(rest, Uint32Type);
        require(flags.data.size() == 8);
        const std::uint32_t arrayClass = word(flags.data, 0) & 0xFF;
        const double count = arrayClass == OpaqueClass ? 0 : elementsOf(take(rest, Int32Type).data);
        name = take(rest, Int8Type).data;
        require(depth == 0 || name.empty() || arrayClass == OpaqueClass);
        if (arrayClass == StructClass && count == 1)
            return std::string(contents.substr(0, contents.size() - rest.size())) +
                   screenedFields(rest, depth);
        if (arrayClass < SparseClass || arrayClass > LastNumericClass)
            return {};
        if (arrayClass == SparseClass) { // the rows, and where each column starts
            for (const MatlabElement& indices : {take(rest), take(rest)})
                require(indices.type == Int32Type || indices.type == Uint32Type);
        }
        const double reals = numbersIn(take(rest));
        require(arrayClass == SparseClass || reals == count);
        require((word(flags.data, 0) & complexFlag) == 0 || numbersIn(take(rest)) == reals);
        return std::string(contents);
    }

private:
    double elementsOf(std::string_view lengths) const
    {
        require(lengths.size() % 4 == 0 && lengths.size() >= 8 && lengths.size() <= 4 * limits::axes);
        double count = 1;
        for (std::size_t axis = 0; axis < lengths.size() / 4; ++axis)
            count *= word(lengths, axis);
        return count;
    }

    double numbersIn(const MatlabElement& element) const
    {
        constexpr int sizes[] = {0, 1, 1, 2, 2, 4, 4, 4, 0, 8, 0, 0, 8, 8};
        require(element.type < std::size(sizes) && sizes[element.type] > 0);
        return static_cast<double>(element.data.size()) / sizes[element.type];
    }

    // The length of a field's name, all the names, and then a matrix for each.
    std::string screenedFields(std::string_view rest, int depth) const
    {
        const MatlabElement length = take(rest, Int32Type);
        const MatlabElement names = take(rest, Int8Type);
        const std::size_t nameBytes = word(length.data, 0);
        require(length.whole.size() == 8);
        require(names.data.empty() || (nameBytes > 0 && names.data.size() % nameBytes == 0));
        std::string fields = std::string(length.whole).append(names.whole);
        std::string unnamed;
        for (std::size_t done = 0; done < names.data.size(); done += nameBytes)
            fields += framed(screened(take(rest, MatrixType).data, unnamed, depth + 1));
        return fields;
    }

    const std::filesystem::path& path_;
    bool swapped_;
};

} // namespace

// The header ends with the version and the letters MI, both in the writer's byte order.
MatlabVersion matlabVersionOf(std::string_view bytes)
{
    using namespace std::string_view_literals;
    if (bytes.size() < matlabHeaderBytes || !bytes.starts_with("MATLAB"))
        return MatlabVersion::Four;
    const std::string_view mark = bytes.substr(matlabHeaderBytes - 4, 4);
    if (mark == "\0\1IM"sv || mark == "\1\0MI"sv)
        return MatlabVersion::Five;
    return mark == "\0\2IM"sv || mark == "\2\0MI"sv ? MatlabVersion::Hdf5 : MatlabVersion::Four;
}

// Each matrix has five numbers (its type, rows, columns, whether it is complex, and the length of its name),
// the name, and the values. The tens of the type give the size of a value.
void screenVersion4(const std::filesystem::path& path, std::string_view bytes)
{
    constexpr std::size_t headerBytes = 20;
    constexpr std::uint32_t largestType = 4052;
    constexpr int sizes[] = {8, 4, 4, 2, 2, 1, 0, 0, 0, 0};
    while (!bytes.empty()) {
        const Framing framing(path, Framing(path, false).word(bytes, 0) > largestType);
        const std::uint32_t type = framing.word(bytes, 0);
        const int size = sizes[type / 10 % 10];
        const double values = 1.0 * framing.word(bytes, 1) * framing.word(bytes, 2);
        const double parts = framing.word(bytes, 3) == 0 ? 1 : 2;
        const double length = values * parts * size + framing.word(bytes, 4) + headerBytes;
        framing.require(type <= largestType && size > 0 && length <= static_cast<double>(bytes.size()));
        bytes.remove_prefix(static_cast<std::size_t>(length));
    }
}

std::vector<std::string> screenVersion5(const std::filesystem::path& path, std::string_view bytes,
                                        const std::function<void(std::string_view)>& write,
                                        const Progress& progress)
{
    const Framing framing(path, bytes[matlabHeaderBytes - 1] == 'I');
    std::size_t room = unpackedLimit(bytes.size());
    write(bytes.substr(0, matlabHeaderBytes));
    bytes.remove_prefix(matlabHeaderBytes);
    std::vector<std::string> others;
    while (!bytes.empty()) {
        progress.check();
        MatlabElement element = framing.take(bytes);
        std::string unpacked;
        if (element.type == CompressedType) {
            unpacked = decompress(path, element.data, Compression::Zlib, room, progress);
            room -= unpacked.size();
            std::string_view inside = unpacked;
            element = framing.take(inside);
        }
        framing.require(element.type == MatrixType);
        std::string name;
        std::string contents = framing.screened(element.data, name);
        if (name.empty()) // MATLAB keeps the insides of objects so
            continue;
        if (contents.empty())
            others.push_back(name);
        else
            write(framing.framed(std::move(contents)));
    }
    return others;
}

} // namespace tessera::io
