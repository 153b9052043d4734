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

// Most files have a line for each vertex and each face, with colours and the like at its end. Some break
// their lines anywhere, and then have just the numbers that are needed.
class OffLines {
public:
    OffLines(const Scanner& start, std::size_t vertices, std::size_t numbersOfVertex, std::size_t faces)
        : start_(start), vertices_(vertices), numbersOfVertex_(numbersOfVertex), faces_(faces)
    {
    }

    // Before any number of a vertex but the first.
    void continueVertex(Scanner& in)
    {
        if (!in.binary() && in.atLineEnd() && !flows())
            in.unexpected({}, "a coordinate");
    }

    // Passes over the rest of an item. It has `declared` more numbers if lines mean nothing.
    void endItem(Scanner& in, std::size_t declared = 0)
    {
        if (in.binary() || ((declared != 0 || !in.atLineEnd()) && flows()))
            in.skip(Scalar::F32, declared, "the rest of a vertex");
        else
            in.endRecord();
    }

private:
    // Looks through the file, once, if a line is not as usual.
    bool flows()
    {
        if (!flows_)
            flows_ = hasJustWhatIsNeeded(start_);
        return *flows_;
    }

    bool hasJustWhatIsNeeded(Scanner in) const
    {
        for (std::size_t k = 0; k < vertices_ * numbersOfVertex_; ++k)
            if (in.word().empty())
                return false;
        for (std::size_t k = 0; k < faces_; ++k) {
            std::size_t corners = parseCount(in.word()).value_or(0);
            if (corners == 0)
                return false;
            for (; corners > 0; --corners)
                if (parseCount(in.word()).value_or(vertices_) >= vertices_)
                    return false;
        }
        return in.atEnd();
    }

    Scanner start_;
    std::size_t vertices_;
    std::size_t numbersOfVertex_;
    std::size_t faces_;
    std::optional<bool> flows_;
};

// How many numbers follow a vertex's coordinates.
std::size_t offVertexExtras(const OffHeader& header, int dimension)
{
    return header.normal * dimension + header.colour * 4 + header.texture * 2;
}

void readOffVertex(Scanner& in, Builder& builder, const OffHeader& header, OffLines& lines)
{
    std::array<double, 4> numbers{};
    const int dimension = builder.dimension();
    for (int k = 0; k < dimension + header.homogeneous; ++k) {
        if (k > 0)
            lines.continueVertex(in);
        numbers[k] = in.coordinate(Scalar::F32);
    }
    const double weight = header.homogeneous ? numbers[dimension] : 1;
    Point point{};
    for (int axis = 0; axis < dimension; ++axis) {
        point[axis] = numbers[axis] / weight;
        if (!std::isfinite(point[axis]))
            in.fail(fmt::format("the weight {} makes a coordinate that is not finite", weight),
                    "Correct or remove this vertex.");
    }
    builder.addPoint(point);
    lines.endItem(in, offVertexExtras(header, dimension));
}

// The corners may go on over several lines, and a colour may follow them.
void readOffFace(Scanner& in, Builder& builder, OffLines& lines, std::vector<std::uint32_t>& corners)
{
    const std::size_t count = in.fitting(in.integer(Scalar::I32, "a number of corners"), "corners", 1, 4);
    if (count == 0)
        in.fail("this face has no corners", "Correct it, or the number of vertices.");
    corners.clear();
    while (corners.size() < count)
        corners.push_back(builder.readPointNumber(Scalar::I32, 0));
    builder.addFace(corners);
    if (in.binary())
        in.skip(Scalar::F32, in.fitting(in.integer(Scalar::I32, "a colour"), "parts of a colour", 1, 4),
                "a colour");
    lines.endItem(in);
}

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
    if (in.binary() || !in.atLineEnd())
        in.skip(Scalar::I32, 1, "the number of edges");
    const int dimension = builder.dimension();
    OffLines lines(in, vertices, dimension + header.homogeneous + offVertexExtras(header, dimension), faces);
    lines.endItem(in);

    builder.reservePoints(vertices);
    for (std::size_t k = 0; k < vertices; ++k)
        readOffVertex(in, builder, header, lines);
    std::vector<std::uint32_t> corners;
    for (std::size_t k = 0; k < faces; ++k)
        readOffFace(in, builder, lines, corners);
    builder.noteSurplus();
    return builder.finish();
}

bool looksLikeOffFile(const Head& head)
{
    return isOffHeader(head.firstWord) && (parseCount(head.secondWord) || head.secondWord == "BINARY");
}

} // namespace

extern const Format offFormat{".off", looksLikeOffFile, readOff};

} // namespace tessera::io::meshfile
