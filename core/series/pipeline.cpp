#include "core/series/pipeline.h"

#include "core/base/host.h"
#include "core/series/card_pipeline.h"
#include "core/series/row_staging.h"

#include <algorithm>
#include <cstring>

namespace tessera::series {
namespace {

// For a device that works in the host's memory.
class HostPipeline final : public Pipeline {
public:
    HostPipeline(Device& device, const Plan& plan, const CompiledKernel& kernel, const Rows& rows,
                 std::size_t most, int threads, void* whole)
        : plan_(plan), kernel_(kernel), rows_(rows), whole_(static_cast<char*>(whole)),
          rowBytes_(plan.width * sizeOf(plan.real)),
          chunkRows_(std::clamp<std::size_t>(most, 1, rowsInACpuChunk(device.info(), plan, threads))),
          vertices_(room(plan.real == Type::F64 ? 0 : vertexRowBytes(plan))),
          parameters_(room(parameterRowBytes(plan))), coefficients_(room(whole ? 0 : rowBytes_)),
          status_(room(plan.doubtsEveryRow ? 0 : sizeof(std::int32_t))),
          queue_(plan.doubtsEveryRow ? nullptr : device.createQueue(threads))
    {
    }

    Timings run(std::size_t first, std::size_t count,
                const std::function<void(const Chunk&)>& consume) override
    {
        Timings timings;
        for (const std::size_t end = first + count; first < end; first += chunkRows_) {
            const Chunk chunk{first, std::min(chunkRows_, end - first),
                              whole_ ? whole_ + first * rowBytes_ : coefficients_.memory.get(),
                              static_cast<const std::int32_t*>(status_.memory.get())};
            if (queue_)
                compute(chunk, timings);
            consume(chunk);
        }
        return timings;
    }

private:
    Buffer room(std::size_t rowBytes) const
    {
        if (rowBytes == 0)
            return {};
        Buffer buffer{allocateHostMemory(chunkRows_ * rowBytes), chunkRows_ * rowBytes};
        std::memset(buffer.memory.get(), 0, buffer.bytes); // threads would queue up to fault the pages in
        return buffer;
    }

    void compute(const Chunk& chunk, Timings& timings) const
    {
        Stopwatch watch;
        std::vector<Argument> arguments;
        if (vertices_.memory) {
            stageVertices(plan_, rows_, chunk.first, chunk.count, vertices_.memory.get());
            arguments.emplace_back(vertices_);
        } else if (const std::size_t each = plan_.problem->shape.coordinates(); each > 0) {
            arguments.emplace_back(
                Buffer::borrow(&rows_.coordinates[chunk.first * each], chunk.count * each * sizeof(double)));
        }
        if (parameters_.memory) {
            stageParameters(plan_, rows_, chunk.first, chunk.count, parameters_.memory.get());
            arguments.emplace_back(parameters_);
        }
        timings.upload += watch.lap();
        arguments.emplace_back(Buffer::borrow(chunk.rows, chunk.count * rowBytes_));
        arguments.emplace_back(status_);
        queue_->launch(kernel_, static_cast<std::int64_t>(chunk.count), arguments);
        queue_->finish();
        timings.compute += watch.lap();
    }

    const Plan& plan_;
    const CompiledKernel& kernel_;
    const Rows& rows_;
    char* whole_;
    std::size_t rowBytes_;
    std::size_t chunkRows_;
    Buffer vertices_; // none where they are read in place
    Buffer parameters_;
    Buffer coefficients_;
    Buffer status_;
    std::unique_ptr<Queue> queue_;
};

} // namespace

std::size_t Chunk::placeOf(std::size_t row) const
{
    if (!condensed)
        return row;
    return std::ranges::lower_bound(condensed->doubtful, static_cast<std::int32_t>(row)) -
           condensed->doubtful.begin();
}

std::unique_ptr<Pipeline> makePipeline(Device& device, const Plan& plan, const CompiledKernel& kernel,
                                       const Rows& rows, std::size_t most, int threads, Wanted wanted)
{
    if (device.info().sharesHostMemory || plan.doubtsEveryRow)
        return std::make_unique<HostPipeline>(device, plan, kernel, rows, most, threads, wanted.whole);
    return makeCardPipeline(device, plan, kernel, rows, most, threads, std::move(wanted));
}

} // namespace tessera::series
