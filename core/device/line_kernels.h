#pragma once

#include "core/device/routines.h"

namespace tessera {

/// Sorts and scans as kernels, for lines that a device has no suitable library for. They only queue their
/// work, and their results are the same on every device and in every run.
class LineKernels final : public LineRoutines {
public:
    /// Gives memory that lasts until the queue has done the routine that asked for it.
    using Temporary = std::function<Buffer(std::size_t bytes)>;

    LineKernels(Device& device, Queue& queue, Temporary temporary)
        : device_(device), queue_(queue), temporary_(std::move(temporary))
    {
    }

    Method sort(Lines lines, const Buffer& values) override;
    Method argsort(Lines lines, const Buffer& values, const Buffer& positions) override;
    Method scan(Scan scan, Lines lines, const Buffer& values) override;

    /// Whether the lines are so short or so many that one thread scans each, from end to end.
    static bool scansWhole(Lines lines) { return lines.length <= 4096 || lines.count >= 256; }

private:
    using Write = kernel::Kernel (*)(DType type, bool option);

    void launch(Write write, DType type, bool option, std::int64_t items,
                const std::vector<Argument>& arguments);

    Device& device_;
    Queue& queue_;
    Temporary temporary_;
    std::map<std::tuple<std::uintptr_t, DType, bool>, CompiledKernel> kernels_;
};

} // namespace tessera
