#include "core/io/mesh/vtk_data.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace tessera::io::meshfile {
namespace {

Scalar vtkTypeNamed(const Scanner& in, std::string_view word)
{
    constexpr std::pair<std::string_view, Scalar> names[] = {
        {"float", Scalar::F32},          {"double", Scalar::F64},        {"char", Scalar::I8},
        {"signed_char", Scalar::I8},     {"unsigned_char", Scalar::U8},  {"short", Scalar::I16},
        {"unsigned_short", Scalar::U16}, {"int", Scalar::I32},           {"unsigned_int", Scalar::U32},
        {"long", Scalar::I64},           {"unsigned_long", Scalar::U64}, {"vtkIdType", Scalar::I32},
        {"vtktypeint8", Scalar::I8},     {"vtktypeuint8", Scalar::U8},   {"vtktypeint16", Scalar::I16},
        {"vtktypeuint16", Scalar::U16},  {"vtktypeint32", Scalar::I32},  {"vtktypeuint32", Scalar::U32},
        {"vtktypeint64", Scalar::I64},   {"vtktypeuint64", Scalar::U64}};
    for (const auto& [name, type] : names)
        if (isKeyword(word, name))
            return type;
    in.unexpected(word, "a type such as 'double' or 'int'");
}

// VTK writes a blank in a name as %20.
std::string unescaped(std::string_view text)
{
    std::string plain;
    for (std::size_t k = 0; k < text.size(); ++k) {
        unsigned char code = 0;
        const bool escape = text[k] == '%' && k + 2 < text.size() &&
                            std::from_chars(&text[k + 1], &text[k + 1] + 2, code, 16).ptr == &text[k + 1] + 2;
        plain += escape ? static_cast<char>(code) : text[k];
        k += escape ? 2 : 0;
    }
    return plain;
}

// In a binary file, the top two bits of a string's length say how many bytes that length has.
std::string readVtkString(Scanner& in)
{
    if (!in.binary())
        return unescaped(trim(in.line()));
    const std::int64_t first = in.integer(Scalar::U8, "a string");
    std::size_t length = first & 0x3F;
    for (int k = 1; k < 8 >> (first >> 6); ++k)
        length = length << 8 | in.integer(Scalar::U8, "a string");
    return std::string(in.take(length, "a string"));
}

struct VtkArray {
    std::string name;
    std::size_t tuples;
    std::size_t components;

    std::size_t countIn(const Scanner& in) const
    {
        if (tuples != 0 && components > 8 * in.rest().size() / tuples)
            in.fail(fmt::format("the file is too short for {} tuples of {}", tuples, components),
                    "It is truncated, or these counts are wrong: copy or export it again.");
        return components * tuples;
    }
};

// `type` is the word for it, and the scanner is at the end of the line before the values.
void readVtkValues(Scanner& in, const VtkArray& array, std::string_view type, CellColumns* columns)
{
    const std::size_t count = array.countIn(in);
    if (isKeyword(type, "string") || isKeyword(type, "utf8_string")) {
        in.line();
        for (std::size_t k = 0; k < count; ++k)
            if (const std::string text = readVtkString(in); columns && array.components == 1)
                columns->set(columns->texts(array.name), k, text);
    } else if (isKeyword(type, "bit")) {
        in.line();
        in.skip(Scalar::U8, in.binary() ? (count + 7) / 8 : count, "field data");
    } else if (const Scalar scalar = vtkTypeNamed(in, type); !columns || array.name == "vtkGhostType") {
        beginVtkData(in);
        in.skip(scalar, count, "field data");
    } else {
        beginVtkData(in);
        std::vector<double> values(
            in.fitting(static_cast<std::int64_t>(count), "values", 1, bytesOf(scalar)));
        for (double& value : values)
            value = in.real(scalar, "a value");
        columns->setArray(array.name, 0, values, array.components);
    }
    skipVtkMetadata(in, array.components);
}

void readVtkAttribute(Scanner& in, std::string_view kind, std::size_t tuples, CellColumns* columns)
{
    const auto is = [&](std::string_view keyword) { return isKeyword(kind, keyword); };
    const auto count = [&] { return in.fitting(in.integer("a count"), "items", 0, 0); };
    const std::string name = unescaped(in.word());
    const std::string_view colour = in.binary() ? "unsigned_char" : "float";
    if (is("LOOKUP_TABLE"))
        return readVtkValues(in, {name, count(), 4}, colour, nullptr);
    if (is("COLOR_SCALARS"))
        return readVtkValues(in, {name, tuples, count()}, colour, nullptr);

    constexpr std::pair<std::string_view, std::size_t> kinds[] = {
        {"SCALARS", 1},      {"VECTORS", 3},    {"NORMALS", 3},
        {"TENSORS", 9},      {"TENSORS6", 6},   {"GLOBAL_IDS", 1},
        {"PEDIGREE_IDS", 1}, {"EDGE_FLAGS", 1}, {"TEXTURE_COORDINATES", 0}};
    const auto* found = std::ranges::find_if(kinds, [&](const auto& entry) { return is(entry.first); });
    if (found == std::end(kinds))
        in.unexpected(kind, "a keyword such as SCALARS or FIELD");
    std::size_t components = found->second != 0 ? found->second : count();
    const std::string_view type = in.word();
    if (is("SCALARS") && !in.atLineEnd())
        components = count();
    if (is("SCALARS") && isKeyword(in.peek(), "LOOKUP_TABLE")) {
        in.word();
        in.word();
    }
    readVtkValues(in, {name, tuples, components}, type, columns);
}

} // namespace

