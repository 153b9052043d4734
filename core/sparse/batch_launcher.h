#pragma once

#include "core/base/host_array.h"
#include "core/device/device.h"
#include "core/sparse/batch_kernel.h"

namespace tessera::sparse {

constexpr double operationsForAMultiplyAdd = 10; // on a GPU, whose threads wait for each factor

/// The batch kernel on one device. It is kept from solve to solve, since the pages of its scratch cost as
/// much as a small batch.
class BatchLauncher {
public:
    BatchLauncher(std::shared_ptr<Device> device, const BatchPlan& plan, BatchForm form, int threads);

    bool isFor(const Device& device, BatchForm form) const
    {
        return &device == device_.get() && form == form_;
    }

    /// Whether the device has room for the kernel's scratch.
    bool fits() const { return queue_ != nullptr; }

    /// The kernel's arguments. Each has a row for each member, but for a `b` that they share.
    struct Arguments {
        HostArray values;
        HostArray b;
        HostArray x;
        HostArray reports;
    };

    /// Solves the members from `next` to `end`, and advances `next` after each launch. Adds the time of
    /// copies.
    void run(const Arguments& arguments, std::size_t& next, std::size_t end, Timings& timings,
             const Progress& progress);

private:
    std::int64_t membersInALaunch(std::size_t memberBytes) const;

    std::shared_ptr<Device> device_;
    BatchForm form_;
    double multiplyAdds_;
    CompiledKernel compiled_;
    int threads_ = 1;
    std::unique_ptr<Queue> queue_;
};

} // namespace tessera::sparse
