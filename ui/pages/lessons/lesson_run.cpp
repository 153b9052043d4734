#include "ui/pages/lessons/lesson_run.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/bench/experiments.h"
#include "core/io/array/array_text.h"
#include "core/io/array/arrays.h"
#include "core/io/table/csv_writer.h"
#include "core/script/script.h"
#include "core/sparse/examples.h"
#include "ui/common/strings.h"
#include "ui/pages/arrays/presentation.h"
#include "ui/pages/taylor/taylor_model.h"
#include "ui/pages/taylor/taylor_pictures.h"

#include <QCoreApplication>

namespace tessera::ui {
namespace {

// Reads a lesson's settings, and runs its kind of control.
class LessonControl {
    Q_DECLARE_TR_FUNCTIONS(LessonControl)

public:
    explicit LessonControl(const Lesson& lesson) : lesson_(lesson) {}

    TaylorInputs taylorInputs(const Moves& moves) const
    {
        QStringList parameters;
        for (const Dial& dial : lesson_.dials)
            parameters.append(dial.name + "=" + text(dial.value));
        return {.file = QStringLiteral("simplex"),
                .table = simplexText(),
                .moves = moves,
                .formula = lesson_.setting("formula"),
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
            lesson_.refuse("simplex", error.cause(), "List its vertices, as in [[0, 0], [1, 0], [0, 1]].");
        }
        if (simplices->size() != 1)
            lesson_.refuse("simplex", "a lesson has one simplex", "Remove the others.");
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
            shown.plot = std::move(view == 0 ? plots.curves : plots.errors);
            shown.facts.append(tr("Largest error on the line: %1").arg(plots.error, 0, 'g', 3));
        } else {
            shown.plot = view == 2 ? sizeByDegree(result, 0) : exponentMap(result, 0, {0, 1}, false);
        }
        shown.plot->title.remove(", simplex 0");
        return shown;
    }

    // Each dial is a slider(), whose type does not follow its value as a parameter's does. Blank lines give
    // the script the line numbers of the file.
    QString script(bool keepLines) const
    {
        QString head;
        for (const Dial& dial : lesson_.dials)
            head += QStringLiteral("%1 = slider(\"%1\", %2, %3, step=%4)\n")
                        .arg(dial.name, text(dial.low), text(dial.high), text(dial.step));
        const qsizetype blank = lesson_.settings["script"].line - 1 - std::ssize(lesson_.dials);
        return head + QString(keepLines ? std::max<qsizetype>(blank, 0) : 0, '\n') +
               lesson_.setting("script");
    }

    LessonResult evaluate(DeviceRegistry& devices, const Progress& progress) const
    {
        constexpr View views[] = {View::Line, View::Scatter, View::Histogram, View::HeatMap};
        const View view = views[choice("view", {"line", "scatter", "histogram", "heatmap"})];
        array::Script job{.source = {script(true).toStdString(), lesson_.file.toStdString()}};
        for (const Dial& dial : lesson_.dials)
            job.parameters[dial.name.toStdString()] = dial.value;
        const array::Outcome outcome = array::run(job, devices, progress);
        LessonResult shown{.device = outcome.device, .timings = outcome.timings};
        shown.facts += toStringList(outcome.warnings);
        if (outcome.value.size() == 1) {
            shown.facts.append(lesson_.setting("title", tr("Result")) + ": " +
                               QString::fromStdString(io::formatElement(outcome.value, 0)));
            return shown;
        }
        Presentation presentation =
            present(outcome.value, lesson_.setting("title", lesson_.title), {view}, devices, progress);
        if (!presentation.obstacle.isEmpty())
            lesson_.refuse("script", "the script's result cannot be plotted",
                           presentation.obstacle.toStdString());
        PlotData& plot = shown.plot.emplace(std::move(presentation.plot));
        plot.xTitle = lesson_.setting("x", plot.xTitle);
        plot.yTitle = lesson_.setting("y", plot.yTitle);
        const QStringList names = lesson_.setting("series").split(';', Qt::SkipEmptyParts);
        for (qsizetype k = 0; k < std::min<qsizetype>(names.size(), std::ssize(plot.series)); ++k)
            plot.series[k].name = names[k].trimmed();
        return shown;
    }

