#include "app/commands.h"

#include "core/bench/report.h"

#include <fmt/format.h>

#include <thread>

namespace tessera::app {
namespace {

std::string asText(const bench::DeviceStatus& status)
{
    const DeviceInfo& device = status.report.info;
    if (!device.usable)
        return fmt::format("{:<10} not usable: {}\n", device.id, device.reason);
    std::string text = fmt::format("{:<10} {} ({}{})\n", device.id, device.name, device.gpu ? "GPU" : "CPU",
                                   device.supportsF64 ? "" : ", f32 only");
    const auto line = [&](std::string_view label, std::string_view value) {
        text += fmt::format("    {:<26} {}\n", label, value);
    };
    for (const Fact& fact : status.report.facts)
        line(fact.label, fact.text());
    if (device.gpu || device.id == "cpu") { // the others run on `cpu`
        const Reading& now = status.reading;
        for (const auto& [label, value] : summaryOf(now))
            line(label, value);
        if (!now.processes || now.processes->empty())
            line("Processes", now.processes ? "none" : notAvailable);
        for (const GpuProcess& process : now.processes.value_or(std::vector<GpuProcess>()))
            line(fmt::format("Process {}", process.id),
                 fmt::format("{}, memory {}", quote(process.name),
                             process.memory ? bytesText(*process.memory) : notAvailable));
        if (!now.memoryUsed)
            line("Readings", now.note);
    }
    if (status.bandwidth)
        for (const auto& rate : status.bandwidth->rates())
            if (rate.value)
                line(rate.label, bench::rateText(rate.value));
    return text;
}

} // namespace

int runDevices(const Common& common, bool bandwidth, Console& console)
{
    DeviceRegistry registry;
    const std::vector<DeviceReport> reports = describeDevices(registry, common.device);
    Monitor monitor(reports);
    monitor.read();
    std::this_thread::sleep_for(std::chrono::milliseconds(100)); // the CPU's load is a mean over some time
    const std::vector<Reading> readings = monitor.read();

    std::vector<bench::DeviceStatus> devices;
    std::string text;
    for (std::size_t k = 0; k < reports.size(); ++k) {
        const DeviceInfo& info = reports[k].info;
        devices.push_back({reports[k], readings[k]});
        if (bandwidth && info.usable && (!info.interpreted || common.device != "auto"))
            devices.back().bandwidth =
                bench::measureBandwidth(*registry.open(info.id), common.threads, console.progress(true));
        text += asText(devices.back());
    }
    const bool json = common.json || extensionOf(common.output) == ".json";
    console.deliver(common.output, json ? bench::devicesAsJson(devices) : text);
    return 0;
}

} // namespace tessera::app
