#pragma once

#include "core/base/progress.h"

#include <vector>

/// matio trusts a file: it skips zlib's checksum, and gives zeros or stale memory for numbers that are cut
/// short. So the framing is checked here first. Each function throws ParseError or LimitError.
namespace tessera::io {

/// Five is the format of MATLAB 5 to 7, and Hdf5 that of 7.3.
enum class MatlabVersion { Four, Five, Hdf5 };

/// Four stands for anything without the later versions' header.
MatlabVersion matlabVersionOf(std::string_view bytes);

/// Checks that each matrix is as long as its header says.
void screenVersion4(const std::filesystem::path& path, std::string_view bytes);

/// Writes the file again, checked and unpacked, with only its numbers and single structures. Returns the
/// names of the other variables.
std::vector<std::string> screenVersion5(const std::filesystem::path& path, std::string_view bytes,
                                        const std::function<void(std::string_view)>& write,
                                        const Progress& progress);

} // namespace tessera::io
