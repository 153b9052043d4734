#include "ui/pages/sparse/sparse_plots.h"

#include "core/base/files.h"
#include "core/io/array/array_text.h"
#include "core/io/array/arrays.h"
#include "core/io/table/csv_writer.h"
#include "ui/common/sparse_picture.h"

namespace tessera::ui {
namespace {

QString describeStep(const RunStep& step)
{
    return QStringLiteral("%1: %2 ms, backward error %3")
               .arg(step.name, QString::number(1e3 * step.seconds, 'g', 3),
                    QString::number(step.accuracy.backwardError, 'g', 2)) +
           (step.accuracy.refinements > 0 ? ", refined" : "") +
           (step.accuracy.repivoted ? ", repivoted" : "");
}

PlotData plotOfSteps(const std::vector<RunStep>& steps, const QString& title, const QString& yTitle,
                     double (*heightOf)(const RunStep&))
{
    using Style = PlotSeries::Style;
    PlotData plot{title, "Step", yTitle};
    plot.series = {{"Pivots kept", steps.size() > 100 ? Style::Dots : Style::Circles},
                   {"Repivoted", Style::Squares},
                   {"First factorisation", Style::Squares}};
    plot.wholeX = true;
    std::vector<std::vector<RunStep>> members(plot.series.size());
    for (const RunStep& step : steps)
        members[step.number == 0 ? 2 : step.accuracy.repivoted ? 1 : 0].push_back(step);
    for (std::size_t k = 0; k < members.size(); ++k) {
        for (const RunStep& step : members[k])
            plot.series[k].points.emplaceBack(step.number, heightOf(step));
        plot.series[k].describe = [own = members[k]](qsizetype index) { return describeStep(own[index]); };
    }
    return plot;
}

} // namespace

PlotData pictureOf(const sparse::Matrix& matrix, const QString& name, const QString& title,
                   const Progress& progress, std::vector<bool> filled)
{
    const auto picture = std::make_shared<const SparsePicture>(name.size() > 1 ? "(" + name + ")" : name,
                                                               matrix, progress, std::move(filled));
    return {.title = title,
            .xTitle = "Column",
            .yTitle = "Row",
            .raster = Raster{.values = {}, .scale = picture->scale(), .entries = picture},
            .wholeX = true};
}

PlotData plotOfVectors(const HostArray& vectors, const QString& symbol, const QString& title)
{
    constexpr std::int64_t mostSeries = 6;
    const bool several = vectors.rank() == 2;
    const std::int64_t rows = vectors.shape()[0];
    const std::int64_t columns = several ? vectors.shape()[1] : 1;
    const int parts = isComplex(vectors.dtype()) ? 2 : 1;
    const std::int64_t shown = std::min(columns, mostSeries / parts);
    PlotData plot{title +
                      (shown < columns ? QStringLiteral(", the first %1 of %2").arg(shown).arg(columns) : ""),
                  "Index", symbol};
    plot.wholeX = true;
    for (std::int64_t column = 0; column < shown; ++column)
        for (int part = 0; part < parts; ++part) {
            QStringList name;
            if (columns > 1)
                name.append(QStringLiteral("Column %1").arg(column));
            if (parts == 2)
                name.append(part == 0 ? "Real part" : "Imaginary part");
            PlotSeries series{name.join(": "),
                              rows > 60 ? PlotSeries::Style::Dots : PlotSeries::Style::Circles};
            series.points.reserve(rows);
            for (std::int64_t row = 0; row < rows; ++row) {
                const std::complex<double> z = vectors.at(row * columns + column);
                series.points.emplaceBack(row, part == 0 ? z.real() : z.imag());
            }
            series.describe = [=](qsizetype row) {
                return symbol + "[" + QString::number(row) + (several ? ", " + QString::number(column) : "") +
                       "] = " + QString::fromStdString(io::formatElement(vectors, row * columns + column));
            };
            plot.series.push_back(std::move(series));
        }
    return plot;
}

PlotData plotOfStepTimes(const std::vector<RunStep>& steps, const QString& title)
{
    return plotOfSteps(steps, title, "Milliseconds", [](const RunStep& step) { return 1e3 * step.seconds; });
}

PlotData plotOfStepErrors(const std::vector<RunStep>& steps)
{
    PlotData plot = plotOfSteps(steps, "Backward error of each step", "Backward error",
                                [](const RunStep& step) { return step.accuracy.backwardError; });
    plot.wantsLogY = true;
    plot.leftOutAs = "without any error";
    return plot;
}

std::string csvOf(const RefactorRun& run)
{
    std::string text = "step,matrix,seconds,backward_error,refinements,repivoted\n";
    for (const RunStep& step : run.steps)
        text += std::to_string(step.number) + "," + io::csvCell(step.name.toStdString()) + "," +
                io::formatNumber(step.seconds) + "," + io::formatNumber(step.accuracy.backwardError) + "," +
                std::to_string(step.accuracy.refinements) + (step.accuracy.repivoted ? ",1\n" : ",0\n");
    return text;
}

std::string csvOf(const Comparison& comparison)
{
    std::string text = "method,device";
    for (const auto& phase : comparedPhases())
        text += "," + phase.first.toLower().toStdString();
    text += ",backward_error\n";
    for (const MethodTimes& one : comparison.methods) {
        text += io::csvCell(one.method.toStdString()) + "," + io::csvCell(one.device.toStdString());
        for (const auto& phase : comparedPhases())
            text += "," + io::formatNumber(one.phases.*phase.second);
        text += "," + io::formatNumber(one.backwardError) + "\n";
    }
    return text;
}

void saveAsCsv(const ShownOrderings& orderings, const std::filesystem::path& path, const Progress& progress)
{
    constexpr std::size_t bytesAtOnce = 1 << 20;
    AtomicFile file(path);
    std::string text = "ordering,row,col,value,fill_in\n";
    for (const auto& [name, plot] :
         {std::pair("natural,", &orderings.natural), {"fill-reducing,", &orderings.chosen}}) {
        const SparsePicture& picture = *plot->raster->entries;
        const sparse::Pattern& pattern = picture.matrix().pattern();
        for (int row = 0; row < pattern.rows; ++row) {
            for (int k = pattern.starts[row]; k < pattern.starts[row + 1]; ++k)
                text += name + std::to_string(row) + "," + std::to_string(pattern.indices[k]) + "," +
                        io::formatElement(picture.matrix().values(), k) +
                        (picture.isFill(k) ? ",1\n" : ",0\n");
            if (text.size() > bytesAtOnce) {
                progress.check();
                file.write(std::exchange(text, {}));
            }
        }
    }
    file.write(text);
    file.commit();
}

const std::vector<std::pair<QString, double sparse::Phases::*>>& comparedPhases()
{
    using sparse::Phases;
    static const std::vector<std::pair<QString, double Phases::*>> phases = {
        {"Analyse", &Phases::analyse},  {"Factor", &Phases::factor}, {"Refactor", &Phases::refactor},
        {"Solve", &Phases::solve},      {"Check", &Phases::check},   {"Upload", &Phases::upload},
        {"Download", &Phases::download}};
    return phases;
}

} // namespace tessera::ui
