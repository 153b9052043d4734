#include "app/commands.h"

#include "core/bench/analysis.h"
#include "core/bench/report.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera::app {
namespace {

std::string overtakings(std::span<const bench::Result> results)
{
    std::vector<std::string> names;
    for (const bench::Result& result : results)
        if (std::ranges::count(names, result.name) == 0)
            names.push_back(result.name);
    std::string text;
    for (const std::string& name : names) {
        const std::vector<bench::Curve> curves = bench::curvesOf(results, name);
        const bench::Curve* cpu = bench::findCurve(curves, "cpu");
        for (const bench::Curve& curve : curves)
            if (cpu && &curve != cpu && curve.contestant != "baseline" && curve.results.size() > 1)
                text += fmt::format("{}: {} overtakes cpu: {}\n", name, curve.label(),
                                    bench::overtaking(curve, *cpu).text());
    }
    return text.empty() ? text : "\n" + text;
}

} // namespace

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

    if (!common.json)
        console.out().write(overtakings(results));

    bench::Run run = bench::beginRun(settings, devices);
    run.results = results;
    const std::string json = bench::runAsJson(run);
    if (file) {
        file->write(extensionOf(common.output) == ".csv" ? bench::resultsAsCsv(results) : json);
        file->commit();
    } else if (common.json) {
        console.out().write(json);
    }
    return 0;
}

} // namespace tessera::app
