#include "core/io/archives.h"

#include "core/io/compression.h"

#include <fmt/format.h>
#include <zlib.h>

#include <cstring>

namespace tessera::io {
namespace {

// Little-endian fields, at the offsets that PKWARE's APPNOTE gives them. Debian's minizip 1.1 would not do:
// it ignores the 64-bit sizes and offsets that a large .npz file has.
class ZipRecord {
public:
    ZipRecord(const std::filesystem::path& path, std::string_view bytes) : path_(path), bytes_(bytes) {}

    std::string_view text(std::uint64_t at, std::uint64_t size) const
    {
        if (at > bytes_.size() || size > bytes_.size() - at)
            fail();
        return bytes_.substr(at, size);
    }

    std::uint64_t number(std::uint64_t at, std::size_t size) const
    {
        std::uint64_t value = 0;
        std::memcpy(&value, text(at, size).data(), size);
        return value;
    }

    ZipRecord record(std::uint64_t at, std::string_view signature) const
    {
        if (text(at, signature.size()) != signature)
            fail();
        return {path_, bytes_.substr(at)};
    }

private:
    [[noreturn]] void fail() const
    {
        throw ParseError(path_, 0, "the zip archive is truncated or damaged",
                         "Download or save the file again.");
    }

    const std::filesystem::path& path_;
    std::string_view bytes_;
};

} // namespace

bool looksLikeZip(std::string_view bytes)
{
    return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6");
}

std::vector<ArchiveMember> listZip(const std::filesystem::path& path, std::string_view bytes)
{
    constexpr std::size_t locatorSize = 20;
    constexpr std::uint64_t seeZip64 = 0xFFFFFFFF;
    const ZipRecord file(path, bytes);
    const std::size_t endAt = bytes.rfind("PK\5\6");
    const ZipRecord end = file.record(endAt, "PK\5\6");
    std::uint64_t count = end.number(10, 2);
    std::uint64_t at = end.number(16, 4);
    if (endAt >= locatorSize && file.text(endAt - locatorSize, 4) == "PK\6\7") {
        const ZipRecord end64 = file.record(file.number(endAt - locatorSize + 8, 8), "PK\6\6");
        count = end64.number(32, 8);
        at = end64.number(48, 8);
    }

    std::vector<ArchiveMember> members;
    for (; count > 0; --count) {
        const ZipRecord entry = file.record(at, "PK\1\2");
        const std::string_view name = entry.text(46, entry.number(28, 2));
        const std::size_t extrasEnd = 46 + name.size() + entry.number(30, 2);
        std::uint64_t size = entry.number(24, 4);
        std::uint64_t packed = entry.number(20, 4);
        std::uint64_t offset = entry.number(42, 4);
        for (std::size_t k = 46 + name.size(); k + 4 <= extrasEnd; k += 4 + entry.number(k + 2, 2)) {
            std::size_t next = k + 4;
            for (std::uint64_t* field : {&size, &packed, &offset})
                if (entry.number(k, 2) == 1 && *field == seeZip64) {
                    *field = entry.number(next, 8);
                    next += 8;
                }
        }
        const ZipRecord local = file.record(offset, "PK\3\4");
        if (!name.ends_with('/'))
            members.push_back({std::string(name),
                               local.text(30 + local.number(26, 2) + local.number(28, 2), packed), size,
                               static_cast<int>(entry.number(10, 2)), (entry.number(8, 2) & 1) != 0,
                               static_cast<std::uint32_t>(entry.number(16, 4))});
        at += extrasEnd + entry.number(32, 2);
    }
    return members;
}

std::string unzip(const std::filesystem::path& path, const ArchiveMember& member, const Progress& progress)
{
    constexpr int stored = 0;
    constexpr int bzip2 = 12;
    if (member.encrypted ||
        (member.method != stored && member.method != Z_DEFLATED && member.method != bzip2))
        throw ParseError(path, 0,
                         quote(member.name) + (member.encrypted
                                                   ? " is encrypted"
                                                   : " is packed by another method than deflate or bzip2"),
                         "Unpack it first.");
    const Compression compression = member.method == bzip2 ? Compression::Bzip2 : Compression::Deflate;
    std::string bytes = member.method == stored
                            ? std::string(member.stored)
                            : decompressExactly(path, member.stored, compression, member.size, progress);
    if (crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != member.checksum)
        throw ParseError(path, 0, quote(member.name) + " is damaged: its checksum is wrong",
                         "Download or save the file again.");
    return bytes;
}

} // namespace tessera::io
