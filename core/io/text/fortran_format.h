#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace tessera::io {

/// Where a number stands in a line, and how Fortran reads it.
struct FortranField {
    std::size_t start = 0;
    std::size_t width = 0;
    int decimals = 0; // implied if the text has no point
    int scale = 0;    // from kP: text without an exponent is divided by 10^k

    std::optional<double> read(std::string_view text) const;
};

/// The fields of the first line, and of each later one.
struct FortranFormat {
    std::vector<FortranField> first;
    std::vector<FortranField> later;
};

/// Such as (16I5), (1P,3D24.15) or (4(1X,ES19.11E3)).
std::optional<FortranFormat> parseFortranFormat(std::string_view text);

} // namespace tessera::io
