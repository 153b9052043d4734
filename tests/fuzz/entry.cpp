// What libFuzzer calls. It leaves options that start with two dashes to this file.

#include "tests/fuzz/targets.h"

#include "core/base/host.h"
#include "core/base/text.h"
#include "core/io/array/matlab/matlab.h"

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>

// The parsers refuse what would not fit in this, so a far larger allocation is one that they did not check.
std::size_t tessera::availableMemory()
{
    return 64 << 20;
}

// The module is linked in, so that libFuzzer sees into it.
const tessera::io::MatlabModule& tessera::io::matlabModule(const std::filesystem::path& /*path*/)
{
    return *tesseraMatlab();
}

namespace {

// libFuzzer's own limits count wall time, which says little on a busy machine.
class CpuTimer {
public:
    explicit CpuTimer(int signal)
    {
        sigevent event{};
        event.sigev_notify = SIGEV_SIGNAL;
        event.sigev_signo = signal;
        if (::timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer_) != 0) {
            std::perror("fuzz: no timer");
            std::exit(2);
        }
    }

    /// 0 stops it.
    void start(std::time_t seconds)
    {
        const itimerspec when{{}, {seconds, 0}};
        ::timer_settime(timer_, 0, &when, nullptr);
    }

private:
    timer_t timer_{};
};

const tessera::fuzz::Target* chosen = nullptr;
const char* scratch = nullptr;

const char* optionOf(std::span<char*> arguments, std::string_view start)
{
    for (const char* argument : arguments)
        if (std::string_view(argument).starts_with(start))
            return argument + start.size();
    return "";
}

} // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** values)
{
    const std::span arguments(*values, *count);
    if (arguments.back() == std::string_view("--list")) {
        for (const tessera::fuzz::Target& target : tessera::fuzz::targets())
            std::puts(std::string(target.name).c_str());
        std::exit(0);
    }
    chosen = tessera::fuzz::findTarget(optionOf(arguments, "--target="));
    scratch = optionOf(arguments, "--scratch=");
    if (!chosen || !std::filesystem::is_directory(scratch)) {
        std::fputs("fuzz: give --target= a name from --list, and --scratch= a folder.\n", stderr);
        std::exit(2);
    }
    CpuTimer(SIGUSR1) // on which libFuzzer ends well
        .start(tessera::parseCount(optionOf(arguments, "--seconds=")).value_or(0));
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size)
{
    constexpr int secondsForAnInput = 10;
    static CpuTimer timeOut(SIGABRT);
    timeOut.start(secondsForAnInput);
    tessera::fuzz::feed(*chosen, {reinterpret_cast<const char*>(bytes), size}, scratch);
    timeOut.start(0);
    return 0;
}
