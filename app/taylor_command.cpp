#include "app/commands.h"

#include "core/base/limits.h"
#include "core/io/row_file.h"
#include "core/io/simplices.h"
#include "core/io/table/csv_writer.h"
#include "core/taylor/formula.h"
#include "core/taylor/shard.h"

namespace tessera::app {
namespace {

io::LoadedSimplices inputOf(const TaylorOptions& options, io::TableOptions table, const Progress& progress)
{
    if (options.input.empty())
        return {};
    const taylor::Shard shard = options.job.shard;
    const auto ownPart = [shard](std::size_t total) {
        return std::pair(taylor::shardStart(total, shard),
                         taylor::shardStart(total, {shard.index + 1, shard.count}));
    };
    if (shard.count > 1)
        if (std::optional<SimplexSet> part =
                io::readExcerpt(options.input, options.dimension, ownPart, progress))
            return {std::move(*part), {}};
    table.anyColumns = !options.job.expansion.variables.empty();
    return io::readSimplices(options.input, options.dimension, progress, table);
}

} // namespace

int runTaylor(const Common& common, const TaylorOptions& options, Console& console, Timings& timings)
{
    Stopwatch watch;
    const Progress progress = console.progress(common.output.empty());
    taylor::Job job = options.job;
    job.device = common.device;
    job.threads = common.threads;
    job.repeat = common.repeat;
    job.expansion.precision = common.precision.value_or(Type::F64);
    if (!options.formulaFile.empty())
        job.expansion.formula = {readFile(options.formulaFile, limits::scriptBytes), options.formulaFile};
    const io::LoadedSimplices input = inputOf(options, common.table, progress);
    for (const std::string& note : input.notes)
        console.say("note: " + note);
    timings.read = watch.lap();

    DeviceRegistry devices;
    if (!options.emit.empty()) {
        const std::string source = devices.source(
            taylor::makePlan(job.expansion, input.simplices, DeviceRegistry::budgetOf(options.emit), progress)
                .kernel,
            options.emit);
        timings.compile = watch.lap();
        console.deliver(common.output, source);
        timings.write = watch.lap();
        return 0;
    }

    std::optional<io::RowFile> file;
    std::optional<io::CsvWriter> standardOutput;
    const std::size_t first = taylor::shardStart(taylor::rowCountOf(input.simplices),
                                                 taylor::shardWithin(input.simplices, job.shard));
    RowSink& sink =
        common.output.empty()
            ? standardOutput.emplace(console.out(), common.threads)
            : file.emplace(common.output, input.simplices, first, common.threads, progress).sink();
    const taylor::Report report = taylor::run(job, input.simplices, devices, sink, progress);
    progress.check();
    if (file)
        file->commit();
    for (const std::string& note : report.notes)
        console.say("note: " + note);
    for (const std::string& warning : report.warnings)
        console.say("warning: " + warning);
    timings += report.timings;
    timings.write += std::max(0.0, watch.lap() - report.timings.total());
    return 0;
}

} // namespace tessera::app
