#pragma once

#include "core/device/routines.h"

namespace tessera {

/// What a back-end module offers. The module exports it as `const Backend* tesseraBackend()`.
struct Backend {
    /// Throws DeviceError, with the reason, if the machine has no such device.
    std::vector<std::shared_ptr<Device>> (*findDevices)() = nullptr;

    /// The kernels as LLVM IR, from the module that has LLVM.
    std::string (*emitLlvm)(std::span<const kernel::Kernel* const> kernels) = nullptr;

    /// Sorts and scans of host memory, from the module that has Thrust for the host.
    std::unique_ptr<LineRoutines> (*createLineRoutines)(int threads) = nullptr;
};

} // namespace tessera

extern "C" __attribute__((visibility("default"))) const tessera::Backend* tesseraBackend();
