// How an Engine runs kernels and routines: in pieces, in a replay, or for `auto` on a GPU.

#include "core/array/runtime/backlog.h"
#include "core/array/runtime/engine.h"
#include "core/array/runtime/kernel_errand.h"
#include "core/array/runtime/replay.h"
#include "core/device/handover.h"
#include "core/device/pace.h"

#include <algorithm>

namespace tessera::array {
namespace {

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

} // namespace

Launch Engine::prepare(kernel::Kernel kernel)
{
    options_.progress.check();
    const Stopwatch watch;
    Launch ready{.kernel = device_->compile(kernel), .recurring = std::make_shared<Recurring>()};
    ready.ir = std::make_shared<const kernel::Kernel>(std::move(kernel));
    ready.step = placeOf({.kernel = ready.ir, .compile = watch.seconds()}, ready.kernel.program);
    const std::scoped_lock lock(mutex_);
    ++statistics_.kernelsWritten;
    return ready;
}

void Engine::launch(const Launch& prepared)
{
    const double operations = prepared.cost * static_cast<double>(prepared.items);
    if (!offload() || prepared.routine || prepared.ir->serial || !offload_->mayTake(operations))
        return perform(prepared);
    offloadKernel(prepared);
    countRun(prepared, prepared.step);
}

void Engine::offloadKernel(const Launch& launch)
{
    const kernel::Kernel& kernel = *launch.ir;
    const auto onHost = [&](std::size_t& next, std::size_t end) {
        runItems(launch, static_cast<std::int64_t>(next), static_cast<std::int64_t>(end));
        next = end;
    };
    const auto onGpu = [&](const std::shared_ptr<Device>& gpu, const Progress&) -> Offload::Work {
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
         onHost, onGpu, itemsOfAThread * threadCount(threads_), launch.recurring.get()});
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
            this->launch(launch);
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

} // namespace tessera::array
