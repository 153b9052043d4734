#include "core/device/offload.h"

#include "core/device/pace.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <future>

namespace tessera {
namespace {

constexpr double secondsToStart = 1.5; // the driver and a context, and ending them
constexpr double copyRate = 6e9;       // bytes in a second, from and to ordinary memory
constexpr double safety = 2;           // estimates are off by about so much
constexpr double patience = 10; // short tasks pay a cost once, when they have forgone this multiple of it

// Of a share of the work, once the card is ready.
double secondsOf(const Demand& demand, double share, const Capacity& capacity)
{
    return share * (secondsOnGpu(capacity, demand.precision, demand.operations) + demand.bytes / copyRate +
                    demand.latency);
}

// That a started GPU would have saved on work that the host did.
double secondsForgone(const Demand& demand, double hostSeconds)
{
    return std::max(0.0, hostSeconds - safety * secondsOf(demand, 1, {}));
}

// Runs work, and gives the cause if it is the card that fails.
std::optional<std::string> failureOf(const std::function<void()>& work)
try {
    work();
    return std::nullopt;
} catch (const DeviceError& error) {
    return error.cause();
} catch (const LimitError& error) { // such as an array that is too large for its memory
    return error.cause();
}

} // namespace

double secondsToCompile(const kernel::Kernel& kernel)
{
    return 0.2 + 4e-4 * static_cast<double>(kernel.instructions.size());
}

// One task, in slices. Those of the host last about a twentieth of a second.
class Offload::Run {
public:
    Run(Offload& owner, const Task& task)
        : owner_(owner), task_(task),
          repaid_(recurring_.compiled || recurring_.forgone > patience * demand_.compiling),
          eager_(owner.devices_.isEager())
    {
        if (repaid_)
            demand_.compiling = 0;
    }
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;

    // A compiler cannot be interrupted, so the search is begun only where the host would need far longer, or
    // earlier runs have repaid it. It then goes on to its end, for the sake of later ones.
    ~Run() { over_ = !repaid_ || next_ < task_.count; }

    void toEnd()
    {
        constexpr double operationsInAFirstSlice = 1e8;
        const double guess = operationsInAFirstSlice / std::max(demand_.operations, 1.0);
        std::size_t slice =
            eager_ ? 1 : unitsFor(std::min(guess, 1.0 / 64) * static_cast<double>(task_.count));
        for (int slices = 1; next_ < task_.count; ++slices) {
            const Slice done = timed(task_.onHost, slice);
            hostPace_ = done.pace;
            slice = unitsFor(std::min(0.05 / hostPace_, 8.0 * static_cast<double>(slice)));
            if (next_ == task_.count)
                break;
            // The first slice also warms the host up.
            if (!search_.valid() && (eager_ || slices > 1) &&
                owner_.isWorthALook(demand_, shareLeft(), hostSecondsLeft()))
                search_ = std::async(std::launch::async, &Run::search, this, shareLeft(), hostSecondsLeft());
            if (search_.valid() &&
                (eager_ || search_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) &&
                !handOver(search_.get()))
                return task_.onHost(next_, task_.count);
        }
        if (moved_)
            return;
        const double forgone = secondsForgone(demand_, hostPace_ * static_cast<double>(task_.count));
        recurring_.forgone += forgone;
        const std::scoped_lock lock(owner_.mutex_);
        owner_.forgone_ += forgone;
    }

private:
    struct Ready {
        std::shared_ptr<Device> gpu;
        Work work;
    };
    struct Slice {
        double seconds;
        double pace; // seconds for a unit
    };

    double shareLeft() const
    {
        return static_cast<double>(task_.count - next_) / static_cast<double>(task_.count);
    }
    double hostSecondsLeft() const { return hostPace_ * static_cast<double>(task_.count - next_); }

    std::size_t unitsFor(double wanted) const
    {
        const auto units = static_cast<std::size_t>(std::min(wanted, static_cast<double>(task_.count)));
        return (units / task_.grain + 1) * task_.grain;
    }

    Slice timed(const Work& work, std::size_t units)
    {
        units = std::min(units, task_.count - next_);
        const Stopwatch watch;
        work(next_, next_ + units);
        const double seconds = std::max(watch.seconds(), 1e-9);
        return {seconds, seconds / static_cast<double>(units)};
    }

    Ready search(double share, double hostSeconds)
    {
        const Progress progress{[this] { return over_.load(); }, {}};
        const auto suits = [&](const DeviceInfo& gpu) {
            return !over_ && owner_.suits(gpu, demand_, share, hostSeconds);
        };
        for (Ready ready; (ready.gpu = owner_.nextGpu(candidate_, suits));) {
            const auto failure = failureOf([&] { ready.work = task_.prepare(ready.gpu, progress); });
            recurring_.forgone = 0;
            recurring_.compiled = !failure;
            if (!failure)
                return ready;
            owner_.passOver(*ready.gpu, *failure);
        }
        return {};
    }

    // Gives false if there was no card to take.
    bool handOver(const Ready& ready)
    {
        if (!ready.gpu)
            return false;
        moved_ = true;
        if (const auto failure = failureOf([&] { runOn(ready); })) {
            recurring_.compiled = false;
            recurring_.slowSlices = 0;
            owner_.passOver(*ready.gpu, *failure);
        }
        return true;
    }

