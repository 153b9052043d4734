#include "app/sanitizer.h"

#include "app/commands.h"
#include "core/base/timings.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <vector>

namespace tessera::app {
namespace {

// A program in a process group of its own, whose two outputs come through one pipe.
class Child {
public:
    Child(const std::string& program, std::vector<std::string> arguments)
    {
        arguments.insert(arguments.begin(), program);
        std::vector<char*> pointers(arguments.size() + 1);
        std::ranges::transform(arguments, pointers.begin(), [](std::string& text) { return text.data(); });
        int ends[2] = {};
        if (pipe2(ends, O_CLOEXEC) != 0)
            return;
        output_ = ends[0];
        posix_spawn_file_actions_t actions;
        posix_spawnattr_t attributes;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
            posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        if (posix_spawnp(&id_, program.c_str(), &actions, &attributes, pointers.data(), environ) != 0)
            id_ = 0;
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
    }

    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    ~Child()
    {
        if (id_ > 0 && kill(-id_, SIGKILL) == 0)
            succeeded();
        close(output_);
    }

    bool started() const { return id_ > 0; }

    // Appends what comes within a moment, and gives false at the end.
    bool readSome(std::string& text) const
    {
        pollfd waiting{output_, POLLIN, 0};
        if (poll(&waiting, 1, 100) <= 0)
            return true;
        char bytes[4096];
        const ssize_t count = read(output_, bytes, sizeof bytes);
        text.append(bytes, std::max<ssize_t>(count, 0));
        return count > 0;
    }

    bool succeeded()
    {
        int status = -1;
        waitpid(std::exchange(id_, 0), &status, 0);
        return status == 0;
    }

private:
    pid_t id_ = 0;
    int output_ = -1;
};

} // namespace

SanitizerOutcome runSanitizer(const std::string& tool, const std::string& device, double seconds,
                              const Progress& progress)
{
    using enum SanitizerOutcome::Kind;
    constexpr std::size_t longestLog = 20'000;
    // Tessera probes for what a driver has, and NVIDIA's own kernels would take racecheck far too long.
    std::vector<std::string> arguments{"--tool", tool, "--error-exitcode", "1"};
    if (tool == "memcheck")
        arguments.insert(arguments.end(), {"--report-api-errors", "no"});
    else
        arguments.insert(arguments.end(),
                         {"--kernel-regex", "kns=tessera_kernel"}); // 12.1 has no --kernel-name
    arguments.insert(arguments.end(),
                     {std::filesystem::read_symlink("/proc/self/exe"), "check", "--device", device});

    const char* home = std::getenv("CUDA_HOME");
    for (const std::string& folder :
         {std::string(), std::string(home ? home : "/usr/local/cuda") + "/bin/"}) {
        Child child(folder + "compute-sanitizer", arguments);
        if (!child.started())
            continue;
        std::string log;
        for (const Stopwatch watch; child.readSome(log);) {
            progress.check();
            log.erase(0, log.size() - std::min(log.size(), longestLog));
            if (watch.seconds() > seconds)
                return {TooSlow, log};
        }
        // Its status can be 0 although the program has crashed.
        const bool checked = log.find(checkSummaryEnd(0)) != std::string::npos;
        return {child.succeeded() && checked ? Clean : Faults, log};
    }
    return {Absent};
}

} // namespace tessera::app
