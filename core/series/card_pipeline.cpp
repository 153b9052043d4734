#include "core/series/card_pipeline.h"

#include "core/device/pace.h"
#include "core/series/condenser.h"
#include "core/series/row_staging.h"

#include <algorithm>
#include <cstring>

namespace tessera::series {
namespace {

constexpr std::size_t bytesInASlice = 16 << 20;

class CardPipeline final : public Pipeline {
public:
    using Consumer = std::function<void(const Chunk&)>;

    CardPipeline(Device& device, const Plan& plan, const CompiledKernel& kernel, const Rows& rows,
                 std::size_t most, int threads, Wanted wanted)
        : device_(device), plan_(plan), kernel_(kernel), rows_(rows), wanted_(std::move(wanted)),
          rowBytes_(plan.width * sizeOf(plan.real)),
          condenses_(Condenser::suits(device.info(), plan, wanted_, most)),
          launchRows_(std::clamp<std::size_t>(most, 1, rowsInALaunch(threads))),
          sliceRows_(std::clamp<std::size_t>(std::min(bytesInASlice, device.info().memory / 64) / rowBytes_,
                                             1, launchRows_)),
          slots_(most > launchRows_ ? 2 : 1), slices_(launchRows_ > sliceRows_ ? 2 : 1)
    {
        for (Slot& slot : slots_) {
            slot.vertices = channel(vertexRowBytes(plan));
            slot.parameters = channel(parameterRowBytes(plan));
            slot.status = channel(sizeof(std::int32_t));
            slot.coefficients = device.lend(launchRows_ * rowBytes_);
            if (condenses_)
                slot.condenser.emplace(device, plan, wanted_, launchRows_);
            slot.queue = device.createQueue(threads);
        }
        for (Slice& slice : slices_)
            slice.queue = device.createQueue(threads);
    }

    // Each kind of queue touches the other's memory, so all stop before any of that goes.
    ~CardPipeline() override
    {
        for (Slot& slot : slots_)
            slot.queue.reset();
    }

    Timings run(std::size_t first, std::size_t count, const Consumer& consume) override
    {
        timings_ = {};
        const std::size_t end = first + count;
        if (count > 0) {
            load(slots_[0], first, end);
            launch(slots_[0]);
        }
        for (std::size_t k = 0; first < end; first += launchRows_, ++k) {
            Slot& slot = slots_[k % slots_.size()];
            Slot* next = first + launchRows_ < end ? &slots_[(k + 1) % slots_.size()] : nullptr;
            if (next)
                load(*next, first + launchRows_, end);
            timings_ += slot.queue->finish();
            if (next)
                launch(*next);
            if (!slot.condenser || !deliverCondensed(slot, consume))
                deliverInSlices(slot, consume);
        }
        return timings_;
    }

private:
    // One kernel argument, in host memory and on the device.
    struct Channel {
        std::size_t rowBytes = 0;
        std::shared_ptr<void> host;
        Buffer device;
    };

    // In these two the queue is last, so that it stops before the memory goes.
    struct Slot {
        std::size_t first = 0;
        std::size_t count = 0;
        Channel vertices;
        Channel parameters;
        Channel status;
        Buffer coefficients;
        std::optional<Condenser> condenser;
        std::unique_ptr<Queue> queue;

        const std::int32_t* statuses() const { return static_cast<const std::int32_t*>(status.host.get()); }
    };
    struct Slice {
        std::shared_ptr<void> host; // made when first needed
        std::unique_ptr<Queue> queue;
    };

    std::size_t rowsInALaunch(int threads) const
    {
        const DeviceInfo& info = device_.info();
        if (!info.gpu)
            return rowsInACpuChunk(info, plan_, threads);
        constexpr std::size_t leastBytes = 64 << 20;
        constexpr std::size_t mostPinned = 64 << 20; // which takes long to allocate
        const std::size_t pinned = vertexRowBytes(plan_) + parameterRowBytes(plan_) +
                                   (wanted_.columns.size() + 1) * sizeOf(plan_.real);
        const std::size_t full =
            std::max<std::size_t>(itemsToFill(info.capacity, kernel_), leastBytes / rowBytes_);
        const std::size_t timely = itemsInALaunch(info, kernel_, static_cast<double>(plan_.work));
        const std::size_t room = std::min<std::size_t>(info.memory / 16, 1 << 30);
        return std::max<std::size_t>(1, std::min({full, timely, room / rowBytes_, mostPinned / pinned}));
    }

