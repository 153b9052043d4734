#include "core/bench/report.h"

#include "core/device/routines.h"
#include "core/io/table/csv_writer.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tessera::bench {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json)
{
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

template <class T>
Json orNull(const std::optional<T>& value)
{
    return value ? Json(*value) : Json();
}

Json toJson(const DeviceReport& report)
{
    const DeviceInfo& device = report.info;
    Json entry{{"id", device.id}, {"name", device.name}, {"usable", device.usable}};
    if (!device.usable) {
        entry["reason"] = device.reason;
        return entry;
    }
    entry.update(
        {{"kind", device.gpu ? "GPU" : "CPU"}, {"f64", device.supportsF64}, {"facts", Json::object()}});
    const auto valueOf = []<class T>(const T& value) {
        if constexpr (std::is_same_v<T, std::monostate>)
            return Json();
        else
            return Json(value);
    };
    for (const Fact& fact : report.facts)
        entry["facts"][fact.key] = std::visit(valueOf, fact.value);
    return entry;
}

Json toJson(const Reading& reading)
{
    Json processes = reading.processes ? Json::array() : Json();
    for (const GpuProcess& process : reading.processes.value_or(std::vector<GpuProcess>()))
        processes.push_back({{"id", process.id}, {"name", process.name}, {"memory", orNull(process.memory)}});
    return {{"load", orNull(reading.load)},
            {"memory_used", orNull(reading.memoryUsed)},
            {"memory_total", orNull(reading.memoryTotal)},
            {"temperature", orNull(reading.temperature)},
            {"power", orNull(reading.power)},
            {"power_limit", orNull(reading.powerLimit)},
            {"processes", processes},
            {"note", reading.note}};
}

} // namespace

std::string devicesAsJson(std::span<const DeviceStatus> devices)
{
    Json list = Json::array();
    for (const DeviceStatus& device : devices) {
        Json entry = toJson(device.report);
        if (device.report.info.usable)
            entry["now"] = toJson(device.reading);
        if (device.bandwidth) {
            entry["bandwidth"]["bytes"] = device.bandwidth->bytes;
            for (const Bandwidth::Rate& rate : device.bandwidth->rates())
                entry["bandwidth"][rate.key] = orNull(rate.value);
        }
        list.push_back(std::move(entry));
    }
    return dump(list);
}

std::string runAsJson(const Run& run)
{
    Json devices = Json::array();
    for (const DeviceReport& device : run.devices)
        devices.push_back(toJson(device));
    Json list = Json::array();
    for (const Result& r : run.results)
        list.push_back({{"name", r.name},
                        {"size", r.size},
                        {"contestant", r.contestant},
                        {"median", r.median},
                        {"min", r.min},
                        {"max", r.max},
                        {"compile", r.compile},
                        {"upload", r.upload},
                        {"download", r.download}});
    Json all{{"version", run.version},
             {"hardware",
              {{"cpu", run.cpu},
               {"cores", run.cores},
               {"host_thrust", orNull(run.hostThrust)},
               {"devices", devices}}},
             {"threads", run.threads},
             {"precision", run.precision},
             {"results", list}};
    if (!run.findings.empty())
        all.update({{"findings", run.findings}, {"checks", Json::array()}, {"sanitizer", run.logs}});
    for (const Verdict& verdict : run.checks)
        all["checks"].push_back({{"name", verdict.name},
                                 {"device", verdict.contestant},
                                 {"passed", verdict.passed()},
                                 {"details", detailsOf(verdict)}});
    return dump(all);
}

std::string resultsAsCsv(std::span<const Result> results)
{
    std::string text = "name,size,contestant,median,min,max,compile,upload,download\n";
    for (const Result& r : results)
        text +=
            fmt::format("{},{},{},{},{},{},{},{},{}\n", io::csvCell(r.name), r.size,
                        io::csvCell(r.contestant), r.median, r.min, r.max, r.compile, r.upload, r.download);
    return text;
}

} // namespace tessera::bench
