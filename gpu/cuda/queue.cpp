#include "gpu/cuda/queue.h"

#include "core/base/error.h"
#include "core/device/grid.h"
#include "gpu/cuda/routines.h"

#include <fmt/format.h>

#include <limits>

namespace tessera::cuda {
namespace {

const CudaProgram& programOf(const CompiledKernel& compiled)
{
    return static_cast<const CudaProgram&>(*compiled.program);
}

} // namespace

CudaQueue::CudaQueue(std::shared_ptr<Device> device, SharedContext context, std::size_t scratchBudget,
                     int threads)
    : device_(std::move(device)), context_(std::move(context)), scratchBudget_(scratchBudget)
{
    CUstream created = nullptr;
    context_->call("creating a stream", &Driver::createStream, &created, CU_STREAM_NON_BLOCKING);
    stream_ = own(context_, created, &Driver::destroyStream);
    routines_ = createRoutines(device_, context_, *this, scratchBudget, threads);
}

CudaQueue::~CudaQueue()
{
    context_->tryCall(&Driver::synchronize, stream());
}

void CudaQueue::drain()
{
    const std::vector<Span> spans = std::exchange(spans_, {});
    context_->call("running", &Driver::synchronize, stream());
    for (std::size_t k = 0; k < spans.size(); ++k) {
        float milliseconds = 0;
        context_->call("timing", &Driver::elapsedTime, &milliseconds, event(2 * k), event(2 * k + 1));
        Timings spent;
        spent.*spans[k].phase = 1e-3 * milliseconds;
        charge(spent, spans[k].label);
    }
}

CUevent CudaQueue::event(std::size_t index)
{
    while (events_.size() <= index) {
        CUevent created = nullptr;
        context_->call("creating an event", &Driver::createEvent, &created, CU_EVENT_DEFAULT);
        events_.push_back(own(context_, created, &Driver::destroyEvent));
    }
    return events_[index].get();
}

void CudaQueue::timed(double Timings::*phase, const std::function<void()>& work)
{
    CUevent after = event(2 * spans_.size() + 1);
    context_->call("timing", &Driver::recordEvent, event(2 * spans_.size()), stream());
    try {
        work();
        context_->call("timing", &Driver::recordEvent, after, stream());
    } catch (...) {
        context_->tryCall(&Driver::synchronize, stream()); // the caller will free what the work uses
        throw;
    }
    spans_.push_back({phase, label()});
}

void CudaQueue::copyIn(const Buffer& to, const void* from, std::size_t bytes)
{
    timed(&Timings::upload, [&] {
        context_->call("uploading", &Driver::upload, addressOf(to.memory.get()), from, bytes, stream());
    });
}

void CudaQueue::copyOut(void* to, const Buffer& from, std::size_t bytes, std::size_t offset)
{
    timed(&Timings::download, [&] {
        context_->call("downloading", &Driver::download, to, addressOf(from.memory.get()) + offset, bytes,
                       stream());
    });
}

void CudaQueue::reserveScratch(const CompiledKernel& compiled, std::int64_t items)
{
    const std::size_t bytes = Grid(programOf(compiled).footprint, 0, items, scratchBudget_).scratchBytes;
    if (scratch_.bytes >= bytes)
        return;
    if (scratch_.memory) // an earlier kernel may be using it
        context_->call("running", &Driver::synchronize, stream());
    scratch_ = {};
    scratch_ = device_->lend(bytes);
}

void CudaQueue::appendLaunches(std::vector<RawLaunch>& launches, const CompiledKernel& compiled,
                               std::int64_t firstItem, std::int64_t endItem,
                               std::span<const kernel::Word> words) const
{
    const CudaProgram& program = programOf(compiled);
    const kernel::Footprint& footprint = program.footprint;
    Grid(footprint, firstItem, endItem, scratchBudget_)
        .forEachLaunch([&](std::int64_t first, std::int64_t end, std::int64_t groups) {
            std::vector<kernel::Word> values{{.i64 = first}, {.i64 = end}, {.buffer = scratch_.memory.get()}};
            values.insert(values.end(), words.begin(), words.end());
            launches.push_back({compiled.program, program.function, static_cast<unsigned>(groups),
                                static_cast<unsigned>(footprint.threads),
                                static_cast<unsigned>(footprint.sharedBytes), std::move(values)});
        });
}

void CudaQueue::launchEach(std::span<RawLaunch> launches)
{
    timed(&Timings::compute, [&] {
        for (RawLaunch& each : launches)
            context_->call("launching a kernel", &Driver::launch, each.function, each.groups, 1, 1,
                           each.threads, 1, 1, each.sharedBytes, stream(), each.pointers().data(), nullptr);
    });
}

void CudaQueue::run(const CompiledKernel& compiled, std::int64_t firstItem, std::int64_t endItem,
                    std::span<const kernel::Word> words)
{
    std::vector<RawLaunch> launches;
    if (const int size = compiled.handwrittenGroup; size > 0) {
        const std::int64_t groups = (endItem + size - 1) / size;
        if (groups > std::numeric_limits<int>::max())
            throw DeviceError(fmt::format("a kernel cannot run {} groups at once", groups),
                              "Use larger groups.");
        launches.push_back({compiled.program,
                            programOf(compiled).function,
                            static_cast<unsigned>(groups),
                            static_cast<unsigned>(size),
                            0,
                            {words.begin(), words.end()}});
    } else {
        reserveScratch(compiled, endItem - firstItem);
        appendLaunches(launches, compiled, firstItem, endItem, words);
    }
    launchEach(launches);
}

void CudaQueue::launchAll(std::span<const KernelCall> calls)
{
    for (const KernelCall& call : calls)
        reserveScratch(call.kernel, call.items);
    std::vector<RawLaunch> launches;
    for (const KernelCall& call : calls)
        appendLaunches(launches, call.kernel, 0, call.items,
                       wordsOf(call.kernel, call.items, call.arguments));
    CUgraphExec graph = launches.size() > 1 ? graphs_.find(launches) : nullptr;
    if (!graph)
        return launchEach(launches);
    timed(&Timings::compute,
          [&] { context_->call("launching a graph", &Driver::launchGraph, graph, stream()); });
}

} // namespace tessera::cuda
