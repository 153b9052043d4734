#pragma once

#include "core/device/facts.h"

namespace tessera {

class Nvml;

struct GpuProcess {
    unsigned id = 0;
    std::string name;               // empty if the system withholds it
    std::optional<double> memory{}; // bytes
};

/// A device's state at one moment. Whatever is absent is not available.
struct Reading {
    std::optional<double> load{};       // per cent
    std::optional<double> memoryUsed{}; // bytes
    std::optional<double> memoryTotal{};
    std::optional<double> temperature{}; // degrees Celsius
    std::optional<double> power{};       // watts
    std::optional<double> powerLimit{};
    std::optional<std::vector<GpuProcess>> processes{};
    std::string note{}; // where the numbers come from, or why there are none
};

/// Watches NVIDIA's GPUs through NVML, and through /proc the CPU, which all other devices but GPUs run on.
/// One thread uses it at a time.
class Monitor {
public:
    /// `root` holds /proc.
    explicit Monitor(std::vector<DeviceReport> devices, std::filesystem::path root = "/");
    ~Monitor();

    /// One for each device. The CPU's load is the mean since the last call, so the first has none.
    std::vector<Reading> read();

private:
    struct Ticks {
        double busy = 0;
        double all = 0;
    };

    Reading readProcessor();
    Reading readGpu(const DeviceReport& device);

    std::vector<DeviceReport> devices_;
    std::filesystem::path root_;
    std::optional<Ticks> before_;
    std::unique_ptr<Nvml> nvml_; // loaded for the first GPU
    std::string withoutNvml_;    // why that failed
};

/// Load, memory, temperature and power, as labels and texts such as "61 °C" or "not available".
std::array<std::pair<std::string, std::string>, 4> summaryOf(const Reading& reading);

} // namespace tessera
