#include "core/device/monitor.h"

#include "core/base/error.h"
#include "core/device/nvml.h"
#include "core/device/system_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <sstream>

namespace tessera {

Monitor::Monitor(std::vector<DeviceReport> devices, std::filesystem::path root)
    : devices_(std::move(devices)), root_(std::move(root))
{
}

Monitor::~Monitor() = default;

Reading Monitor::readProcessor()
{
    Reading reading{.note = "For the CPU, only the whole machine's load and memory are read."};
    const auto total = systemNumber(root_ / "proc/meminfo", "MemTotal");
    const auto available = systemNumber(root_ / "proc/meminfo", "MemAvailable");
    if (total && available) {
        reading.memoryTotal = 1024.0 * *total;
        reading.memoryUsed = 1024.0 * (*total - *available);
    }

    // User, nice, system, idle, waiting for a disk, two kinds of interrupt, and stolen by a hypervisor.
    std::array<std::uint64_t, 8> spent{};
    std::istringstream line(systemLine(root_ / "proc/stat"));
    line.ignore(std::ssize("cpu"));
    for (std::uint64_t& ticks : spent)
        line >> ticks;
    const double all = std::accumulate(spent.begin(), spent.end(), 0.0);
    const Ticks now{all - spent[3] - spent[4], all};
    if (before_ && now.all > before_->all)
        reading.load = std::clamp(100 * (now.busy - before_->busy) / (now.all - before_->all), 0.0, 100.0);
    before_ = now;
    return reading;
}

Reading Monitor::readGpu(const DeviceReport& device)
{
    const auto address = std::ranges::find(device.facts, "pci_address", &Fact::key);
    if (address == device.facts.end() || !std::holds_alternative<std::string>(address->value))
        return {.note = "The driver does not say which card this is, so it cannot be watched."};
    try {
        if (!nvml_ && withoutNvml_.empty())
            nvml_ = std::make_unique<Nvml>();
    } catch (const DeviceError& error) {
        withoutNvml_ = error.what();
    }
    return nvml_ ? nvml_->read(address->text()) : Reading{.note = withoutNvml_};
}

std::vector<Reading> Monitor::read()
{
    const Reading processor = readProcessor();
    std::vector<Reading> readings;
    readings.reserve(devices_.size());
    for (const DeviceReport& device : devices_)
        readings.push_back(!device.info.usable ? Reading{.note = device.info.reason}
                           : device.info.gpu   ? readGpu(device)
                                               : processor);
    return readings;
}

std::array<std::pair<std::string, std::string>, 4> summaryOf(const Reading& reading)
{
    const auto rounded = [](std::optional<double> value, const char* unit) {
        return value ? fmt::format("{:.0f} {}", *value, unit) : notAvailable;
    };
    return {{{"Load", rounded(reading.load, "%")},
             {"Memory in use", reading.memoryUsed && reading.memoryTotal
                                   ? bytesText(*reading.memoryUsed) + " of " + bytesText(*reading.memoryTotal)
                                   : notAvailable},
             {"Temperature", rounded(reading.temperature, "°C")},
             {"Power",
              rounded(reading.power, "W") +
                  (reading.power && reading.powerLimit ? " of " + rounded(reading.powerLimit, "W") : "")}}};
}

} // namespace tessera
