#include "ui/pages/lessons/lesson_run.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/bench/experiments.h"
#include "core/io/array/array_text.h"
#include "core/io/array/arrays.h"
#include "core/io/table/csv_writer.h"
#include "core/script/script.h"
#include "core/sparse/examples.h"
#include "core/taylor/graphs.h"
#include "ui/common/script_plots.h"
#include "ui/common/strings.h"
#include "ui/pages/arrays/presentation.h"
#include "ui/pages/functions/function_plots.h"
#include "ui/pages/taylor/taylor_model.h"
#include "ui/pages/taylor/taylor_pictures.h"

#include <QCoreApplication>

namespace tessera::ui {
namespace {

// Reads a block's settings, and runs its kind of control.
class BlockRunner {
    Q_DECLARE_TR_FUNCTIONS(BlockRunner)

public:
    explicit BlockRunner(const LessonBlock& block) : block_(block) {}

    TaylorInputs taylorInputs(const Moves& moves) const
    {
        QStringList parameters;
        for (const Dial& dial : block_.dials)
            parameters.append(dial.name + "=" + text(dial.value));
        return {.file = QStringLiteral("simplex"),
                .table = simplexText(),
                .moves = moves,
                .formula = block_.setting("formula"),
                .order = whole("order", "4", 0, limits::order),
                .at = numbers("at", {}),
                .parameters = parameters.join(','),
                .derivatives = whole("derivatives", "0", 0, 1) == 1};
    }

    std::shared_ptr<const SimplexSet> simplex() const
    {
        auto simplices = std::make_shared<SimplexSet>();
        try {
            *simplices = loadSimplices({.file = "simplex", .table = simplexText()}).simplices;
        } catch (const Error& error) {
            block_.refuse("simplex", error.cause(), "List its vertices, as in [[0, 0], [1, 0], [0, 1]].");
        }
        if (simplices->size() != 1)
            block_.refuse("simplex", "a lesson has one simplex", "Remove the others.");
        return simplices;
    }

    LessonResult expand(const Moves& moves, DeviceRegistry& devices, const Progress& progress) const
    {
        constexpr std::size_t mostCoefficients = 6;
        const qsizetype view = choice("view", {"direction", "errors", "degrees", "heatmap"});
        const SharedResult result = expandSimplices(taylorInputs(moves), simplex(), devices, progress);
        QStringList first;
        for (std::size_t k = 0; k < std::min(mostCoefficients, result->columns().size()); ++k)
            first.append(QString::fromStdString(result->columns()[k]) + QStringLiteral("\u00A0=\u00A0") +
                         QString::number(result->table.at(0, k)));
        LessonResult shown{{}, {first.join(",  ")}, result->report.device, result->report.timings};
        if (view < 2) {
            DirectionPlots plots = alongDirection(result, 0, numbers("direction", {}),
                                                  numbers("distance", "1"), devices, progress);
            shown.plots = {std::move(view == 0 ? plots.curves : plots.errors)};
            shown.facts.append(tr("Largest error on the line: %1").arg(plots.error, 0, 'g', 3));
        } else {
            shown.plots = {view == 2 ? sizeByDegree(result, 0) : exponentMap(result, 0, {0, 1}, false)};
        }
        shown.plots[0].title.remove(", simplex 0");
        return shown;
    }

    FunctionInputs functionInputs() const
    {
        const QStringList at = numbers("at", "0").split(',');
        FunctionInputs inputs{.text = block_.setting("formula"),
                              .point = {at.value(0).toDouble(), at.value(1).toDouble()},
                              .order = whole("order", "5", 0, taylor::Graphs::highestOrder),
                              .view = static_cast<FunctionView>(choice("view", functionViewNames()))};
        for (const Dial& dial : block_.dials)
            inputs.values[dial.name.toStdString()] = dial.value;
        return inputs;
    }

    LessonResult graph(DeviceRegistry& devices, const Progress& progress) const
    {
        try {
            FunctionPlot made = plotFunctions({functionInputs()}, devices, progress);
            for (const std::string& letter : made.letters)
                if (std::ranges::count(block_.dials, QString::fromStdString(letter), &Dial::name) == 0)
                    block_.refuse("formula", quote(letter) + " is not a slider or a switch",
                                  "Declare it, or write a number.");
            return {.plots = {std::move(made.plot)}, .polynomials = made.polynomials};
        } catch (const lang::ScriptError& error) {
            block_.refuse("formula", error.cause(), error.remedy());
        }
    }

