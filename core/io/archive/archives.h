#pragma once

#include "core/base/progress.h"

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

/// Tar and zip files.
namespace tessera::io {

/// A file inside an archive, whose bytes it borrows.
struct ArchiveMember {
    std::string name;
    /// Unpacks and checks it. Throws ParseError or LimitError.
    std::function<std::string(const Progress&)> read;
};

bool looksLikeTar(std::string_view bytes);
bool looksLikeZip(std::string_view bytes);

/// The regular files of an archive of either kind. `path` is for messages.
std::vector<ArchiveMember> listArchive(const std::filesystem::path& path, std::string_view bytes);

} // namespace tessera::io
