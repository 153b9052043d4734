#include "app/commands.h"

#include "app/sanitizer.h"
#include "core/base/text.h"
#include "core/bench/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

namespace tessera::app {
namespace {

// The shares of the time by which each part ends, done or not.
constexpr double endOfCheck = 0.35;
constexpr double endOfSanitizer = 0.65;
constexpr double endOfBenchmarks = 0.93;

// Those that say most about a GPU come first. Sizes are the benchmark's own unless they are given.
const std::pair<const char*, std::vector<std::size_t>> reportedBenchmarks[] = {{"taylor", {}},
                                                                               {"sort", {}},
                                                                               {"exp", {}},
                                                                               {"refactor", {16, 128, 512}},
                                                                               {"maps", {1, 32, 256}},
                                                                               {"sum", {}},
                                                                               {"rmse", {}},
                                                                               {"covariance", {}},
                                                                               {"mandelbrot", {}},
                                                                               {"taylor-suite", {500'000}}};

class Reporter {
public:
    Reporter(const Common& common, int seconds, Console& console)
        : seconds_(seconds), console_(console), user_(console.progress(true)),
          options_{{}, common.device, common.threads, common.precision.value_or(Type::F64), {}, true},
          precision_(common.precision), run_(bench::beginRun(options_, devices_))
    {
    }

    const bench::Run& run() const { return run_; }
    bool passed() const { return passed_; }

    void check()
    {
        const auto show = [&](const bench::Verdict& verdict) {
            console_.out().write(lineFor(run_.checks.emplace_back(verdict)) + "\n");
        };
        const bool whole = inTime(endOfCheck, [&](const Progress& progress) {
            bench::runSelfCheck({options_.device, options_.threads, precision_, true}, devices_, show,
                                progress);
        });
        const auto good = std::ranges::count_if(run_.checks, &bench::Verdict::passed);
        find(whole && good == std::ssize(run_.checks),
             fmt::format("Check: {} of {} passed{}", good, run_.checks.size(),
                         whole ? "" : ", and then time ran out"));
    }

    // The tools run side by side, each in a process of its own.
    void sanitize()
    {
        std::atomic<bool> interrupted = false;
        const Progress shared{[&] { return interrupted.load(); }, {}};
        std::vector<std::pair<std::string, std::future<SanitizerOutcome>>> runs;
        for (const std::string& id : bench::contestants(devices_, options_.device))
            if (runs.empty() && id.starts_with("cuda"))
                for (const char* tool : {"memcheck", "racecheck"})
                    runs.emplace_back(tool + (" on " + id),
                                      std::async(std::launch::async, runSanitizer, tool, id,
                                                 endOfSanitizer * seconds_ - watch_.seconds(), shared));
        if (runs.empty())
            find(true, "Sanitizer: not run, for want of a CUDA device");
        for (auto& [name, running] : runs) {
            while (running.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
                interrupted = interrupted || (user_.cancelled && user_.cancelled());
            const SanitizerOutcome outcome = running.get();
            constexpr const char* words[] = {"no faults", "failed", "time ran out",
                                             "compute-sanitizer is not installed"};
            find(outcome.kind == SanitizerOutcome::Kind::Clean,
                 fmt::format("Sanitizer, {}: {}", name, words[static_cast<int>(outcome.kind)]));
            run_.logs.push_back(name + "\n" + outcome.log);
        }
    }

    void benchmark()
    {
        const auto keep = [&](const bench::Result& result) { run_.results.push_back(result); };
        std::vector<const char*> unfinished;
        for (const auto& entry : reportedBenchmarks) {
            console_.out().write(fmt::format("timing {}\n", entry.first));
            options_.sizes = entry.second;
            try {
                if (!inTime(endOfBenchmarks, [&](const Progress& progress) {
                        bench::runBenchmark(entry.first, options_, devices_, keep, progress);
                    }))
                    unfinished.push_back(entry.first);
            } catch (const Cancelled&) {
                throw;
            } catch (const Error& error) {
                find(false, fmt::format("Benchmark {}: {}", entry.first, error.cause()));
            }
        }
        find(true, "Benchmarks: " + counted(run_.results.size(), "result") +
                       (unfinished.empty()
                            ? ""
                            : fmt::format(", and no time for all of {}", fmt::join(unfinished, ", "))));
    }

private:
    bool inTime(double end, const std::function<void(const Progress&)>& work) const
    try {
        const Progress progress{
            [&] { return watch_.seconds() > end * seconds_ || (user_.cancelled && user_.cancelled()); }, {}};
        progress.check();
        work(progress);
        return true;
    } catch (const Cancelled&) {
        user_.check();
        return false;
    }

    void find(bool good, const std::string& line)
    {
        passed_ &= good;
        console_.out().write(run_.findings.emplace_back(line) + "\n");
    }

    Stopwatch watch_;
    double seconds_;
    Console& console_;
    Progress user_;
    DeviceRegistry devices_;
    bench::Options options_;
    std::optional<Type> precision_;
    bench::Run run_;
    bool passed_ = true;
};

} // namespace

int runReport(const Common& common, int seconds, Console& console)
{
    const std::string path = common.output.empty() ? "tessera-report.json" : common.output;
    AtomicFile file(path);
    Reporter reporter(common, seconds, console);
    reporter.check();
    reporter.sanitize();
    reporter.benchmark();
    file.write(bench::runAsJson(reporter.run()));
    file.commit();
    console.out().write(fmt::format("The report is in {}.\n", path));
    return reporter.passed() ? 0 : 1;
}

} // namespace tessera::app
