#include "ui/pages/devices/devices_model.h"

#include <cmath>

namespace tessera::ui {
namespace {

constexpr double secondsOfHistory = 300;
constexpr int readingsForALine = 4;
constexpr double bytesInAGibibyte = 1 << 30;

TableCell wordsCell(const std::string& text)
{
    return {QString::fromStdString(text)};
}

} // namespace

std::optional<PlotData> WatchedDevice::historyOf(Quantity quantity) const
{
    constexpr double shortest = 1; // seconds
    const auto which = static_cast<std::size_t>(quantity);
    const QString name = QString::fromStdString(summaryOf({})[which].first);
    const QString unit = QStringList{"%", "GiB", "°C", "W"}[static_cast<int>(which)];
    const std::optional<double> limits[] = {100, now.memoryTotal.value_or(0) / bytesInAGibibyte, 100,
                                            now.powerLimit};
    double top = limits[which].value_or(0);
    PlotData plot{
        QObject::tr("%1 of %2")
            .arg(name, report.info.gpu ? QString::fromStdString(report.info.id) : QObject::tr("the machine")),
        QObject::tr("Seconds from now"), QStringLiteral("%1 (%2)").arg(name, unit)};
    bool broken = true; // a line for each stretch of readings
    for (const Sample& sample : history) {
        const std::optional<double> value = sample.values[which];
        if (std::exchange(broken, !value) && value)
            plot.series.push_back({.name = {}, .colour = which});
        if (value) {
            plot.series.back().points.append({sample.time - history.back().time, *value});
            top = std::max(top, *value);
        }
    }
    if (plot.series.empty())
        return std::nullopt;
    const double span = std::max(shortest, history.back().time - history.front().time);
    top = top > 0 ? top : 1;
    plot.frame = QRectF(-span, -0.02 * top, 1.005 * span, 1.06 * top);
    return plot;
}

Cells WatchedDevice::facts() const
{
    const DeviceInfo& info = report.info;
    Cells cells{{QObject::tr("Fact"), QObject::tr("Value")}, {}, 2};
    const auto add = [&](const QString& label, const std::string& value) {
        cells.rows.append({{label}, wordsCell(value)});
    };
    if (!info.usable) {
        add(QObject::tr("Usable"), "no");
        add(QObject::tr("Why"), info.reason);
        return cells;
    }
    add(QObject::tr("Name"), info.name);
    add(QObject::tr("Kind"), std::string(info.gpu ? "GPU" : "CPU") + (info.supportsF64 ? "" : ", f32 only"));
    for (const Fact& fact : report.facts)
        add(QString::fromStdString(fact.label), fact.text());
    return cells;
}

Cells WatchedDevice::processes() const
{
    Cells cells{{QObject::tr("Process"), QObject::tr("Id"), QObject::tr("Memory")}};
    for (const GpuProcess& process : now.processes.value_or(std::vector<GpuProcess>()))
        cells.rows.append(
            {wordsCell(process.name.empty() ? notAvailable : process.name),
             {QString::number(process.id), process.id},
             {QString::fromStdString(process.memory ? bytesText(*process.memory) : notAvailable),
              process.memory}});
    return cells;
}

Cells WatchedDevice::checks() const
{
    Cells cells{
        {QObject::tr("Case"), QObject::tr("Verdict"), QObject::tr("Error"), QObject::tr("Tolerance")}, {}, 2};
    for (const bool passed : {false, true})
        for (const bench::Verdict& verdict : verdicts)
            if (verdict.passed() == passed)
                cells.rows.append({wordsCell(verdict.name),
                                   {passed ? QObject::tr("ok") : QObject::tr("FAIL")},
                                   verdict.failure.empty()
                                       ? TableCell{QString::number(verdict.error, 'e', 1), verdict.error}
                                       : wordsCell(verdict.failure),
                                   {QString::number(verdict.tolerance, 'e', 0), verdict.tolerance}});
    return cells;
}

DevicesModel::DevicesModel(DeviceRegistry& registry) : registry_(registry)
{
    timer_.setInterval(250); // until there is a line to see
    connect(&timer_, &QTimer::timeout, this, &DevicesModel::poll);
    for (JobRunner* runner : {&poller_, &tester()})
        connect(runner, &JobRunner::failed, this, &DevicesModel::failed);
    poller_.start([this](const Progress&) {
        return [this, reports = describeDevices(registry_)] {
            for (const DeviceReport& report : reports)
                devices_.push_back({report});
            monitor_ = std::make_shared<Monitor>(reports);
            emit found();
        };
    });
}

void DevicesModel::setWatching(bool watching)
{
    paused_ |= !watching;
    if (!watching)
        timer_.stop();
    else if (!timer_.isActive())
        timer_.start();
}

bool DevicesModel::starting() const
{
    return monitor_ ? timer_.isActive() && readings_ < readingsForALine : poller_.busy();
}

void DevicesModel::poll()
{
    if (!monitor_ || poller_.busy())
        return;
    poller_.start([this, monitor = monitor_, afterPause = std::exchange(paused_, false)](const Progress&) {
        return [this, afterPause, readings = monitor->read()] { record(readings, afterPause); };
    });
}

// The first reading after a pause has the CPU's mean load over all of it, and becomes a gap.
void DevicesModel::record(std::vector<Reading> readings, bool afterPause)
{
    const double time = clock_.seconds();
    for (std::size_t k = 0; k < devices_.size(); ++k) {
        WatchedDevice& device = devices_[k];
        WatchedDevice::Sample sample{time, {}};
        if (!afterPause) {
            device.now = std::move(readings[k]);
            const Reading& now = device.now;
            sample.values = {now.load, now.memoryUsed, now.temperature, now.power};
            if (now.memoryUsed)
                sample.values[1] = *now.memoryUsed / bytesInAGibibyte;
        }
        device.history.push_back(sample);
        while (device.history.front().time < time - secondsOfHistory)
            device.history.pop_front();
    }
    if (afterPause)
        return;
    if (++readings_ == readingsForALine)
        timer_.setInterval(500);
    emit sampled();
}

Cells DevicesModel::bandwidths() const
{
    Cells cells{{tr("Device")}};
    for (const bench::Bandwidth::Rate& rate : bench::Bandwidth().rates())
        cells.columns.append(QString::fromUtf8(rate.label));
    for (const WatchedDevice& device : devices_) {
        if (!device.testable())
            continue;
        QList<TableCell> row{wordsCell(bench::contestantName(device.report.info))};
        for (const bench::Bandwidth::Rate& rate : device.bandwidth.value_or(bench::Bandwidth()).rates())
            row.append(!device.bandwidth ? TableCell{tr("not measured")}
                       : rate.value
                           ? TableCell{QString::fromStdString(bench::rateText(rate.value)), rate.value}
                           : TableCell{QStringLiteral("–")});
        cells.rows.append(row);
    }
    return cells;
}

void DevicesModel::measureBandwidth(std::size_t position)
{
    WatchedDevice& device = devices_[position];
    device.bandwidth.reset();
    emit tested();
    tester_.start([this, &device, id = device.report.info.id](const Progress& progress, const auto&) {
        return [this, &device, measured = bench::measureBandwidth(*registry_.open(id), 0, progress)] {
            device.bandwidth = measured;
            emit tested();
        };
    });
}

void DevicesModel::check(std::size_t position)
{
    WatchedDevice& device = devices_[position];
    device.verdicts.clear();
    device.checkedFully = false;
    emit tested();
    tester_.start([this, &device, id = device.report.info.id](const Progress& progress,
                                                              const MeasuringRunner::Post& post) {
        const auto deliver = [&](const bench::Verdict& verdict) {
            post([this, &device, verdict] {
                device.verdicts.push_back(verdict);
                emit tested();
            });
        };
        bench::runSelfCheck({id}, registry_, deliver, {progress.cancelled, {}});
        return [this, &device] {
            device.checkedFully = true;
            emit tested();
        };
    });
}

} // namespace tessera::ui
