#include "core/array/runtime/engine.h"

#include "core/array/runtime/backlog.h"
#include "core/array/runtime/kernel_shelf.h"
#include "core/array/runtime/replay.h"
#include "core/base/host.h"
#include "core/device/buffer_pool.h"
#include "core/device/offload.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace tessera::array {
namespace {

thread_local std::shared_ptr<Engine> inUse;

void addMessage(std::vector<std::string>& messages, const std::string& text)
{
    constexpr std::size_t most = 10;
    if (messages.size() < most && std::ranges::count(messages, text) == 0)
        messages.push_back(text);
}

// Queued work may still use a buffer that the pool gives up, so the backlog gets it first.
std::shared_ptr<BufferPool> poolFor(const std::shared_ptr<Device>& device,
                                    const std::shared_ptr<Backlog>& backlog)
{
    const auto allocate = [device, weak = std::weak_ptr(backlog)](std::size_t bytes) {
        Buffer buffer = device->allocate(bytes);
        if (!weak.expired())
            buffer.memory = {buffer.memory.get(), [weak, buffer](void*) {
                                 if (const auto living = weak.lock())
                                     living->hold(buffer.memory, buffer.bytes);
                             }};
        return buffer;
    };
    return std::make_shared<BufferPool>(
        allocate, std::max<std::size_t>(1 << 30, device->info().gpu ? device->info().memory / 8 : 0));
}

} // namespace

Engine::Engine(std::shared_ptr<Device> device, EngineOptions options)
    : device_(std::move(device)), options_(std::move(options)),
      offload_(options_.gpus ? std::make_unique<Offload>(*options_.gpus,
                                                         [this](const std::string& text) { note(text); })
                             : nullptr),
      backlog_(device_->info().sharesHostMemory ? nullptr
                                                : std::make_shared<Backlog>(*device_, options_.threads)),
      buffers_(poolFor(device_, backlog_)), kernels_(std::make_unique<KernelShelf>(256)),
      plans_(std::make_unique<KernelShelf>(8))
{
}

Engine::~Engine() = default;

std::shared_ptr<Engine> Engine::create(std::shared_ptr<Device> device, EngineOptions options)
{
    return std::shared_ptr<Engine>(new Engine(std::move(device), std::move(options)));
}

std::shared_ptr<Engine> Engine::current()
{
    if (inUse)
        return inUse;
    // Never destroyed, because a driver may have shut down by the time that static objects are.
    static auto& devices = *new DeviceRegistry;
    static const auto& standard = *new std::shared_ptr(create(devices.open("cpu"), {.gpus = &devices}));
    return standard;
}

void Engine::wait() const
{
    if (!backlog_)
        return;
    const Backlog::Spent spent = backlog_->takeSpent();
    const std::scoped_lock lock(mutex_);
    statistics_.timings += spent.timings;
    for (const auto& [step, seconds] : spent.bySteps)
        statistics_.steps[step].compute += seconds;
}

Statistics Engine::statistics() const
{
    wait();
    const std::scoped_lock lock(mutex_);
    Statistics result = statistics_;
    result.peakBytes = buffers_->peak();
    return result;
}

Buffer Engine::allocate(DType type, const Shape& shape)
{
    const DeviceInfo& info = device_->info();
    const std::size_t bytes = elementCount(shape) * sizeOf(type);
    if (info.memory > 0 && bytes > info.memory)
        throw LimitError(fmt::format("an array of shape {} and type {} is too large for the memory of {}: it "
                                     "takes {:.1f} GB, and the most is {:.1f} GB",
                                     describe(shape), nameOf(type), info.id, 1e-9 * bytes,
                                     1e-9 * info.memory),
                         "Work on a part at a time, or use another device.");
    if (!info.gpu)
        requireHostMemory(type, shape);
    constexpr std::size_t mostHeld = 64 << 20;
    if (backlog_ && backlog_->heldBytes() > mostHeld)
        backlog_->wait();
    Buffer buffer;
    try {
        buffer = buffers_->take(bytes);
    } catch (const DeviceError&) {
        if (!backlog_)
            throw;
        backlog_->wait(); // which frees what the pool has just given up
        device_->releaseSpare();
        buffer = buffers_->take(bytes);
    }
    Replay::noteAllocation(buffer);
    return buffer;
}

void Engine::charge(std::size_t step, const Timings& spent) const
{
    const std::scoped_lock lock(mutex_);
    statistics_.timings += spent;
    if (step != Queue::noLabel)
        statistics_.steps[step].compute += spent.compute;
}

