#pragma once

#include "core/base/progress.h"

#include <optional>

/// Compressed streams. Each `path` is for messages.
namespace tessera::io {

/// Zlib occurs only inside other formats.
enum class Compression { Gzip, Bzip2, Xz, Zlib };

/// What the first bytes of a file show.
std::optional<Compression> compressionOf(std::string_view bytes);

/// The most bytes that a compressed file of this size may unpack to.
std::size_t unpackedLimit(std::size_t packedBytes);

/// Throws LimitError unless so many bytes fit in a share of the free memory.
void requireRoomToUnpack(const std::filesystem::path& path, std::size_t size);

/// Unpacks a stream, or several that are joined end to end. Throws ParseError if the data is damaged, and
/// LimitError if it unpacks to more than `limit` bytes.
std::string decompress(const std::filesystem::path& path, std::string_view bytes, Compression compression,
                       std::size_t limit, const Progress& progress);

/// The same for a stream whose size is known, which must fit in a share of the free memory.
std::string decompressExactly(const std::filesystem::path& path, std::string_view bytes,
                              Compression compression, std::size_t size, const Progress& progress);

} // namespace tessera::io
