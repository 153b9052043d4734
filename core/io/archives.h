#pragma once

#include "core/base/progress.h"

#include <cstdint>
#include <vector>

/// The directories of tar and zip files. Each `path` is for messages.
namespace tessera::io {

/// A file inside an archive, whose bytes it borrows.
struct ArchiveMember {
    std::string name;
    std::string_view stored;
    std::uint64_t size = 0; // when unpacked
    int method = 0;         // as zip numbers them
    bool encrypted = false;
    std::uint32_t checksum = 0;
};

bool looksLikeTar(std::string_view bytes);
bool looksLikeZip(std::string_view bytes);

/// The regular files of an archive.
std::vector<ArchiveMember> listTar(const std::filesystem::path& path, std::string_view bytes);
std::vector<ArchiveMember> listZip(const std::filesystem::path& path, std::string_view bytes);

/// A member of a zip file, unpacked and checked.
std::string unzip(const std::filesystem::path& path, const ArchiveMember& member, const Progress& progress);

} // namespace tessera::io
