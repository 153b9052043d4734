#include "app/commands.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/array/array_text.h"
#include "core/io/array/variables.h"
#include "core/script/script.h"

#include <fmt/format.h>

#include <set>
#include <sstream>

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

// Each text is name=value, or several of those with commas between.
std::map<std::string, std::string> literalsIn(const std::vector<std::string>& texts)
{
    std::map<std::string, std::string> literals;
    for (const std::string& text : texts) {
        std::istringstream items(text);
        for (std::string name, value; std::getline(items, name, '=') && std::getline(items, value, ',');)
            literals[std::string(trim(name))] = trim(value);
    }
    return literals;
}

void nameUnusedParameters(const array::Outcome& outcome, Console& console)
{
    std::vector<std::string> sliders;
    sliders.reserve(outcome.sliders.size());
    for (const array::Slider& slider : outcome.sliders)
        sliders.push_back(slider.name);
    for (const std::string& name : outcome.unusedParameters)
        console.say(fmt::format(
            "warning: nothing uses --param {}. {}", quote(name),
            suggest(name, sliders, "Check its spelling, and that the script does not assign it first.")));
}

// Returns notes on what was assumed.
std::vector<std::string> writeResult(const std::string& file, const array::Outcome& outcome,
                                     const Progress& progress)
{
    if (outcome.parts.empty())
        return io::writeArray(file, outcome.value, progress);
    io::writeParts(file, outcome.parts, progress);
    return {};
}

void printResult(Output& output, const array::Outcome& outcome, const Progress& progress)
{
    if (outcome.parts.empty())
        io::printArray(output, outcome.value, progress);
    else
        io::printParts(output, outcome.parts, progress);
}

void printResultAsJson(Output& output, const array::Outcome& outcome, const Progress& progress)
{
    const io::JsonTexts more{{"device", outcome.device.id}, {"method", methodOf(outcome.steps)}};
    if (outcome.parts.empty())
        io::printArrayAsJson(output, outcome.value, more, progress);
    else
        io::printPartsAsJson(output, outcome.parts, more, progress);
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
                         .device = options.emit.empty() ? common.device : "cpu",
                         .threads = common.threads,
                         .precision = common.precision.value_or(Type::F64),
                         .repeat = common.repeat,
                         .literals = literalsIn(options.parameterTexts)};
    if (!options.file.empty())
        script.source = {readFile(options.file, limits::scriptBytes), options.file};
    for (const auto& [name, file] : options.inputs) {
        const io::LoadedNumbers loaded = io::readNumbers(file, progress, common.table, name);
        std::visit([&](const auto& numbers) { tell(numbers.notes); }, loaded);
        if (const auto* listed = std::get_if<io::LoadedMatrix>(&loaded))
            script.matrices[name] = listed->matrix;
        else
            script.inputs[name] = std::get<io::LoadedArray>(loaded).array;
    }
    timings.read = watch.lap();

    DeviceRegistry devices;
    const array::Outcome outcome = array::run(script, devices, progress);
    timings += outcome.timings;
    nameUnusedParameters(outcome, console);
    tell(outcome.notes);
    for (const std::string& warning : outcome.warnings)
        console.say("warning: " + warning);
    if (!options.emit.empty())
        console.deliver(common.output, array::sourceOf(outcome.steps, devices, options.emit));
    else if (!common.output.empty())
        tell(writeResult(common.output, outcome, progress));
    else if (!common.json)
        printResult(console.out(), outcome, progress);
    if (common.json && options.emit.empty())
        printResultAsJson(console.out(), outcome, progress);
    return 0;
}

} // namespace tessera::app
