#include "core/bench/report.h"

#include "core/base/host.h"
#include "core/io/csv_writer.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tessera::bench {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json)
{
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json toJson(std::span<const DeviceInfo> devices)
{
    Json list = Json::array();
    for (const DeviceInfo& device : devices) {
        Json entry{{"id", device.id}, {"name", device.name}, {"usable", device.usable}};
        if (device.usable)
            entry.update({{"kind", device.gpu ? "GPU" : "CPU"}, {"f64", device.supportsF64}});
        else
            entry["reason"] = device.reason;
        list.push_back(std::move(entry));
    }
    return list;
}

} // namespace

std::string devicesAsJson(std::span<const DeviceInfo> devices)
{
    return dump(toJson(devices));
}

std::string resultsAsJson(std::span<const Result> results, const Options& options,
                          std::span<const DeviceInfo> devices)
{
    Json list = Json::array();
    for (const Result& r : results)
        list.push_back({{"name", r.name},
                        {"size", r.size},
                        {"contestant", r.contestant},
                        {"median", r.median},
                        {"min", r.min},
                        {"max", r.max},
                        {"compile", r.compile},
                        {"upload", r.upload},
                        {"download", r.download}});
    return dump(
        {{"version", version()},
         {"hardware", {{"cpu", processorName()}, {"cores", processorCount()}, {"devices", toJson(devices)}}},
         {"threads", threadCount(options.threads)},
         {"precision", nameOf(options.precision)},
         {"results", list}});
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
