#include "app/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>

namespace tessera::app {
namespace {

std::atomic<int> stopSignal = 0;

void die(int)
{
    std::signal(stopSignal, SIG_DFL);
    std::raise(stopSignal);
}

// The job stops at its next chunk. One that is stuck in a compiler or on a pipe gets a second's grace.
void requestStop(int signal)
{
    stopSignal = signal;
    std::signal(signal, SIG_DFL);
    std::signal(SIGALRM, die);
    ::alarm(1);
}

void print(std::string_view text)
{
    std::fwrite(text.data(), 1, text.size(), stderr);
}

} // namespace

Console::Console() : out_(STDOUT_FILENO, "standard output")
{
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        if (std::signal(signal, requestStop) == SIG_IGN && signal == SIGHUP)
            std::signal(signal, SIG_IGN); // under nohup
    std::signal(SIGXFSZ, SIG_IGN);        // the write then fails, with a message
}

void Console::deliver(const std::string& file, std::string_view text)
{
    if (file.empty())
        out_.write(text);
    else
        writeFile(file, text);
}

void Console::say(std::string_view line)
{
    clearBar();
    print(std::string(line) + "\n");
}

Progress Console::progress(bool resultsOnStandardOutput)
{
    Progress progress{[] { return stopSignal != 0; }, {}};
    if (::isatty(STDERR_FILENO) && !(resultsOnStandardOutput && ::isatty(STDOUT_FILENO)))
        progress.advanced = [this](double fraction) { drawBar(fraction); };
    return progress;
}

void Console::dieOfSignal()
{
    clearBar();
    die(0);
    ::_exit(128 + stopSignal);
}

void Console::drawBar(double fraction)
{
    constexpr int width = 40;
    constexpr double interval = 0.1;
    if (sinceDrawn_.seconds() < interval)
        return;
    sinceDrawn_.lap();
    barShown_ = true;
    print(fmt::format("\r[{:<{}}] {:3.0f}%", std::string(static_cast<std::size_t>(fraction * width), '#'),
                      width, 100 * fraction));
}

void Console::clearBar()
{
    if (std::exchange(barShown_, false))
        print("\r\033[K");
}

} // namespace tessera::app
