#include "app/commands.h"

#include "core/bench/report.h"

#include <fmt/format.h>

namespace tessera::app {

int runBench(const Common& common, const BenchOptions& options, Console& console)
{
    const bench::Options settings{options.sizes, common.device, common.threads,
                                  common.precision.value_or(Type::F64), options.matrix};
    std::optional<AtomicFile> file;
    if (!common.output.empty())
        file.emplace(common.output);

    DeviceRegistry devices;
    std::vector<bench::Result> results;
    double baseline = 0;
    const auto show = [&](const bench::Result& r) {
        constexpr const char* layout = "{:<18} {:>9}  {:<15} {:>10.3} {:>10.3} {:>10.3} {:>10.3} {:>9}\n";
        results.push_back(r);
        if (r.contestant == "baseline")
            baseline = r.median;
        if (common.json)
            return;
        if (results.size() == 1)
            console.out().write(fmt::format("{:<18} {:>9}  {:<15} {:>10} {:>10} {:>10} {:>10} {:>9}\n",
                                            "name", "size", "contestant", "median/s", "compile/s", "upload/s",
                                            "download/s", "speed-up"));
        console.out().write(fmt::format(layout, r.name, r.size, r.contestant, r.median, r.compile, r.upload,
                                        r.download, fmt::format("{:.1f}x", baseline / r.median)));
    };
    for (const std::string& name : options.names.empty() ? bench::defaultBenchmarkNames() : options.names)
        bench::runBenchmark(name, settings, devices, show, console.progress(true));

    const std::string json = bench::resultsAsJson(results, settings, devices.list());
    if (file) {
        file->write(extensionOf(common.output) == ".csv" ? bench::resultsAsCsv(results) : json);
        file->commit();
    } else if (common.json) {
        console.out().write(json);
    }
    return 0;
}

} // namespace tessera::app