    Channel channel(std::size_t rowBytes) const
    {
        if (rowBytes == 0)
            return {};
        return {rowBytes, device_.lendStaging(launchRows_ * rowBytes), device_.lend(launchRows_ * rowBytes)};
    }

    void load(Slot& slot, std::size_t first, std::size_t end)
    {
        const Stopwatch watch;
        slot.first = first;
        slot.count = std::min(launchRows_, end - first);
        stageVertices(plan_, rows_, first, slot.count, slot.vertices.host.get());
        stageParameters(plan_, rows_, first, slot.count, slot.parameters.host.get());
        timings_.upload += watch.seconds();
        for (const Channel* input : {&slot.vertices, &slot.parameters})
            slot.queue->upload(input->device, input->host.get(), slot.count * input->rowBytes);
    }

    void launch(Slot& slot) const
    {
        std::vector<Argument> arguments;
        for (const Channel* input : {&slot.vertices, &slot.parameters})
            if (input->rowBytes > 0)
                arguments.emplace_back(input->device);
        arguments.insert(arguments.end(), {slot.coefficients, slot.status.device});
        slot.queue->launch(kernel_, static_cast<std::int64_t>(slot.count), arguments);
        if (slot.condenser)
            slot.condenser->enqueue(*slot.queue, slot.coefficients, slot.status.device, slot.first,
                                    slot.count);
        slot.queue->download(slot.status.host.get(), slot.status.device, slot.count * slot.status.rowBytes);
    }

    void* memoryOf(Slice& slice) const
    {
        if (!slice.host)
            slice.host = device_.lendStaging(sliceRows_ * rowBytes_);
        return slice.host.get();
    }

    // Gives false if so many rows are in doubt that all may as well come down.
    bool deliverCondensed(Slot& slot, const Consumer& consume)
    {
        doubtful_.clear();
        for (std::size_t row = 0; row < slot.count; ++row)
            if (slot.statuses()[row] > 0)
                doubtful_.push_back(static_cast<std::int32_t>(row));
        if (doubtful_.size() > sliceRows_)
            return false;
        Chunk chunk{slot.first, slot.count, nullptr, slot.statuses(), slot.condenser->result(doubtful_)};
        if (!doubtful_.empty())
            timings_ += slot.condenser->fetchRows(*slot.queue, slot.coefficients, doubtful_,
                                                  chunk.rows = memoryOf(slices_[0]));
        consume(chunk);
        return true;
    }

    void deliverInSlices(const Slot& slot, const Consumer& consume)
    {
        const auto rowsFrom = [&](std::size_t row) { return std::min(sliceRows_, slot.count - row); };
        const auto sliceAt = [&](std::size_t row) -> Slice& {
            return slices_[row / sliceRows_ % slices_.size()];
        };
        const auto fetch = [&](std::size_t row) {
            sliceAt(row).queue->download(memoryOf(sliceAt(row)), slot.coefficients, rowsFrom(row) * rowBytes_,
                                         row * rowBytes_);
        };
        fetch(0);
        for (std::size_t row = 0; row < slot.count; row += sliceRows_) {
            timings_ += sliceAt(row).queue->finish();
            if (row + sliceRows_ < slot.count)
                fetch(row + sliceRows_);
            Chunk chunk{slot.first + row, rowsFrom(row), sliceAt(row).host.get(), slot.statuses() + row};
            const Stopwatch watch;
            if (wanted_.whole)
                chunk.rows = std::memcpy(static_cast<char*>(wanted_.whole) + chunk.first * rowBytes_,
                                         chunk.rows, chunk.count * rowBytes_);
            timings_.download += watch.seconds();
            consume(chunk);
        }
    }

    Device& device_;
    const Plan& plan_;
    const CompiledKernel& kernel_;
    const Rows& rows_;
    Wanted wanted_;
    std::size_t rowBytes_;
    bool condenses_;
    std::size_t launchRows_;
    std::size_t sliceRows_;
    std::vector<std::int32_t> doubtful_;
    Timings timings_;
    std::vector<Slot> slots_;
    std::vector<Slice> slices_; // after the slots, whose memory they read
};

} // namespace

std::unique_ptr<Pipeline> makeCardPipeline(Device& device, const Plan& plan, const CompiledKernel& kernel,
                                           const Rows& rows, std::size_t most, int threads, Wanted wanted)
{
    return std::make_unique<CardPipeline>(device, plan, kernel, rows, most, threads, std::move(wanted));
}

} // namespace tessera::series
