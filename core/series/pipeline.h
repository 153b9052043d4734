#pragma once

#include "core/series/plan.h"

namespace tessera::series {

/// Results for some neighbouring rows, in host memory that the next chunk may reuse.
struct Chunk {
    std::size_t first = 0;
    std::size_t count = 0;
    void* rows = nullptr;
    const std::int32_t* status = nullptr; // as in Plan; null if the plan doubts every row
};

/// Runs a plan over a batch a chunk at a time, so that memory does not grow with the batch.
/// On a GPU several chunks are under way at once, and copies overlap the work.
class Pipeline {
public:
    /// `most` bounds the rows of one run. The kernel of a plan that doubts every row is not run. With a
    /// `whole`, of room for all the batch's results, each chunk lies at its own place in that.
    Pipeline(Device& device, const Plan& plan, const CompiledKernel& kernel, const Rows& rows,
             std::size_t most, int threads, void* whole = nullptr);
    ~Pipeline();

    /// Hands over the chunks in order, and returns the time spent, apart from that in `consume`.
    Timings run(std::size_t first, std::size_t count, const std::function<void(const Chunk&)>& consume);

private:
    // One kernel argument, in host memory and on the device. They are the same where memory is shared.
    struct Channel {
        std::size_t rowBytes = 0;
        std::shared_ptr<void> host;
        Buffer device;
    };
    struct Slot;

    Channel makeChannel(std::size_t rowBytes) const;
    void* placeOf(const Slot& slot) const;
    void stage(Slot& slot) const;
    void submit(Slot& slot, Timings& timings) const;

    Device& device_;
    const Plan& plan_;
    const CompiledKernel& kernel_;
    const Rows& rows_;
    SimplexShape shape_;
    bool readsInPlace_;
    char* whole_;
    std::size_t chunkRows_;
    std::vector<Slot> slots_;
};

} // namespace tessera::series
