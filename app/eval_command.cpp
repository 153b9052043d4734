#include "app/commands.h"

#include "core/array/script.h"
#include "core/base/limits.h"
#include "core/io/arrays.h"

#include <fmt/format.h>

#include <set>

namespace tessera::app {
namespace {

// Such as "kernels, Eigen on the host".
std::string methodOf(const std::vector<array::Step>& steps)
{
    std::set<std::string> methods;
    for (const array::Step& step : steps)
        methods.insert(step.method.empty() ? "kernels"
                                           : step.method + (step.handedToHost ? " on the host" : ""));
    return methods.empty() ? "none" : fmt::format("{}", fmt::join(methods, ", "));
}

} // namespace

int runEval(const Common& common, const EvalOptions& options, Console& console, Timings& timings)
{
    Stopwatch watch;
    const Progress progress = console.progress(common.output.empty());
    const auto tell = [&](const std::vector<std::string>& notes) {
        for (const std::string& note : notes)
            console.say("note: " + note);
    };
    array::Script script{.source = {options.text, "script"},
                         .parameters = options.parameters,
                         .device = options.emit.empty() ? common.device : "cpu",
                         .threads = common.threads,
                         .precision = common.precision.value_or(Type::F64),
                         .repeat = common.repeat};
    if (!options.file.empty())
        script.source = {readFile(options.file, limits::scriptBytes), options.file};
    for (const auto& [name, file] : options.inputs) {
        const io::LoadedArray loaded = io::readArray(file, progress, common.table);
        tell(loaded.notes);
        script.inputs[name] = loaded.array;
    }
    timings.read = watch.lap();

    DeviceRegistry devices;
    const array::Outcome outcome = array::run(script, devices, progress);
    timings += outcome.timings;
    const std::string more =
        fmt::format(R"(,"device":"{}","method":"{}")", outcome.device.id, methodOf(outcome.steps));
    if (!options.emit.empty())
        console.deliver(common.output, array::sourceOf(outcome.steps, devices, options.emit));
    else if (!common.output.empty())
        tell(io::writeArray(common.output, outcome.value, progress));
    else if (!common.json)
        io::printArray(console.out(), outcome.value, progress);
    if (common.json && options.emit.empty())
        io::printArrayAsJson(console.out(), outcome.value, more, progress);
    return 0;
}

} // namespace tessera::app
