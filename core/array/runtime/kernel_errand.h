#pragma once

#include "core/device/offload.h"

namespace tessera::array {

/// A kernel on a GPU, whose arguments lie in the host's memory.
class KernelErrand {
public:
    /// What that would cost, for `operations` in all.
    static Demand demandOf(const kernel::Kernel& kernel, std::span<const Argument> arguments,
                           double operations);

    /// Uploads the inputs.
    KernelErrand(std::shared_ptr<Device> gpu, CompiledKernel kernel, std::span<const Argument> arguments);

    /// Runs items of `cost` operations, and brings the outputs back. If it throws, they are as they were.
    Timings run(std::int64_t first, std::int64_t end, double cost, const Progress& progress);

private:
    std::shared_ptr<Device> gpu_;
    CompiledKernel kernel_;
    std::vector<Argument> arguments_;
    std::vector<std::pair<Buffer, Buffer>> outputs_; // the host's and the GPU's
    std::unique_ptr<Queue> queue_;                   // last, so that it stops before the memory goes
};

} // namespace tessera::array
