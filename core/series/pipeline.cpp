#include "core/series/pipeline.h"

#include "core/base/host.h"
#include "core/series/geometry.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace tessera::series {
namespace {

constexpr std::size_t gpuChunksInFlight = 3; // one each to upload, compute and download

// On a CPU a chunk stays in cache until it is written; everywhere it is short enough to cancel between.
std::size_t rowsPerChunk(const DeviceInfo& device, std::size_t rowBytes, std::size_t work, int threads)
{
    constexpr std::size_t wholeGroup = 64;
    if (device.gpu)
        return std::max(wholeGroup,
                        std::min((std::size_t{64} << 20) / rowBytes, std::size_t{20'000'000'000} / work));
    const std::size_t cores = threadCount(threads);
    const std::size_t operations = device.interpreted        ? 2'000'000
                                   : device.sharesHostMemory ? 200'000'000
                                                             : 20'000'000;
    // One thread keeps its chunk in the second-level cache. Several need more, to repay waking them.
    const std::size_t bytes = cores == 1 && device.sharesHostMemory ? 256 << 10 : 4 << 20;
    const std::size_t rows = std::min(bytes / rowBytes, operations / work);
    const std::size_t together = device.interpreted ? 1 : 32;
    return cores * together * std::max<std::size_t>(1, rows / together);
}

// The kernel takes an input to be off by one rounding at most, so one that underflows must not pass for
// right.
template <class Real>
Real roundedInput(double x)
{
    const bool underflows =
        sizeof(Real) < sizeof x && x != 0 && std::fabs(x) < std::numeric_limits<Real>::min();
    return underflows ? std::numeric_limits<Real>::quiet_NaN() : static_cast<Real>(x);
}

// As Geometry reads them.
template <class Real>
void stageVertices(const double* from, std::size_t count, SimplexShape shape, Real* to)
{
    const std::size_t coordinates = shape.coordinates();
    for (const double* end = from + count * coordinates; from != end; from += coordinates) {
        to = std::transform(from, from + coordinates, to, roundedInput<Real>);
        for (int vertex = 1; vertex < shape.vertices && std::is_same_v<Real, float>; ++vertex)
            for (int axis = 0; axis < shape.dimension; ++axis)
                *to++ = roundedInput<Real>(from[vertex * shape.dimension + axis] - from[axis]);
    }
}

} // namespace

struct Pipeline::Slot {
    Channel vertices;
    Channel parameters;
    Channel coefficients;
    Channel status;
    Chunk chunk;
    std::unique_ptr<Queue> queue; // last, so that it stops before the memory goes
};

Pipeline::Pipeline(Device& device, const Plan& plan, const CompiledKernel& kernel, const Rows& rows,
                   std::size_t most, int threads, void* whole)
    : device_(device), plan_(plan), kernel_(kernel), rows_(rows), shape_(plan.problem->shape),
      readsInPlace_(device.info().sharesHostMemory && plan.real == Type::F64),
      whole_(static_cast<char*>(whole))
{
    const std::size_t size = sizeOf(plan.real);
    const std::size_t rowBytes = (plan.width + shape_.coordinates() + plan.columns) * size;
    chunkRows_ = std::clamp<std::size_t>(most, 1, rowsPerChunk(device.info(), rowBytes, plan.work, threads));
    const std::size_t chunks = (most + chunkRows_ - 1) / chunkRows_;
    slots_.resize(std::min(chunks, device.info().gpu ? gpuChunksInFlight : 1));
    for (Slot& slot : slots_) {
        slot.vertices = makeChannel(readsInPlace_ ? 0 : vertexRowWidth(shape_, plan.real) * size);
        slot.parameters = makeChannel(plan.columns * size);
        slot.coefficients = whole && device.info().sharesHostMemory ? Channel{plan.width * size, {}, {}}
                                                                    : makeChannel(plan.width * size);
        slot.status = makeChannel(plan.doubtsEveryRow ? 0 : sizeof(std::int32_t));
        slot.queue = device.createQueue(threads);
    }
}

Pipeline::~Pipeline() = default;

Pipeline::Channel Pipeline::makeChannel(std::size_t rowBytes) const
{
    if (rowBytes == 0)
        return {};
    const Buffer buffer = device_.allocate(chunkRows_ * rowBytes);
    const auto host = device_.info().sharesHostMemory ? buffer.memory : device_.allocateStaging(buffer.bytes);
    std::memset(host.get(), 0, buffer.bytes); // threads would queue up to fault the pages in
    return {rowBytes, host, buffer};
}

void Pipeline::stage(Slot& slot) const
{
    withRealType(plan_.real, [&]<class Real>(Real) {
        const std::size_t first = slot.chunk.first;
        const std::size_t count = slot.chunk.count;
        const std::size_t coordinates = shape_.coordinates();
        if (!readsInPlace_ && coordinates > 0)
            stageVertices(&rows_.coordinates[first * coordinates], count, shape_,
                          static_cast<Real*>(slot.vertices.host.get()));
        auto* parameters = static_cast<Real*>(slot.parameters.host.get());
        for (std::size_t row = first; row < first + count; ++row)
            for (const Rows::Column& column : rows_.columns)
                *parameters++ = roundedInput<Real>(column[row]);
    });
}

void Pipeline::submit(Slot& slot, Timings& timings) const
{
    const Stopwatch watch;
    stage(slot);
    timings.upload += watch.seconds();

    const std::size_t count = slot.chunk.count;
    const bool copies = !device_.info().sharesHostMemory;
    std::vector<Argument> arguments;
    if (readsInPlace_ && shape_.coordinates() > 0) {
        const std::size_t coordinates = shape_.coordinates();
        arguments.emplace_back(Buffer::borrow(&rows_.coordinates[slot.chunk.first * coordinates],
                                              count * coordinates * sizeof(double)));
    }
    for (const Channel* channel : {&slot.vertices, &slot.parameters, &slot.coefficients, &slot.status})
        if (channel->rowBytes > 0)
            arguments.emplace_back(channel->device);

    for (const Channel* input : {&slot.vertices, &slot.parameters})
        slot.queue->upload(input->device, input->host.get(), copies ? count * input->rowBytes : 0);
    slot.queue->launch(kernel_, static_cast<std::int64_t>(count), arguments);
    for (const Channel* output : {&slot.coefficients, &slot.status})
        slot.queue->download(output->host.get(), output->device, copies ? count * output->rowBytes : 0);
}

void* Pipeline::placeOf(const Slot& slot) const
{
    return whole_ + slot.chunk.first * slot.coefficients.rowBytes;
}

Timings Pipeline::run(std::size_t first, std::size_t count, const std::function<void(const Chunk&)>& consume)
{
    Timings timings;
    const Stopwatch overall;
    double consuming = 0;
    const std::size_t chunks = (count + chunkRows_ - 1) / chunkRows_;
    for (std::size_t submitted = 0, done = 0; done < chunks; ++done) {
        for (; submitted < std::min(chunks, done + slots_.size()); ++submitted) {
            Slot& slot = slots_[submitted % slots_.size()];
            const std::size_t offset = submitted * chunkRows_;
            slot.chunk = {first + offset, std::min(chunkRows_, count - offset), slot.coefficients.host.get(),
                          static_cast<const std::int32_t*>(slot.status.host.get())};
            if (whole_ && device_.info().sharesHostMemory) {
                slot.chunk.rows = placeOf(slot);
                slot.coefficients.device =
                    Buffer::borrow(slot.chunk.rows, slot.chunk.count * slot.coefficients.rowBytes);
            }
            if (!plan_.doubtsEveryRow)
                submit(slot, timings);
        }
        Slot& slot = slots_[done % slots_.size()];
        timings += slot.queue->finish();
        const Stopwatch watch;
        if (whole_ && slot.chunk.rows != placeOf(slot))
            slot.chunk.rows =
                std::memcpy(placeOf(slot), slot.chunk.rows, slot.chunk.count * slot.coefficients.rowBytes);
        consume(slot.chunk);
        consuming += watch.seconds();
    }
    // Waiting that the device does not account for, such as launching, is part of computing.
    timings.compute += std::max(0.0, overall.seconds() - consuming - timings.total());
    return timings;
}

} // namespace tessera::series
