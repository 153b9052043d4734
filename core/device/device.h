#pragma once

#include "core/base/timings.h"
#include "core/kernel/ir.h"

#include <atomic>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace tessera {

class BufferPool;
class DiskCache;
class Routines;

/// How much code a device's compiler handles in reasonable time, in operations.
struct CodeBudget {
    int unrolled = 3000; // a whole kernel without loops
    int block = 450;     // one straight run inside a loop
    int blocks = 7000;   // all such runs together
    int warp = 0;        // the threads of the smallest team; 0 for a device that has no use for teams

    bool operator==(const CodeBudget&) const = default;
};

constexpr int usualWarp = 32; // threads
constexpr int mostWarpsInATeam = 16;

/// A GPU thread is fastest with all in its registers, so more is unrolled, and what is longer goes to a team.
constexpr CodeBudget gpuBudget(int warp)
{
    return {.unrolled = 6000, .warp = warp};
}

/// What a GPU can do at best. The defaults are those of a large card, and stand for one that is not known
/// yet.
struct Capacity {
    int multiprocessors = 132;
    double f32Rate = 3e13; // multiply-adds in a second
    double f64Rate = 1.5e13;
    bool watchdog = false; // it may drive a display, and then a long launch is ended
};

struct DeviceInfo {
    std::string id; // what --device takes
    std::string name;
    bool usable = true;
    std::string reason{}; // why not, and what to do
    bool gpu = false;
    bool supportsF64 = true;
    bool sharesHostMemory = false; // kernels can use any host address
    bool interpreted = false;
    CodeBudget budget{};
    std::optional<kernel::Dialect> dialect{}; // of the handwritten kernels that it takes
    std::size_t memory = 0; // bytes in the largest buffer that it can allocate; 0 if it uses the host's
    Capacity capacity{};
};

/// Memory that a device owns, or host memory on loan. Copies share it.
struct Buffer {
    std::shared_ptr<void> memory; // what the back end's own interface calls the buffer
    std::size_t bytes = 0;

    /// Host memory as a buffer, for a device that shares host memory. The caller keeps it alive.
    static Buffer borrow(const void* address, std::size_t bytes)
    {
        return {std::shared_ptr<void>(std::shared_ptr<void>(), const_cast<void*>(address)), bytes};
    }

    /// Throws std::logic_error if the buffer is smaller.
    void requireRoom(std::size_t needed) const;
};

using Argument = std::variant<Buffer, double, std::int64_t>;

/// A back end's loaded code.
class Program {
public:
    virtual ~Program() = default;
};

/// Handwritten CUDA C++ or OpenCL C. The entry point takes exactly these parameters and is launched in one
/// dimension, with at least `items` threads. A buffer of Type::Bool has one byte for each element.
struct SourceKernel {
    kernel::Dialect dialect;
    std::string text;
    std::string entryPoint;
    std::vector<kernel::Parameter> parameters;
    int groupSize = 64;
};

/// A kernel that is ready to launch on the device that compiled it.
struct CompiledKernel {
    enum class Origin { Compiler, Disk, Memory };

    std::shared_ptr<Program> program;
    std::vector<kernel::Parameter> parameters;
    std::vector<Buffer> tables{};
    std::size_t scratchBytes = 0; // for each work item
    Origin origin = Origin::Memory;
    int handwrittenGroup = 0;   // SourceKernel::groupSize, or 0 for a kernel in IR
    int team = 1;               // threads for each work item
    Type precision = Type::F64; // the widest that it computes in
};

/// A launch of a kernel's items from 0 on.
struct KernelCall {
    CompiledKernel kernel;
    std::int64_t items;
    std::vector<Argument> arguments;
};

/// Runs copies and kernels in order, perhaps after the call has returned: the memory and kernels that
/// they use must last until finish() or the queue's destruction. One thread uses a queue at a time.
class Queue {
public:
    virtual ~Queue() = default;

    void upload(const Buffer& to, const void* from, std::size_t bytes);
    void download(void* to, const Buffer& from, std::size_t bytes, std::size_t offset = 0);

    /// Runs work items `begin` to `end`. There is one argument for each parameter that is not a table.
    void launch(const CompiledKernel& kernel, std::int64_t begin, std::int64_t end,
                std::span<const Argument> arguments);
    void launch(const CompiledKernel& kernel, std::int64_t items, std::span<const Argument> arguments)
    {
        launch(kernel, 0, items, arguments);
    }

    /// Launches kernels in IR one after another. A series that comes again and again may cost the device
    /// less.
    virtual void launchAll(std::span<const KernelCall> calls);

