#pragma once

#include "core/device/monitor.h"

namespace tessera {

/// NVIDIA's management library, which comes with the driver and is loaded at run time.
class Nvml {
public:
    /// Throws DeviceError if it is absent or does not start.
    Nvml();
    Nvml(const Nvml&) = delete;
    Nvml& operator=(const Nvml&) = delete;
    ~Nvml();

    /// The card at an address such as "0000:3b:00.0". NVML and CUDA number their cards differently.
    Reading read(const std::string& pciAddress) const;

    /// Such as "580.65.06"; empty if NVML is absent.
    static std::string driverRelease();

private:
    struct Calls;
    std::unique_ptr<const Calls> calls_;
};

} // namespace tessera
