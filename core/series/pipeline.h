#pragma once

#include "core/series/plan.h"

namespace tessera::series {

/// What the caller will make of the rows. A device with memory of its own then sends back no more than that.
struct Wanted {
    void* whole = nullptr; // room for all the batch's results, in which each chunk is to lie at its own place

    std::size_t groups = 0; // if the rows are added up: how many sums there are
    std::function<std::uint32_t(std::size_t row)> groupOf{}; // if there are several

    std::vector<std::int32_t> columns{}; // else, if not empty, the only places in a row that are kept
};

/// What a device has made of a chunk, in place of its rows.
struct Condensed {
    std::span<const std::int32_t>
        doubtful; // the only rows that the chunk holds, by their rising places in it

    /// Of all the other rows. For each of these groups there are two rows: its sums, and their rounding
    /// errors.
    std::span<const std::uint32_t> groups{};
    const double* sums = nullptr;

    void* columns = nullptr; // or else the wanted columns of each row
};

/// Results for some neighbouring rows, in host memory that the next chunk may reuse.
struct Chunk {
    std::size_t first = 0;
    std::size_t count = 0;
    void* rows = nullptr;
    const std::int32_t* status = nullptr; // as in Plan; null if the plan doubts every row
    std::optional<Condensed> condensed{};

    /// Which of `rows` is this row of the chunk.
    std::size_t placeOf(std::size_t row) const;
};

/// Runs a plan over a batch a chunk at a time, so that memory does not grow with the batch.
class Pipeline {
public:
    virtual ~Pipeline() = default;

    /// Hands over the chunks in order, and returns the time spent, apart from that in `consume`.
    virtual Timings run(std::size_t first, std::size_t count,
                        const std::function<void(const Chunk&)>& consume) = 0;
};

/// `most` bounds the rows of one run. The kernel of a plan that doubts every row is not run.
std::unique_ptr<Pipeline> makePipeline(Device& device, const Plan& plan, const CompiledKernel& kernel,
                                       const Rows& rows, std::size_t most, int threads, Wanted wanted = {});

} // namespace tessera::series
