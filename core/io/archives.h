#pragma once

#include "core/base/progress.h"

#include <cstdint>
#include <vector>

/// Packed files: gzip, tar and zip. Each `path` is for messages.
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

bool looksLikeGzip(std::string_view bytes);
bool looksLikeTar(std::string_view bytes);
bool looksLikeZip(std::string_view bytes);

/// The most bytes that a gzip file of this size may unpack to.
std::size_t unpackedLimit(std::size_t packedBytes);

/// Throws ParseError if the data is damaged, and LimitError if it unpacks to more than `limit` bytes.
std::string gunzip(const std::filesystem::path& path, std::string_view bytes, std::size_t limit,
                   const Progress& progress);

/// The same for a bare deflate stream, whose size is known.
std::string inflateExactly(const std::filesystem::path& path, std::string_view bytes, std::size_t size,
                           const Progress& progress);

/// The regular files of an archive.
std::vector<ArchiveMember> listTar(const std::filesystem::path& path, std::string_view bytes);
std::vector<ArchiveMember> listZip(const std::filesystem::path& path, std::string_view bytes);

/// A member of a zip file, unpacked and checked.
std::string unzip(const std::filesystem::path& path, const ArchiveMember& member, const Progress& progress);

} // namespace tessera::io
