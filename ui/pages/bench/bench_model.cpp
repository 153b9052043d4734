#include "ui/pages/bench/bench_model.h"

#include "core/base/text.h"
#include "ui/common/strings.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <cmath>
#include <set>

namespace tessera::ui {

QString BenchInputs::sizesOf(const QString& name) const
{
    static const QMap<QString, QString> usual{{"taylor", "10, 100, 1e3, 1e4"},
                                              {"mandelbrot", "256, 4096, 65536, 262144"},
                                              {"mandelbrot-masks", "256, 4096, 65536, 262144"},
                                              {"refactor", "4, 16, 64, 256"},
                                              {"maps", "1, 4, 16"},
                                              {"compose", "1, 8, 64"},
                                              {"invert", "1, 8, 64"}};
    return sizes.value(name,
                       usual.value(name, offeredBenchmarks().contains(name) ? "1e3, 1e4, 1e5, 1e6" : ""));
}

bench::Options BenchInputs::optionsOf(const QString& name) const
{
    std::set<std::size_t> rising;
    for (const QString& word : sizesOf(name).split(QRegularExpression("[,;\\s]+"), Qt::SkipEmptyParts)) {
        const double size = parseNumber(word.toStdString()).value_or(0);
        if (!(size >= 1 && size <= std::numeric_limits<int>::max()) || size != std::floor(size))
            throw InputError("the size " + quote(word.toStdString()) +
                                 " is not a whole number from 1 to 2147483647",
                             "Write the sizes as in 1000, 1e4, 2.5e5.");
        rising.insert(static_cast<std::size_t>(size));
    }
    return {{rising.begin(), rising.end()}, device.toStdString(), threads, precision};
}

QStringList offeredBenchmarks()
{
    QStringList names = toStringList(bench::benchmarkNames());
    names.removeAll("taylor-suite"); // whose results have other names
    return names;
}

QString benchmarkGiving(const QString& name)
{
    if (name.startsWith("taylor-W"))
        return QStringLiteral("taylor-suite");
    if (!offeredBenchmarks().contains(name))
        throw InputError("this version of Tessera has no benchmark " + quote(name.toStdString()),
                         "Choose another.");
    return name;
}

void BenchModel::measure(const QStringList& names, const BenchInputs& inputs)
{
    std::vector<std::pair<std::string, bench::Options>> plan;
    for (const QString& name : names)
        plan.emplace_back(benchmarkGiving(name).toStdString(), inputs.optionsOf(name));
    running_ = names;
    runningUnder_ = conditionsOf(inputs);
    measurer_.start([this, plan](const Progress& progress, const MeasuringRunner::Post& post) {
        post([this, run = bench::beginRun(plan.front().second, devices_)] { begin(run); });
        for (std::size_t done = 0; done < plan.size(); ++done) {
            const bench::Options& options = plan[done].second;
            const auto deliver = [&](const bench::Result& result) {
                post([this, result] {
                    runs_.front().run.results.push_back(result);
                    emit changed();
                });
                const double passed = std::ranges::find(options.sizes, result.size) - options.sizes.begin();
                progress.report((done + (passed + 0.5) / (options.sizes.size() + 0.5)) / plan.size());
            };
            bench::runBenchmark(plan[done].first, options, devices_, deliver, {progress.cancelled, {}});
        }
        return [this] { emit finished(); };
    });
}

void BenchModel::begin(bench::Run run)
{
    const QString first = benchmarkGiving(running_.first());
    const auto isReplaced = [&](const bench::Result& result) {
        const QString name = QString::fromStdString(result.name);
        return running_.contains(name) || benchmarkGiving(name) == first;
    };
    if (const bench::Run* old = measured();
        old && old->precision == run.precision && old->threads == run.threads)
        std::ranges::remove_copy_if(old->results, std::back_inserter(run.results), isReplaced);
    shelve();
    showMeasured(std::move(run), runningUnder_);
}

BenchModel::Conditions BenchModel::conditionsOf(const BenchInputs& inputs)
{
    return {inputs.device, inputs.precision, inputs.threads};
}

void BenchModel::shelve()
{
    if (measured())
        shelved_.insert_or_assign(measuredUnder_, *measured());
}

void BenchModel::showMeasured(bench::Run run, const Conditions& conditions)
{
    if (!measured())
        runs_.insert(runs_.begin(), {{}, tr("This machine"), {}});
    runs_.front().run = std::move(run);
    measuredUnder_ = conditions;
    emit changed();
}

bool BenchModel::recall(const BenchInputs& inputs)
{
    const Conditions wanted = conditionsOf(inputs);
    if (measurer_.busy() && runningUnder_ == wanted)
        return true;
    measurer().cancel();
    shelve();
    if (shelved_.contains(wanted))
        showMeasured(shelved_.at(wanted), wanted);
    return shelved_.contains(wanted);
}

const bench::Run* BenchModel::measured() const
{
    return !runs_.empty() && runs_.front().file.isEmpty() ? &runs_.front().run : nullptr;
}

bool BenchModel::hasResults(const QString& name) const
{
    return std::ranges::any_of(runs_, [wanted = name.toStdString()](const ShownRun& shown) {
        return std::ranges::count(shown.run.results, wanted, &bench::Result::name) > 0;
    });
}

QStringList BenchModel::files() const
{
    QStringList all = kept_;
    for (const ShownRun& shown : runs_)
        if (!shown.file.isEmpty())
            all.append(shown.file);
    if (reader_.busy())
        all += waiting_;
    all.removeDuplicates();
    return all;
}

void BenchModel::addFiles(const QStringList& files)
{
    if (!reader_.busy()) // it may have been cancelled
        waiting_.clear();
    for (const QString& file : files)
        waiting_.append(QFileInfo(file).absoluteFilePath());
    waiting_.removeDuplicates();
    readWaiting();
}

void BenchModel::readWaiting()
{
    constexpr qsizetype mostFiles = 8;
    QStringList allowed = files() + waiting_;
    allowed.removeDuplicates();
    reader_.start([this, files = waiting_, allowed = allowed.mid(0, mostFiles)](const Progress& progress) {
        std::vector<std::pair<QString, bench::Run>> read;
        QStringList problems;
        for (const QString& file : files) {
            progress.check();
            try {
                if (!allowed.contains(file))
                    throw LimitError("no more than " + counted(mostFiles, "saved run") + " can be shown",
                                     "Remove one first.", file.toStdString());
                read.emplace_back(file, bench::readRun(file.toStdString()));
            } catch (const Error& error) {
                problems.append(QString::fromUtf8(error.what()));
            }
        }
        return [this, read, problems] {
            waiting_.clear();
            for (const auto& [file, run] : read)
                show(file, run);
            emit changed();
            emit filesRead(problems);
        };
    });
}

void BenchModel::show(const QString& file, bench::Run run)
{
    if (const auto same = std::ranges::find(runs_, file, &ShownRun::file); same != runs_.end()) {
        same->run = std::move(run);
        return;
    }
    constexpr int longest = 24;
    const QString name = QFileInfo(file).completeBaseName().simplified().left(longest);
    QString label = name;
    for (int copy = 2; label.isEmpty() || label == tr("This machine") ||
                       std::ranges::count(runs_, label, &ShownRun::label) > 0;
         ++copy)
        label = QStringLiteral("%1 (%2)").arg(name, QString::number(copy));
    runs_.push_back({file, label, std::move(run)});
}

void BenchModel::remove(const QString& file)
{
    if (file.isEmpty()) {
        measurer().cancel();
        shelve();
    }
    kept_.removeAll(file);
    std::erase_if(runs_, [&](const ShownRun& shown) { return shown.file == file; });
    emit changed();
}

void BenchModel::setFiles(const QStringList& files)
{
    reader_.cancel();
    std::erase_if(runs_, [](const ShownRun& shown) { return !shown.file.isEmpty(); });
    kept_ = files;
    if (!files.isEmpty())
        addFiles(files);
    emit changed();
}

} // namespace tessera::ui
