#pragma once

#include "core/base/timings.h"
#include "core/bench/bandwidth.h"
#include "core/bench/self_check.h"
#include "core/device/monitor.h"
#include "ui/common/cell_table.h"
#include "ui/common/measuring_runner.h"
#include "ui/common/plot_data.h"

#include <QTimer>

#include <deque>

namespace tessera::ui {

/// All that the Devices page knows of one device.
struct WatchedDevice {
    /// In the order of summaryOf().
    enum class Quantity { Load, Memory, Temperature, Power };

    struct Sample {
        double time;                                 // seconds since the page was made
        std::array<std::optional<double>, 4> values; // of each quantity; none at all after a pause
    };

    DeviceReport report;
    Reading now{};
    std::deque<Sample> history{};
    std::optional<bench::Bandwidth> bandwidth{};
    std::vector<bench::Verdict> verdicts{};
    bool checkedFully = false;

    /// Whether there is anything to measure, or to compare with the interpreter.
    bool testable() const { return report.info.usable && !report.info.interpreted; }

    /// Nothing if the quantity has never been available.
    std::optional<PlotData> historyOf(Quantity quantity) const;

    Cells facts() const;
    Cells processes() const;
    Cells checks() const;
};

/// Finds the devices, watches them and tests them, all in the background.
class DevicesModel : public QObject {
    Q_OBJECT

public:
    explicit DevicesModel(DeviceRegistry& registry);

    /// Empty until found().
    const std::vector<WatchedDevice>& devices() const { return devices_; }

    /// A row for each device that can be measured.
    Cells bandwidths() const;

    void setWatching(bool watching);

    /// Whether it is still looking for the devices, or waiting for enough readings to draw a line.
    bool starting() const;

    /// Each takes a position in devices().
    void measureBandwidth(std::size_t position);
    void check(std::size_t position);

    JobRunner& tester() { return tester_.runner(); }

signals:
    void found();
    void sampled();
    void tested();
    void failed(const tessera::ui::Failure& failure);

private:
    void poll();
    void record(std::vector<Reading> readings, bool afterPause);

    DeviceRegistry& registry_;
    std::vector<WatchedDevice> devices_;
    std::shared_ptr<Monitor> monitor_;
    Stopwatch clock_;
    QTimer timer_;
    bool paused_ = true; // since the last reading
    int readings_ = 0;
    JobRunner poller_; // these come last, so that their jobs end first
    MeasuringRunner tester_;
};

} // namespace tessera::ui
