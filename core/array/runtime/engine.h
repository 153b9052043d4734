#pragma once

#include "core/base/host_array.h"
#include "core/base/progress.h"
#include "core/device/device.h"

#include <atomic>
#include <map>

namespace tessera {
class BufferPool;
class DeviceRegistry;
class Offload;
class Routines;
struct Method;
struct Recurring;
} // namespace tessera

namespace tessera::array {

class Backlog;
class KernelShelf;
struct Launch;

/// A kernel or a library routine that ran, with the totals of all its runs.
struct Step {
    std::string name{};   // such as "kernel 2" or "sort"
    std::string method{}; // a routine's library; empty for a kernel
    bool handedToHost = false;
    std::shared_ptr<const kernel::Kernel> kernel{}; // null for a routine
    std::int64_t runs = 0;
    double compile = 0; // seconds
    double compute = 0;
};

struct Statistics {
    std::vector<Step> steps; // in the order of their first runs
    std::int64_t launches = 0;
    std::int64_t uploads = 0;
    std::int64_t downloads = 0;
    std::size_t peakBytes = 0; // that results took at once
    Timings timings;
    std::int64_t kernelsWritten = 0; // times that IR was compiled, or sought among what has been
};

/// What the user should hear of the work, such as that a member of a batch failed.
struct Messages {
    std::vector<std::string> notes;
    std::vector<std::string> warnings;
};

/// Lets `auto` send a routine to a GPU.
struct RoutineDemand {
    Type precision;
    double bytes;         // of all its buffers
    std::int64_t threads; // the most that the host can use for it
};

struct EngineOptions {
    int threads = 0;
    Type precision = Type::F64; // of reals whose type nothing else decides
    Progress progress{};        // asked before each piece of work, on the thread that wants it

    /// Makes an engine on the host that of `auto`: work that repays the copies goes to one of these GPUs, and
    /// its results come back. The registry must outlive the engine.
    DeviceRegistry* gpus = nullptr;
};

/// Where arrays live: a device, with a pool of buffers. Safe to use from several threads. On the host each of
/// them borrows a queue while its kernel or routine runs; another device has one queue, which runs behind
/// them.
class Engine {
public:
    /// An engine on a device, with empty pools.
    static std::shared_ptr<Engine> create(std::shared_ptr<Device> device, EngineOptions options = {});
    ~Engine();

    /// Where this thread's new arrays go: the engine of its innermost Use, or else one on `auto`.
    static std::shared_ptr<Engine> current();

    /// What it was created with.
    Device& device() const { return *device_; }
    DType real() const { return dtypeOf(options_.precision); }
    int threads() const { return threads_; }
    const Progress& progress() const { return options_.progress; }
    /// For work that has not begun yet.
    void setThreads(int threads) { threads_ = threads; }

    /// What moves work to GPUs, or null if nothing does or it is turned off.
    Offload* offload() const { return offloading_ ? offload_.get() : nullptr; }
    void setOffloading(bool on) { offloading_ = on; }

    /// Waits until the device has done all that is queued. Only another library needs this.
    void wait() const;

    /// What it has run and copied so far, after such a wait.
    Statistics statistics() const;

    /// Counts the random arrays made without a seed, each of which has a stream of its own.
    std::atomic<std::int64_t>& unseededDraws() { return unseededDraws_; }

    /// Uninitialised. Throws LimitError, naming the shape, if there is no room.
    Buffer allocate(DType type, const Shape& shape);

    /// A device that shares the host's memory copies nothing.
    Buffer upload(const HostArray& array);
    HostArray download(const Buffer& buffer, DType type, const Shape& shape);

    /// Compiles a kernel. Its launch still lacks the items, the cost and the arguments.
    Launch prepare(kernel::Kernel kernel);

    /// Runs such a launch, in pieces between which it can be cancelled.
    void launch(const Launch& prepared);
    void launch(const SourceKernel& kernel, std::int64_t items, std::span<const Argument> arguments);

    /// Runs a kernel that is compiled, or a routine that names its buffers. Such work can be replayed.
    void perform(const Launch& launch);
    void replay(std::span<const Launch> launches);

    /// Runs a library routine of about `work` operations.
    void call(const char* name, double work, const std::function<Method(Routines&)>& routine,
              const std::optional<RoutineDemand>& demand = {});

    /// For work that has used a device directly.
    void record(Step step, std::shared_ptr<Program> program);

    /// Counts time that was spent on writing a kernel.
    void chargeCompiling(double seconds);

    /// Counts the uploads and downloads of work that has used a device directly.
    void chargeCopies(const Timings& spent)
    {
        charge(Queue::noLabel, {.upload = spent.upload, .download = spent.download});
    }

    /// What has been written lately: the kernels of arrays, and the much larger ones of maps.
    KernelShelf& kernels() const { return *kernels_; }
    KernelShelf& plans() const { return *plans_; }

    /// Keeps a message for the user, unless it has that one or very many.
    void note(const std::string& text);
    void warn(const std::string& text);

    /// Those since the last call.
    Messages takeMessages();

private:
    Engine(std::shared_ptr<Device> device, EngineOptions options);

    std::size_t placeOf(Step step, std::shared_ptr<Program> program);
    void submit(double operations, const std::function<std::size_t(Queue&)>& work, double secondsOnCard = 0);
    void charge(std::size_t step, const Timings& spent) const;
    void runItems(const Launch& launch, std::int64_t first, std::int64_t end);
    void offloadKernel(const Launch& launch);
    std::size_t runRoutine(const Launch& launch);
    void countRun(const Launch& launch, std::size_t step);

    std::shared_ptr<Device> device_;
    EngineOptions options_;
    std::atomic<int> threads_ = options_.threads;
    std::unique_ptr<Offload> offload_;
    std::atomic<bool> offloading_ = true;
    std::atomic<bool> usedGpuLibrary_ = false;
    std::shared_ptr<Backlog> backlog_; // null on the host
    std::shared_ptr<BufferPool> buffers_;
    std::atomic<std::int64_t> unseededDraws_ = 0;
    mutable std::mutex mutex_;
    std::map<int, std::vector<std::unique_ptr<Queue>>> idle_; // on the host, by their threads
    mutable Statistics statistics_;
    Messages messages_;
    std::vector<std::shared_ptr<Program>> programs_; // of each step
    std::unique_ptr<KernelShelf> kernels_;
    std::unique_ptr<KernelShelf> plans_;
};

/// Makes an engine this thread's current one for as long as it lives.
class Use {
public:
    explicit Use(std::shared_ptr<Engine> engine);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

private:
    std::shared_ptr<Engine> before_;
};

} // namespace tessera::array
