#include "core/device/disk_cache.h"

#include "core/base/error.h"
#include "core/base/files.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <vector>

namespace tessera {
namespace fs = std::filesystem;
namespace {

constexpr const char* extension = ".kernel";

// An entry is this line and then the code.
std::string seal(const std::string& key, std::string_view code)
{
    return fmt::format("tessera kernel {} {}\n", key, digest(code));
}

} // namespace

std::string digest(std::string_view bytes)
{
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

fs::path DiskCache::defaultFolder()
{
    if (const char* folder = std::getenv("TESSERA_CACHE_DIR"))
        return folder;
    if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches && *caches)
        return fs::path(caches) / "tessera";
    const char* home = std::getenv("HOME");
    return home && *home ? fs::path(home) / ".cache" / "tessera" : fs::path();
}

std::optional<std::string> DiskCache::find(const std::string& key) const
{
    try {
        const std::string entry = readFile(folder_ / (key + extension), capacity_);
        std::string code = entry.substr(entry.find('\n') + 1);
        if (entry.starts_with(seal(key, code)))
            return code;
        return std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

void DiskCache::store(const std::string& key, std::string_view code) const
{
    try {
        // Entries are run as code, so nobody else may write them.
        if (fs::create_directories(folder_))
            fs::permissions(folder_, fs::perms::owner_all);
        writeFile(folder_ / (key + extension), seal(key, code).append(code));
        evict();
    } catch (const std::runtime_error&) {
        // The next run compiles again.
    }
}

void DiskCache::evict() const
{
    std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_))
        if (entry.path().extension() == extension && entry.is_regular_file())
            entries.emplace_back(entry.last_write_time(), entry.file_size(), entry.path());
    std::sort(entries.rbegin(), entries.rend());
    std::uintmax_t used = 0;
    for (const auto& [time, size, path] : entries) {
        used += size;
        if (used > capacity_)
            fs::remove(path);
    }
}

} // namespace tessera
