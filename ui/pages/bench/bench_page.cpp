#include "ui/pages/bench/bench_page.h"

#include "core/base/files.h"
#include "core/bench/report.h"
#include "ui/common/banner.h"
#include "ui/common/cell_view.h"
#include "ui/common/command_line.h"
#include "ui/common/dialogs.h"
#include "ui/common/forms.h"
#include "ui/common/job_bar.h"
#include "ui/common/view_buttons.h"
#include "ui/common/workspace.h"
#include "ui/pages/bench/bench_controls.h"
#include "ui/pages/bench/bench_views.h"
#include "ui/pages/bench/run_list.h"
#include "ui/plots/plot_widget.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QJsonArray>
#include <QSplitter>

namespace tessera::ui {
namespace {

enum BenchView { TimeView, SpeedUpView, PhasesView };

QStringList textsIn(const QJsonValue& list)
{
    QStringList texts;
    for (const auto& entry : list.toArray())
        if (!entry.toString().isEmpty())
            texts.append(entry.toString());
    return texts;
}

} // namespace

BenchPage::BenchPage(const PageContext& context, const QString& file)
    : model_(context.devices), controls_(new BenchControls(context.devices)), runs_(new RunList),
      views_(new QButtonGroup(this)),
      transfers_(named<QCheckBox>("transfers", tr("Also show each device's time with upload and download"))),
      phaseSize_(named<QComboBox>("phaseSize")), plot_(new PlotWidget)
{
    addAction(tr("Save &run…"), this, &BenchPage::saveWithDialog);
    auto* left = new QWidget;
    auto* column = new QVBoxLayout(left);
    column->setContentsMargins({});
    column->addWidget(controls_);
    column->addSpacing(sectionGap);
    column->addWidget(runs_, 1);
    arrange(left, 46, createResults(), {});
    connectControls();
    connectModel();
    if (file.isEmpty())
        BenchPage::compute();
    else
        BenchPage::open(file);
    refresh(false);
}

QLayout* BenchPage::createResults()
{
    transfers_->setText(tr("&With transfers too"));
    transfers_->setChecked(true);
    phaseSize_->setAccessibleName(tr("Size whose phases are shown"));
    phaseSize_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    QHBoxLayout* top = viewButtons(*views_, viewNames(), {tr("Time"), tr("Speed-up"), tr("Phases")},
                                   11 * fontMetrics().averageCharWidth());
    views_->button(TimeView)->setChecked(true);
    top->addStretch();
    top->addWidget(transfers_);
    top->addWidget(phaseSize_);

    const QStringList titles{tr("Results"), tr("Who overtakes whom")};
    QList<QWidget*> panes;
    for (const auto& [table, name] : {std::pair{&results_, "results"}, {&overtakings_, "overtakings"}}) {
        auto* view = new CellView(*table, name, titles[panes.size()]);
        connect(view, &NumberTable::refused, this, &BenchPage::note);
        panes.append(view);
    }
    auto* tables = new SwitchedPanes({"showResults", "showOvertakings"}, titles, panes);

    auto* stack = new QSplitter(Qt::Vertical);
    stack->addWidget(plot_);
    stack->addWidget(tables);
    stack->setChildrenCollapsible(false);
    stack->setHandleWidth(10);
    stack->setSizes({6700, 3300});
    auto* column = new QVBoxLayout;
    column->addWidget(&banner());
    column->addLayout(top);
    column->addLayout(veiled(stack), 1);
    return column;
}

void BenchPage::connectControls()
{
    connect(controls_, &BenchControls::benchmarkChosen, this, &BenchPage::showBenchmark);
    connect(controls_, &BenchControls::edited, this, &BenchPage::startAfterPause);
    connect(controls_, &BenchControls::runRequested, this, &BenchPage::compute);
    connect(controls_, &BenchControls::runAllRequested, this, [this] { measure(offeredBenchmarks()); });
    connect(runs_, &RunList::openRequested, this, &BenchPage::openWithDialog);
    connect(runs_, &RunList::saveRequested, this, &BenchPage::saveWithDialog);
    connect(runs_, &RunList::hiddenChanged, &redraw_, qOverload<>(&QTimer::start));
    connect(runs_, &RunList::removeRequested, this, [this](const QString& file) {
        measures_ &= !file.isEmpty();
        model_.remove(file);
        if (!model_.measurer().busy())
            markDone();
    });
    connect(views_, &QButtonGroup::idToggled, this, [this](int, bool chosen) {
        if (chosen)
            refresh(false);
    });
    connect(transfers_, &QCheckBox::toggled, this, [this] { refresh(true); });
    connect(phaseSize_, &QComboBox::activated, this, [this] {
        chosenSize_ = phaseSize_->currentData().toULongLong();
        refresh(false);
    });
    connect(plot_, &PlotWidget::exportRequested, this, &Page::exportPlotWithDialog);
}

void BenchPage::connectModel()
{
    redraw_.setSingleShot(true);
    redraw_.setInterval(80);
    connect(&redraw_, &QTimer::timeout, this, [this] { refresh(true); });
    connect(&model_, &BenchModel::changed, this, [this] {
        if (!redraw_.isActive())
            redraw_.start();
    });
    connect(&model_, &BenchModel::finished, this, [this] { markDone(std::exchange(problems_, {})); });
    connect(&model_, &BenchModel::filesRead, this, &BenchPage::showFiles);
    for (JobRunner* runner : {&model_.measurer(), &model_.reader()}) {
        jobBar().follow(*runner);
        connect(runner, &JobRunner::failed, this, [this](const Failure& failure) {
            markFailed(QString(failure.message).replace("`sizes`", tr("“Sizes”")));
        });
    }
    // What was measured before is verified and stands.
    connect(&jobBar(), &JobBar::cancelled, this,
            [this] { markDone({}, {tr("Cancelled. The results so far are kept.")}); });
}

bool BenchPage::busy() const
{
    return Page::busy() || redraw_.isActive();
}

QList<QWidget*> BenchPage::stageParts()
{
    return {plot_};
}

void BenchPage::start()
{
    compute();
}

void BenchPage::compute()
{
    measure({controls_->inputs().benchmark});
}

void BenchPage::measure(const QStringList& names)
{
    stopPause();
    try {
        model_.measure(names, controls_->inputs());
        measures_ = true;
        markDone(problems_); // lifts the veil, so that the curves can be seen to grow
        markUnfinished();
    } catch (const InputError& error) {
        model_.measurer().cancel();
        markFailed(QString::fromUtf8(error.what()));
    }
}

void BenchPage::showBenchmark()
{
    const QString name = controls_->inputs().benchmark;
    refresh(false);
    if (model_.awaits(name))
        return;
    if (!model_.hasResults(name))
        startAfterPause();
    else if (!model_.measurer().busy())
        markDone();
}

void BenchPage::showFiles(const QStringList& problems)
{
    const bool measuring = model_.measurer().busy();
    problems_ = measuring ? problems : QStringList();
    if (model_.runs().empty() && !measuring)
        return markFailed(problems.join(u'\n'));
    markDone(problems);
    if (measuring)
        markUnfinished();

    // A file that has been opened is there to be seen.
    BenchInputs inputs = controls_->inputs();
    if (problems.isEmpty() && !model_.runs().empty() && std::exchange(opening_, false)) {
        const std::vector<bench::Result>& results = model_.runs().back().run.results;
        if (std::ranges::count(results, inputs.benchmark.toStdString(), &bench::Result::name) == 0) {
            inputs.benchmark = QString::fromStdString(results.front().name);
            controls_->setInputs(inputs);
        }
    }
    refresh(false);
}

void BenchPage::refresh(bool keepView)
{
    redraw_.stop();
    QSet<QString> seen;
    for (const ShownRun& shown : model_.runs())
        for (const bench::Result& result : shown.run.results)
            if (const QString name = QString::fromStdString(result.name); !seen.contains(name))
                controls_->offer(*seen.insert(name));
    const QString benchmark = controls_->inputs().benchmark;
    runs_->setRuns(model_.runs(), benchmark);
    const BenchViews views(model_.runs(), benchmark, runs_->hidden(), transfers_->isChecked());
    results_.setCells(views.results());
    overtakings_.setCells(views.overtakings());

    const int view = views_->checkedId();
    plot_->setSubject(benchmark + u' ' + viewNames()[view]);
    transfers_->setVisible(view != PhasesView);
    phaseSize_->setVisible(view == PhasesView);
    if (view != PhasesView)
        return plot_->setData(view == TimeView ? views.times() : views.speedUps(), keepView);
    phaseSize_->clear();
    for (const std::size_t size : views.sizes())
        phaseSize_->addItem(tr("Size %1").arg(QString::fromStdString(bench::sizeText(size))),
                            qulonglong{size});
    const int chosen = phaseSize_->findData(qulonglong{chosenSize_});
    phaseSize_->setCurrentIndex(chosen >= 0 ? chosen : phaseSize_->count() - 1);
    plot_->setData(views.phases(phaseSize_->currentData().toULongLong()), keepView);
}

void BenchPage::chooseView(int view)
{
    views_->button(view)->setChecked(true);
}

Figure BenchPage::figure() const
{
    if (results_.rowCount() == 0)
        throw InputError("there are no results to plot", "Run a benchmark, or open a saved run.");
    return plot_->figure();
}

void BenchPage::open(const QString& file)
{
    opening_ = true;
    model_.addFiles({file});
}

void BenchPage::openWithDialog()
{
    const QStringList files = QFileDialog::getOpenFileNames(this, tr("Overlay saved runs"), {},
                                                            tr("Saved runs (*.json);;All files (*)"));
    for (const QString& file : files) {
        open(file);
        emit fileChosen(file);
    }
}

void BenchPage::saveRun(const QString& path)
{
    if (!model_.measured() || model_.measured()->results.empty())
        return note(tr("Nothing has been measured on this machine yet."));
    save(path, [file = path.toStdString(), run = *model_.measured()](const Progress&) {
        writeFile(file,
                  extensionOf(file) == ".csv" ? bench::resultsAsCsv(run.results) : bench::runAsJson(run));
        return QStringList();
    });
}

void BenchPage::saveWithDialog()
{
    const QString path = askWhereToSave(this, tr("Save run"), QStringLiteral("run"),
                                        {{tr("Run with its hardware"), "json"}, {tr("CSV table"), "csv"}});
    if (!path.isEmpty())
        saveRun(path);
}

QStringList BenchPage::command() const
{
    const BenchInputs inputs = controls_->inputs();
    QStringList words{"tessera", "bench", benchmarkGiving(inputs.benchmark)};
    QStringList sizes;
    for (const bench::Options options = inputs.optionsOf(inputs.benchmark); const auto size : options.sizes)
        sizes.append(QString::number(size));
    if (!sizes.isEmpty())
        words += {"--sizes", sizes.join(u',')};
    words += deviceWords(inputs.device, inputs.precision);
    if (inputs.threads > 0)
        words += {"--threads", QString::number(inputs.threads)};
    return words;
}

QJsonObject BenchPage::state(const QDir& folder) const
{
    const BenchInputs inputs = controls_->inputs();
    QJsonObject sizes;
    for (const auto& [name, text] : inputs.sizes.asKeyValueRange())
        sizes[name] = text;
    QJsonArray files;
    for (const QString& file : model_.files())
        files.append(pathToStore(folder, file));
    QStringList hidden = runs_->hidden().values();
    hidden.sort();
    return {{"benchmark", inputs.benchmark},
            {"sizes", sizes},
            {"device", inputs.device},
            {"precision", inputs.precision == Type::F32 ? "f32" : "f64"},
            {"threads", inputs.threads},
            {"measure", measures_},
            {"files", files},
            {"hidden", QJsonArray::fromStringList(hidden)},
            {"view", viewNames().value(views_->checkedId())},
            {"transfers", transfers_->isChecked()},
            {"phaseSize", static_cast<qint64>(chosenSize_)}};
}

void BenchPage::restore(const QJsonObject& state, const QDir& folder)
{
    const BenchInputs before = controls_->inputs();
    BenchInputs inputs;
    inputs.benchmark = state["benchmark"].toString(inputs.benchmark);
    inputs.device = state["device"].toString(inputs.device);
    inputs.precision = state["precision"] == "f32" ? Type::F32 : Type::F64;
    inputs.threads = state["threads"].toInt();
    const QJsonObject sizes = state["sizes"].toObject();
    for (auto entry = sizes.begin(); entry != sizes.end(); ++entry)
        if (entry->isString())
            inputs.sizes[entry.key()] = entry->toString();
    controls_->setInputs(inputs);
    const QStringList hidden = textsIn(state["hidden"]);
    runs_->setHidden({hidden.begin(), hidden.end()});
    chosenSize_ = std::max<qint64>(0, state["phaseSize"].toInteger());
    transfers_->setChecked(state["transfers"].toBool(true));
    chooseView(std::max(0, static_cast<int>(viewNames().indexOf(state["view"].toString()))));

    QStringList files = textsIn(state["files"]);
    for (QString& file : files)
        file = storedPath(folder, file);
    opening_ = false;
    if (files != model_.files()) {
        problems_.clear();
        model_.setFiles(files);
    }
    const bool measured = std::exchange(measures_, state["measure"].toBool(true));
    if (measures_ != measured || controls_->inputs() != before)
        followRestored(before);
    refresh(false);
}

// Measures only what has not been measured.
void BenchPage::followRestored(const BenchInputs& before)
{
    stopPause();
    const BenchInputs inputs = controls_->inputs();
    const QString& name = inputs.benchmark;
    if (!measures_)
        model_.remove({});
    else if (!model_.recall(inputs) ||
             !(model_.hasResults(name) || (model_.awaits(name) && inputs.sizes == before.sizes)))
        return compute();
    if (!model_.measurer().busy())
        markDone();
}

} // namespace tessera::ui