    // Each dial is a slider(), whose type does not follow its value as a parameter's does. Blank lines give
    // the script the line numbers of the file.
    QString script(bool keepLines) const
    {
        QString head;
        for (const Dial& dial : block_.dials)
            head += QStringLiteral("%1 = slider(\"%1\", %2, %3, step=%4)\n")
                        .arg(dial.name, text(dial.low), text(dial.high), text(dial.step));
        const qsizetype blank = block_.settings["script"].line - 1 - std::ssize(block_.dials);
        return head + QString(keepLines ? std::max<qsizetype>(blank, 0) : 0, '\n') + block_.setting("script");
    }

    LessonResult evaluate(DeviceRegistry& devices, const Progress& progress) const
    {
        constexpr View views[] = {View::Line, View::Scatter, View::Histogram, View::HeatMap};
        const View view = views[choice("view", {"line", "scatter", "histogram", "heatmap"})];
        array::Script job{.source = {script(true).toStdString(), block_.file.toStdString()}};
        for (const Dial& dial : block_.dials)
            job.parameters[dial.name.toStdString()] = dial.value;
        const array::Outcome outcome = array::run(job, devices, progress);
        LessonResult shown{.device = outcome.device, .timings = outcome.timings};
        shown.facts += toStringList(outcome.warnings);
        shown.plots = plotsOf(outcome.panels, progress);
        if (!shown.plots.empty())
            return shown;
        if (outcome.value.size() == 1) {
            shown.facts.append(block_.setting("title", tr("Result")) + ": " +
                               QString::fromStdString(io::formatElement(outcome.value, 0)));
            return shown;
        }
        Presentation presentation =
            present(outcome.value, block_.setting("title", block_.lessonTitle), {view}, devices, progress);
        if (!presentation.obstacle.isEmpty())
            block_.refuse("script", "the script's result cannot be plotted",
                          presentation.obstacle.toStdString());
        PlotData& plot = shown.plots.emplace_back(std::move(presentation.plot));
        plot.xTitle = block_.setting("x", plot.xTitle);
        plot.yTitle = block_.setting("y", plot.yTitle);
        const QStringList names = block_.setting("series").split(';', Qt::SkipEmptyParts);
        for (qsizetype k = 0; k < std::min<qsizetype>(names.size(), std::ssize(plot.series)); ++k)
            plot.series[k].name = names[k].trimmed();
        return shown;
    }

    std::vector<std::string> steps() const
    {
        constexpr std::size_t most = 16;
        std::vector<std::string> all;
        for (const QString& line : block_.setting("steps").split('\n', Qt::SkipEmptyParts))
            all.push_back(line.trimmed().toStdString());
        if (all.size() > most)
            block_.refuse("steps", "a chain has at most " + counted(most, "step"), "Remove some.");
        return all;
    }

    std::int64_t elements() const { return std::int64_t{1} << whole("power", "20", 1, 24); }

    LessonResult fuse(DeviceRegistry& devices, const Progress& progress) const
    {
        const bench::FusionTrial trial = bench::tryFusion(steps(), elements(), devices, progress);
        PlotData plot{.title = tr("Measured on this machine's CPU, for %1 numbers").arg(elements()),
                      .xTitle = tr("Steps in the chain"),
                      .yTitle = tr("Milliseconds"),
                      .wholeX = true};
        QStringList facts;
        for (const auto& [name, runs] :
             {std::pair(tr("Fused"), &trial.fused), {tr("Step by step"), &trial.separate}}) {
            PlotSeries& series = plot.series.emplace_back(PlotSeries{name});
            for (const bench::ChainRun& run : *runs)
                series.points.append({static_cast<double>(series.points.size() + 1), 1e3 * run.seconds});
            facts.append(tr("%1: %2 in %3 ms")
                             .arg(name, QString::fromStdString(counted(runs->back().launches, "kernel")))
                             .arg(series.points.last().y(), 0, 'g', 3));
        }
        facts.append(tr("Largest difference between the results: %1").arg(trial.difference));
        return {{std::move(plot)}, facts};
    }

