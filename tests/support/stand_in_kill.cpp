// Preloaded with $TESSERA_STAND_IN_KILL_AT=N, this kills a program halfway through its N-th write to a file.

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

ssize_t write(int descriptor, const void* bytes, std::size_t count)
{
    static std::atomic<int> writes = 0;
    const char* fatal = std::getenv("TESSERA_STAND_IN_KILL_AT");
    struct stat file {};
    const bool last =
        fatal && ::fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) && ++writes == std::atoi(fatal);
    const ssize_t written = ::syscall(SYS_write, descriptor, bytes, last ? count / 2 : count);
    if (last)
        std::raise(SIGKILL);
    return written;
}
