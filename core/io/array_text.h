#pragma once

#include "core/io/arrays.h"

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

/// The array as nested JSON lists, between two pieces of text.
void printJsonLists(Output& output, const HostArray& array, std::string_view before, const std::string& after,
                    const Progress& progress);

/// Arrays of unlike shapes as one line of nested lists, as in [[1,2],[0.0,0.5,1.0]].
void printParts(Output& output, const std::vector<ArrayPart>& parts, const Progress& progress = {});

/// One line of JSON: the place, shape and dtype of each in `parts`, those lists as `value`, and
/// `moreMembers`.
void printPartsAsJson(Output& output, const std::vector<ArrayPart>& parts, std::string_view moreMembers = {},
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
