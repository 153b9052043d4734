#include "core/array/runtime/engine.h"

#include "core/array/runtime/backlog.h"
#include "core/array/runtime/kernel_errand.h"
#include "core/array/runtime/replay.h"
#include "core/device/buffer_pool.h"
#include "core/device/handover.h"
#include "core/device/pace.h"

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

// Items for a launch that takes a few hundredths of a second, and still fills the device.
std::int64_t itemsInAPiece(const DeviceInfo& device, const Launch& launch)
{
    if (device.gpu)
        return itemsInALaunch(device, launch.kernel, launch.cost);
    const double work = device.interpreted ? 4e6 : 5e8;
    const std::int64_t grain = device.interpreted ? 2 : 128;
    return (static_cast<std::int64_t>(work / std::max(launch.cost, 1.0)) / grain + 1) * grain;
}

// On a device with a Backlog.
double secondsFor(const DeviceInfo& device, const Launch& launch, std::int64_t items)
{
    constexpr double ofALaunch = 3e-6;
    constexpr double rateOfACpu = 1e9;
    const double work = launch.cost * static_cast<double>(items);
    if (!device.gpu)
        return ofALaunch + work / rateOfACpu;
    const double alone = launch.routine ? 0 : secondsForAnItem(launch.kernel, launch.cost);
    return ofALaunch + std::max(alone, secondsOnGpu(device.capacity, launch.kernel.precision, work));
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
      buffers_(poolFor(device_, backlog_))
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

void Engine::launch(kernel::Kernel kernel, std::int64_t items, std::span<const Argument> arguments,
                    double cost)
{
    options_.progress.check();
    const Stopwatch watch;
    Launch ready{.kernel = device_->compile(kernel),
                 .items = items,
                 .cost = cost,
                 .arguments = {arguments.begin(), arguments.end()}};
    const double compiling = watch.seconds();
    const auto kept = std::make_shared<const kernel::Kernel>(std::move(kernel));
    ready.step = placeOf({.kernel = kept, .compile = compiling}, ready.kernel.program);
    if (!offload() || kept->serial || !offload_->mayTake(cost * static_cast<double>(items)))
        return perform(ready);
    offloadKernel(ready, *kept);
    countRun(ready, ready.step);
}

void Engine::offloadKernel(const Launch& launch, const kernel::Kernel& kernel)
{
    const auto onHost = [&](std::size_t& next, std::size_t end) {
        runItems(launch, static_cast<std::int64_t>(next), static_cast<std::int64_t>(end));
        next = end;
    };
    const auto prepare = [&](const std::shared_ptr<Device>& gpu, const Progress&) -> Offload::Work {
        return [&, errand = std::make_shared<KernelErrand>(gpu, gpu->compile(kernel), launch.arguments)](
                   std::size_t& next, std::size_t end) {
            charge(launch.step, errand->run(static_cast<std::int64_t>(next), static_cast<std::int64_t>(end),
                                            launch.cost, progress()));
            next = end;
        };
    };
    constexpr std::size_t itemsOfAThread = 128;
    offload_->run(
        {static_cast<std::size_t>(launch.items),
         KernelErrand::demandOf(kernel, launch.arguments, launch.cost * static_cast<double>(launch.items)),
         onHost, prepare, itemsOfAThread * threadCount(threads_)});
}

void Engine::runItems(const Launch& launch, std::int64_t first, std::int64_t end)
{
    const DeviceInfo& info = device_->info();
    for (const std::int64_t piece = itemsInAPiece(info, launch); first < end; first += piece) {
        const std::int64_t stop = std::min(end, first + piece);
        const auto work = [&](Queue& queue) {
            if (backlog_)
                backlog_->hold(std::make_shared<std::pair<std::shared_ptr<Program>, std::vector<Buffer>>>(
                    launch.kernel.program, launch.kernel.tables));
            queue.launch(launch.kernel, first, stop, launch.arguments);
            return launch.step;
        };
        submit(launch.cost * static_cast<double>(launch.items), work,
               backlog_ ? secondsFor(info, launch, stop - first) : 0);
    }
}

std::size_t Engine::runRoutine(const Launch& launch)
{
    std::size_t step = Queue::noLabel;
    const auto runBy = [&](Routines& routines) {
        const Method method = launch.routine(routines, launch.arguments);
        return step = placeOf(
                   {.name = launch.name, .method = method.library, .handedToHost = method.handedToHost},
                   nullptr);
    };
    if (launch.demand && offload()) {
        constexpr double peakOfACore = 4e10;
        constexpr double loadingALibrary = 0.5;
        const auto [precision, bytes, most] = *launch.demand;
        const Demand demand{precision, launch.cost, bytes, 0, usedGpuLibrary_ ? 0 : loadingALibrary, true};
        const auto onGpu = [&](Device& gpu) {
            Errand errand(gpu, threads_);
            runBy(errand);
            usedGpuLibrary_ = true;
        };
        options_.progress.check();
        const Stopwatch watch;
        if (offload_->runWhole(demand,
                               launch.cost / (peakOfACore * static_cast<double>(std::min<std::int64_t>(
                                                                most, threadCount(threads_)))),
                               onGpu)) {
            charge(step, {.compute = watch.seconds()});
            return step;
        }
    }
    submit(
        launch.cost, [&](Queue& queue) { return runBy(queue.routines()); },
        backlog_ ? secondsFor(device_->info(), launch, 1) : 0);
    return step;
}

void Engine::countRun(const Launch& launch, std::size_t step)
{
    Replay::noteLaunch(launch);
    const std::scoped_lock lock(mutex_);
    statistics_.launches += !launch.routine;
    ++statistics_.steps[step].runs;
}

void Engine::perform(const Launch& launch)
{
    if (launch.routine)
        return countRun(launch, runRoutine(launch));
    runItems(launch, 0, launch.items);
    countRun(launch, launch.step);
}

void Engine::replay(std::span<const Launch> launches)
{
    std::vector<Backlog::Deferred> kernels;
    const auto handOn = [&] {
        if (!kernels.empty())
            backlog_->defer(std::exchange(kernels, {}));
    };
    for (const Launch& launch : launches) {
        if (!backlog_ || launch.routine || launch.items > itemsInAPiece(device_->info(), launch)) {
            handOn();
            perform(launch);
            continue;
        }
        kernels.push_back({{launch.kernel, launch.items, launch.arguments},
                           launch.step,
                           secondsFor(device_->info(), launch, launch.items)});
        countRun(launch, launch.step);
    }
    handOn();
}

// The engine of `auto` is on the host, and runs such a kernel on the first GPU that takes it.
void Engine::launch(const SourceKernel& kernel, std::int64_t items, std::span<const Argument> arguments)
{
    const Stopwatch watch;
    const std::shared_ptr<Device> gpu = offload() ? offload_->gpuFor(kernel.dialect) : nullptr;
    const auto compiled = std::make_shared<CompiledKernel>((gpu ? gpu : device_)->compile(kernel));
    const std::size_t step = placeOf(
        {.name = kernel.entryPoint, .method = "handwritten", .compile = watch.seconds()}, compiled->program);
    Replay::spoil();
    if (gpu) {
        charge(step, KernelErrand(gpu, *compiled, arguments).run(0, items, 1, progress()));
    } else {
        submit(0, [&](Queue& queue) {
            backlog_->hold(compiled);
            queue.launch(*compiled, items, arguments);
            return step;
        });
    }
    countRun({}, step);
}

void Engine::call(const char* name, double work, const std::function<Method(Routines&)>& routine,
                  const std::optional<RoutineDemand>& demand)
{
    Replay::spoil();
    perform({.name = name,
             .routine = [&](Routines& routines, std::span<const Argument>) { return routine(routines); },
             .cost = work,
             .demand = demand});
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

std::shared_ptr<const void> Engine::remembered(const std::string& key,
                                               const std::function<std::shared_ptr<const void>()>& make)
{
    constexpr std::size_t most = 8;
    {
        const std::scoped_lock lock(mutex_);
        for (const auto& [own, kept] : remembered_)
            if (own == key)
                return kept;
    }
    std::shared_ptr<const void> made = make();
    const std::scoped_lock lock(mutex_);
    if (remembered_.size() == most)
        remembered_.erase(remembered_.begin());
    return remembered_.emplace_back(key, std::move(made)).second;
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
