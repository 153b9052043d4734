#include "core/embed/calls.h"

#include "core/array/graph/node.h"
#include "core/base/limits.h"

#include <fmt/format.h>
#include <pthread.h>

#include <thread>

namespace tessera::embed {
namespace {

std::atomic<int> threadsInCalls = 0;
std::atomic<int> forksUnderWay = 0;

struct Shared {
    Shared();

    std::mutex mutex;
    DeviceRegistry devices;
    Settings settings;
    std::map<const Device*, std::shared_ptr<Engine>> engines;
    std::shared_ptr<Engine> usual; // that of the settings, once it is wanted
    bool startedDrivers = false;
    bool lostDrivers = false;
};

// Never destroyed, because a driver may have shut down by the time that static objects are.
Shared& shared()
{
    static auto& all = *new Shared;
    return all;
}

Shared::Shared()
{
    ::pthread_atfork(nullptr, nullptr, [] {
        shared().lostDrivers = shared().startedDrivers;
        shared().usual.reset();
    });
}

thread_local const Progress* callersProgress = nullptr;

bool needsNoDriver(std::string_view device)
{
    return device == "cpu" || device == "reference";
}

[[noreturn]] void refuseLostDriver(std::string_view device)
{
    throw DeviceError(
        fmt::format("device {} cannot be used after fork(), since its driver was started before", device),
        "Start the process by spawn or forkserver, or use `device=cpu`.");
}

// An engine serves all threads, and asks the caller on whose thread it works.
Progress forwardedProgress(const DeviceInfo& device)
{
    const auto cancelled = [id = device.id] {
        if (shared().lostDrivers && !needsNoDriver(id))
            refuseLostDriver(id);
        return callersProgress && callersProgress->cancelled && callersProgress->cancelled();
    };
    const auto advanced = [](double fraction) {
        if (callersProgress && callersProgress->advanced)
            callersProgress->advanced(fraction);
    };
    return {cancelled, advanced};
}

template <class Condition>
void waitUntil(Condition holds)
{
    while (!holds())
        std::this_thread::sleep_for(std::chrono::microseconds(200));
}

} // namespace

Settings settings()
{
    const std::scoped_lock lock(shared().mutex);
    return shared().settings;
}

void configure(const Settings& wanted)
{
    if (wanted.threads < 0 || wanted.threads > limits::threads)
        throw InputError(
            fmt::format("{} is not a number of threads from 1 to {}", wanted.threads, limits::threads),
            "0 stands for all the cores.");
    DeviceRegistry::checkName(wanted.device);
    if (wanted.device != "auto")
        engineNamed(wanted.device);
    const std::scoped_lock lock(shared().mutex);
    shared().settings = wanted;
    shared().usual.reset();
    for (const auto& entry : shared().engines) {
        entry.second->setThreads(wanted.threads);
        entry.second->setOffloading(wanted.device == "auto" && !shared().lostDrivers);
    }
}

DeviceRegistry& devices()
{
    return shared().devices;
}

std::string usableDevice(const std::string& name)
{
    const std::scoped_lock lock(shared().mutex);
    const std::string& wanted = name.empty() ? shared().settings.device : name;
    DeviceRegistry::checkName(wanted);
    if (needsNoDriver(wanted))
        return wanted;
    if (shared().lostDrivers && wanted != "auto")
        refuseLostDriver(wanted);
    shared().startedDrivers = true;
    return shared().lostDrivers ? "cpu" : wanted;
}

std::shared_ptr<Engine> engineNamed(const std::string& name)
{
    const std::string usable = usableDevice(name);
    const std::shared_ptr<Device> device = devices().open(usable == "auto" ? "cpu" : usable);
    const std::scoped_lock lock(shared().mutex);
    std::shared_ptr<Engine>& engine = shared().engines[device.get()];
    if (!engine) {
        // `auto` and `cpu` share an engine, so that their arrays mix.
        engine = Engine::create(device, {.threads = shared().settings.threads,
                                         .progress = forwardedProgress(device->info()),
                                         .gpus = device->info().id == "cpu" ? &devices() : nullptr});
        engine->setOffloading(shared().settings.device == "auto" && !shared().lostDrivers);
    }
    if (name.empty())
        shared().usual = engine;
    return engine;
}

std::shared_ptr<Engine> usualEngine()
{
    if (Call::isUnderWay())
        return Engine::current();
    if (const std::scoped_lock lock(shared().mutex); shared().usual)
        return shared().usual;
    return engineNamed({});
}

std::shared_ptr<Engine> engineIn(const Value& value)
{
    if (const auto* x = value.as<Array>()) {
        if (!x->node().trace && x->node().definition()->as<array::Placeholder>())
            throw InputError("this array was made while a function was traced, and has no value outside it",
                             "Return it from that function, and store it nowhere else.");
        return x->node().engine;
    }
    std::shared_ptr<Engine> found;
    for (std::size_t k = 0; value.list() && k < value.list()->items.size(); ++k)
        if (std::shared_ptr<Engine> own = engineIn(value.list()->items[k]); !found)
            found = std::move(own);
    return found;
}

Call::Call(std::shared_ptr<Engine> engine, const Progress& progress)
    : use_(std::move(engine)), outer_(std::exchange(callersProgress, &progress))
{
    if (outer_)
        return;
    for (++threadsInCalls; forksUnderWay > 0; ++threadsInCalls) {
        --threadsInCalls;
        waitUntil([] { return forksUnderWay == 0; });
    }
}

Call::~Call()
{
    callersProgress = outer_;
    if (!outer_)
        --threadsInCalls;
}

bool Call::isUnderWay()
{
    return callersProgress != nullptr;
}

// A thread that forks from within a call holds none of Tessera's locks, so it does not count meanwhile.
void beforeFork()
{
    ++forksUnderWay;
    threadsInCalls -= Call::isUnderWay();
    waitUntil([] { return threadsInCalls == 0; });
}

void afterFork(bool inChild)
{
    if (inChild) { // where no other thread is left to count
        threadsInCalls = 0;
        forksUnderWay = 1;
    }
    threadsInCalls += Call::isUnderWay();
    --forksUnderWay;
}

} // namespace tessera::embed
