#pragma once

#include "core/bench/run.h"
#include "ui/common/measuring_runner.h"

#include <QMap>

#include <map>
#include <tuple>

namespace tessera::ui {

/// What the Benchmarks page's controls say of a run.
struct BenchInputs {
    QString benchmark = QStringLiteral("exp"); // the name in its results
    QMap<QString, QString> sizes{};            // as typed, for each benchmark that has not the usual ones
    QString device = QStringLiteral("auto");
    Type precision = Type::F64;
    int threads = 0;

    bool operator==(const BenchInputs&) const = default;

    /// The usual ones take a few seconds.
    QString sizesOf(const QString& name) const;

    /// Throws InputError if the sizes make no sense.
    bench::Options optionsOf(const QString& name) const;
};

/// Those that the page offers.
QStringList offeredBenchmarks();

/// What `tessera bench` takes to give results of this name. Throws InputError if nothing does.
QString benchmarkGiving(const QString& name);

struct ShownRun {
    QString file; // empty for this machine's
    QString label;
    bench::Run run;
};

/// Holds this machine's results as they come in, and the saved runs that are laid over them.
class BenchModel : public QObject {
    Q_OBJECT

public:
    explicit BenchModel(DeviceRegistry& devices) : devices_(devices) {}

    /// Replaces these benchmarks' results, and all others if the precision or the threads differ. Throws
    /// InputError before it starts.
    void measure(const QStringList& names, const BenchInputs& inputs);

    /// Reads in the background. A file that is there already is read again.
    void addFiles(const QStringList& files);

    /// Takes a file, or nothing for this machine's run.
    void remove(const QString& file);

    /// Brings back this machine's last run on that device, in that precision and with those threads, even if
    /// it was removed. Returns whether there is one, or one is under way.
    bool recall(const BenchInputs& inputs);

    /// Takes the place of the saved runs. A file that cannot be read stays in files().
    void setFiles(const QStringList& files);

    /// With those that are still being read.
    QStringList files() const;

    /// This machine's comes first, once it has begun.
    const std::vector<ShownRun>& runs() const { return runs_; }
    const bench::Run* measured() const;
    bool hasResults(const QString& name) const;

    /// Whether the running job is to give this benchmark's results.
    bool awaits(const QString& name) const { return measurer_.busy() && running_.contains(name); }

    JobRunner& measurer() { return measurer_.runner(); }
    JobRunner& reader() { return reader_; }

signals:
    void changed();
    void finished();

    /// Each problem is a file that was left out.
    void filesRead(const QStringList& problems);

private:
    using Conditions = std::tuple<QString, Type, int>;

    static Conditions conditionsOf(const BenchInputs& inputs);
    void shelve();
    void showMeasured(bench::Run run, const Conditions& conditions);
    void begin(bench::Run run);
    void readWaiting();
    void show(const QString& file, bench::Run run);

    DeviceRegistry& devices_;
    std::vector<ShownRun> runs_;
    QStringList waiting_;
    QStringList kept_; // by setFiles()
    QStringList running_;
    Conditions runningUnder_;
    Conditions measuredUnder_;
    std::map<Conditions, bench::Run> shelved_; // a run can take minutes, so Undo does not repeat it
    JobRunner reader_;                         // these come last, so that their jobs end first
    MeasuringRunner measurer_;
};

} // namespace tessera::ui
