#include "ui/pages/bench/run_list.h"

#include "core/base/text.h"
#include "core/bench/array_benchmarks.h"
#include "core/device/routines.h"
#include "ui/common/forms.h"
#include "ui/common/strings.h"
#include "ui/pages/bench/bench_views.h"

#include <QBoxLayout>
#include <QScrollBar>
#include <QTreeWidget>

namespace tessera::ui {
namespace {

enum RunListRole { KeyRole = Qt::UserRole, DetailsRole, FileRole };

QString hardwareOf(const bench::Run& run)
{
    constexpr int mostGpus = 2;
    QStringList lines{QString::fromStdString(
        run.cpu + (run.cores > 0 && !run.cpu.empty() ? ", " + counted(run.cores, "core") : ""))};
    QStringList gpus;
    for (const DeviceReport& device : run.devices)
        if (device.info.usable && device.info.gpu)
            gpus.append(QString::fromStdString(device.info.name));
    gpus.removeDuplicates();
    lines += gpus.mid(0, mostGpus);
    QStringList settings = toStringList({run.version.empty() ? "" : "Tessera " + run.version, run.precision,
                                         run.threads > 0 ? counted(run.threads, "thread") : ""});
    settings.removeAll(QString());
    lines.append(settings.join(", "));
    lines += toStringList(run.findings);
    lines.removeAll(QString());
    return lines.join(u'\n');
}

QString whatIs(const std::string& contestant, const bench::Run& run, const QString& benchmark)
{
    if (contestant == "baseline")
        return benchmark == "refactor"          ? RunList::tr("A loop over KLU, on one thread.")
               : benchmark.startsWith("taylor") ? RunList::tr("Plain series arithmetic, on one thread.")
                                                : RunList::tr("The C++ standard library, on one thread.");
    if (contestant.starts_with("cusolverRf"))
        return RunList::tr("A loop over NVIDIA's cusolverRf.");
    if (contestant == bench::hostThrustName)
        return RunList::tr("Thrust on the host's threads, through oneTBB.");
    for (const DeviceReport& device : run.devices)
        if (contestant == device.info.id || contestant == device.info.id + " (CPU)")
            return QString::fromStdString(device.info.name);
    return {};
}

} // namespace

RunList::RunList()
    : tree_(named<QTreeWidget>("runs")), details_(plainLabel("runDetails")),
      save_(button("saveRun", tr("S&ave…"), tr("Save this machine's results with its hardware"))),
      remove_(button("removeRun", tr("Re&move"), tr("Take the selected run off the page")))
{
    tree_->setAccessibleName(tr("Runs and their contestants"));
    tree_->setHeaderHidden(true);
    tree_->setRootIsDecorated(false);
    tree_->setItemsExpandable(false);
    details_->setAccessibleName(tr("About the selection"));
    details_->setAlignment(Qt::AlignTop);
    details_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QPushButton* open = button("overlayRun", tr("&Overlay…"), tr("Show a saved run beside the others"));

    auto* buttons = new QHBoxLayout;
    for (QPushButton* each : {open, save_, remove_})
        buttons->addWidget(each);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(heading(tr("R&uns"), tree_));
    column->addLayout(buttons);
    column->addWidget(tree_, 1);
    column->addWidget(details_);

    connect(open, &QPushButton::clicked, this, &RunList::openRequested);
    connect(save_, &QPushButton::clicked, this, &RunList::saveRequested);
    connect(remove_, &QPushButton::clicked, this,
            [this] { emit removeRequested(tree_->currentItem()->data(0, FileRole).toString()); });
    connect(tree_, &QTreeWidget::currentItemChanged, this, &RunList::showCurrent);
    connect(tree_, &QTreeWidget::itemChanged, this, [this](QTreeWidgetItem* item) {
        const QString key = item->data(0, KeyRole).toString();
        if (item->checkState(0) == Qt::Checked)
            hidden_.remove(key);
        else
            hidden_.insert(key);
        emit hiddenChanged();
    });
    setRuns({}, {});
}

void RunList::addContestants(QTreeWidgetItem& parent, const ShownRun& shown, const QString& benchmark)
{
    const auto add = [&](const std::string& name, const QString& details) {
        auto* item = new QTreeWidgetItem(&parent, {QString::fromStdString(name)});
        item->setData(0, KeyRole, contestantKey(shown, name));
        item->setData(0, DetailsRole, details);
        item->setData(0, FileRole, shown.file);
        return item;
    };
    const auto addAbsent = [&](const std::string& name, const QString& why) {
        QTreeWidgetItem* item = add(name, why);
        item->setText(0, tr("%1: absent").arg(item->text(0)));
        item->setFlags(item->flags() & ~Qt::ItemIsUserCheckable);
    };
    const std::vector<bench::Curve> curves = bench::curvesOf(shown.run.results, benchmark.toStdString());
    for (const bench::Curve& curve : curves)
        if (!curve.withTransfers)
            add(curve.contestant, whatIs(curve.contestant, shown.run, benchmark))
                ->setCheckState(0, hidden_.contains(contestantKey(shown, curve.contestant)) ? Qt::Unchecked
                                                                                            : Qt::Checked);
    if (shown.run.hostThrust == false)
        addAbsent(bench::hostThrustName, tr("Thrust is built only where the CUDA Toolkit is installed."));
    for (const DeviceReport& device : shown.run.devices)
        if (!device.info.usable)
            addAbsent(device.info.id, QString::fromStdString(device.info.reason));
}

void RunList::setRuns(const std::vector<ShownRun>& runs, const QString& benchmark)
{
    const QVariant chosen = tree_->currentIndex().data(KeyRole);
    const int scrolled = tree_->verticalScrollBar()->value();
    const QSignalBlocker quiet(tree_);
    QFont bold;
    bold.setBold(true);
    tree_->clear();
    for (const ShownRun& shown : runs) {
        auto* item = new QTreeWidgetItem(tree_, {shown.label});
        item->setFont(0, bold);
        item->setData(0, KeyRole, shown.label);
        item->setData(0, DetailsRole, hardwareOf(shown.run));
        item->setData(0, FileRole, shown.file);
        addContestants(*item, shown, benchmark);
    }
    tree_->expandAll();
    const QModelIndex first = tree_->model()->index(0, 0);
    tree_->setCurrentIndex(tree_->model()
                               ->match(first, KeyRole, chosen, 1, Qt::MatchExactly | Qt::MatchRecursive)
                               .value(0, first));
    tree_->verticalScrollBar()->setValue(scrolled);
    save_->setEnabled(!runs.empty() && runs.front().file.isEmpty() && !runs.front().run.results.empty());
    showCurrent();
}

void RunList::showCurrent()
{
    const QTreeWidgetItem* item = tree_->currentItem();
    remove_->setEnabled(item != nullptr);
    details_->setText(item ? item->data(0, DetailsRole).toString() : QString());
}

} // namespace tessera::ui
