#include "core/io/inputs.h"

#include "core/base/error.h"
#include "core/io/mesh/meshes.h"

namespace tessera::io {

std::filesystem::path fileOfInput(const std::filesystem::path& input)
{
    const std::string text = input.string();
    const std::size_t colon = text.rfind(':');
    std::error_code absent;
    const bool namesPart = colon != std::string::npos && !std::filesystem::exists(input, absent) &&
                           std::filesystem::exists(text.substr(0, colon), absent);
    return namesPart ? text.substr(0, colon) : text;
}

std::vector<std::filesystem::path> filesOfInput(const std::filesystem::path& input)
{
    const std::filesystem::path file = fileOfInput(input);
    std::vector<std::filesystem::path> files = companionsOf(file);
    files.insert(files.begin(), file);
    return files;
}

void checkIsNoInput(const std::filesystem::path& output, const std::vector<std::filesystem::path>& inputs)
{
    std::error_code absent;
    if (!std::filesystem::is_regular_file(output, absent)) // a terminal may well be both
        return;
    for (const std::filesystem::path& input : inputs)
        for (const std::filesystem::path& file : filesOfInput(input))
            if (std::filesystem::equivalent(output, file, absent))
                throw FileError(output, "this file is an input, and was not replaced",
                                "Choose another name.");
}

} // namespace tessera::io
