#pragma once

#include "core/bench/analysis.h"
#include "ui/common/cell_table.h"
#include "ui/common/plot_data.h"
#include "ui/pages/bench/bench_model.h"

#include <QSet>

namespace tessera::ui {

/// What names a contestant among those that are hidden.
QString contestantKey(const ShownRun& run, const std::string& contestant);

/// The plots and tables of one benchmark in several runs. A contestant is compared only within its own run.
class BenchViews {
public:
    BenchViews(const std::vector<ShownRun>& runs, const QString& benchmark, const QSet<QString>& hidden,
               bool withTransfers);

    bool empty() const { return entries_.empty(); }

    /// All that any contestant ran, rising.
    std::vector<std::size_t> sizes() const;

    PlotData times() const;
    PlotData speedUps() const;
    PlotData phases(std::size_t size) const;

    Cells results() const;
    Cells overtakings() const;

private:
    struct Entry {
        QString run;
        std::shared_ptr<const std::vector<bench::Curve>> rivals; // all of its run
        const bench::Curve* curve;
        std::size_t number; // of its contestant, hidden ones counted, so that colours stay
    };

    QString nameOf(const Entry& entry) const;
    PlotSeries lineOf(const Entry& entry) const;
    PlotData blankPlot(const QString& title, const QString& yTitle) const;
    std::string linesAsCsv() const;

    QString benchmark_;
    QString subtitle_;
    bool severalRuns_ = false;
    std::vector<Entry> entries_;
};

} // namespace tessera::ui
