#pragma once

#include "core/device/device.h"

namespace tessera {

/// Code that host threads run.
class HostProgram : public Program {
public:
    /// How many work items run together. Scratch holds that many items' worth.
    virtual int lanes() const = 0;

    virtual void run(std::span<const kernel::Word> words, std::int64_t begin, std::int64_t end,
                     void* scratch) const = 0;
};

/// A device whose memory is the host's and whose programs are HostPrograms, spread over threads.
class HostDevice : public Device {
public:
    explicit HostDevice(DeviceInfo info);

    Buffer allocate(std::size_t bytes) override;
    std::unique_ptr<Queue> createQueue(int threads) override;
};

/// The interpreter as a device.
std::shared_ptr<Device> createReferenceDevice();

} // namespace tessera
