#pragma once

#include "core/series/pipeline.h"
#include <array>

namespace tessera::series {

/// Adds up a launch's rows on the device, or picks their columns, as a Wanted says. Sums are taken in a fixed
/// order and keep their rounding errors, as RowSum's do. They leave out the rows in doubt, which the host
/// mends.
class Condenser {
public:
    /// Whether that would save much, for a batch of so many rows.
    static bool suits(const DeviceInfo& device, const Plan& plan, const Wanted& wanted, std::size_t rows);

    /// For launches of up to `most` rows. The device and `wanted` must outlive it.
    Condenser(Device& device, const Plan& plan, const Wanted& wanted, std::size_t most);

    /// Queues the work and its download. `first` is the launch's place in the batch.
    void enqueue(Queue& queue, const Buffer& rows, const Buffer& status, std::size_t first,
                 std::size_t count);

    /// Once the queue has finished.
    Condensed result(std::span<const std::int32_t> doubtful) const;

    /// Copies whole rows to the host, one after another, and waits.
    Timings fetchRows(Queue& queue, const Buffer& rows, std::span<const std::int32_t> picked, void* to);

private:
    void sortByGroup(std::size_t first, std::size_t count);
    void enqueueSums(Queue& queue, const Buffer& rows, const Buffer& status);
    void gather(Queue& queue, const Buffer& rows, const Buffer& out, std::int64_t count, bool listsRows);

    Device& device_;
    const Wanted& wanted_;
    Type real_;
    std::int64_t width_;
    CompiledKernel gather_; // made when first needed
    CompiledKernel addRows_;
    CompiledKernel addSums_;

    std::vector<std::uint32_t> groups_; // that the launch has rows of
    std::vector<std::int32_t> sizes_;   // of those
    std::vector<std::int32_t>
        list_; // the rows by their groups, if there are several, and then where pieces start
    Buffer listOnDevice_;
    Buffer picked_;
    Buffer pickedRows_;
    std::array<Buffer, 2> results_;
    std::shared_ptr<void> host_;
};

} // namespace tessera::series
