#include "core/io/mesh/builder.h"
#include "core/io/mesh/formats.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tessera::io::meshfile {
namespace {

enum class PlyRole { X, Y, Z, Corners, Other };

struct PlyProperty {
    Scalar type;
    std::optional<Scalar> lengthType; // of a list
    PlyRole role;
    std::string name{};
};

struct PlyElement {
    std::string name;
    std::int64_t count;
    std::size_t offset; // of its line in the header
    std::vector<PlyProperty> properties{};

    bool has(PlyRole role) const { return std::ranges::count(properties, role, &PlyProperty::role) != 0; }
};

Scalar plyTypeNamed(const Scanner& in, std::string_view word)
{
    constexpr std::string_view names[][2] = {{"char", "int8"},     {"uchar", "uint8"},  {"short", "int16"},
                                             {"ushort", "uint16"}, {"int", "int32"},    {"uint", "uint32"},
                                             {"long", "int64"},    {"ulong", "uint64"}, {"float", "float32"},
                                             {"double", "float64"}};
    for (std::size_t k = 0; k < std::size(names); ++k)
        if (isKeyword(word, names[k][0]) || isKeyword(word, names[k][1]))
            return static_cast<Scalar>(k);
    in.unexpected(word, "a type such as 'float' or 'int'");
}

PlyProperty readPlyProperty(Scanner& in, const std::string& element)
{
    std::optional<Scalar> lengthType;
    std::string_view word = in.word();
    if (isKeyword(word, "list")) {
        lengthType = plyTypeNamed(in, in.word());
        word = in.word();
    }
    const Scalar type = plyTypeNamed(in, word);
    const std::string_view spelt = in.word();
    const std::string name = lowerCase(spelt);
    if (element == "vertex" && !lengthType && (name == "x" || name == "y" || name == "z"))
        return {type, lengthType, static_cast<PlyRole>(name[0] - 'x')};
    const bool corners = lengthType ? name == "vertex_indices" || name == "vertex_index"
                                    : element == "edge" && (name == "vertex1" || name == "vertex2");
    return {type, lengthType, corners ? PlyRole::Corners : PlyRole::Other, std::string(spelt)};
}

std::vector<PlyElement> readPlyHeader(Scanner& in)
{
    in.expect("ply");
    std::vector<PlyElement> elements;
    std::string format;
    for (bool ended = false; !ended;) {
        in.beginRecord("'end_header'");
        const std::string word = lowerCase(in.word());
        if (word == "format") {
            format = lowerCase(in.word());
            if (format != "ascii" && format != "binary_little_endian" && format != "binary_big_endian")
                in.unexpected(format, "'ascii', 'binary_little_endian' or 'binary_big_endian'");
        } else if (word == "element") {
            elements.push_back({lowerCase(in.word()), in.integer("a count"), in.mark()});
        } else if (word == "property" && !elements.empty()) {
            elements.back().properties.push_back(readPlyProperty(in, elements.back().name));
        } else if (word == "property" || parseNumber(word)) { // other words start comments of some kind
            in.unexpected(word, word == "property" ? "'element'" : "'end_header'");
        }
        ended = word == "end_header";
        in.endRecord();
    }
    if (format.empty())
        in.fail("the header has no 'format' line", "Add one, such as 'format ascii 1.0'.");
    in.line();
    if (format != "ascii")
        in.setBinary(format == "binary_big_endian");
    return elements;
}

void addPlyCell(const Scanner& in, Builder& builder, const std::string& element, Corners corners)
{
    if (element == "tristrips" && corners.size() > 2)
        builder.add(Cell::Strip, corners);
    else if (element == "face" || element == "edge")
        builder.addFace(corners);
    else if (element == "tetra" && corners.size() == 4)
        builder.add(Cell::Tetrahedron, corners);
    else if (element == "tetra")
        in.fail(fmt::format("this tetrahedron has {}", counted(corners.size(), "corner")), "Give it 4.");
}

// Some programs give faces a colour, or its alpha, that the header does not declare. Any other number of
// spare values suggests a wrong count of corners.
bool skipSpareColour(Scanner& in, const PlyElement& element)
{
    std::size_t spare = 0;
    for (std::string_view word = in.wordOnLine(); !word.empty(); word = in.wordOnLine(), ++spare)
        if (!parseNumber(word))
            return false;
    const PlyProperty& last = element.properties.back();
    const bool afterColour = last.role == PlyRole::Other && !last.lengthType;
    return element.name == "face" && (spare == 3 || spare == 4 || afterColour);
}

// A normal that is no number, such as -1.#IND, does not cost the mesh.
double readPlyValue(Scanner& in, Scalar type)
{
    if (in.binary())
        return in.real(type, "a property");
    in.skip(type, 1, "a property");
    return parseNumber(in.bytes().substr(in.mark(), in.offset() - in.mark())).value_or(NAN);
}

void readPlyElement(Scanner& in, Builder& builder, const PlyElement& element)
{
    const std::string& name = element.name;
    const bool vertices = name == "vertex";
    const bool strips = name == "tristrips";
    const bool cells =
        strips || name == "face" || name == "tetra" || (name == "edge" && element.has(PlyRole::Corners));
    std::size_t leastBytes = 0;
    for (const PlyProperty& property : element.properties)
        leastBytes += bytesOf(property.lengthType.value_or(property.type));

    in.markAt(in.binary() ? in.offset() : element.offset);
    const std::size_t count =
        in.fitting(element.count, quote(name) + " elements", element.properties.size(), leastBytes);
    if (count != 0 && (vertices ? !element.has(PlyRole::X) || !element.has(PlyRole::Y)
                                : cells && !element.has(PlyRole::Corners)))
        in.failAt(element.offset,
                  fmt::format("the element {} lacks {}", quote(name),
                              vertices ? "the property x or y" : "the list vertex_indices"),
                  "Correct the names in the header.");
    if (vertices) {
        builder.setDimension(element.has(PlyRole::Z) ? 3 : 2);
        builder.reservePoints(count);
    }

    CellColumns* pointColumns = vertices ? builder.pointColumns() : nullptr;
    std::vector<std::uint32_t> corners;
    for (std::size_t k = 0; k < count && leastBytes != 0; ++k) {
        in.beginRecord(vertices ? "a vertex" : cells ? "a face" : "an element");
        Point point{};
        corners.clear();
        const std::size_t record = cells ? builder.nextRecord() : 0;
        for (const auto& [type, lengthType, role, column] : element.properties) {
            const std::size_t length = lengthType
                                           ? in.fitting(in.integer(*lengthType, "the length of a list"),
                                                        "items in a list", 1, bytesOf(type))
                                           : 1;
            if (role <= PlyRole::Z)
                point[static_cast<int>(role)] = in.coordinate(type);
            else if (role == PlyRole::Other && cells && !lengthType)
                builder.columns().set(builder.columns().numbers(column), record, in.real(type, "a property"));
            else if (role == PlyRole::Other && pointColumns && !lengthType)
                pointColumns->set(pointColumns->numbers(column), builder.pointCount(),
                                  readPlyValue(in, type));
            else if (role == PlyRole::Other || !cells)
                in.skip(type, length, "a property");
            else
                for (std::size_t item = 0; item < length; ++item) {
                    const std::int64_t number = in.integer(type, "a vertex index");
                    if (strips && number == -1)
                        addPlyCell(in, builder, name, std::exchange(corners, {}));
                    else
                        corners.push_back(builder.pointNumbered(number, 0));
                }
        }
        if (!in.binary() && !in.atLineEnd() && !skipSpareColour(in, element))
            in.fail(fmt::format("this {} has more numbers than the header declares", quote(name)),
                    "Correct the line, or the counts and properties in the header.");
        in.endRecord();
        if (vertices)
            builder.addPoint(point);
        else if (cells)
            addPlyCell(in, builder, name, corners);
    }
}

LoadedMesh readPly(Scanner& in)
{
    Builder builder(in);
    for (const PlyElement& element : readPlyHeader(in))
        readPlyElement(in, builder, element);
    builder.noteSurplus();
    return builder.finish();
}

bool looksLikePlyFile(const Head& head)
{
    return head.firstWord == "ply" && (head.secondWord == "format" || head.secondWord == "comment");
}

} // namespace

extern const Format plyFormat{".ply", looksLikePlyFile, readPly};

} // namespace tessera::io::meshfile
