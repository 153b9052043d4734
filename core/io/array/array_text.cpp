#include "core/io/array/array_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

namespace tessera::io {
namespace {

// As Python does, but with an exponent from where plain digits would claim more than the precision holds.
template <class Real>
void appendReal(std::string& text, Real x)
{
    constexpr auto smallest = static_cast<Real>(1e-4);
    constexpr auto largest = static_cast<Real>(sizeof(Real) == sizeof(float) ? 1e7 : 1e16);
    const Real size = std::fabs(x);
    const bool plain = size == 0 || (size >= smallest && size < largest);
    char digits[32];
    text.append(digits, std::to_chars(digits, std::end(digits), std::isnan(x) ? size : x,
                                      plain ? std::chars_format::fixed : std::chars_format::scientific)
                                .ptr -
                            digits);
    if (plain && static_cast<Real>(static_cast<std::int64_t>(x)) == x)
        text += ".0";
}

template <class Real>
void appendComplex(std::string& text, std::complex<Real> x)
{
    appendReal(text, x.real());
    if (std::isnan(x.imag()) || !std::signbit(x.imag()))
        text += '+';
    appendReal(text, x.imag());
    text += 'j';
}

template <class T>
void appendJson(std::string& text, T x)
{
    if (std::isfinite(x))
        return appendElement(text, x);
    appendElement(text += '"', x);
    text += '"';
}

template <class Real>
void appendJson(std::string& text, std::complex<Real> x)
{
    appendJson(text += '[', x.real());
    appendJson(text += ',', x.imag());
    text += ']';
}

// The items of an empty array are the empty lists of its first axis of length 0. They take no memory, so
// nothing else bounds their number.
Shape printedShape(const HostArray& array)
{
    constexpr std::int64_t mostEmptyLists = 10'000'000;
    Shape shape(array.shape().begin(), std::find(array.shape().begin(), array.shape().end(), 0));
    if (array.size() == 0 && elementCount(shape) > mostEmptyLists)
        throw LimitError(fmt::format("an array of shape {} is past the limit of {} empty lists in print",
                                     describe(array.shape()), mostEmptyLists),
                         "Print its shape, or write a .npy file.");
    return shape;
}

void printLists(Output& output, const HostArray& array, bool json, std::string_view before,
                std::string_view after, const Progress& progress)
{
    const Shape shape = printedShape(array);
    const std::int64_t items = elementCount(shape);
    TextPieces pieces(output, items, progress);
    std::string& text = pieces.text();
    text.append(before).append(shape.size(), '[');
    withDType(array.dtype(), [&]<class T>(T) {
        const std::span<const T> elements = array.elements<const T>();
        Shape index(shape.size());
        for (std::int64_t item = 0; item < items; ++item) {
            if (elements.empty())
                text += "[]";
            else if (json)
                appendJson(text, elements[item]);
            else
                appendElement(text, elements[item]);
            std::size_t open = shape.size();
            for (; open > 0 && ++index[open - 1] == shape[open - 1]; --open) {
                index[open - 1] = 0;
                text += ']';
            }
            if (open > 0)
                text += ',';
            if (open > 0 && open < shape.size())
                text.append(shape.size() - open, '[');
            pieces.endItem();
        }
    });
    text += after;
    pieces.flush();
}

// Writes the document with the elements of each array in turn for an arraySlot().
void printFilled(Output& output, const Json& document, std::span<const HostArray> arrays, bool json,
                 const Progress& progress)
{
    for (const HostArray& array : arrays)
        printedShape(array); // so that a refusal comes before any text
    const std::string slot = arraySlot().dump();
    const std::string whole = document.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
    std::string_view rest = whole;
    for (const HostArray& array : arrays) {
        const std::size_t at = rest.find(slot);
        printLists(output, array, json, rest.substr(0, at), "", progress);
        rest.remove_prefix(at + slot.size());
    }
    output.write(rest);
}

Json kindOf(const HostArray& array)
{
    return {{"shape", array.shape()}, {"dtype", nameOf(array.dtype())}};
}

// Nested lists with a slot at each part's place.
Json slotsOf(const std::vector<ArrayPart>& parts)
{
    Json lists;
    for (const ArrayPart& part : parts) {
        Json* item = &lists;
        for (const int index : part.place)
            item = &(*item)[index];
        *item = arraySlot();
    }
    return lists;
}

std::vector<HostArray> valuesOf(const std::vector<ArrayPart>& parts)
{
    std::vector<HostArray> values;
    values.reserve(parts.size());
    for (const ArrayPart& part : parts)
        values.push_back(part.value);
    return values;
}

} // namespace

void appendElement(std::string& text, bool x)
{
    text += x ? "true" : "false";
}

void appendElement(std::string& text, std::int32_t x)
{
    appendElement(text, std::int64_t{x});
}

void appendElement(std::string& text, std::int64_t x)
{
    const fmt::format_int digits(x);
    text.append(digits.data(), digits.size());
}

void appendElement(std::string& text, float x)
{
    appendReal(text, x);
}

void appendElement(std::string& text, double x)
{
    appendReal(text, x);
}

void appendElement(std::string& text, std::complex<float> x)
{
    appendComplex(text, x);
}

void appendElement(std::string& text, std::complex<double> x)
{
    appendComplex(text, x);
}

void TextPieces::flush()
{
    progress_.report(done_ < items_ ? static_cast<double>(done_) / items_ : 1);
    output_.write(text_);
    text_.clear();
}

std::string formatElement(const HostArray& array, std::int64_t position)
{
    if (position < 0 || position >= array.size())
        throw InputError(
            fmt::format("an array of shape {} has no element {}", describe(array.shape()), position));
    std::string text;
    withDType(array.dtype(), [&]<class T>(T) { appendElement(text, array.elements<T>()[position]); });
    return text;
}

void printArray(Output& output, const HostArray& array, const Progress& progress)
{
    printLists(output, array, false, "", "\n", progress);
}

Json arraySlot()
{
    return "\x01"; // no name or message has a control character
}

void printJson(Output& output, const Json& document, std::span<const HostArray> arrays,
               const Progress& progress)
{
    printFilled(output, document, arrays, true, progress);
}

void printArrayAsJson(Output& output, const HostArray& array, const JsonTexts& more, const Progress& progress)
{
    Json document = kindOf(array);
    document["value"] = arraySlot();
    document.update(Json(more));
    printJson(output, document, {&array, 1}, progress);
}

void printParts(Output& output, const std::vector<ArrayPart>& parts, const Progress& progress)
{
    printFilled(output, slotsOf(parts), valuesOf(parts), false, progress);
}

void printPartsAsJson(Output& output, const std::vector<ArrayPart>& parts, const JsonTexts& more,
                      const Progress& progress)
{
    Json document;
    for (const auto& [place, value] : parts) {
        Json part{{"place", place}};
        part.update(kindOf(value));
        document["parts"].push_back(std::move(part));
    }
    document["value"] = slotsOf(parts);
    document.update(Json(more));
    printJson(output, document, valuesOf(parts), progress);
}

void writeParts(const std::filesystem::path& path, const std::vector<ArrayPart>& parts,
                const Progress& progress)
{
    if (extensionOf(path) != ".json")
        throw InputError(
            fmt::format("the result is {} arrays of unlike shapes, and this format holds one", parts.size()),
            "Pick one, as in histogram(x)[0], or write a .json file.", path.string());
    AtomicFile file(path);
    printPartsAsJson(file, parts, {}, progress);
    file.commit();
}

} // namespace tessera::io
