#include "ui/pages/bench/bench_views.h"

#include <cmath>
#include <set>

namespace tessera::ui {
namespace {

constexpr std::size_t mostLines = 16; // that a legend has room for

// Such as "12.3 µs".
QString briefTime(double seconds)
{
    constexpr const char* units[] = {"s", "ms", "µs", "ns"};
    std::size_t unit = 0;
    for (; seconds > 0 && seconds < 0.9995 && unit + 1 < std::size(units); ++unit)
        seconds *= 1000;
    return QString::number(seconds, 'f', seconds < 9.995 ? 2 : seconds < 99.95 ? 1 : 0) + u' ' + units[unit];
}

TableCell timeCell(double seconds)
{
    return {seconds > 0 ? briefTime(seconds) : QStringLiteral("–"), seconds};
}

QString groupedSize(std::size_t size)
{
    return QString::fromStdString(bench::sizeText(size));
}

TableCell speedUpCell(std::optional<double> factor)
{
    if (!factor)
        return {};
    return {QString::number(*factor, *factor < 100 ? 'g' : 'f', *factor < 100 ? 3 : 0) + u'×', factor};
}

} // namespace

QString contestantKey(const ShownRun& run, const std::string& contestant)
{
    return run.label + u'/' + QString::fromStdString(contestant);
}

BenchViews::BenchViews(const std::vector<ShownRun>& runs, const QString& benchmark,
                       const QSet<QString>& hidden, bool withTransfers)
    : benchmark_(benchmark)
{
    std::vector<std::pair<const ShownRun*, std::shared_ptr<std::vector<bench::Curve>>>> present;
    QSet<QString> precisions;
    for (const ShownRun& shown : runs)
        if (auto curves = bench::curvesOf(shown.run.results, benchmark.toStdString()); !curves.empty()) {
            present.emplace_back(&shown, std::make_shared<std::vector<bench::Curve>>(std::move(curves)));
            precisions.insert(QString::fromStdString(shown.run.precision));
        }
    severalRuns_ = present.size() > 1;
    if (precisions.size() == 1 && !precisions.begin()->isEmpty())
        subtitle_ = QObject::tr(" in %1").arg(*precisions.begin());
    if (const ShownRun* only = present.size() == 1 ? present.front().first : nullptr)
        subtitle_ += only->file.isEmpty() ? QObject::tr(", on %1").arg(QString::fromStdString(only->run.cpu))
                                          : QObject::tr(", from “%1”").arg(only->label);

    std::size_t count = 0;
    for (const auto& [shown, curves] : present) {
        const QString precision = QString::fromStdString(shown->run.precision);
        const QString label =
            precisions.size() > 1 && !precision.isEmpty() ? shown->label + ", " + precision : shown->label;
        for (const bench::Curve& curve : *curves) {
            count += !curve.withTransfers;
            if (!hidden.contains(contestantKey(*shown, curve.contestant)) &&
                (withTransfers || !curve.withTransfers))
                entries_.push_back({label, curves, &curve, count - 1});
        }
    }
}

std::vector<std::size_t> BenchViews::sizes() const
{
    std::set<std::size_t> all;
    for (const Entry& entry : entries_)
        for (const bench::Result& result : entry.curve->results)
            all.insert(result.size);
    return {all.begin(), all.end()};
}

QString BenchViews::nameOf(const Entry& entry) const
{
    return (severalRuns_ ? entry.run + ": " : QString()) + QString::fromStdString(entry.curve->label());
}

// When the colours come round again, the lines become dotted.
PlotSeries BenchViews::lineOf(const Entry& entry) const
{
    constexpr std::size_t colours = 6;
    constexpr Qt::PenStyle pens[2][2] = {{Qt::SolidLine, Qt::DashLine}, {Qt::DotLine, Qt::DashDotLine}};
    return {.name = nameOf(entry),
            .colour = entry.number,
            .pen = pens[entry.number / colours % 2][entry.curve->withTransfers]};
}

PlotData BenchViews::blankPlot(const QString& title, const QString& yTitle) const
{
    const QString counts = benchmark_.startsWith("taylor")       ? QObject::tr("Simplices")
                           : benchmark_.startsWith("mandelbrot") ? QObject::tr("Pixels")
                           : benchmark_ == "refactor"            ? QObject::tr("Matrices")
                                                                 : QObject::tr("Elements");
    PlotData plot{benchmark_ + subtitle_ + ": " + title, counts, yTitle};
    if (entries_.size() > mostLines)
        plot.title += QObject::tr(" (the first %1 of %2 lines)").arg(mostLines).arg(entries_.size());
    plot.leftOutAs = QObject::tr("too short to time");
    plot.logX = plot.logY = true;
    plot.legend = Legend::Beside;
    plot.csv = [views = *this] { return views.linesAsCsv(); };
    return plot;
}

std::string BenchViews::linesAsCsv() const
{
    Cells cells{{"run", "name", "size", "contestant", "transfers", "median", "min", "max", "speed_up"}};
    for (const Entry& entry : entries_)
        for (const bench::Result& r : entry.curve->results)
            cells.rows.append({{entry.run},
                               {benchmark_},
                               {QString::number(r.size)},
                               {QString::fromStdString(r.contestant)},
                               {entry.curve->withTransfers ? "with" : "without"},
                               timeCell(r.median),
                               timeCell(r.min),
                               timeCell(r.max),
                               speedUpCell(bench::speedUp(r, *entry.rivals))});
    return cells.asCsv();
}

PlotData BenchViews::times() const
{
    PlotData plot = blankPlot(QObject::tr("median, and fastest to slowest"), QObject::tr("Seconds"));
    for (const Entry& entry : std::span(entries_).first(std::min(mostLines, entries_.size()))) {
        PlotSeries& line = plot.series.emplace_back(lineOf(entry));
        for (const bench::Result& r : entry.curve->results) {
            line.points.append({std::log10(r.size), std::log10(r.median)});
            line.spans.append({std::log10(r.min), std::log10(r.max)});
        }
        line.describe = [entry, name = line.name](qsizetype k) {
            const bench::Result& r = entry.curve->results[k];
            return QObject::tr("%1 at %2: %3, from %4 to %5")
                .arg(name, groupedSize(r.size), briefTime(r.median), briefTime(r.min), briefTime(r.max));
        };
    }
    return plot;
}

PlotData BenchViews::speedUps() const
{
    PlotData plot =
        blankPlot(QObject::tr("speed-up"), QObject::tr("Times as fast as the baseline, plain C++"));
    plot.leftOutAs = QObject::tr("having no baseline");
    for (const Entry& entry : std::span(entries_).first(std::min(mostLines, entries_.size()))) {
        PlotSeries& line = plot.series.emplace_back(lineOf(entry));
        for (const bench::Result& r : entry.curve->results) {
            const double factor = bench::speedUp(r, *entry.rivals).value_or(NAN);
            line.points.append({std::log10(r.size), std::log10(factor)});
            line.spans.append({std::log10(factor * r.median / r.max), std::log10(factor * r.median / r.min)});
        }
        line.describe = [entry, name = line.name](qsizetype k) {
            const bench::Result& r = entry.curve->results[k];
            return QObject::tr("%1 at %2: %3")
                .arg(name, groupedSize(r.size), speedUpCell(bench::speedUp(r, *entry.rivals)).text);
        };
    }
    return plot;
}

PlotData BenchViews::phases(std::size_t size) const
{
    std::vector<std::pair<QString, bench::Result>> bars;
    Cells cells{{"run", "name", "size", "contestant", "upload", "compute", "download", "compile"}};
    PlotData plot{QObject::tr("%1%2: the phases at size %3, without compiling")
                      .arg(benchmark_, subtitle_, groupedSize(size)),
                  {},
                  {}};
    double longest = 0;
    for (const Entry& entry : entries_)
        if (const bench::Result* r = entry.curve->at(size); r && !entry.curve->withTransfers) {
            const QString contestant = QString::fromStdString(r->contestant);
            bars.emplace_back(nameOf(entry), *r);
            plot.categories.append(severalRuns_ ? contestant + u'\n' + entry.run : contestant);
            cells.rows.append({{entry.run},
                               {benchmark_},
                               {QString::number(size)},
                               {contestant},
                               timeCell(r->upload),
                               timeCell(r->median),
                               timeCell(r->download),
                               timeCell(r->compile)});
            longest = std::max(longest, r->upload + r->median + r->download);
        }
    plot.csv = [cells] { return cells.asCsv(); };
    const double unit = longest >= 1 ? 1 : longest >= 1e-3 ? 1e-3 : 1e-6;
    plot.yTitle = unit == 1      ? QObject::tr("Seconds")
                  : unit == 1e-3 ? QObject::tr("Milliseconds")
                                 : QObject::tr("Microseconds");

    const auto describe = [bars](qsizetype k) {
        const auto& [name, r] = bars[k];
        return QObject::tr("%1: upload %2, compute %3, download %4")
            .arg(name, timeCell(r.upload).text, briefTime(r.median), timeCell(r.download).text);
    };
    std::vector<double> tops(bars.size());
    for (const auto& [name, phase] : {std::pair{QObject::tr("Upload"), &bench::Result::upload},
                                      {QObject::tr("Compute"), &bench::Result::median},
                                      {QObject::tr("Download"), &bench::Result::download}}) {
        PlotSeries& layer =
            plot.series.emplace_back(PlotSeries{name, PlotSeries::Style::Bars, {}, describe, 0.6});
        for (std::size_t k = 0; k < bars.size(); ++k) {
            const double foot = tops[k];
            tops[k] += bars[k].second.*phase / unit;
            layer.points.append({static_cast<double>(k), tops[k]});
            layer.spans.append({foot, tops[k]});
        }
    }
    return plot;
}

Cells BenchViews::results() const
{
    Cells cells{{QObject::tr("Contestant"), QObject::tr("Size"), QObject::tr("Median"),
                 QObject::tr("Fastest"), QObject::tr("Slowest"), QObject::tr("Upload"),
                 QObject::tr("Download"), QObject::tr("Compile"), QObject::tr("Speed-up"),
                 QObject::tr("…with transfers")}};
    std::vector<std::size_t> largestFirst = sizes();
    std::ranges::reverse(largestFirst);
    for (const std::size_t size : largestFirst)
        for (const Entry& entry : entries_)
            if (const bench::Result* r = entry.curve->at(size); r && !entry.curve->withTransfers)
                cells.rows.append({{nameOf(entry)},
                                   {groupedSize(size), size},
                                   timeCell(r->median),
                                   timeCell(r->min),
                                   timeCell(r->max),
                                   timeCell(r->upload),
                                   timeCell(r->download),
                                   timeCell(r->compile),
                                   speedUpCell(bench::speedUp(*r, *entry.rivals)),
                                   speedUpCell(bench::speedUp(bench::withTransfers(*r), *entry.rivals))});
    return cells;
}

Cells BenchViews::overtakings() const
{
    Cells cells{
        {QObject::tr("Contestant"), QObject::tr("Overtakes cpu"), QObject::tr("Overtakes the baseline")},
        {},
        3};
    for (const Entry& entry : entries_) {
        const auto against = [&](const char* contestant) -> TableCell {
            const bench::Curve* rival = bench::findCurve(*entry.rivals, contestant);
            if (rival == entry.curve)
                return {QStringLiteral("–")};
            return {QString::fromStdString(
                (rival ? bench::overtaking(*entry.curve, *rival) : bench::Overtaking()).text())};
        };
        if (entry.curve->contestant != "baseline")
            cells.rows.append({{nameOf(entry)}, against("cpu"), against("baseline")});
    }
    return cells;
}

} // namespace tessera::ui