    std::vector<std::string> steps() const
    {
        constexpr std::size_t most = 16;
        std::vector<std::string> all;
        for (const QString& line : lesson_.setting("steps").split('\n', Qt::SkipEmptyParts))
            all.push_back(line.trimmed().toStdString());
        if (all.size() > most)
            lesson_.refuse("steps", "a chain has at most " + counted(most, "step"), "Remove some.");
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
        return {std::move(plot), facts};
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
        return {PlotData{.title = inverted ? tr("P A Q, with p the wrong way round") : tr("P A Q"),
                         .xTitle = tr("Column"),
                         .yTitle = tr("Row"),
                         .raster = std::move(raster),
                         .wholeX = true},
                {"p = [" + places.join(", ") + "]",
                 trial.zeroPivot
                     ? tr("Refactorisation: zero pivot at step %1.").arg(*trial.zeroPivot)
                     : tr("Refactorisation: done, with an error of %1.").arg(trial.error, 0, 'g', 2),
                 tr("Check: %1").arg(QString::fromStdString(trial.check.message))}};
    }

    static QString text(double x) { return QString::fromStdString(io::formatNumber(x)); }

private:
    // Never empty, which would stand for a file.
    QString simplexText() const { return lesson_.setting("simplex", "[[1, 1], [2, 5], [3, 2]]") + '\n'; }

    // Numbers and the names of dials, with commas between, as numbers alone.
    QString numbers(const QString& key, const QString& otherwise) const
    {
        QStringList items = lesson_.setting(key, otherwise).split(',', Qt::SkipEmptyParts);
        for (QString& item : items) {
            item = item.trimmed();
            if (const auto dial = std::ranges::find(lesson_.dials, item, &Dial::name);
                dial != lesson_.dials.end())
                item = text(dial->value);
            else if (!parseNumber(item.toStdString()))
                lesson_.refuse(key, quote(item.toStdString()) + " is not a number, a slider or a switch",
                               "Declare it, or write a number.");
        }
        return items.join(',');
    }

    int whole(const QString& key, const QString& otherwise, int low, int high) const
    {
        const double x = parseNumber(numbers(key, otherwise).toStdString()).value_or(NAN);
        if (!(x >= low && x <= high && x == std::floor(x)))
            lesson_.refuse(key, quote(key.toStdString()) + " is out of range",
                           tr("Keep it a whole number from %1 to %2.").arg(low).arg(high).toStdString());
        return static_cast<int>(x);
    }

    // The first is the default.
    qsizetype choice(const QString& key, const QStringList& choices) const
    {
        const QString chosen = lesson_.setting(key, choices.first()).toLower();
        if (!choices.contains(chosen))
            lesson_.refuse(key, "unknown " + key.toStdString() + " " + quote(chosen.toStdString()),
                           "Choose from: " + choices.join(", ").toStdString() + ".");
        return choices.indexOf(chosen);
    }

    const Lesson& lesson_;
};

} // namespace

std::shared_ptr<const SimplexSet> simplexOf(const Lesson& lesson)
{
    return lesson.settings.contains("simplex") ? LessonControl(lesson).simplex() : nullptr;
}

LessonResult runLesson(const Lesson& lesson, const Moves& moves, DeviceRegistry& devices,
                       const Progress& progress)
{
    const LessonControl control(lesson);
    switch (lesson.kind) {
    case Lesson::Kind::Taylor: return control.expand(moves, devices, progress);
    case Lesson::Kind::Script: return control.evaluate(devices, progress);
    case Lesson::Kind::Fusion: return control.fuse(devices, progress);
    case Lesson::Kind::Pivoting: return control.pivot(devices);
    default: return {.facts = {LessonControl::tr("This lesson has no live control.")}};
    }
}

QStringList lessonCommand(const Lesson& lesson, const Moves& moves)
{
    const LessonControl control(lesson);
    QStringList words{"tessera", "eval"};
    switch (lesson.kind) {
    case Lesson::Kind::Taylor: return taylorCommand(control.taylorInputs(moves), *control.simplex());
    case Lesson::Kind::Script:
        words << control.script(false);
        for (const Dial& dial : lesson.dials)
            words << "--param" << dial.name + "=" + LessonControl::text(dial.value);
        return words;
    case Lesson::Kind::Fusion:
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
            lesson.kind == Lesson::Kind::Text
                ? "It has no live control."
                : "'tessera solve MATRIX --factors DIR' writes L, U, p and q for a matrix of your own.");
    }
}

} // namespace tessera::ui