    /// Sorts, scans, transforms and dense algebra, which run after all that is queued.
    virtual Routines& routines() = 0;

    void wait() { drain(); }

    /// Waits, and returns how long copies, kernels and routines took since the last call.
    Timings finish();

    /// Adds to what finish() will return.
    void charge(const Timings& spent) { charge(spent, label_); }

    /// Runs work after what is queued, waits for it even if it throws, and counts all its time as computing.
    void timeAsOne(const std::function<void()>& work);

    /// Names the work that follows. takeLabelled() gives the seconds that each name's finished work computed.
    static constexpr std::size_t noLabel = SIZE_MAX;
    void setLabel(std::size_t label) { label_ = label; }
    std::map<std::size_t, double> takeLabelled() { return std::exchange(labelled_, {}); }

protected:
    std::size_t label() const { return label_; }
    void charge(const Timings& spent, std::size_t label);

    /// The arguments as compiled code receives them, with the tables.
    static std::vector<kernel::Word> wordsOf(const CompiledKernel& kernel, std::int64_t end,
                                             std::span<const Argument> arguments);

private:
    /// Waits, and charges the time of the work that it waited for.
    virtual void drain() = 0;
    virtual void copyIn(const Buffer& to, const void* from, std::size_t bytes) = 0;
    virtual void copyOut(void* to, const Buffer& from, std::size_t bytes, std::size_t offset) = 0;
    virtual void run(const CompiledKernel& kernel, std::int64_t begin, std::int64_t end,
                     std::span<const kernel::Word> words) = 0;

    Timings spent_;
    std::size_t label_ = noLabel;
    std::map<std::size_t, double> labelled_;
};

/// Something that runs kernel IR. Safe to use from several threads; failures throw DeviceError.
class Device : public std::enable_shared_from_this<Device> {
public:
    explicit Device(DeviceInfo info);
    virtual ~Device() = default;

    const DeviceInfo& info() const { return info_; }

    /// Does what the first use would, which takes a GPU up to a second, and fails if it is busy.
    void start();
    bool hasStarted() const { return started_; }

    virtual Buffer allocate(std::size_t bytes) = 0;

    /// Host memory that the device copies to and from at full speed, while it computes.
    virtual std::shared_ptr<void> allocateStaging(std::size_t bytes);

    /// The same two from pools, where the device has memory of its own: a GPU takes milliseconds to allocate
    /// and to free. Nothing may be running on one when its last copy goes.
    Buffer lend(std::size_t bytes);
    std::shared_ptr<void> lendStaging(std::size_t bytes);

    /// Frees what those pools hold in reserve.
    void releaseSpare();

    /// `threads` bounds the host threads of a device that runs on them; 0 means all.
    virtual std::unique_ptr<Queue> createQueue(int threads) = 0;

    /// Takes the kernel from the memory cache, else from the disk cache, else from the compiler.
    CompiledKernel compile(const kernel::Kernel& kernel);

    /// The same for Queue::launch(kernel, items, arguments). Throws DeviceError if the device takes no source
    /// of that dialect, or with the compiler's log if the source is wrong.
    CompiledKernel compile(const SourceKernel& source);

    /// `build` tells this build of the back end from any other.
    void useDiskCache(std::shared_ptr<const DiskCache> cache, std::string build);

private:
    /// Whatever besides the IR decides the compiled code, such as the hardware and its compiler.
    virtual std::string target() const = 0;

    /// The compiled code as bytes to store, or nothing if the device has no such form.
    virtual std::string translate(const kernel::Kernel& kernel) = 0;
    virtual std::shared_ptr<Program> load(const kernel::Kernel& kernel, const std::string& code) = 0;

    /// The same two, for a device whose DeviceInfo has a dialect.
    virtual std::string translateSource(const SourceKernel& source);
    virtual std::shared_ptr<Program> loadSource(const SourceKernel& source, const std::string& code);

    std::shared_ptr<Program> recall(const std::string& key);
    void remember(const std::string& key, const std::shared_ptr<Program>& program);
    void build(const std::string& key, const std::function<std::string()>& translation,
               const std::function<std::shared_ptr<Program>(const std::string&)>& loading,
               CompiledKernel& result);
    void uploadTables(const kernel::Kernel& kernel, CompiledKernel& result);

    DeviceInfo info_;
    std::atomic<bool> started_ = false;
    std::shared_ptr<BufferPool> buffers_;
    std::shared_ptr<BufferPool> staging_;
    std::shared_ptr<const DiskCache> disk_;
    std::string build_;
    std::mutex mutex_;
    std::list<std::pair<std::string, std::shared_ptr<Program>>> recent_; // most recently used first
};

} // namespace tessera
