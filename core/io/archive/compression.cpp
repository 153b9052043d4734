#include "core/io/archive/compression.h"

#include "core/base/host.h"
#include "core/base/limits.h"

#include <bzlib.h>
#include <fmt/format.h>
#include <lzma.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <span>

namespace tessera::io {
namespace {

// One stream's decoder. The three libraries name their buffers alike, and differ in their codes.
class Decoder {
public:
    enum class Status { Going, Ended, Damaged };

    Decoder() = default;
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    virtual ~Decoder() = default;

    // Shortens `input` by what is taken, and `room` by what is filled.
    virtual Status step(std::string_view& input, std::span<char>& room) = 0;

protected:
    template <class Stream, class Call>
    static auto advance(Stream& stream, std::string_view& input, std::span<char>& room, Call call)
    {
        const std::size_t offered = std::min(input.size(), room.size());
        stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(input.data()));
        stream.avail_in = offered;
        stream.next_out = reinterpret_cast<decltype(stream.next_out)>(room.data());
        stream.avail_out = room.size();
        const auto code = call();
        input.remove_prefix(offered - stream.avail_in);
        room = room.last(stream.avail_out);
        return code;
    }
};

class ZlibDecoder : public Decoder {
public:
    explicit ZlibDecoder(int windowBits)
    {
        if (inflateInit2(&stream_, windowBits) != Z_OK)
            throw std::bad_alloc();
    }

    ~ZlibDecoder() override { inflateEnd(&stream_); }

    Status step(std::string_view& input, std::span<char>& room) override
    {
        switch (advance(stream_, input, room, [&] { return inflate(&stream_, Z_NO_FLUSH); })) {
        case Z_OK:
        case Z_BUF_ERROR: return Status::Going;
        case Z_STREAM_END: return Status::Ended;
        case Z_MEM_ERROR: throw std::bad_alloc();
        default: return Status::Damaged;
        }
    }

private:
    z_stream stream_{};
};

class Bzip2Decoder : public Decoder {
public:
    Bzip2Decoder()
    {
        if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK)
            throw std::bad_alloc();
    }

    ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

    Status step(std::string_view& input, std::span<char>& room) override
    {
        switch (advance(stream_, input, room, [&] { return BZ2_bzDecompress(&stream_); })) {
        case BZ_OK: return Status::Going;
        case BZ_STREAM_END: return Status::Ended;
        case BZ_MEM_ERROR: throw std::bad_alloc();
        default: return Status::Damaged;
        }
    }

private:
    bz_stream stream_{};
};

class XzDecoder : public Decoder {
public:
    explicit XzDecoder(const std::filesystem::path& path) : path_(path)
    {
        if (lzma_stream_decoder(&stream_, usualMemory, 0) != LZMA_OK)
            throw std::bad_alloc();
    }

    ~XzDecoder() override { lzma_end(&stream_); }

    Status step(std::string_view& input, std::span<char>& room) override
    {
        switch (advance(stream_, input, room, [&] { return lzma_code(&stream_, LZMA_RUN); })) {
        case LZMA_MEMLIMIT_ERROR: allowLargeDictionary(); return step(input, room);
        case LZMA_OK:
        case LZMA_BUF_ERROR: return Status::Going;
        case LZMA_STREAM_END: return Status::Ended;
        case LZMA_MEM_ERROR: throw std::bad_alloc();
        default: return Status::Damaged;
        }
    }

private:
    static constexpr std::uint64_t usualMemory = 80 << 20; // enough for xz -9

    void allowLargeDictionary()
    {
        if (lzma_memlimit_set(&stream_, availableMemory() / limits::unpackedShare + 1) != LZMA_OK)
            throw LimitError("unpacking it takes more than a third of the free memory",
                             "If it is the right file, unpack it first.", path_.string());
    }

    const std::filesystem::path& path_;
    lzma_stream stream_{};
};

