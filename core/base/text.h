#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tessera {

std::string_view trim(std::string_view text);
std::string lowerCase(std::string_view text);

/// The whole of `text` as a number, whatever the locale. `nan` and `inf` count as numbers.
std::optional<double> parseNumber(std::string_view text);

/// The whole of `text` as decimal digits.
std::optional<std::size_t> parseCount(std::string_view text);

/// "1 row", "2 rows". Give `plural` where adding an s is wrong.
std::string counted(std::size_t count, std::string_view singular, std::string_view plural = {});

/// "Did you mean 'x'?" for the candidate nearest to a misspelt name, or `otherwise` if none is near.
std::string suggest(std::string_view name, const std::vector<std::string>& candidates,
                    std::string_view otherwise);

} // namespace tessera
