#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tessera::io {

/// What a user says of a text table. Whatever is left unsaid is found from the table itself.
struct TableOptions {
    char separator = 0; // a space stands for any run of blanks
    char decimal = 0;
    std::optional<bool> header{};
    std::optional<bool> indexColumn{}; // whether the first column names the rows
    std::size_t skipLines = 0;
    bool anyColumns =
        false; // a table with a header need not hold simplices, and all its columns are parameters
    std::string encoding{};         // as iconv names it
    std::optional<bool> triplets{}; // whether a matrix of three bare columns lists row, column and value
};

/// One character, or its name, such as tab. Both throw InputError.
char parseSeparator(std::string_view text);
char parseDecimalMark(std::string_view text);

} // namespace tessera::io
