#pragma once

#include "core/device/registry.h"

#include <variant>

namespace tessera {

/// One thing that is known about a device.
struct Fact {
    enum class Unit { None, Bytes, BytesPerSecond, Hertz };

    std::string key; // in JSON
    std::string label;
    std::variant<std::monostate, bool, std::int64_t, std::string> value{}; // the first if it is not available
    Unit unit = Unit::None;

    /// Such as "48 KiB", "yes" or "not available".
    std::string text() const;
};

/// A second base class of a Device that can describe its hardware.
class Described {
public:
    virtual ~Described();

    /// A device that gives a "pci_address" can be watched by a Monitor.
    virtual std::vector<Fact> facts() const = 0;
};

struct DeviceReport {
    DeviceInfo info;
    std::vector<Fact> facts{}; // none for a device that is not usable
};

/// The named device, or for `auto` all that DeviceRegistry::list() gives.
std::vector<DeviceReport> describeDevices(DeviceRegistry& devices, const std::string& name = "auto");

/// The cores, clock, caches and memory of the machine whose /proc and /sys lie in `root`.
std::vector<Fact> processorFacts(const std::filesystem::path& root = "/");

/// Such as "1.5 GiB".
std::string bytesText(double bytes);

inline constexpr const char* notAvailable = "not available";

} // namespace tessera