    // Slices grow until they hide their own overhead. A slow one may only have loaded a library, so it takes
    // two.
    void runOn(const Ready& ready)
    {
        constexpr double longSlice = 0.5;
        std::size_t slice = eager_ ? task_.count / 2 + 1 : unitsFor(0.1 / hostPace_);
        for (std::atomic<int>& slow = recurring_.slowSlices; next_ < task_.count;) {
            if (slow >= 2)
                throw DeviceError("it was slower than cpu, and may be busy");
            const Slice done = timed(ready.work, slice);
            owner_.noteUse(ready.gpu);
            slow = done.pace > hostPace_ && !eager_ ? slow + 1 : 0;
            if (done.seconds < longSlice)
                slice = unitsFor(
                    std::min(longSlice / done.pace, (slow > 0 ? 2.0 : 16.0) * static_cast<double>(slice)));
        }
    }

    Offload& owner_;
    const Task& task_;
    Demand demand_ = task_.demand;
    Recurring once_;
    Recurring& recurring_ = task_.recurring ? *task_.recurring : once_;
    bool repaid_; // its compiling, by earlier runs
    bool eager_;
    bool moved_ = false;
    std::size_t next_ = 0;
    double hostPace_ = 0;
    std::size_t candidate_ = 0; // the next GPU to try
    std::atomic<bool> over_ = false;
    std::future<Ready> search_; // last, since it waits for its thread
};

Offload::Offload(DeviceRegistry& devices, std::function<void(const std::string&)> tell)
    : devices_(devices), tell_(std::move(tell)), process_(getpid())
{
}

// No driver survives a fork.
bool Offload::mayTake(double operations) const
{
    constexpr double fewest = 5e7;
    return !noGpu_ && (operations >= fewest || devices_.isEager()) && getpid() == process_;
}

// Many tasks that are each too short to repay the start may do so together, once it is small beside them.
bool Offload::isWorthALook(const Demand& demand, double share, double hostSeconds)
{
    const double needed = safety * (secondsOf(demand, share, {}) + demand.compiling);
    if (devices_.isEager() || hostSeconds > needed + safety * secondsToStart)
        return true;
    if (hostSeconds <= needed)
        return false;
    const std::scoped_lock lock(mutex_);
    return forgone_ > patience * secondsToStart || devices_.hasStartedGpu();
}

bool Offload::suits(const DeviceInfo& gpu, const Demand& demand, double share, double hostSeconds) const
{
    return (gpu.supportsF64 || demand.precision != Type::F64) &&
           (!demand.needsLibraries || gpu.dialect == kernel::Dialect::Cuda) &&
           (devices_.isEager() || safety * secondsOf(demand, share, gpu.capacity) < hostSeconds);
}

std::shared_ptr<Device> Offload::nextGpu(std::size_t& index,
                                         const std::function<bool(const DeviceInfo&)>& suits)
{
    constexpr double secondsOfRest = 60; // after which a card that was busy may be free
    noGpu_ = !devices_.gpu(0);
    while (std::shared_ptr<Device> gpu = devices_.gpu(index++)) {
        if (const std::scoped_lock lock(mutex_);
            passedOver_.contains(gpu.get()) && passedOver_[gpu.get()].seconds() < secondsOfRest)
            continue;
        if (!suits(gpu->info()))
            continue;
        const auto failure = gpu->hasStarted() ? std::nullopt : failureOf([&] { gpu->start(); });
        if (!failure)
            return gpu;
        passOver(*gpu, *failure);
    }
    return nullptr;
}

void Offload::passOver(const Device& gpu, const std::string& why)
{
    const std::scoped_lock lock(mutex_);
    passedOver_[&gpu] = {};
    tell_(fmt::format("the work went on without {}: {}.", gpu.info().id, why));
}

void Offload::noteUse(const std::shared_ptr<Device>& gpu)
{
    const std::scoped_lock lock(mutex_);
    lastUsed_ = gpu;
}

std::shared_ptr<Device> Offload::lastUsed() const
{
    const std::scoped_lock lock(mutex_);
    return lastUsed_;
}

void Offload::run(const Task& task)
{
    if (std::size_t next = 0; !mayTake(task.demand.operations))
        return task.onHost(next, task.count);
    Run(*this, task).toEnd();
}

// For work that is not timed.
bool Offload::mayRepay(const Demand& demand, double hostSeconds)
{
    if (!mayTake(demand.operations))
        return false;
    if (isWorthALook(demand, 1, hostSeconds))
        return true;
    const std::scoped_lock lock(mutex_);
    forgone_ += secondsForgone(demand, hostSeconds);
    return false;
}

bool Offload::findsACard(const Demand& demand, double hostSeconds)
{
    std::size_t index = 0;
    return mayRepay(demand, hostSeconds) &&
           nextGpu(index, [&](const DeviceInfo& gpu) { return suits(gpu, demand, 1, hostSeconds); });
}

bool Offload::runWhole(const Demand& demand, double hostSeconds, const std::function<void(Device&)>& work)
{
    if (!mayRepay(demand, hostSeconds))
        return false;
    const auto fits = [&](const DeviceInfo& gpu) { return suits(gpu, demand, 1, hostSeconds); };
    for (std::size_t index = 0; const std::shared_ptr<Device> gpu = nextGpu(index, fits);) {
        const auto failure = failureOf([&] { work(*gpu); });
        if (!failure) {
            noteUse(gpu);
            return true;
        }
        passOver(*gpu, *failure);
    }
    return false;
}

std::shared_ptr<Device> Offload::gpuFor(kernel::Dialect dialect)
{
    std::size_t index = 0;
    return nextGpu(index, [&](const DeviceInfo& gpu) { return gpu.dialect == dialect; });
}

} // namespace tessera
