#include "ui/pages/sparse/sparse_results.h"

#include "core/device/registry.h"
#include "core/io/array/arrays.h"
#include "core/sparse/accelerator.h"
#include "core/sparse/batch.h"
#include "core/sparse/examples.h"
#include "core/sparse/ordering.h"
#include "ui/common/strings.h"
#include "ui/pages/sparse/sparse_plots.h"

#include <QFileInfo>

namespace tessera::ui {
namespace {

// Runs a part of a job whose failure leaves the rest worth showing. Gives the message, or nothing.
QString failureOf(const std::function<void()>& part)
{
    try {
        part();
        return {};
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& error) {
        return QString::fromStdString(describe(error));
    }
}

struct FilledPicture {
    PlotData plot;
    std::int64_t fill;
};

FilledPicture pictureWithFill(const sparse::Factors& factors, const sparse::Matrix& paq,
                              const Progress& progress)
{
    const sparse::Matrix both = combined(factors);
    std::vector<bool> filled = fillIn(both.pattern(), paq.pattern());
    const std::int64_t fill = std::ranges::count(filled, true);
    return {pictureOf(both, "L + U", {}, progress, std::move(filled)), fill};
}

QString fillInWords(std::int64_t fill)
{
    return fill == 0 ? QStringLiteral("no fill-in") : QStringLiteral("%L1 fill-in (green)").arg(fill);
}

MethodTimes timeOneSolve(const SolvedSystem& system, const sparse::Options& options, DeviceRegistry& devices,
                         const Progress& progress)
{
    sparse::Solver solver(devices, options, progress);
    solver.factor(system.a);
    solver.refactor(system.a);
    const sparse::Solution solution = solver.solve(system.b);
    return {QString::fromStdString(solution.method), QString::fromStdString(solution.device),
            solver.takePhases(), solution.accuracy.backwardError};
}

// One kernel refactors, solves and checks. Its time and the copies' are given for one matrix.
MethodTimes timeBatch(const SolvedSystem& system, int count, const std::string& device,
                      DeviceRegistry& devices, const Progress& progress)
{
    const HostArray values = sparse::perturbedValues(system.a, count, 0);
    sparse::BatchSolver solver(system.a, devices, {sparse::Method::Lu, device}, progress);
    const HostArray b = sparse::ones(system.a.rows());
    const double preparing = solver.solve(values, b).timings.compile;
    const sparse::BatchSolution batch = solver.solve(values, b); // without the cost of a first launch
    if (!batch.failures.empty())
        throw InputError(batch.failures[0].cause, batch.failures[0].remedy);
    MethodTimes times{QString::fromStdString(batch.method + ", each of " + std::to_string(count)),
                      QString::fromStdString(batch.device),
                      {.analyse = preparing,
                       .refactor = batch.timings.compute / count,
                       .upload = batch.timings.upload / count,
                       .download = batch.timings.download / count}};
    for (const sparse::Accuracy& member : batch.members)
        times.backwardError = std::max(times.backwardError, member.backwardError);
    return times;
}

sparse::Matrix perturbed(const sparse::Matrix& a, double spread, int seed)
{
    return a.withValues(sparse::memberOf(sparse::perturbedValues(a, 1, spread, seed), 0));
}

} // namespace

io::LoadedMatrix matrixFrom(const MatrixSource& source, const Progress& progress)
{
    const io::TableOptions options = source.reading.options();
    switch (source.kind) {
    case MatrixSource::Kind::File: return io::readMatrix(source.file.toStdString(), progress, options);
    case MatrixSource::Kind::Typed: return io::parseTypedMatrix(source.text.toStdString(), options);
    case MatrixSource::Kind::PoissonGrid: return {sparse::poissonGrid(source.side)};
    default: return {sparse::resistorNetwork(source.nodes)};
    }
}

ShownMatrix loadMatrix(const MatrixSource& source, const Progress& progress)
{
    const Stopwatch watch;
    const io::LoadedMatrix loaded = matrixFrom(source, progress);
    const double seconds = watch.seconds();
    return {loaded.matrix, source.name(),
            pictureOf(loaded.matrix, "A", source.name() + ": A, coloured by |entry|", progress),
            toStringList(loaded.notes), seconds};
}

SolvedSystem solveSystem(const sparse::Matrix& a, const SparseInputs& inputs, DeviceRegistry& devices,
                         const Progress& progress)
{
    const io::LoadedArray b = inputs.rightHandSide.isEmpty()
                                  ? io::LoadedArray{sparse::ones(a.rows())}
                                  : io::readRightHandSide(inputs.rightHandSide.toStdString(), progress,
                                                          inputs.rightHandSideReading.options());
    SolvedSystem system{a, {inputs.method, inputs.device.toStdString()}, b.array, toStringList(b.notes)};
    sparse::Solver solver(devices, system.options, progress);
    solver.factor(a);
    system.solution = solver.solve(system.b);
    system.phases = solver.takePhases();
    system.solutionPlot = plotOfVectors(system.solution.x, "x",
                                        a.isSquare()             ? "Solution of A x = b"
                                        : a.rows() > a.columns() ? "Least-squares solution"
                                                                 : "Solution of least norm");
    system.residualPlot = plotOfVectors(system.solution.residual, "r", "Residual r = b − A x");
    return system;
}

sparse::Factors factorsOf(const SolvedSystem& system, DeviceRegistry& devices, const Progress& progress)
{
    const bool solvedByQr = system.options.method == sparse::Method::Qr;
    sparse::Solver solver(
        devices,
        {.method = solvedByQr ? sparse::Method::Lu : system.options.method, .estimateCondition = false},
        progress);
    solver.factor(system.a);
    if (!solvedByQr)
        solver.solve(system.b); // which may choose better pivots
    return solver.factors();
}

ShownFactors showFactors(const SolvedSystem& system, const QString& name, DeviceRegistry& devices,
                         const Progress& progress)
{
    const sparse::Factors factors = factorsOf(system, devices, progress);
    const sparse::Matrix paq = permuted(system.a, factors.p, factors.q);
    FilledPicture both = pictureWithFill(factors, paq, progress);
    both.plot.title = name + ": L + U − I, with " + fillInWords(both.fill);
    return {factors, pictureOf(paq, "P A Q", name + ": P A Q, coloured by |entry|", progress), both.plot,
            both.fill};
}

ShownOrderings compareOrderings(const SolvedSystem& system, const ShownFactors& factors, const QString& name,
                                const Progress& progress)
{
    constexpr std::int64_t mostPlaces = 4'000'000; // which take some seconds to fill
    const sparse::Matrix& a = system.a;
    ShownOrderings shown{{}, factors.factorsPicture};
    shown.chosen.title = "Fill-reducing order: " + fillInWords(factors.fill);
    QString obstacle;
    if (const std::int64_t places = envelopeOf(a.pattern()); places > mostPlaces)
        obstacle = QStringLiteral("its factors could have %L1 entries, and %L2 is the most that is tried.")
                       .arg(places)
                       .arg(mostPlaces);
    else
        obstacle = failureOf([&] {
            const sparse::Factors natural = factorInNaturalOrder(a, progress);
            const FilledPicture both = pictureWithFill(natural, permuted(a, natural.p, natural.q), progress);
            shown.natural = both.plot;
            shown.natural.title = "Natural order: " + fillInWords(both.fill);
            if (natural.p != sparse::Permutation::identity(a.rows()))
                shown.notes.append(
                    "In the natural order, some rows were exchanged for want of a pivot on the diagonal.");
        });
    if (!obstacle.isEmpty()) {
        shown.natural = pictureOf(a, "A", "Natural order: A, not factored", progress);
        shown.notes.append(name + " was not factored in the natural order: " + obstacle);
    }
    shown.natural.xTitle = shown.chosen.xTitle = "Column of " + name;
    return shown;
}

Comparison compareMethods(const SolvedSystem& system, DeviceRegistry& devices, const Progress& progress)
{
    constexpr int batchSize = 128;
    constexpr int mostBatchEntries = 250'000; // in the factors of one matrix
    Comparison comparison;
    const auto add = [&](const std::string& what, const std::function<MethodTimes()>& timing) {
        const QString failure = failureOf([&] {
            const MethodTimes times = timing();
            const auto same = [&](const MethodTimes& other) {
                return other.method == times.method && other.device == times.device;
            };
            if (std::ranges::none_of(comparison.methods, same)) // else the device has handed it to the host
                comparison.methods.push_back(times);
        });
        if (!failure.isEmpty())
            comparison.warnings.append(QString::fromStdString(what + ": ") + failure);
    };

    std::vector<DeviceInfo> usable = devices.list();
    std::erase_if(usable, [](const DeviceInfo& d) { return !d.usable || !d.supportsF64 || d.interpreted; });
    std::vector<std::string> solvers{"cpu"};
    for (const DeviceInfo& device : usable)
        if (dynamic_cast<sparse::Accelerator*>(devices.open(device.id).get()))
            solvers.push_back(device.id);
    const Progress quiet{progress.cancelled, {}};
    for (const std::string& device : solvers) {
        if (system.a.isSquare())
            add("LU on " + device, [&] {
                return timeOneSolve(system, {sparse::Method::Lu, device}, devices, quiet);
            });
        add("QR on " + device, [&] {
            return timeOneSolve(system, {sparse::Method::Qr, device}, devices, quiet);
        });
    }
    if (system.a.isSquare() &&
        std::max<std::int64_t>(system.a.entries(), system.solution.factorEntries) <= mostBatchEntries)
        for (const DeviceInfo& device : usable)
            add("A batch on " + device.id,
                [&] { return timeBatch(system, batchSize, device.id, devices, quiet); });
    return comparison;
}

RefactorRun runRefactorisations(const SolvedSystem& system, const RunSettings& settings,
                                const TableReading& reading, DeviceRegistry& devices,
                                const Progress& progress)
{
    constexpr int mostWarnings = 3;
    const bool files = settings.kind == RunSettings::Kind::Files;
    const int count = files ? static_cast<int>(settings.files.size()) : settings.steps;
    const Progress quiet{progress.cancelled, {}};
    sparse::Options options = system.options;
    options.estimateCondition = false; // it costs several solves, and is not shown
    sparse::Solver solver(devices, options, quiet);
    RefactorRun run;
    const auto record = [&](int number, const QString& name) {
        sparse::Solution solution = solver.solve(system.b);
        run.steps.push_back({number, name, solver.takePhases().total(), solution.accuracy});
        return solution;
    };
    solver.factor(system.a);
    const sparse::Solution first = record(0, "A");

    int failures = 0;
    for (int step = 1; step <= count; ++step) {
        progress.report(step / (count + 1.0));
        const QString name = files ? QFileInfo(settings.files[step - 1]).fileName()
                                   : QStringLiteral("Perturbation %1").arg(step);
        const QString failure = failureOf([&] {
            solver.takePhases(); // of a step that failed
            solver.refactor(
                files
                    ? io::readMatrix(settings.files[step - 1].toStdString(), quiet, reading.options()).matrix
                    : perturbed(system.a, settings.spread, step));
            record(step, name);
        });
        if (!failure.isEmpty() && ++failures <= mostWarnings)
            run.warnings.append(
                QStringLiteral("Step %1 (%2) failed: %3").arg(QString::number(step), name, failure));
    }
    if (failures > mostWarnings)
        run.warnings.append(QStringLiteral("In all, %1 of %2 steps failed.").arg(failures).arg(count));
    run.timePlot = plotOfStepTimes(
        run.steps, QString::fromStdString("Time of each step, by " + first.method + " on " + first.device));
    run.errorPlot = plotOfStepErrors(run.steps);
    return run;
}

} // namespace tessera::ui
