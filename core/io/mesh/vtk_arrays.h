#pragma once

#include "core/io/mesh/scanner.h"

#include <pugixml.hpp>

#include <vector>

namespace tessera::io::meshfile {

/// The XML of a VTK file, and the numbers of its arrays however they are stored.
class VtkDocument {
public:
    /// Throws ParseError unless the scanner's file is well formed, with a VTKFile at its root.
    explicit VtkDocument(Scanner& in);

    pugi::xml_node root() const { return document_.document_element(); }

    /// Makes the scanner's errors name the line of this element.
    void mark(pugi::xml_node node) const;

    /// The values of a DataArray, which must have `count`.
    std::vector<double> values(pugi::xml_node array, std::size_t count);

private:
    class Bytes;

    std::vector<double> textValues(pugi::xml_node array, std::size_t count) const;
    Bytes bytesIn(pugi::xml_node array) const;
    std::uint64_t headerNumber(Bytes& bytes) const;
    std::string unpack(Bytes& bytes, std::size_t size) const;
    void requireSize(std::uint64_t stored, std::size_t size) const;

    Scanner& in_;
    std::string text_; // the file without its appended data, which need not be XML
    pugi::xml_document document_;
    std::string_view appended_;
    bool bigEndian_ = false;
    std::size_t headerBytes_ = 4;
    std::string_view compressor_;
    std::size_t limit_; // of the bytes of all the values
    std::size_t taken_ = 0;
};

} // namespace tessera::io::meshfile
