#include "app/console.h"

#include "app/process.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <tuple>

namespace tessera::app {
namespace {

std::atomic<int> stopSignal = 0;

void die(int)
{
    std::signal(stopSignal, SIG_DFL);
    std::raise(stopSignal);
}

void giveUp(int)
{
    constexpr std::string_view clearing = "\r\033[K";
    constexpr std::string_view words = "interrupted\n";
    const int savedErrno = errno;
    std::signal(SIGALRM, die); // should standard error be a pipe that nobody reads
    sigset_t alarms;
    ::sigemptyset(&alarms);
    ::sigaddset(&alarms, SIGALRM);
    ::pthread_sigmask(SIG_UNBLOCK, &alarms, nullptr);
    ::alarm(1);
    std::ignore = ::write(STDERR_FILENO, clearing.data(), ::isatty(STDERR_FILENO) ? clearing.size() : 0);
    std::ignore = ::write(STDERR_FILENO, words.data(), words.size());
    die(0);
    errno = savedErrno; // for a thread that has the signal blocked, and so goes on a moment
}

// The job stops at its next chunk. One that is stuck in a compiler, in a factorisation or on a pipe gets a
// second's grace.
void requestStop(int signal)
{
    stopSignal = signal;
    std::signal(signal, SIG_DFL);
    std::signal(SIGALRM, giveUp);
    ::alarm(1);
}

// The library's messages name settings, as in `dim` or `device=cpu`, and here those are options.
std::string withOptions(std::string_view text)
{
    constexpr std::string_view settings[] = {"as",        "at",       "columns",  "decimal",      "device",
                                             "dim",       "encoding", "header",   "index-column", "triplets",
                                             "matrix",    "method",   "overlaps", "precision",    "rhs",
                                             "separator", "shard",    "sizes",    "skip-lines",   "var"};
    std::string out;
    for (std::size_t open = text.find('`'); open != std::string_view::npos; open = text.find('`')) {
        const std::size_t close = text.find('`', open + 1);
        std::string setting(text.substr(open + 1, close - open - 1));
        const std::string name = setting.substr(0, setting.find('='));
        if (close == std::string_view::npos || std::ranges::count(settings, name) == 0) {
            out += text.substr(0, open + 1);
            text.remove_prefix(open + 1);
            continue;
        }
        std::ranges::replace(setting, '=', ' ');
        out.append(text.substr(0, open)).append("--").append(setting);
        text.remove_prefix(close + 1);
    }
    return out.append(text);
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
    prepareForFailedWrites();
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
    print(withOptions(line) + "\n");
}

void Console::say(const Timings& timings)
{
    nlohmann::ordered_json phases;
    for (const auto& [name, seconds] : timings.phases())
        phases[name] = std::round(seconds * 1e9) / 1e9;
    say(phases.dump());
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
