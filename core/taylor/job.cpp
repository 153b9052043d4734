#include "core/taylor/job.h"

#include "core/base/limits.h"
#include "core/lang/lexer.h"
#include "core/series/runner.h"
#include "core/taylor/collector.h"
#include "core/taylor/formula.h"
#include "core/taylor/shard.h"

#include <fmt/format.h>

namespace tessera::taylor {
namespace {

// The simplices of warped cells add up to their volume, and to no other integral over them.
void refuseSumOverShape(const lang::Source& formula)
{
    for (const lang::Token& token : lang::tokenize(formula)) {
        const std::string_view name = formula.slice(token.span);
        if (name == "v" || name == "centroid" || name == "mgf")
            throw InputError(fmt::format("the mesh has warped cells, so a sum with '{}' over its simplices "
                                         "would not be that of its body",
                                         name),
                             "tessera moments gives the body's own moments.");
    }
}

void validate(const Job& job)
{
    if (job.shard.index >= job.shard.count)
        throw InputError(fmt::format("there is no shard {} of {}", job.shard.index, job.shard.count),
                         "Shards count from 0.");
    if (job.threads < 0 || job.threads > limits::threads)
        throw InputError(
            fmt::format("{} is not a number of threads from 1 to {}", job.threads, limits::threads));
    if (job.sum && !job.group.empty())
        throw InputError("the rows can be added all into one or by group, but not both");
    if (job.repeat < 1)
        throw InputError("a job is computed at least once");
}

} // namespace

Report run(const Job& job, const SimplexSet& simplices, DeviceRegistry& devices, RowSink& sink,
           const Progress& progress)
{
    Stopwatch watch;
    validate(job);
    if (job.expansion.variables.empty() || simplices.shape.vertices > 0)
        simplices.validate();
    if ((job.sum || !job.group.empty()) && simplices.fromWarpedCells)
        refuseSumOverShape(job.expansion.formula);
    const Shard shard = shardWithin(simplices, job.shard);
    const std::size_t first = shardStart(rowCountOf(simplices), shard);
    const std::size_t count = shardStart(rowCountOf(simplices), {shard.index + 1, shard.count}) - first;

    const Expansion& expansion = job.expansion;
    const Formula formula = readFormula(expansion, simplices, progress);
    const series::Rows rows = formula.rowsOf(simplices);
    const bool automatic = job.device == "auto";
    const auto device = devices.open(automatic ? "cpu" : job.device);
    Report report{.device = device->info(), .warnings = formula.warnings};
    Collector collector(job, formula, simplices, first, count, sink, report);
    series::Plan plan = makePlan(formula.problem, rows, device->info().budget, progress);
    progress.check();
    std::shared_ptr<const series::Prepared> prepared;
    if (formula.problem->stages.empty()) {
        prepared = std::make_shared<series::Prepared>(std::move(plan), *device);
        report.kernelOrigin = prepared->kernel.origin;
    }
    report.timings.compile = watch.lap();
    Offload offload(devices, [&](const std::string& note) { report.deviceNotes.push_back(note); });
    const auto runner = makeRunner(formula.problem, prepared, rows, {device, job.threads, progress}, count,
                                   collector.wanted(), automatic ? &offload : nullptr);
    report.timings.compile += prepared ? watch.lap() : 0; // stages tell of their own
    progress.report(0);

    for (int pass = 0; pass < job.repeat; ++pass) {
        const Timings spent =
            runner->run(first, count, [&](const series::Chunk& chunk, const series::Repairs& repairs) {
                collector.take(chunk, repairs, pass + 1 == job.repeat);
                progress.report((pass + double(chunk.first + chunk.count - first) / double(count)) /
                                job.repeat);
            });
        report.timings += spent;
    }
    if (const std::shared_ptr<Device> gpu = offload.lastUsed())
        report.device = gpu->info();
    report.notes = report.deviceNotes;
    collector.finish();
    return report;
}

} // namespace tessera::taylor