    LessonResult pivot(DeviceRegistry& devices) const
    {
        const bool inverted = whole("inverted", "0", 0, 1) == 1;
        const bench::PivotTrial trial =
            bench::tryPivots(sparse::resistorNetwork(whole("nodes", {}, 1, 40)), inverted, devices);
        Raster raster{trial.reordered, {.map = &colourMaps().front(), .low = 0, .high = 0}};
        for (const double x : trial.reordered.elements<const double>()) {
            raster.scale.low = std::fmin(raster.scale.low, x);
            raster.scale.high = std::fmax(raster.scale.high, x);
        }
        QStringList places;
        for (const int place : trial.p.newToOld())
            places.append(QString::number(place));
        return {{PlotData{.title = inverted ? tr("P A Q, with p the wrong way round") : tr("P A Q"),
                          .xTitle = tr("Column"),
                          .yTitle = tr("Row"),
                          .raster = std::move(raster),
                          .wholeX = true}},
                {"p = [" + places.join(", ") + "]",
                 trial.zeroPivot
                     ? tr("Refactorisation: zero pivot at step %1.").arg(*trial.zeroPivot)
                     : tr("Refactorisation: done, with an error of %1.").arg(trial.error, 0, 'g', 2),
                 tr("Check: %1").arg(QString::fromStdString(trial.check.message))}};
    }

    static QString text(double x) { return QString::fromStdString(io::formatNumber(x)); }

private:
    // Never empty, which would stand for a file.
    QString simplexText() const { return block_.setting("simplex", "[[1, 1], [2, 5], [3, 2]]") + '\n'; }

    // Numbers and the names of dials, with commas between, as numbers alone.
    QString numbers(const QString& key, const QString& otherwise) const
    {
        QStringList items = block_.setting(key, otherwise).split(',', Qt::SkipEmptyParts);
        for (QString& item : items) {
            item = item.trimmed();
            if (const auto dial = std::ranges::find(block_.dials, item, &Dial::name);
                dial != block_.dials.end())
                item = text(dial->value);
            else if (!parseNumber(item.toStdString()))
                block_.refuse(key, quote(item.toStdString()) + " is not a number, a slider or a switch",
                              "Declare it, or write a number.");
        }
        return items.join(',');
    }

    int whole(const QString& key, const QString& otherwise, int low, int high) const
    {
        const double x = parseNumber(numbers(key, otherwise).toStdString()).value_or(NAN);
        if (!(x >= low && x <= high && x == std::floor(x)))
            block_.refuse(key, quote(key.toStdString()) + " is out of range",
                          tr("Keep it a whole number from %1 to %2.").arg(low).arg(high).toStdString());
        return static_cast<int>(x);
    }

    // The first is the default.
    qsizetype choice(const QString& key, const QStringList& choices) const
    {
        const QString chosen = block_.setting(key, choices.first()).toLower();
        if (!choices.contains(chosen))
            block_.refuse(key, "unknown " + key.toStdString() + " " + quote(chosen.toStdString()),
                          "Choose from: " + choices.join(", ").toStdString() + ".");
        return choices.indexOf(chosen);
    }

    const LessonBlock& block_;
};

} // namespace

std::shared_ptr<const SimplexSet> simplexOf(const LessonBlock& block)
{
    return block.settings.contains("simplex") ? BlockRunner(block).simplex() : nullptr;
}

LessonResult runLesson(const LessonBlock& block, const Moves& moves, DeviceRegistry& devices,
                       const Progress& progress)
{
    const BlockRunner control(block);
    switch (block.kind) {
    case LessonBlock::Kind::Taylor: return control.expand(moves, devices, progress);
    case LessonBlock::Kind::Script: return control.evaluate(devices, progress);
    case LessonBlock::Kind::Fusion: return control.fuse(devices, progress);
    case LessonBlock::Kind::Function: return control.graph(devices, progress);
    default: return control.pivot(devices);
    }
}

QStringList lessonCommand(const LessonBlock& block, const Moves& moves)
{
    const BlockRunner control(block);
    QStringList words{"tessera", "eval"};
    switch (block.kind) {
    case LessonBlock::Kind::Taylor: return taylorCommand(control.taylorInputs(moves), *control.simplex());
    case LessonBlock::Kind::Function: return control.functionInputs().command();
    case LessonBlock::Kind::Script:
        words << control.script(false);
        for (const Dial& dial : block.dials)
            words << "--param" << dial.name + "=" + BlockRunner::text(dial.value);
        return words;
    case LessonBlock::Kind::Fusion:
        return words << QStringLiteral("x = linspace(0, 1, %1)\n").arg(control.elements()) +
                            QString::fromStdString(bench::chainScript(control.steps()))
                     << "--device"
                     << "cpu"
                     << "--timings"
                     << "-o"
                     << "fused.npy";
    default:
        throw InputError(
            "the terminal has no command for this lesson",
            "'tessera solve MATRIX --factors DIR' writes L, U, p and q for a matrix of your own.");
    }
}

} // namespace tessera::ui
