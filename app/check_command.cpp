#include "app/commands.h"

#include <fmt/format.h>

namespace tessera::app {

std::string lineFor(const bench::Verdict& verdict)
{
    return fmt::format("{:<4}  {:<15} {:<26} {}", verdict.passed() ? "ok" : "FAIL", verdict.contestant,
                       verdict.name, detailsOf(verdict));
}

std::string checkSummaryEnd(int failed)
{
    return fmt::format(" agree with the interpreter, and {} do not.", failed);
}

int runCheck(const Common& common, Console& console)
{
    std::string kept;
    const auto line = [&](const std::string& text) {
        if (common.output.empty())
            console.out().write(text + "\n");
        else
            kept += text + "\n";
    };
    DeviceRegistry devices;
    int passed = 0;
    int failed = 0;
    const auto show = [&](const bench::Verdict& verdict) {
        ++(verdict.passed() ? passed : failed);
        line(lineFor(verdict));
    };
    bench::runSelfCheck({common.device, common.threads, common.precision}, devices, show,
                        console.progress(true));
    for (const DeviceInfo& device : common.device == "auto" ? devices.list() : std::vector<DeviceInfo>())
        if (!device.usable)
            line(fmt::format("skip  {:<15} {}", device.id, device.reason));
    line(std::to_string(passed) + checkSummaryEnd(failed));
    console.deliver(common.output, kept);
    return failed == 0 ? 0 : 1;
}

} // namespace tessera::app