// The work gives the step that it belongs to. On the host, a queue whose work has failed is not used again.
void Engine::submit(double operations, const std::function<std::size_t(Queue&)>& work, double secondsOnCard)
{
    options_.progress.check();
    if (backlog_)
        return backlog_->submit(secondsOnCard, work);
    constexpr double repaysWakingThreads = 4e5;
    const int threads = operations < repaysWakingThreads ? 1 : threads_.load();
    std::unique_ptr<Queue> queue;
    if (const std::scoped_lock lock(mutex_); !idle_[threads].empty()) {
        queue = std::move(idle_[threads].back());
        idle_[threads].pop_back();
    }
    if (!queue)
        queue = device_->createQueue(threads);
    const std::size_t step = work(*queue);
    charge(step, queue->finish());
    const std::scoped_lock lock(mutex_);
    idle_[threads].push_back(std::move(queue));
}

// The caller may change its array afterwards. A small one is copied, so that nothing waits for it.
Buffer Engine::upload(const HostArray& array)
{
    constexpr std::size_t mostCopied = 64 << 10;
    if (!backlog_)
        return {array.memory(), array.bytes()};
    Replay::spoil();
    Buffer buffer = allocate(array.dtype(), array.shape());
    std::shared_ptr<void> source = array.memory();
    if (array.bytes() > 0 && array.bytes() <= mostCopied)
        std::memcpy((source = allocateHostMemory(array.bytes())).get(), array.memory().get(), array.bytes());
    submit(0, [&](Queue& queue) {
        backlog_->hold(source);
        queue.upload(buffer, source.get(), array.bytes());
        return Queue::noLabel;
    });
    if (array.bytes() > mostCopied)
        backlog_->wait();
    const std::scoped_lock lock(mutex_);
    ++statistics_.uploads;
    return buffer;
}

HostArray Engine::download(const Buffer& buffer, DType type, const Shape& shape)
{
    Replay::spoil();
    if (!backlog_)
        return {type, shape, buffer.memory};
    HostArray array(type, shape);
    submit(0, [&](Queue& queue) {
        backlog_->hold(array.memory());
        queue.download(array.memory().get(), buffer, array.bytes());
        return Queue::noLabel;
    });
    backlog_->wait();
    const std::scoped_lock lock(mutex_);
    ++statistics_.downloads;
    return array;
}

void Engine::record(Step step, std::shared_ptr<Program> program)
{
    Replay::spoil();
    const bool launched = program != nullptr;
    const std::size_t place = placeOf(std::move(step), std::move(program));
    const std::scoped_lock lock(mutex_);
    statistics_.launches += launched;
    ++statistics_.steps[place].runs;
}

// Adds the step's times to those of its like.
std::size_t Engine::placeOf(Step step, std::shared_ptr<Program> program)
{
    constexpr std::size_t mostSteps = 500;
    const std::scoped_lock lock(mutex_);

    statistics_.timings.compile += step.compile;
    std::vector<Step>& steps = statistics_.steps;
    if (program && steps.size() >= mostSteps &&
        std::find(programs_.begin(), programs_.end(), program) == programs_.end()) {
        step = {.name = "further kernels", .compile = step.compile, .compute = step.compute};
        program = nullptr;
    }
    std::size_t k = 0;
    while (k < steps.size() && (programs_[k] != program ||
                                (!program && (steps[k].name != step.name || steps[k].method != step.method))))
        ++k;
    if (k == steps.size()) {
        if (step.kernel)
            step.name = fmt::format("kernel {}", 1 + std::count_if(steps.begin(), steps.end(),
                                                                   [](const Step& s) { return s.kernel; }));
        steps.push_back(std::move(step));
        programs_.push_back(std::move(program));
    } else {
        steps[k].compile += step.compile;
        steps[k].compute += step.compute;
    }
    return k;
}

void Engine::chargeCompiling(double seconds)
{
    const std::scoped_lock lock(mutex_);
    statistics_.timings.compile += seconds;
}

void Engine::note(const std::string& text)
{
    const std::scoped_lock lock(mutex_);
    addMessage(messages_.notes, text);
}

void Engine::warn(const std::string& text)
{
    const std::scoped_lock lock(mutex_);
    addMessage(messages_.warnings, text);
}

Messages Engine::takeMessages()
{
    const std::scoped_lock lock(mutex_);
    return std::exchange(messages_, {});
}

Use::Use(std::shared_ptr<Engine> engine) : before_(std::exchange(inUse, std::move(engine))) {}

Use::~Use()
{
    inUse = std::move(before_);
}

} // namespace tessera::array
