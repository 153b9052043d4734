#include "gpu/opencl/pocl_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <string>

namespace tessera::opencl {
namespace {

namespace fs = std::filesystem;

constexpr const char* variable = "POCL_CACHE_DIR";
constexpr std::string_view prefix = "tessera-process-";

// As PoCL finds it. A parent process may have chosen a numbered folder already.
fs::path sharedFolder()
{
    if (const char* chosen = std::getenv(variable); chosen && *chosen)
        return fs::path(chosen).filename().string().starts_with(prefix) ? fs::path(chosen).parent_path()
                                                                        : chosen;
    if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches && *caches)
        return fs::path(caches) / "pocl";
    const char* home = std::getenv("HOME");
    return home && *home ? fs::path(home) / ".cache/pocl" : fs::path();
}

// The lock lasts until the process ends.
void claimFolder()
{
    const fs::path shared = sharedFolder();
    for (int number = 0; !shared.empty(); ++number) {
        const fs::path own = shared / (std::string(prefix) + std::to_string(number));
        std::error_code ignored;
        fs::create_directories(own, ignored);
        const int file = open((own / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (file < 0)
            return;
        if (flock(file, LOCK_EX | LOCK_NB) == 0) {
            setenv(variable, own.c_str(), 1);
            return;
        }
        const bool taken = errno == EWOULDBLOCK;
        close(file);
        if (!taken)
            return;
    }
}

} // namespace

void keepPoclCacheApart()
{
    static std::once_flag once;
    std::call_once(once, claimFolder);
}

} // namespace tessera::opencl
