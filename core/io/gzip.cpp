#include "core/io/archives.h"

#include "core/base/host.h"
#include "core/base/limits.h"

#include <fmt/format.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstring>

namespace tessera::io {
namespace {

constexpr std::size_t deflateRatio = 1032; // no stream grows more

// Stops as soon as it has more than `limit` bytes.
std::string inflateUpTo(const std::filesystem::path& path, std::string_view bytes, bool gzip,
                        std::size_t expected, std::size_t limit, const Progress& progress)
{
    constexpr std::size_t piece = 1 << 20;
    constexpr int gzipWrapper = 16;
    z_stream stream{};
    if (inflateInit2(&stream, gzip ? MAX_WBITS + gzipWrapper : -MAX_WBITS) != Z_OK)
        throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
    std::string unpacked;
    unpacked.reserve(std::min({expected, limit, bytes.size() * deflateRatio}));
    std::vector<char> buffer(piece);
    while (unpacked.size() <= limit) {
        progress.check();
        const std::size_t offered = std::min(bytes.size(), piece);
        stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
        stream.avail_in = offered;
        stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
        stream.avail_out = piece;
        const int status = inflate(&stream, Z_NO_FLUSH);
        bytes.remove_prefix(offered - stream.avail_in);
        unpacked.append(buffer.data(), piece - stream.avail_out);
        if (status == Z_STREAM_END && !(gzip && looksLikeGzip(bytes)))
            break;
        if (status == Z_STREAM_END)
            inflateReset(&stream);
        else if (status == Z_MEM_ERROR)
            throw std::bad_alloc();
        else if (status != Z_OK)
            throw ParseError(path, 0,
                             status == Z_BUF_ERROR ? "the packed data is truncated"
                                                   : "the packed data is damaged",
                             "Download or pack the file again.");
    }
    return unpacked;
}

} // namespace

bool looksLikeGzip(std::string_view bytes)
{
    return bytes.starts_with("\x1F\x8B");
}

std::size_t unpackedLimit(std::size_t packedBytes)
{
    return std::min(std::max(limits::unpackedBytes, limits::unpackedRatio * packedBytes),
                    availableMemory() / limits::unpackedShare);
}

std::string gunzip(const std::filesystem::path& path, std::string_view bytes, std::size_t limit,
                   const Progress& progress)
{
    std::uint32_t sizeHint = 0;
    if (bytes.size() > sizeof sizeHint)
        std::memcpy(&sizeHint, bytes.data() + bytes.size() - sizeof sizeHint, sizeof sizeHint);
    std::string unpacked = inflateUpTo(path, bytes, true, sizeHint, limit, progress);
    if (unpacked.size() > limit)
        throw LimitError(fmt::format("the file unpacks to more than the limit of {} bytes", limit),
                         "If it is the right file and memory holds it, unpack it first.", path.string());
    return unpacked;
}

std::string inflateExactly(const std::filesystem::path& path, std::string_view bytes, std::size_t size,
                           const Progress& progress)
{
    constexpr std::size_t alwaysFits = 16 << 20;
    if (size > alwaysFits && size > availableMemory() / limits::unpackedShare)
        throw LimitError(fmt::format("it unpacks to {:.3g} GB, which is more than a third of the free memory",
                                     1e-9 * size),
                         "Check that this is the right file.", path.string());
    std::string unpacked = inflateUpTo(path, bytes, false, size, size, progress);
    if (unpacked.size() != size)
        throw ParseError(path, 0, "the packed data is damaged", "Download or pack the file again.");
    return unpacked;
}

} // namespace tessera::io
