#pragma once

#include "core/base/progress.h"
#include "core/device/registry.h"

namespace tessera {

/// What a piece of work would cost a GPU.
struct Demand {
    Type precision = Type::F64;
    double operations = 0;
    double bytes = 0;     // to copy, both ways together
    double latency = 0;   // seconds in which the card is not full, such as those of many small launches
    double compiling = 0; // seconds
    bool needsLibraries = false; // which only CUDA has
};

/// The seconds that a GPU's compiler takes over a kernel, roughly.
double secondsToCompile(const kernel::Kernel& kernel);

/// What is known of a kernel that runs again and again. Its runs repay its compiling together.
struct Recurring {
    std::atomic<double> forgone = 0;    // seconds that a GPU would have saved, since one was last made ready
    std::atomic<bool> compiled = false; // for the GPU that takes it, and kept
    std::atomic<int> slowSlices = 0;    // in a row, that took that GPU longer than they would the host
};

/// What `auto` means. Work starts on the host and is timed there. If enough is left, a GPU is made ready on
/// another thread, and takes over from wherever the host has got to. If it fails or proves slower, the next
/// card or the host goes on from there, so nothing is started over. Safe to use from several threads.
class Offload {
public:
    /// `devices` must outlive it. `tell` hears why a card was passed over.
    Offload(DeviceRegistry& devices, std::function<void(const std::string&)> tell);

    /// Does the units from `next` to `end`. It advances `next` past what is done for good, also if it throws.
    using Work = std::function<void(std::size_t& next, std::size_t end)>;

    struct Task {
        std::size_t count; // of units
        Demand demand;     // of them all
        Work onHost;

        /// Called on another thread, while the host works. Its Progress tells when that has finished.
        std::function<Work(const std::shared_ptr<Device>& gpu, const Progress&)> prepare;

        std::size_t grain = 1; // the fewest units that keep the host busy
        Recurring* recurring = nullptr;
    };

    void run(const Task& task);

    /// For work that cannot be divided, and would take the host at least so long. Gives whether a GPU did it.
    /// It must change nothing if it throws DeviceError.
    bool runWhole(const Demand& demand, double hostSeconds, const std::function<void(Device&)>& work);

    /// Whether a GPU is ready for such work, which must then come in a form that run() takes.
    bool findsACard(const Demand& demand, double hostSeconds);

    /// Whether work of so many operations could be worth a look. Less is to be done on the host at once.
    bool mayTake(double operations) const;

    /// The first GPU that starts and takes that dialect, or null.
    std::shared_ptr<Device> gpuFor(kernel::Dialect dialect);

    /// The GPU that last did some of the work, or null.
    std::shared_ptr<Device> lastUsed() const;

private:
    class Run;

    bool mayRepay(const Demand& demand, double hostSeconds);
    bool isWorthALook(const Demand& demand, double share, double hostSeconds);
    std::shared_ptr<Device> nextGpu(std::size_t& index, const std::function<bool(const DeviceInfo&)>& suits);
    bool suits(const DeviceInfo& gpu, const Demand& demand, double share, double hostSeconds) const;
    void passOver(const Device& gpu, const std::string& why);
    void noteUse(const std::shared_ptr<Device>& gpu);

    DeviceRegistry& devices_;
    std::function<void(const std::string&)> tell_;
    int process_;
    std::atomic<bool> noGpu_ = false;
    mutable std::mutex mutex_;
    double forgone_ = 0; // seconds that a started GPU would have saved so far
    std::map<const Device*, Stopwatch> passedOver_;
    std::shared_ptr<Device> lastUsed_;
};

} // namespace tessera
