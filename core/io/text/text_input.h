#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// Text and numbers as other programs write them.
namespace tessera::io {

/// The text without a byte-order mark. It is converted to UTF-8, into `storage`, if an encoding is named or
/// it has the mark of UTF-16. Throws ParseError for binary data.
std::string_view decodeText(const std::filesystem::path& path, std::string_view bytes, std::string& storage,
                            std::string encoding = {});

/// Excel's plain CSV is Windows-1252, which has no mark. Text that is not UTF-8 is converted from that, into
/// `storage`.
std::string_view asUtf8(const std::filesystem::path& path, std::string_view text, std::string& storage);

/// Removes the first line and its end, which is LF, CRLF or CR, and returns the line.
std::string_view takeLine(std::string_view& text);

/// Removes and returns the first run of characters other than blanks.
std::string_view takeWord(std::string_view& text);

/// As parseNumber(), but also with a Unicode minus or full-width digits, and with the exponents of Fortran
/// (1D3, 1.0Q3, 1.0-100) and Julia (1.0f3). `decimal` is the only decimal mark that is taken.
std::optional<double> parseWrittenNumber(std::string_view text, char decimal = '.');

} // namespace tessera::io
