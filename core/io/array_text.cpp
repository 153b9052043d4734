#include "core/io/array_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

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

void printNested(Output& output, const std::vector<ArrayPart>& parts, bool json, std::string before,
                 std::string_view after, const Progress& progress)
{
    for (const ArrayPart& part : parts)
        printedShape(part.value); // so that a refusal comes before any text
    std::vector<int> previous;
    for (const auto& [place, value] : parts) {
        const std::size_t shared = std::ranges::mismatch(previous, place).in1 - previous.begin();
        if (previous.empty())
            before.append(place.size(), '[');
        else
            before = std::string(previous.size() - shared - 1, ']') + ',' +
                     std::string(place.size() - shared - 1, '[');
        printLists(output, value, json, before, "", progress);
        previous = place;
    }
    output.write(std::string(previous.size(), ']').append(after));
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

void printJsonLists(Output& output, const HostArray& array, std::string_view before, const std::string& after,
                    const Progress& progress)
{
    printLists(output, array, true, before, after, progress);
}

void printArrayAsJson(Output& output, const HostArray& array, std::string_view moreMembers,
                      const Progress& progress)
{
    printLists(output, array, true,
               fmt::format(R"({{"shape":[{}],"dtype":"{}","value":)", fmt::join(array.shape(), ","),
                           nameOf(array.dtype())),
               std::string(moreMembers) + "}\n", progress);
}

void printParts(Output& output, const std::vector<ArrayPart>& parts, const Progress& progress)
{
    printNested(output, parts, false, "", "\n", progress);
}

void printPartsAsJson(Output& output, const std::vector<ArrayPart>& parts, std::string_view moreMembers,
                      const Progress& progress)
{
    std::vector<std::string> kinds;
    kinds.reserve(parts.size());
    for (const auto& [place, value] : parts)
        kinds.push_back(fmt::format(R"({{"place":[{}],"shape":[{}],"dtype":"{}"}})", fmt::join(place, ","),
                                    fmt::join(value.shape(), ","), nameOf(value.dtype())));
    printNested(output, parts, true, fmt::format(R"({{"parts":[{}],"value":)", fmt::join(kinds, ",")),
                std::string(moreMembers) + "}\n", progress);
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
