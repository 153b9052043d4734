#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace tessera::app {

/// Makes a write to a closed pipe, to a closed standard stream or past a file's size limit an error, with a
/// message. Both programs call this first.
inline void prepareForFailedWrites()
{
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    // A file that is opened later would take a closed stream's number, and so get its text.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        if (::fcntl(stream, F_GETFD) < 0)
            ::open("/dev/null", O_RDONLY);
}

} // namespace tessera::app
