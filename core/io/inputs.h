#pragma once

#include <filesystem>
#include <vector>

/// The files behind the name of an input.
namespace tessera::io {

/// The file of FILE:NAME. A path that exists is a file's whole name, whatever it holds.
std::filesystem::path fileOfInput(const std::filesystem::path& input);

/// That file, and those that reading it reads too, such as TetGen's second file.
std::vector<std::filesystem::path> filesOfInput(const std::filesystem::path& input);

/// Throws FileError if writing `output` would replace one of the inputs' files, by whatever name or link.
void checkIsNoInput(const std::filesystem::path& output, const std::vector<std::filesystem::path>& inputs);

} // namespace tessera::io
