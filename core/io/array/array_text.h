#pragma once

#include "core/base/files.h"
#include "core/io/array/arrays.h"

#include <map>
#include <nlohmann/json_fwd.hpp>

/// What the text formats for arrays share.
namespace tessera::io {

/// Appends an element as printArray() writes it.
void appendElement(std::string& text, bool x);
void appendElement(std::string& text, std::int32_t x);
void appendElement(std::string& text, std::int64_t x);
void appendElement(std::string& text, float x);
void appendElement(std::string& text, double x);
void appendElement(std::string& text, std::complex<float> x);
void appendElement(std::string& text, std::complex<double> x);

using Json = nlohmann::ordered_json;
/// Members of a JSON object whose values are strings.
using JsonTexts = std::map<std::string, std::string>;

/// Stands for an array in a document. Arrays are written as a stream, since a document would take many times
/// their memory, and would show an f32 with the digits of an f64.
Json arraySlot();

/// One line of JSON, with the next of the arrays in each slot.
void printJson(Output& output, const Json& document, std::span<const HostArray> arrays,
               const Progress& progress);

/// The element at a row-major position, as printArray() writes it.
std::string formatElement(const HostArray& array, std::int64_t position);

/// One line of nested lists, as in [[42.0,42.0],[42.0,42.0]].
void printArray(Output& output, const HostArray& array, const Progress& progress = {});

/// One line of JSON: an object with shape, dtype and value, and then `more`.
void printArrayAsJson(Output& output, const HostArray& array, const JsonTexts& more = {},
                      const Progress& progress = {});

/// Arrays of unlike shapes as one line of nested lists, as in [[1,2],[0.0,0.5,1.0]].
void printParts(Output& output, const std::vector<ArrayPart>& parts, const Progress& progress = {});

/// One line of JSON: the place, shape and dtype of each in `parts`, those lists as `value`, and
/// `more`.
void printPartsAsJson(Output& output, const std::vector<ArrayPart>& parts, const JsonTexts& more = {},
                      const Progress& progress = {});

/// Writes that JSON, whole or not at all. Throws InputError for a name with another extension.
void writeParts(const std::filesystem::path& path, const std::vector<ArrayPart>& parts,
                const Progress& progress = {});

/// Gathers the text of many items, and writes it a piece at a time.
class TextPieces {
public:
    TextPieces(Output& output, std::int64_t items, const Progress& progress)
        : output_(output), items_(items), progress_(progress)
    {
    }

    std::string& text() { return text_; }

    void endItem()
    {
        constexpr std::size_t bytesInAPiece = 1 << 16;
        ++done_;
        if (text_.size() >= bytesInAPiece)
            flush();
    }

    void flush();

private:
    Output& output_;
    std::int64_t items_;
    std::int64_t done_ = 0;
    const Progress& progress_;
    std::string text_;
};

} // namespace tessera::io
