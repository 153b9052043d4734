#include "app/commands.h"

#include "core/bench/report.h"

#include <fmt/format.h>

namespace tessera::app {

int runDevices(const Common& common, Console& console)
{
    DeviceRegistry registry;
    const std::vector<DeviceInfo> devices =
        common.device == "auto" ? registry.list() : std::vector{registry.open(common.device)->info()};
    std::string table;
    for (const DeviceInfo& device : devices)
        table += fmt::format("{:<10} {}\n", device.id,
                             device.usable ? fmt::format("{} ({}{})", device.name, device.gpu ? "GPU" : "CPU",
                                                         device.supportsF64 ? "" : ", f32 only")
                                           : "not usable: " + device.reason);
    const bool json = common.json || extensionOf(common.output) == ".json";
    console.deliver(common.output, json ? bench::devicesAsJson(devices) : table);
    return 0;
}

} // namespace tessera::app