void beginVtkData(Scanner& in)
{
    if (in.binary())
        in.line();
}

Scalar readVtkType(Scanner& in)
{
    const Scalar type = vtkTypeNamed(in, in.word());
    beginVtkData(in);
    return type;
}

// It ends at a blank line, but the name of a component may be blank too.
void skipVtkMetadata(Scanner& in, std::size_t components)
{
    if (!isKeyword(in.peek(), "METADATA"))
        return;
    in.word();
    in.line();
    for (std::string_view line = trim(in.line()); !line.empty(); line = trim(in.line()))
        for (std::size_t k = 0; isKeyword(line, "COMPONENT_NAMES") && k < components && !in.rest().empty();
             ++k)
            in.line();
}

void readVtkField(Scanner& in, CellColumns* columns)
{
    in.word(); // its name
    for (std::size_t arrays = in.fitting(in.integer("a number of arrays"), "arrays", 1, 1); arrays > 0;
         --arrays) {
        const std::string name = unescaped(in.word());
        if (isKeyword(name, "NULL_ARRAY"))
            continue;
        const std::size_t components = in.fitting(in.integer("a number of components"), "components", 0, 0);
        const std::size_t tuples = in.fitting(in.integer("a number of tuples"), "tuples", 0, 0);
        readVtkValues(in, {name, tuples, components}, in.word(), columns);
    }
}

void readVtkAttributes(Scanner in, const std::string& section, CellColumns& columns)
{
    if (in.rest().find(section) == std::string_view::npos &&
        in.rest().find(lowerCase(section)) == std::string_view::npos)
        return;
    try {
        CellColumns* kept = nullptr;
        for (std::size_t tuples = 0; !in.atEnd();) {
            const std::string_view word = in.word();
            if (isKeyword(word, "POINT_DATA") || isKeyword(word, "CELL_DATA")) {
                if (kept && !isKeyword(word, section))
                    return;
                tuples = in.fitting(in.integer("a number of tuples"), "tuples", 0, 0);
                kept = isKeyword(word, section) ? &columns : nullptr;
            } else if (isKeyword(word, "FIELD")) {
                readVtkField(in, kept);
            } else {
                readVtkAttribute(in, word, tuples, kept);
            }
        }
    } catch (const ParseError& error) {
        columns.leaveOut("the data from " + in.place(in.mark()) + " on", error);
    }
}

} // namespace tessera::io::meshfile
