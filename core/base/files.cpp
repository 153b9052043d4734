#include "core/base/files.h"

#include "core/base/error.h"
#include "core/base/host.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/tuning.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>
#include <utility>

namespace tessera {
namespace fs = std::filesystem;
namespace {

std::string lastError()
{
    return lowerCase(std::generic_category().message(errno));
}

[[noreturn]] void failToWrite(const fs::path& path)
{
    const char* remedy = errno == ENOSPC || errno == EDQUOT || errno == EFBIG
                             ? "Free some space, or write elsewhere."
                         : errno == EPIPE ? "The program that was reading it has stopped."
                                          : "Check that the folder exists and that you may write there.";
    throw FileError(path, "cannot write: " + lastError(), remedy);
}

void writeAll(int descriptor, std::string_view bytes, const fs::path& path)
{
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written >= 0)
            bytes.remove_prefix(written);
        else if (errno != EINTR)
            failToWrite(path);
    }
}

fs::path temporaryBeside(const fs::path& target)
{
    std::random_device random;
    return target.parent_path() / fmt::format(".tessera-{:08x}{:08x}.part", random(), random());
}

std::string linkTo(int descriptor)
{
    return fmt::format("/proc/self/fd/{}", descriptor);
}

} // namespace

std::string extensionOf(const fs::path& path)
{
    return lowerCase(path.extension().string());
}

std::string readFile(const fs::path& path, std::size_t maximumBytes)
{
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
    if (!file)
        throw FileError(path, "cannot open: " + lastError(), "Check the name and the permissions.");

    std::error_code unknownSize;
    const std::uintmax_t expected = fs::file_size(path, unknownSize);
    constexpr std::size_t alwaysFits = 16 << 20;
    constexpr std::size_t piece = 1 << 16;
    const std::size_t room =
        unknownSize || expected > alwaysFits ? availableMemory() / limits::fileShare : std::string::npos;
    if (std::error_code ignored; unknownSize && fs::is_character_file(path, ignored))
        maximumBytes = std::min(maximumBytes, limits::deviceBytes);
    const auto requireWithinLimits = [&](std::uintmax_t size) {
        if (size > maximumBytes)
            throw LimitError(fmt::format("the file is past the limit of {} bytes", maximumBytes),
                             "Check that this is the right file.", path.string());
        if (size > room)
            throw LimitError(
                fmt::format("the file is past the limit of {:.3g} GB, half of the free memory", 1e-9 * room),
                "Check that this is the right file, or split it into parts.", path.string());
    };
    requireWithinLimits(unknownSize ? 0 : expected);
    std::string bytes;
    std::size_t step = unknownSize ? piece : expected + 1;
    bytes.reserve(step);
    preferHugePages(bytes.data(), step);
    for (;; step = piece) {
        const std::size_t had = bytes.size();
        bytes.resize(had + step);
        const std::size_t got = std::fread(bytes.data() + had, 1, step, file.get());
        if (std::ferror(file.get()))
            throw FileError(path, "cannot read: " + lastError(), "Name a readable file.");
        bytes.resize(had + got);
        requireWithinLimits(bytes.size());
        if (got < step)
            return bytes;
    }
}

void DescriptorOutput::write(std::string_view bytes)
{
    writeAll(descriptor_, bytes, name_);
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path))
{
    struct stat old {};
    const bool exists = ::stat(path_.c_str(), &old) == 0;
    direct_ = exists && !S_ISREG(old.st_mode);
    if (direct_) {
        descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    } else if (!exists || ::access(path_.c_str(), W_OK) == 0) {
        std::error_code unresolved;
        target_ = fs::weakly_canonical(fs::absolute(path_), unresolved);
        // A file without a name vanishes however the process ends. Not every file system has them.
        descriptor_ = ::open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
        if (descriptor_ >= 0 && ::access(linkTo(descriptor_).c_str(), F_OK) != 0)
            ::close(std::exchange(descriptor_, -1));
        if (unresolved) {
            errno = unresolved.value();
        } else if (descriptor_ < 0) {
            temporary_ = temporaryBeside(target_);
            descriptor_ = ::open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
        }
    }
    if (descriptor_ < 0)
        failToWrite(path_);
    if (exists && !direct_)
        ::fchmod(descriptor_, old.st_mode & 0777);
}

AtomicFile::~AtomicFile()
{
    if (descriptor_ >= 0)
        ::close(descriptor_);
    if (!temporary_.empty())
        ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes)
{
    writeAll(descriptor_, bytes, path_);
}

void AtomicFile::commit()
{
    if (!direct_ && temporary_.empty()) {
        temporary_ = temporaryBeside(target_);
        if (::linkat(AT_FDCWD, linkTo(descriptor_).c_str(), AT_FDCWD, temporary_.c_str(),
                     AT_SYMLINK_FOLLOW) != 0)
            failToWrite(path_);
    }
    if (::close(std::exchange(descriptor_, -1)) != 0)
        failToWrite(path_);
    if (!direct_ && ::rename(temporary_.c_str(), target_.c_str()) != 0)
        failToWrite(path_);
    temporary_.clear();
}

void writeFile(const fs::path& path, std::string_view bytes)
{
    AtomicFile file(path);
    file.write(bytes);
    file.commit();
}

} // namespace tessera
