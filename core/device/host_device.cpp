#include "core/device/host_device.h"

#include "core/base/host.h"
#include "core/device/host_routines.h"
#include "core/kernel/interpreter.h"

#include <algorithm>
#include <cstring>

namespace tessera {
namespace {

class HostQueue : public Queue {
public:
    explicit HostQueue(int threads) : workers_(threads), scratch_(workers_.count()) {}

    Routines& routines() override { return routines_; }

private:
    void drain() override {}

    void copyIn(const Buffer& to, const void* from, std::size_t bytes) override
    {
        const Stopwatch watch;
        std::memcpy(to.memory.get(), from, bytes);
        charge({.upload = watch.seconds()});
    }

    void copyOut(void* to, const Buffer& from, std::size_t bytes, std::size_t offset) override
    {
        const Stopwatch watch;
        std::memcpy(to, static_cast<const char*>(from.memory.get()) + offset, bytes);
        charge({.download = watch.seconds()});
    }

    void run(const CompiledKernel& kernel, std::int64_t first, std::int64_t end,
             std::span<const kernel::Word> words) override
    {
        const std::int64_t items = end - first;
        const Stopwatch watch;
        const auto& program = static_cast<const HostProgram&>(*kernel.program);
        // Many small tasks let a thread that starts late catch up.
        const std::int64_t tasksWanted = workers_.count() == 1 ? 1 : 32 * workers_.count();
        const std::int64_t lanes = program.lanes();
        const std::int64_t step = ((items - 1) / (lanes * tasksWanted) + 1) * lanes;
        workers_.run((items - 1) / step + 1, [&](std::size_t task, int worker) {
            const std::int64_t begin = first + static_cast<std::int64_t>(task) * step;
            program.run(words, begin, std::min(end, begin + step),
                        scratchOf(worker, kernel.scratchBytes * lanes));
        });
        charge({.compute = watch.seconds()});
    }

    void* scratchOf(int worker, std::size_t bytes)
    {
        Buffer& scratch = scratch_[worker];
        if (scratch.bytes < bytes)
            scratch = {allocateHostMemory(bytes), bytes};
        return scratch.memory.get();
    }

    Workers workers_;
    std::vector<Buffer> scratch_;
    HostRoutines routines_{*this, workers_};
};

class InterpretedProgram : public HostProgram {
public:
    explicit InterpretedProgram(kernel::Kernel kernel) : kernel_(std::move(kernel))
    {
        kernel_.tables.clear();
    }

    int lanes() const override { return 1; }

    void run(std::span<const kernel::Word> words, std::int64_t begin, std::int64_t end, void*) const override
    {
        kernel::interpret(kernel_, words, begin, end);
    }

private:
    kernel::Kernel kernel_;
};

class ReferenceDevice : public HostDevice {
public:
    ReferenceDevice() : HostDevice({.id = "reference", .name = "Interpreter", .interpreted = true}) {}

private:
    std::string target() const override { return "reference"; }
    std::string translate(const kernel::Kernel&) override { return {}; }

    std::shared_ptr<Program> load(const kernel::Kernel& kernel, const std::string&) override
    {
        return std::make_shared<InterpretedProgram>(kernel);
    }
};

DeviceInfo sharingHostMemory(DeviceInfo info)
{
    info.sharesHostMemory = true;
    return info;
}

} // namespace

HostDevice::HostDevice(DeviceInfo info) : Device(sharingHostMemory(std::move(info))) {}

Buffer HostDevice::allocate(std::size_t bytes)
{
    return {allocateHostMemory(bytes), bytes};
}

std::unique_ptr<Queue> HostDevice::createQueue(int threads)
{
    return std::make_unique<HostQueue>(threads);
}

std::shared_ptr<Device> createReferenceDevice()
{
    return std::make_shared<ReferenceDevice>();
}

} // namespace tessera
