#include "core/io/archive/archives.h"

#include "core/io/archive/compression.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <memory>

namespace tessera::io {
namespace {

class ArchiveReader {
public:
    ArchiveReader(const std::filesystem::path& path, std::string_view bytes)
        : path_(path), zip_(looksLikeZip(bytes))
    {
        if (!archive_)
            throw std::bad_alloc();
        // A zip file is read through its directory, so that one which was cut short is refused.
        if (zip_)
            archive_read_support_format_zip_seekable(archive_.get());
        else
            archive_read_support_format_tar(archive_.get());
        opened_ = archive_read_open_memory(archive_.get(), bytes.data(), bytes.size()) == ARCHIVE_OK;
    }

    bool opened() const { return opened_; }

    // The next regular file, or null.
    archive_entry* next()
    {
        // libarchive converts names to the thread's locale, and drops those that it cannot.
        static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        for (;;) {
            archive_entry* entry = nullptr;
            const locale_t before = uselocale(utf8);
            const int status = opened_ ? archive_read_next_header(archive_.get(), &entry) : ARCHIVE_FATAL;
            uselocale(before);
            if (status == ARCHIVE_EOF)
                return nullptr;
            if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
                fail();
            if (archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry))
                return entry;
        }
    }

    std::string contentsOf(archive_entry* entry, const std::string& name, const Progress& progress)
    {
        if (archive_entry_is_encrypted(entry))
            throw ParseError(path_, 0, quote(name) + " is encrypted", "Unpack it first.");
        const auto size = static_cast<std::size_t>(archive_entry_size(entry));
        requireRoomToUnpack(path_, size);
        std::string bytes;
        bytes.reserve(size);
        for (char piece[1 << 16];;) {
            progress.check();
            const la_ssize_t count = archive_read_data(archive_.get(), piece, sizeof piece);
            if (count == 0 && bytes.size() == size)
                return bytes;
            if (count <= 0 || bytes.size() + count > size)
                fail();
            bytes.append(piece, count);
        }
    }

private:
    [[noreturn]] void fail() const
    {
        const char* detail = opened_ ? archive_error_string(archive_.get()) : nullptr;
        throw ParseError(path_, 0,
                         std::string(zip_ ? "the zip" : "the tar") + " archive is truncated or damaged" +
                             (detail ? ": " + quote(detail) : ""),
                         "Download or pack the file again.");
    }

    const std::filesystem::path& path_;
    bool zip_;
    std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
    bool opened_ = false;
};

} // namespace

bool looksLikeTar(std::string_view bytes)
{
    constexpr std::size_t headerBytes = 512;
    const std::string_view header = bytes.substr(0, headerBytes);
    // libarchive takes a block of zeros for an empty archive.
    if (header.size() < headerBytes || header[0] == '\0' || header.find('\0') == std::string_view::npos ||
        looksLikeZip(bytes))
        return false;
    return ArchiveReader({}, header).opened();
}

bool looksLikeZip(std::string_view bytes)
{
    return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6");
}

std::vector<ArchiveMember> listArchive(const std::filesystem::path& path, std::string_view bytes)
{
    std::vector<ArchiveMember> members;
    if (bytes.starts_with("PK\5\6")) // a directory with nothing before it
        return members;
    ArchiveReader directory(path, bytes);
    while (archive_entry* listed = directory.next()) {
        const char* stated = archive_entry_pathname(listed);
        const std::string name = stated ? stated : "unnamed";
        const auto read = [path, bytes, name, position = members.size()](const Progress& progress) {
            ArchiveReader reader(path, bytes);
            for (std::size_t k = 0; k < position; ++k)
                reader.next();
            return reader.contentsOf(reader.next(), name, progress);
        };
        members.push_back({name, read});
    }
    return members;
}

} // namespace tessera::io
