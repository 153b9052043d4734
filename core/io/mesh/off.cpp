#include "core/io/mesh/builder.h"
#include "core/io/mesh/formats.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <cmath>

namespace tessera::io::meshfile {
namespace {

// The first word is [ST][C][N][4][n]OFF.
struct OffHeader {
    bool texture = false;
    bool colour = false;
    bool normal = false;
    bool homogeneous = false;
    bool statesDimension = false;
    std::size_t length = 0;
};

std::optional<OffHeader> offHeaderIn(std::string_view word)
{
    std::string_view rest = word;
    const auto has = [&](std::string_view prefix) {
        const bool found = rest.starts_with(prefix);
        rest.remove_prefix(found ? prefix.size() : 0);
        return found;
    };
    OffHeader header{has("ST"), has("C"), has("N")};
    header.colour |= has("C"); // some programs write NCOFF
    header.homogeneous = has("4");
    header.statesDimension = has("n");
    if ((!has("OFF") && !has("off")) || (!rest.empty() && !parseCount(rest)))
        return std::nullopt;
    header.length = word.size() - rest.size();
    return header;
}

void readOffVertex(Scanner& in, Builder& builder, const OffHeader& header)
{
    in.beginRecord("a vertex");
    Point point{};
    for (int axis = 0; axis < builder.dimension(); ++axis)
        point[axis] = in.coordinate(Scalar::F32);
    const double weight = header.homogeneous ? in.coordinate(Scalar::F32) : 1;
    for (double& x : point) {
        x /= weight;
        if (!std::isfinite(x))
            in.fail(fmt::format("the weight {} makes a coordinate that is not finite", weight),
                    "Correct or remove this vertex.");
    }
    builder.addPoint(point);
    if (in.binary())
        in.skip(Scalar::F32, header.normal * builder.dimension() + header.colour * 4 + header.texture * 2,
                "the rest of a vertex");
    in.endRecord();
}

// A colour may follow the corners.
void readOffFace(Scanner& in, Builder& builder, std::vector<std::uint32_t>& corners)
{
    in.beginRecord("a face");
    const std::size_t count = in.fitting(in.integer(Scalar::I32, "a number of corners"), "corners", 1, 4);
    if (count == 0)
        in.fail("this face has no corners", "Correct it, or the number of vertices.");
    corners.clear();
    while (corners.size() < count) {
        if (count > 4) // a long face may go on over several lines
            in.beginRecord("a vertex index");
        corners.push_back(builder.readPointNumber(Scalar::I32, 0));
    }
    builder.addFace(corners);
    if (in.binary())
        in.skip(Scalar::F32, in.fitting(in.integer(Scalar::I32, "a colour"), "parts of a colour", 1, 4),
                "a colour");
    in.endRecord();
}

} // namespace

bool isOffHeader(std::string_view word)
{
    return offHeaderIn(word).has_value();
}

LoadedMesh readOff(Scanner& in)
{
    in.setSyntax({.comments = true});
    Builder builder(in);
    const std::string_view first = in.word();
    if (!isOffHeader(first) && !parseCount(first)) // the header is optional
        in.unexpected(first, "'OFF'");
    const OffHeader header = offHeaderIn(first).value_or(OffHeader{});
    in.seek(in.mark() + header.length);
    if (isKeyword(in.peek(), "BINARY")) {
        in.word();
        in.line();
        in.setBinary(true);
    }
    if (header.statesDimension)
        builder.setDimension(in.integer(Scalar::I32, "the dimension"));
    const std::size_t vertices =
        in.fitting(in.integer(Scalar::I32, "the number of vertices"), "vertices", 2, 8);
    const std::size_t faces = in.fitting(in.integer(Scalar::I32, "the number of faces"), "faces", 2, 12);
    if (in.binary())
        in.skip(Scalar::I32, 1, "the number of edges");
    in.endRecord();

    builder.reservePoints(vertices);
    for (std::size_t k = 0; k < vertices; ++k)
        readOffVertex(in, builder, header);
    std::vector<std::uint32_t> corners;
    for (std::size_t k = 0; k < faces; ++k)
        readOffFace(in, builder, corners);
    builder.noteSurplus();
    return builder.finish();
}

} // namespace tessera::io::meshfile
