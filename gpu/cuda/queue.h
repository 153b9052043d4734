#pragma once

#include "core/kernel/source_emitter.h"
#include "gpu/cuda/graphs.h"

namespace tessera::cuda {

struct CudaProgram : Program {
    std::shared_ptr<CUmod_st> module;
    CUfunction function = nullptr;
    kernel::Footprint footprint; // of a kernel in IR
};

/// A stream, and the events that time its work.
class CudaQueue : public Queue {
public:
    CudaQueue(std::shared_ptr<Device> device, SharedContext context, std::size_t scratchBudget, int threads);
    ~CudaQueue() override;

    Routines& routines() override { return *routines_; }
    void launchAll(std::span<const KernelCall> calls) override;

    CUstream stream() const { return stream_.get(); }

    /// Charges to a phase the time of whatever `work` puts on the stream. It must not wait.
    void timed(double Timings::*phase, const std::function<void()>& work);

private:
    struct Span {
        double Timings::*phase;
        std::size_t label;
    };

    void drain() override;
    void copyIn(const Buffer& to, const void* from, std::size_t bytes) override;
    void copyOut(void* to, const Buffer& from, std::size_t bytes, std::size_t offset) override;
    void run(const CompiledKernel& compiled, std::int64_t firstItem, std::int64_t endItem,
             std::span<const kernel::Word> words) override;

    CUevent event(std::size_t index);
    void reserveScratch(const CompiledKernel& compiled, std::int64_t items);
    void appendLaunches(std::vector<RawLaunch>& launches, const CompiledKernel& compiled,
                        std::int64_t firstItem, std::int64_t endItem,
                        std::span<const kernel::Word> words) const;
    void launchEach(std::span<RawLaunch> launches);

    std::shared_ptr<Device> device_;
    SharedContext context_;
    std::size_t scratchBudget_;
    std::shared_ptr<CUstream_st> stream_;
    std::vector<std::shared_ptr<CUevent_st>> events_; // before and after each span; reused
    std::vector<Span> spans_;
    Buffer scratch_;
    Graphs graphs_{context_};
    std::unique_ptr<Routines> routines_;
};

} // namespace tessera::cuda
