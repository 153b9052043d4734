#pragma once

#include "core/base/text.h"

#include <cstdint>
#include <filesystem>
#include <fstream>

/// The small text files of /proc and /sys, any of which may be absent.
namespace tessera {

/// The first line that starts with `key`, after its colon if a key is given. Empty if there is none.
inline std::string systemLine(const std::filesystem::path& file, std::string_view key = {})
{
    std::ifstream in(file);
    for (std::string line; std::getline(in, line);)
        if (line.starts_with(key))
            return std::string(trim(std::string_view(line).substr(key.empty() ? 0 : line.find(':') + 1)));
    return {};
}

/// The digits that systemLine() starts with.
inline std::optional<std::int64_t> systemNumber(const std::filesystem::path& file, std::string_view key = {})
{
    const std::string line = systemLine(file, key);
    return parseCount(line.substr(0, line.find_first_not_of("0123456789")));
}

} // namespace tessera
