#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tessera {

/// A 128-bit hash, as 32 hexadecimal digits.
std::string digest(std::string_view bytes);

/// Compiled kernels on disk, one file each. It only ever saves time: an entry that is damaged,
/// unreadable or cannot be written counts as absent. Processes may share a folder.
class DiskCache {
public:
    explicit DiskCache(std::filesystem::path folder, std::uintmax_t capacity = 256 << 20)
        : folder_(std::move(folder)), capacity_(capacity)
    {
    }

    /// $TESSERA_CACHE_DIR, else "tessera" in the user's cache folder. Empty if there is none.
    static std::filesystem::path defaultFolder();

    std::optional<std::string> find(const std::string& key) const;

    /// Past the capacity, the oldest entries make room.
    void store(const std::string& key, std::string_view code) const;

private:
    void evict() const;

    std::filesystem::path folder_;
    std::uintmax_t capacity_;
};

} // namespace tessera
