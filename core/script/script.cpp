#include "core/script/script.h"

#include "core/array/ops/elementwise.h"
#include "core/device/offload.h"
#include "core/script/builtins.h"
#include "core/script/script_environment.h"

#include <fmt/format.h>

namespace tessera::array {
namespace {

void collectParts(const Value& value, std::vector<int>& place, std::vector<ArrayPart>& parts)
{
    constexpr std::size_t mostParts = 100'000;
    if (value.as<Value::Function>())
        throw InputError(quote(value.function().name) + " is a function, not a value", "Call it.");
    if (value.isRagged()) {
        place.push_back(0);
        for (const Value& item : value.list()->items) {
            collectParts(item, place, parts);
            ++place.back();
        }
        place.pop_back();
    } else if (parts.size() < mostParts) {
        parts.push_back({place, asarray(value.array()).toHost()});
    } else {
        throw LimitError(fmt::format("the result is past the limit of {} arrays of unlike shapes", mostParts),
                         "Join them with concatenate.");
    }
}

// One part without a place, unless the result is a list of unlike shapes.
std::vector<ArrayPart> resultOf(const lang::Source& source, Environment& environment)
{
    std::vector<ArrayPart> parts;
    std::vector<int> place;
    Evaluator(source, environment).run([&](const Value& value) { collectParts(value, place, parts); });
    return parts;
}

} // namespace

Outcome run(const Script& script, const std::shared_ptr<Engine>& engine)
{
    const Use use(engine);
    const Timings before = engine->statistics().timings;
    engine->takeMessages();
    builtins(); // making the table is part of starting up
    const Stopwatch watch;
    Outcome outcome{{}, engine->device().info()};
    for (int pass = 0; pass < script.repeat; ++pass) {
        outcome.value = {};
        outcome.parts.clear();
        engine->unseededDraws() = 0;
        ScriptEnvironment environment(script);
        std::vector<ArrayPart> parts = resultOf(script.source, environment);
        outcome.value = parts[0].value;
        if (!parts[0].place.empty())
            outcome.parts = std::move(parts);
        outcome.sliders = environment.sliders();
        outcome.panels = environment.panels();
        outcome.unusedParameters = environment.unusedParameters();
    }
    Statistics statistics = engine->statistics();
    const double seconds = watch.seconds();
    if (const std::shared_ptr<Device> gpu = engine->offload() ? engine->offload()->lastUsed() : nullptr)
        outcome.device = gpu->info();
    outcome.steps = std::move(statistics.steps);
    Messages messages = engine->takeMessages();
    outcome.notes = std::move(messages.notes);
    outcome.warnings = std::move(messages.warnings);
    for (const auto phase : {&Timings::compile, &Timings::upload, &Timings::download})
        outcome.timings.*phase = statistics.timings.*phase - before.*phase;
    outcome.timings.compute = std::max(0.0, seconds - outcome.timings.total()); // with the host's share
    return outcome;
}

Outcome run(const Script& script, DeviceRegistry& devices, const Progress& progress)
{
    const Stopwatch watch;
    const bool automatic = script.device == "auto";
    Outcome outcome = run(
        script, Engine::create(devices.open(automatic ? "cpu" : script.device),
                               {script.threads, script.precision, progress, automatic ? &devices : nullptr}));
    outcome.timings.compile += std::max(0.0, watch.seconds() - outcome.timings.total()); // opening the device
    return outcome;
}

std::string sourceOf(const std::vector<Step>& steps, DeviceRegistry& devices, std::string_view dialect)
{
    std::vector<const kernel::Kernel*> kernels;
    std::string text;
    for (const Step& step : steps) {
        if (step.kernel)
            kernels.push_back(step.kernel.get());
        else
            text += fmt::format("{} {} is a library routine.\n", dialect == "llvm" ? ";" : "//", step.name);
    }
    return text + devices.source(kernels, dialect);
}

} // namespace tessera::array
