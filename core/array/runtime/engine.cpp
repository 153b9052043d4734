#include "core/array/runtime/engine.h"

#include "core/array/runtime/buffer_pool.h"
#include "core/array/runtime/replay.h"
#include "core/device/registry.h"
#include "core/device/routines.h"

#include <fmt/format.h>

#include <algorithm>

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
std::int64_t itemsInAPiece(const DeviceInfo& device, double cost)
{
    const double work = device.gpu ? 1e11 : device.interpreted ? 4e6 : 5e8;
    const std::int64_t grain = device.gpu ? 1 << 17 : device.interpreted ? 2 : 128;
    return (static_cast<std::int64_t>(work / std::max(cost, 1.0)) / grain + 1) * grain;
}

} // namespace

Engine::Engine(std::shared_ptr<Device> device, EngineOptions options)
    : device_(std::move(device)), options_(std::move(options)),
      buffers_(std::make_shared<BufferPool>(device_))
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
    static const auto& standard = *new std::shared_ptr(create(DeviceRegistry().open("auto")));
    return standard;
}

Statistics Engine::statistics() const
{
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
    Buffer buffer = buffers_->take(bytes);
    Replay::noteAllocation(buffer);
    return buffer;
}

// A queue whose work has failed is not used again.
Timings Engine::withQueue(double operations, const std::function<void(Queue&)>& work)
{
    constexpr double repaysWakingThreads = 4e5;
    const int threads =
        device_->info().sharesHostMemory && operations < repaysWakingThreads ? 1 : threads_.load();
    options_.progress.check();
    std::unique_ptr<Queue> queue;
    if (const std::scoped_lock lock(mutex_); !idle_[threads].empty()) {
        queue = std::move(idle_[threads].back());
        idle_[threads].pop_back();
    }
    if (!queue)
        queue = device_->createQueue(threads);
    work(*queue);
    const Timings spent = queue->finish();
    const std::scoped_lock lock(mutex_);
    idle_[threads].push_back(std::move(queue));
    statistics_.timings += spent;
    return spent;
}

Buffer Engine::upload(const HostArray& array)
{
    if (device_->info().sharesHostMemory)
        return {array.memory(), array.bytes()};
    Replay::spoil();
    Buffer buffer = allocate(array.dtype(), array.shape());
    withQueue(0, [&](Queue& queue) { queue.upload(buffer, array.memory().get(), array.bytes()); });
    const std::scoped_lock lock(mutex_);
    ++statistics_.uploads;
    return buffer;
}

HostArray Engine::download(const Buffer& buffer, DType type, const Shape& shape)
{
    Replay::spoil();
    if (device_->info().sharesHostMemory)
        return {type, shape, buffer.memory};
    HostArray array(type, shape);
    withQueue(0, [&](Queue& queue) { queue.download(array.memory().get(), buffer, array.bytes()); });
    const std::scoped_lock lock(mutex_);
    ++statistics_.downloads;
    return array;
}

void Engine::announce(double work)
{
    constexpr double repaysALaunch = 1e6;
    constexpr double repaysTransfers = 5e9;
    std::function<void()> tell;
    if (work >= repaysALaunch) {
        const std::scoped_lock lock(mutex_);
        work_ += work;
        if (work_ >= repaysTransfers)
            std::swap(tell, options_.becameLarge);
    }
    if (tell)
        tell();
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
    ready.step =
        placeOf({.kernel = std::make_shared<kernel::Kernel>(std::move(kernel)), .compile = compiling},
                ready.kernel.program);
    perform(ready);
}

void Engine::perform(const Launch& launch)
{
    constexpr std::int64_t fillsAGpu = 4096;
    const double work = launch.cost * static_cast<double>(launch.items);
    if (launch.routine || launch.items >= fillsAGpu)
        announce(work);
    double seconds = 0;
    std::size_t step = launch.step;
    if (launch.routine) {
        Method method;
        seconds = withQueue(work, [&](Queue& queue) {
                      method = launch.routine(queue.routines(), launch.arguments);
                  }).compute;
        step = placeOf({.name = launch.name, .method = method.library, .handedToHost = method.handedToHost},
                       nullptr);
    } else {
        const std::int64_t piece = itemsInAPiece(device_->info(), launch.cost);
        for (std::int64_t first = 0; first < launch.items; first += piece)
            seconds += withQueue(work, [&](Queue& queue) {
                           queue.launch(launch.kernel, first, std::min(launch.items, first + piece),
                                        launch.arguments);
                       }).compute;
    }
    Replay::noteLaunch(launch);
    const std::scoped_lock lock(mutex_);
    statistics_.launches += !launch.routine;
    statistics_.steps[step].compute += seconds;
    ++statistics_.steps[step].runs;
}

void Engine::launch(const SourceKernel& kernel, std::int64_t items, std::span<const Argument> arguments)
{
    const Stopwatch watch;
    const CompiledKernel compiled = device_->compile(kernel);
    Step step{.name = kernel.entryPoint, .method = "handwritten", .compile = watch.seconds()};
    step.compute = withQueue(0, [&](Queue& queue) { queue.launch(compiled, items, arguments); }).compute;
    record(std::move(step), compiled.program);
}

void Engine::call(const char* name, double work, const std::function<Method(Routines&)>& routine)
{
    Replay::spoil();
    perform({.name = name,
             .routine = [&](Routines& routines, std::span<const Argument>) { return routine(routines); },
             .cost = work});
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
