#include "core/io/mesh/builder.h"
#include "core/io/mesh/formats.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::io::meshfile {
namespace {

// Statements that say nothing of the points or the faces.
constexpr std::string_view otherObjStatements[] = {
    "vt",       "vn",   "vp",         "vc",        "s",      "mg",  "usemap", "maplib", "bevel", "c_interp",
    "d_interp", "lod",  "shadow_obj", "trace_obj", "cstype", "deg", "bmat",   "step",   "curv2", "parm",
    "trim",     "hole", "scrv",       "sp",        "end",    "con", "ctech",  "stech"};

// A weight or a colour may follow the coordinates. The first vertex decides if there are two or three.
void readObjVertex(Scanner& in, Builder& builder)
{
    Point point{in.coordinate(), in.coordinate(), 0};
    if (builder.pointCount() == 0 && in.atLineEnd())
        builder.setDimension(2);
    if (builder.dimension() == 3)
        point[2] = in.coordinate();
    else if (!in.atLineEnd())
        in.fail("this vertex has more coordinates than the first, which has 2", "Give every vertex three.");
    builder.addPoint(point);
}

// A corner is v, v/vt, v//vn or v/vt/vn. A negative v counts back from the last vertex so far.
void readObjCorners(Scanner& in, Builder& builder, std::size_t least, std::vector<std::uint32_t>& corners)
{
    corners.clear();
    while (corners.size() < least || !in.atLineEnd()) {
        const std::string_view word = in.wordOnLine();
        const std::size_t slash = word.starts_with('/') ? word.size() : word.find('/');
        const std::int64_t number = in.integerIn(word.substr(0, slash), "a vertex index");
        const auto points = static_cast<std::int64_t>(builder.pointCount());
        if (number < -points)
            in.fail(fmt::format("the vertex index {} is out of range: the file has {} so far", number,
                                counted(points, "vertex", "vertices")),
                    "Correct this cell.");
        corners.push_back(builder.pointNumbered(number < 0 ? points + number + 1 : number, 1));
    }
}

LoadedMesh readObj(Scanner& in)
{
    in.setSyntax({.comments = true, .continuations = true});
    Builder builder(in);
    std::vector<std::uint32_t> corners;
    std::size_t unknown = 0;
    std::string firstUnknown;
    std::map<std::string, std::string> names; // that hold for the faces from here on
    builder.nextRecord();
    while (!in.atEnd()) {
        in.beginRecord("a statement");
        const std::string_view statement = in.word();
        const auto is = [&](std::string_view keyword) { return isKeyword(statement, keyword); };
        if (is("v")) {
            readObjVertex(in, builder);
        } else if (is("f") || is("fo")) {
            readObjCorners(in, builder, 3, corners);
            builder.add(Cell::Polygon, corners);
        } else if (is("l")) {
            readObjCorners(in, builder, 2, corners);
            builder.add(Cell::Line, corners);
        } else if (is("p")) {
            builder.add(Cell::Vertex, {});
        } else if (is("surf") || is("curv")) {
            builder.addUnsupported(is("surf") ? 2 : 1,
                                   is("surf") ? "free-form surface (surf)" : "free-form curve (curv)");
        } else if (is("g") || is("o") || is("usemtl")) {
            // A backslash ends a Windows folder here, and joins nothing.
            names[is("g") ? "group" : is("o") ? "object" : "material"] = trim(in.restOfLine());
            const std::size_t record = builder.nextRecord();
            for (const auto& [column, name] : names)
                builder.columns().set(builder.columns().texts(column), record, name);
        } else if (is("mtllib")) {
            in.restOfLine();
        } else if (std::ranges::none_of(otherObjStatements, is) && unknown++ == 0) {
            firstUnknown = fmt::format("{} on {}", quote(statement), in.place(in.mark()));
        }
        in.endRecord();
    }
    if (unknown != 0)
        builder.note(fmt::format("left out {} that OBJ does not have; the first is {}",
                                 counted(unknown, "statement"), firstUnknown));
    return builder.finish();
}

bool looksLikeObjFile(const Head& head)
{
    const Progress none;
    Scanner in({}, head.bytes, none);
    in.setSyntax({.comments = true});
    std::string_view word = in.word();
    for (; word == "mtllib" || word == "usemtl" || word == "o" || word == "g" || word == "s";
         word = in.word())
        in.line();
    // A table could start with the label v too, so the first vertex must have just three numbers.
    return word == "v" && parseNumber(in.wordOnLine()) && parseNumber(in.wordOnLine()) &&
           parseNumber(in.wordOnLine()) && in.atLineEnd();
}

} // namespace

extern const Format objFormat{".obj", looksLikeObjFile, readObj};

} // namespace tessera::io::meshfile