std::unique_ptr<Decoder> decoderFor(const std::filesystem::path& path, Compression compression)
{
    constexpr int gzipWrapper = 16;
    switch (compression) {
    case Compression::Gzip: return std::make_unique<ZlibDecoder>(MAX_WBITS + gzipWrapper);
    case Compression::Zlib: return std::make_unique<ZlibDecoder>(MAX_WBITS);

    case Compression::Bzip2: return std::make_unique<Bzip2Decoder>();
    default: return std::make_unique<XzDecoder>(path);
    }
}

[[noreturn]] void refusePackedData(const std::filesystem::path& path, const char* fault)
{
    throw ParseError(path, 0, fmt::format("the packed data is {}", fault),
                     "Download or pack the file again.");
}

// Stops as soon as it has more than `limit` bytes.
std::string decompressUpTo(const std::filesystem::path& path, std::string_view bytes, Compression compression,
                           std::size_t expected, std::size_t limit, const Progress& progress)
{
    constexpr std::size_t piece = 1 << 16;
    constexpr std::size_t deflateRatio = 1032; // no stream of zlib's grows more
    constexpr std::string_view padding("\0\r\n", 3);
    std::string unpacked;
    unpacked.reserve(std::min({expected, limit, bytes.size() * deflateRatio}));
    std::vector<char> buffer(piece);
    std::unique_ptr<Decoder> decoder = decoderFor(path, compression);
    while (unpacked.size() <= limit) {
        progress.check();
        const std::size_t left = bytes.size();
        std::span<char> room = buffer;
        const Decoder::Status status = decoder->step(bytes, room);
        unpacked.append(buffer.data(), piece - room.size());
        if (status == Decoder::Status::Damaged)
            refusePackedData(path, "damaged");
        if (status == Decoder::Status::Ended) {
            // Whatever follows must be another stream: to ignore a damaged one would lose its rows.
            bytes.remove_prefix(std::min(bytes.find_first_not_of(padding), bytes.size()));
            if (bytes.empty())
                break;
            decoder = decoderFor(path, compression);
        } else if (bytes.size() == left && room.size() == piece) {
            refusePackedData(path, "truncated");
        }
    }
    return unpacked;
}

} // namespace

std::optional<Compression> compressionOf(std::string_view bytes)
{
    if (bytes.starts_with("\x1F\x8B"))
        return Compression::Gzip;
    if (bytes.starts_with("BZh") && bytes.find_first_of("123456789") == 3)
        return Compression::Bzip2;
    if (bytes.starts_with("\xFD\x37zXZ"))
        return Compression::Xz;
    return std::nullopt;
}

std::size_t unpackedLimit(std::size_t packedBytes)
{
    return std::min(std::max(limits::unpackedBytes, limits::unpackedRatio * packedBytes),
                    availableMemory() / limits::unpackedShare);
}

std::string decompress(const std::filesystem::path& path, std::string_view bytes, Compression compression,
                       std::size_t limit, const Progress& progress)
{
    std::uint32_t sizeHint = 0; // a gzip file ends with it
    if (compression == Compression::Gzip && bytes.size() > sizeof sizeHint)
        std::memcpy(&sizeHint, bytes.data() + bytes.size() - sizeof sizeHint, sizeof sizeHint);
    std::string unpacked = decompressUpTo(path, bytes, compression, sizeHint, limit, progress);
    if (unpacked.size() > limit)
        throw LimitError(fmt::format("the file unpacks to more than the limit of {} bytes", limit),
                         "If it is the right file and memory holds it, unpack it first.", path.string());
    return unpacked;
}

void requireRoomToUnpack(const std::filesystem::path& path, std::size_t size)
{
    constexpr std::size_t alwaysFits = 16 << 20;
    if (size > alwaysFits && size > availableMemory() / limits::unpackedShare)
        throw LimitError(fmt::format("it unpacks to {:.3g} GB, which is more than a third of the free memory",
                                     1e-9 * size),
                         "Check that this is the right file.", path.string());
}

std::string decompressExactly(const std::filesystem::path& path, std::string_view bytes,
                              Compression compression, std::size_t size, const Progress& progress)
{
    requireRoomToUnpack(path, size);
    std::string unpacked = decompressUpTo(path, bytes, compression, size, size, progress);
    if (unpacked.size() != size)
        refusePackedData(path, "damaged");
    return unpacked;
}

} // namespace tessera::io
