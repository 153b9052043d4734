#include "core/bench/benchmark.h"

#include "core/base/text.h"
#include "core/bench/array_benchmarks.h"
#include "core/bench/map_benchmarks.h"
#include "core/bench/sparse_benchmark.h"
#include "core/bench/taylor_benchmark.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::bench {

const std::vector<std::string>& benchmarkNames()
{
    static const std::vector<std::string> names = [] {
        std::vector<std::string> all = arrayBenchmarkNames();
        all.insert(all.begin(), {"taylor", "taylor-suite"});
        all.emplace_back("refactor");
        std::ranges::copy(mapBenchmarkNames(), std::back_inserter(all));
        return all;
    }();
    return names;
}

const std::vector<std::string>& defaultBenchmarkNames()
{
    static const std::vector<std::string> names = {"taylor", "sort",       "exp",      "covariance", "sum",
                                                   "rmse",   "mandelbrot", "refactor", "maps"};
    return names;
}

void runBenchmark(const std::string& name, const Options& options, DeviceRegistry& devices,
                  const std::function<void(const Result&)>& deliver, const Progress& progress)
{
    if (name == "taylor")
        return benchmarkTaylor(options, devices, deliver, progress);
    if (name == "taylor-suite")
        return benchmarkTaylorSuite(options, devices, deliver, progress);
    if (name == "refactor")
        return benchmarkRefactor(options, devices, deliver, progress);
    if (std::ranges::count(mapBenchmarkNames(), name) > 0)
        return benchmarkMaps(name, options, devices, deliver, progress);
    if (std::ranges::count(benchmarkNames(), name) > 0)
        return benchmarkArrays(name, options, devices, deliver, progress);
    throw InputError(
        "unknown benchmark " + quote(name),
        suggest(name, benchmarkNames(), fmt::format("Use {}.", fmt::join(benchmarkNames(), ", "))));
}

std::string contestantName(const DeviceInfo& device)
{
    return device.gpu || device.sharesHostMemory ? device.id : device.id + " (CPU)";
}

std::vector<std::string> contestants(DeviceRegistry& devices, const std::string& name, bool cpuOnce)
{
    if (name != "auto")
        return {devices.open(name)->info().id};
    std::vector<std::string> ids;
    for (const DeviceInfo& device : devices.list())
        if (device.usable && !device.interpreted && (!cpuOnce || device.gpu || device.sharesHostMemory))
            ids.push_back(device.id);
    return ids;
}

void measure(Result& result, const std::function<Timings()>& run)
{
    constexpr std::size_t fewest = 3;
    constexpr std::size_t most = 31;
    constexpr double patience = 0.3;
    std::vector<Timings> runs;
    for (const Stopwatch watch; runs.size() < fewest || (runs.size() < most && watch.seconds() < patience);)
        runs.push_back(run());
    const auto median = [&](double Timings::*phase) {
        std::sort(runs.begin(), runs.end(),
                  [&](const Timings& a, const Timings& b) { return a.*phase < b.*phase; });
        return runs[runs.size() / 2].*phase;
    };
    result.upload = median(&Timings::upload);
    result.download = median(&Timings::download);
    result.median = median(&Timings::compute);
    result.min = runs.front().compute;
    result.max = runs.back().compute;
}

} // namespace tessera::bench
