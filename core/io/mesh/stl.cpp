#include "core/base/text.h"
#include "core/io/mesh/builder.h"
#include "core/io/mesh/formats.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::io::meshfile {
namespace {

constexpr std::size_t stlTitleBytes = 80;
constexpr std::size_t stlHeaderBytes = 84;
constexpr std::size_t stlTriangleBytes = 50;

// A binary file may start with "solid" too, but soon has bytes that no text has.
bool isTextStl(Scanner& in)
{
    const auto control = [](unsigned char c) { return c < '\t'; };
    const std::string_view text = in.bytes().substr(0, in.bytes().find_last_not_of('\0') + 1);
    return !hasStlSize(in.bytes(), in.bytes().size()) && isKeyword(in.peek().substr(0, 5), "solid") &&
           std::ranges::none_of(
               in.bytes().substr(0, std::clamp<std::size_t>(text.size(), stlHeaderBytes, 1024)), control);
}

void readStlFacet(Scanner& in, Builder& builder, std::vector<std::uint32_t>& corners)
{
    std::string_view word = in.word();
    for (int k = 0; k < 4 && !isKeyword(word, "outer"); ++k) // the normal, which may be anything or absent
        word = in.word();
    if (!isKeyword(word, "outer"))
        in.unexpected(word, "'outer loop'");
    in.expect("loop");
    corners.clear();
    for (word = in.word(); isKeyword(word, "vertex"); word = in.word()) {
        corners.push_back(builder.pointCount());
        builder.readPoint();
    }
    if (corners.size() < 3 || !isKeyword(word, "endloop"))
        in.unexpected(word, corners.size() < 3 ? "'vertex'" : "'endloop'");
    in.expect("endfacet");
    builder.add(Cell::Polygon, corners);
}

// A name runs to the end of its line, unless the whole file is on one.
void skipStlName(Scanner& in)
{
    while (!in.atLineEnd()) {
        const bool facet = isKeyword(in.wordOnLine(), "facet");
        const std::size_t start = in.mark();
        if (facet && !in.atLineEnd() && isKeyword(in.peek(), "normal"))
            return in.seek(start);
    }
}

void beginStlSolid(Scanner& in, Builder& builder)
{
    const std::size_t start = in.offset();
    skipStlName(in);
    const std::size_t record = builder.nextRecord();
    if (const std::string name(trim(in.bytes().substr(start, in.offset() - start))); !name.empty())
        builder.columns().set(builder.columns().texts("group"), record, name);
}

void readTextStl(Scanner& in, Builder& builder)
{
    std::vector<std::uint32_t> corners;
    builder.nextRecord();
    for (bool ended = false; !ended || !in.atEnd();) {
        const std::string_view word = in.word();
        ended = isKeyword(word.substr(0, 8), "endsolid") ||
                (isKeyword(word, "end") && isKeyword(in.peek(), "solid"));
        if (isKeyword(word, "facet"))
            readStlFacet(in, builder, corners);
        else if (isKeyword(word, "solid"))
            beginStlSolid(in, builder);
        else if (ended || isKeyword(word.substr(0, 5), "solid") || isKeyword(word, "color"))
            skipStlName(in);
        else
            in.unexpected(word, "'facet' or 'endsolid'");
    }
}

void readBinaryStl(Scanner& in, Builder& builder)
{
    in.seek(0);
    in.setBinary(false);
    in.take(stlTitleBytes, "the header of a binary STL file");
    std::int64_t declared = in.integer(Scalar::U32, "the number of triangles");
    if (declared == 0 && !in.rest().empty() && in.rest().size() % stlTriangleBytes == 0) {
        declared = static_cast<std::int64_t>(in.rest().size() / stlTriangleBytes);
        builder.note(fmt::format("the header declares no triangles; took the {} that follow it", declared));
    }
    const std::size_t count = in.fitting(declared, "triangles", 0, stlTriangleBytes);
    builder.reservePoints(3 * count);
    for (std::size_t k = 0; k < count; ++k) {
        in.skip(Scalar::F32, 3, "a normal");
        for (int corner = 0; corner < 3; ++corner)
            builder.readPoint(Scalar::F32);
        in.skip(Scalar::U16, 1, "an attribute");
        const auto first = static_cast<std::uint32_t>(3 * k);
        builder.add(Cell::Polygon, std::array{first, first + 1, first + 2});
    }
    builder.noteSurplus();
}

LoadedMesh readStl(Scanner& in)
{
    Builder builder(in);
    if (isTextStl(in))
        readTextStl(in, builder);
    else
        readBinaryStl(in, builder);
    return builder.finish();
}

bool looksLikeStlFile(const Head& head)
{
    return hasStlSize(head.bytes, head.fileSize) ||
           (head.firstWord == "solid" && head.bytes.find("facet normal") != std::string_view::npos);
}

} // namespace

bool hasStlSize(std::string_view head, std::uintmax_t size)
{
    if (head.size() < stlHeaderBytes)
        return false;
    std::uintmax_t count = 0;
    for (std::size_t k = stlHeaderBytes; k-- > stlTitleBytes;)
        count = count << 8 | static_cast<unsigned char>(head[k]);
    return size == stlHeaderBytes + count * stlTriangleBytes;
}

extern const Format stlFormat{".stl", looksLikeStlFile, readStl};

} // namespace tessera::io::meshfile
