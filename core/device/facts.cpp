#include "core/device/facts.h"

#include "core/base/host.h"
#include "core/device/system_files.h"

#include <fmt/format.h>

#include <set>

namespace tessera {
namespace fs = std::filesystem;
namespace {

Fact measured(std::string key, std::string label, std::optional<std::int64_t> count, std::int64_t scale,
              Fact::Unit unit)
{
    Fact fact{std::move(key), std::move(label), {}, unit};
    if (count)
        fact.value = *count * scale;
    return fact;
}

void addCaches(const fs::path& folder, std::vector<Fact>& facts)
{
    for (int index = 0;; ++index) {
        const fs::path cache = folder / fmt::format("index{}", index);
        const auto level = systemNumber(cache / "level");
        if (!level)
            break;
        const std::string type = systemLine(cache / "type");
        const char* kind = type == "Data" ? "d" : type == "Instruction" ? "i" : "";
        facts.push_back(measured(fmt::format("l{}{}_cache", *level, kind),
                                 fmt::format("L{}{} cache", *level, kind), systemNumber(cache / "size"), 1024,
                                 Fact::Unit::Bytes));
    }
    facts.push_back(measured("cache_line", "Cache line", systemNumber(folder / "index0/coherency_line_size"),
                             1, Fact::Unit::Bytes));
}

} // namespace

Described::~Described() = default;

std::string bytesText(double bytes)
{
    constexpr const char* units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    std::size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < std::size(units); ++unit)
        bytes /= 1024;
    return fmt::format("{:.{}g} {}", bytes, bytes < 999.5 ? 3 : 6, units[unit]);
}

std::string Fact::text() const
{
    if (const auto* words = std::get_if<std::string>(&value))
        return *words;
    if (const auto* flag = std::get_if<bool>(&value))
        return *flag ? "yes" : "no";
    const auto* count = std::get_if<std::int64_t>(&value);
    if (!count)
        return notAvailable;
    switch (unit) {
    case Unit::Bytes: return bytesText(static_cast<double>(*count));
    case Unit::BytesPerSecond: return fmt::format("{:.1f} GB/s", 1e-9 * *count);
    case Unit::Hertz: return fmt::format("{:.0f} MHz", 1e-6 * *count);
    default: return std::to_string(*count);
    }
}

std::vector<Fact> processorFacts(const fs::path& root)
{
    const fs::path cpus = root / "sys/devices/system/cpu";
    std::set<std::string> cores; // each as the list of its threads
    std::int64_t threads = 0;
    for (std::error_code ignored; const fs::directory_entry& entry : fs::directory_iterator(cpus, ignored))
        if (const std::string siblings = systemLine(entry.path() / "topology/thread_siblings_list");
            !siblings.empty()) {
            cores.insert(siblings);
            ++threads;
        }
    const auto ifAny = [](std::int64_t count) { return count > 0 ? std::optional(count) : std::nullopt; };
    const auto highest = systemNumber(cpus / "cpu0/cpufreq/cpuinfo_max_freq");

    std::vector<Fact> facts{
        measured("cores", "Cores", ifAny(std::ssize(cores)), 1, Fact::Unit::None),
        measured("hardware_threads", "Hardware threads", ifAny(threads), 1, Fact::Unit::None),
        {"usable_threads", "Threads for this program", std::int64_t{processorCount()}},
        highest ? measured("clock", "Highest clock", highest, 1000, Fact::Unit::Hertz)
                : measured("clock", "Clock", systemNumber(root / "proc/cpuinfo", "cpu MHz"), 1'000'000,
                           Fact::Unit::Hertz),
        measured("memory", "Memory", systemNumber(root / "proc/meminfo", "MemTotal"), 1024,
                 Fact::Unit::Bytes)};
    addCaches(cpus / "cpu0/cache", facts);
    return facts;
}

std::vector<DeviceReport> describeDevices(DeviceRegistry& devices, const std::string& name)
{
    std::vector<DeviceReport> reports;
    for (const DeviceInfo& info : name == "auto" ? devices.list() : std::vector{devices.open(name)->info()}) {
        DeviceReport& report = reports.emplace_back(DeviceReport{info});
        if (const auto described =
                info.usable ? std::dynamic_pointer_cast<Described>(devices.open(info.id)) : nullptr)
            report.facts = described->facts();
    }
    return reports;
}

} // namespace tessera
