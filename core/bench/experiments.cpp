#include "core/bench/experiments.h"

#include "core/script/script.h"
#include "core/sparse/errors.h"
#include "core/sparse/solver.h"

#include <fmt/format.h>

#include <cmath>

namespace tessera::bench {
namespace {

// Replaces x by the script's result.
ChainRun timeChain(const std::string& text, HostArray& x, const std::shared_ptr<array::Engine>& engine)
{
    constexpr int attempts = 3;
    const array::Script script{.source = {text, "step"}, .inputs = {{"x", x}}};
    ChainRun best{INFINITY};
    for (int attempt = 0; attempt < attempts; ++attempt) {
        x = {}; // back to the pool
        const std::int64_t before = engine->statistics().launches;
        const array::Outcome outcome = array::run(script, engine);
        best = {std::min(best.seconds, outcome.timings.compute), engine->statistics().launches - before};
        x = outcome.value;
    }
    if (x.dtype() != DType::F64 || x.shape() != script.inputs.at("x").shape())
        throw InputError("a step changes the shape or the type of x", "Use real, element-wise expressions.");
    return best;
}

} // namespace

std::string chainScript(std::span<const std::string> steps)
{
    return fmt::format("x = {}\nx", fmt::join(steps, "\nx = "));
}

FusionTrial tryFusion(std::span<const std::string> steps, std::int64_t size, DeviceRegistry& devices,
                      const Progress& progress)
{
    const auto engine = array::Engine::create(devices.open("cpu"), {.progress = {progress.cancelled, {}}});
    const HostArray start = array::run({.source = {fmt::format("linspace(0, 1, {})", size)}}, engine).value;
    FusionTrial trial{engine->device().info()};
    HostArray stepwise = start;
    ChainRun sofar;
    for (std::size_t k = 0; k < steps.size(); ++k) {
        progress.report(static_cast<double>(k) / static_cast<double>(steps.size()));
        const ChainRun one = timeChain(chainScript(steps.subspan(k, 1)), stepwise, engine);
        sofar = {sofar.seconds + one.seconds, sofar.launches + one.launches};
        trial.separate.push_back(sofar);
        HostArray whole = start;
        trial.fused.push_back(timeChain(chainScript(steps.first(k + 1)), whole, engine));
        const std::span<const double> a = whole.elements<const double>();
        const std::span<const double> b = stepwise.elements<const double>();
        for (std::size_t i = 0; i < a.size(); ++i)
            trial.difference = std::max(trial.difference, std::fabs(a[i] - b[i]));
    }
    return trial;
}

PivotTrial tryPivots(const sparse::Matrix& a, bool invertP, DeviceRegistry& devices)
{
    sparse::Solver solver(devices, {.method = sparse::Method::Lu, .device = "cpu"});
    solver.factor(a);
    sparse::Factors factors = solver.factors();
    if (invertP)
        factors.p = factors.p.inverse();

    PivotTrial trial{factors.p, factors.q, HostArray(DType::F64, {a.rows(), a.columns()}),
                     sparse::checkFactors(a, factors)};
    const sparse::Matrix reordered = sparse::permuted(a, trial.p, trial.q);
    double* next = trial.reordered.elements<double>().data();
    for (int i = 0; i < a.rows(); ++i)
        for (int j = 0; j < a.columns(); ++j)
            *next++ = reordered.at(i, j).value_or(NAN).real();
    try {
        trial.error = sparse::checkFactors(a, sparse::factorWithPivots(a, trial.p, trial.q)).error;
    } catch (const sparse::ZeroPivotError& error) {
        trial.zeroPivot = error.step();
    }
    return trial;
}

} // namespace tessera::bench
