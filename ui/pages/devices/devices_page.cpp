#include "ui/pages/devices/devices_page.h"

#include "ui/common/banner.h"
#include "ui/common/cell_view.h"
#include "ui/common/forms.h"
#include "ui/common/job_bar.h"
#include "ui/common/view_buttons.h"
#include "ui/plots/plot_widget.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QHeaderView>
#include <QListWidget>
#include <QSplitter>
#include <QStackedWidget>

namespace tessera::ui {
namespace {

enum DeviceTable { BandwidthTable, CheckTable, ProcessTable };

QStringList deviceTableNames()
{
    return {"bandwidth", "check", "processes"};
}

QWidget* captioned(QLabel* caption, QWidget* table)
{
    auto* both = new QWidget;
    auto* column = new QVBoxLayout(both);
    column->setContentsMargins({});
    column->addWidget(caption);
    column->addWidget(table, 1);
    return both;
}

} // namespace

DevicesPage::DevicesPage(const PageContext& context, const QString& file)
    : model_(context.devices), list_(named<QListWidget>("devices")),
      measure_(button("measureBandwidth", tr("Measure &bandwidth"))),
      check_(button("runCheck", tr("Run &check"), tr("Compare the device's answers with the interpreter's"))),
      quantities_(new QButtonGroup(this)), history_(new QStackedWidget), plot_(new PlotWidget),
      noHistory_(plainLabel("noHistory")), checkSummary_(plainLabel("checkSummary")),
      processSummary_(plainLabel("processSummary"))
{
    arrange(createControls(), 64, createResults(), {});
    jobBar().follow(model_.tester());
    connect(&jobBar(), &JobBar::cancelled, this, &DevicesPage::showTests);
    connect(&model_, &DevicesModel::found, this, &DevicesPage::listDevices);
    connect(&model_, &DevicesModel::sampled, this, [this] { showReadings(true); });
    connect(&model_, &DevicesModel::tested, this, &DevicesPage::showTests);
    connect(&model_, &DevicesModel::failed, this,
            [this](const Failure& failure) { banner().announce(Banner::Tone::Error, failure.message); });
    connect(list_, &QListWidget::currentRowChanged, this, [this] {
        wanted_ = current() ? QString::fromStdString(current()->report.info.id) : QString();
        showDevice();
    });
    connect(measure_, &QPushButton::clicked, this, [this] { test(BandwidthTable); });
    connect(check_, &QPushButton::clicked, this, [this] { test(CheckTable); });
    connect(quantities_, &QButtonGroup::idToggled, this, [this](int, bool chosen) {
        if (chosen)
            showReadings(false);
    });
    connect(plot_, &PlotWidget::exportRequested, this, &Page::exportPlotWithDialog);
    showDevice();
    if (!file.isEmpty())
        DevicesPage::open(file);
}

QWidget* DevicesPage::createControls()
{
    list_->setAccessibleName(tr("Devices"));
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* facts = new CellView(facts_, "facts", tr("Facts"), true);
    facts->horizontalHeader()->hide();
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(measure_);
    buttons->addWidget(check_);

    auto* controls = new QWidget;
    auto* column = new QVBoxLayout(controls);
    column->setContentsMargins({});
    column->addWidget(heading(tr("&Devices"), list_));
    column->addWidget(list_, 1);
    column->addLayout(buttons);
    column->addSpacing(sectionGap);
    column->addWidget(heading(tr("F&acts"), facts));
    column->addWidget(facts, 5);
    return controls;
}

QLayout* DevicesPage::createResults()
{
    auto* tiles = new QHBoxLayout;
    for (const QString& name : viewNames()) {
        QPushButton* tile = button(qPrintable(name), {}, tr("Show its history"));
        tile->setCheckable(true);
        tile->setChecked(tiles->count() == 0);
        tile->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        quantities_->addButton(tile, tiles->count());
        tiles->addWidget(tile, 1);
    }
    noHistory_->setAccessibleName(tr("Why there is no history"));
    noHistory_->setAlignment(Qt::AlignCenter);
    noHistory_->setFrameShape(QFrame::StyledPanel);
    noHistory_->setMargin(2 * sectionGap);
    noHistory_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    history_->addWidget(noHistory_);
    history_->addWidget(plot_);

    auto* stack = new QSplitter(Qt::Vertical);
    stack->addWidget(history_);
    stack->addWidget(createTables());
    stack->setChildrenCollapsible(false);
    stack->setHandleWidth(10);
    stack->setSizes({6300, 3700});
    auto* column = new QVBoxLayout;
    column->addWidget(&banner());
    column->addLayout(tiles);
    column->addLayout(veiled(stack), 1);
    return column;
}

QWidget* DevicesPage::createTables()
{
    QLabel* about = plainLabel("bandwidthSummary");
    about->setText(
        tr("“On the device” counts the bytes that a kernel reads and writes. Only a GPU has pinned "
           "transfers."));
    tables_ = new SwitchedPanes(
        {"showBandwidth", "showCheck", "showProcesses"}, {tr("Bandwidth"), tr("Check"), tr("Processes")},
        {captioned(about, new CellView(bandwidths_, "bandwidths", tr("Bandwidth"))),
         captioned(checkSummary_, new CellView(checks_, "checks", tr("Verdicts of the check"))),
         captioned(processSummary_, new CellView(processes_, "processes", tr("Processes")))});
    return tables_;
}

QList<QWidget*> DevicesPage::stageParts()
{
    return {history_};
}

const WatchedDevice* DevicesPage::current() const
{
    return list_->currentRow() >= 0 ? &model_.devices()[list_->currentRow()] : nullptr;
}

void DevicesPage::listDevices()
{
    for (const WatchedDevice& device : model_.devices()) {
        const DeviceInfo& info = device.report.info;
        list_->addItem(QString::fromStdString(info.id) + QStringLiteral(" – ") +
                       (info.usable ? QString::fromStdString(info.name) : tr("not usable")));
    }
    selectWanted();
}

void DevicesPage::selectWanted()
{
    const std::vector<WatchedDevice>& all = model_.devices();
    if (all.empty())
        return;
    auto chosen = std::ranges::find_if(
        all, [this](const WatchedDevice& device) { return device.report.info.id == wanted_.toStdString(); });
    if (chosen == all.end() && !wanted_.isEmpty())
        note(tr("This machine has no device %1.").arg(QString::fromStdString(quote(wanted_.toStdString()))));
    if (chosen == all.end())
        chosen = std::ranges::find_if(
            all, [](const WatchedDevice& device) { return device.testable() && device.report.info.gpu; });
    const QSignalBlocker quiet(list_);
    list_->setCurrentRow(chosen == all.end() ? 0 : static_cast<int>(chosen - all.begin()));
    showDevice();
}

void DevicesPage::showDevice()
{
    const WatchedDevice* device = current();
    facts_.setCells(device ? device->facts() : Cells());
    for (QPushButton* each : {measure_, check_})
        each->setEnabled(device && device->testable());
    showReadings(false);
    showTests();
}

void DevicesPage::showReadings(bool keepView)
{
    static const WatchedDevice none{DeviceReport{DeviceInfo{"", ""}}};
    const WatchedDevice& device = current() ? *current() : none;
    const bool waiting = device.report.info.usable && device.now.note.empty();
    const auto summary = summaryOf(device.now);
    for (int k = 0; k < std::ssize(summary); ++k) {
        const QString label = QString::fromStdString(summary[k].first);
        const QString value = waiting ? QStringLiteral("…") : QString::fromStdString(summary[k].second);
        quantities_->button(k)->setText(label + u'\n' + value);
        quantities_->button(k)->setAccessibleName(label);
        quantities_->button(k)->setAccessibleDescription(value);
    }

    const int quantity = quantities_->checkedId();
    std::optional<PlotData> history = device.historyOf(static_cast<WatchedDevice::Quantity>(quantity));
    history_->setCurrentWidget(history ? static_cast<QWidget*>(plot_) : noHistory_);
    plot_->setSubject(viewNames()[quantity]);
    if (history)
        plot_->setData(std::move(*history), keepView);
    const DeviceInfo& info = device.report.info;
    noHistory_->setText(waiting ? tr("Waiting for the first readings…")
                        : info.usable
                            ? tr("%1 is not available.\n\n%2")
                                  .arg(QString::fromStdString(summary[quantity].first),
                                       QString::fromStdString(device.now.note))
                            : tr("%1 is not usable:\n\n%2")
                                  .arg(QString::fromStdString(info.id), QString::fromStdString(info.reason)));

    processes_.setCells(device.processes());
    processSummary_->setText(device.now.processes
                                 ? tr("Processes on this card: %1").arg(device.now.processes->size())
                                 : tr("Not available. Only NVML lists processes, for an NVIDIA GPU."));
}

void DevicesPage::showTests()
{
    bandwidths_.setCells(model_.bandwidths());
    const WatchedDevice* device = current();
    checks_.setCells(device ? device->checks() : Cells());
    if (!device || device->verdicts.empty())
        return checkSummary_->setText(
            tr("“Run check” compares the device with the interpreter on built-in cases."));
    const auto passed = std::ranges::count_if(device->verdicts, &bench::Verdict::passed);
    checkSummary_->setText((device->checkedFully ? tr("%1 agree with the interpreter, and %2 do not.")
                                                 : tr("So far %1 agree with the interpreter, and %2 do not."))
                               .arg(passed)
                               .arg(std::ssize(device->verdicts) - passed));
}

void DevicesPage::test(int table)
{
    if (!current() || !current()->testable())
        return;
    markDone();
    tables_->setCurrentIndex(table);
    if (table == CheckTable)
        model_.check(list_->currentRow());
    else
        model_.measureBandwidth(list_->currentRow());
}

void DevicesPage::compute()
{
    test(tables_->currentIndex() == CheckTable ? CheckTable : BandwidthTable);
}

void DevicesPage::open(const QString&)
{
    openWithDialog();
}

void DevicesPage::openWithDialog()
{
    note(tr("The Devices page opens no files. A saved run opens on the Benchmarks page."));
}

void DevicesPage::chooseView(int view)
{
    quantities_->button(view)->setChecked(true);
}

bool DevicesPage::busy() const
{
    return Page::busy() || model_.starting();
}

void DevicesPage::showEvent(QShowEvent*)
{
    model_.setWatching(true);
}

void DevicesPage::hideEvent(QHideEvent*)
{
    model_.setWatching(false);
}

Figure DevicesPage::figure() const
{
    if (history_->currentWidget() != plot_)
        throw InputError("there is no history to plot", noHistory_->text().simplified().toStdString());
    return plot_->figure();
}

QStringList DevicesPage::command() const
{
    const WatchedDevice* device = current();
    if (!device || !device->report.info.usable)
        return {"tessera", "devices"};
    const int table = tables_->currentIndex();
    QStringList words{"tessera", table == CheckTable ? "check" : "devices", "--device",
                      QString::fromStdString(device->report.info.id)};
    if (table == BandwidthTable && device->bandwidth)
        words.append("--bandwidth");
    return words;
}

QJsonObject DevicesPage::state(const QDir&) const
{
    return {{"device", wanted_},
            {"view", viewNames().value(quantities_->checkedId())},
            {"table", deviceTableNames().value(tables_->currentIndex())}};
}

void DevicesPage::restore(const QJsonObject& state, const QDir&)
{
    const auto position = [](const QStringList& names, const QJsonValue& name) {
        return std::max(0, static_cast<int>(names.indexOf(name.toString())));
    };
    markDone();
    wanted_ = state["device"].toString();
    chooseView(position(viewNames(), state["view"]));
    tables_->setCurrentIndex(position(deviceTableNames(), state["table"]));
    selectWanted();
}

} // namespace tessera::ui
