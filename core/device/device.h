#pragma once

#include "core/base/timings.h"
#include "core/kernel/ir.h"

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace tessera {

class DiskCache;
class Routines;

/// How much code a device's compiler handles in reasonable time, in operations.
struct CodeBudget {
    int unrolled = 3000; // a whole kernel without loops
    int block = 450;     // one straight run inside a loop
    int blocks = 7000;   // all such runs together

    bool operator==(const CodeBudget&) const = default;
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
    int handwrittenGroup = 0; // SourceKernel::groupSize, or 0 for a kernel in IR
};

/// Runs copies and kernels in order, perhaps after the call has returned: the memory and kernels that
/// they use must last until finish() or the queue's destruction. One thread uses a queue at a time.
class Queue {
public:
    virtual ~Queue() = default;

    void upload(const Buffer& to, const void* from, std::size_t bytes);
    void download(void* to, const Buffer& from, std::size_t bytes);

    /// Runs work items `begin` to `end`. There is one argument for each parameter that is not a table.
    void launch(const CompiledKernel& kernel, std::int64_t begin, std::int64_t end,
                std::span<const Argument> arguments);
    void launch(const CompiledKernel& kernel, std::int64_t items, std::span<const Argument> arguments)
    {
        launch(kernel, 0, items, arguments);
    }

    /// Sorts, scans, transforms and dense algebra, which run after all that is queued.
    virtual Routines& routines() = 0;

    void wait() { charge(drain()); }

    /// Waits, and returns how long copies, kernels and routines took since the last call.
    Timings finish();

    /// Adds to what finish() will return.
    void charge(const Timings& spent) { spent_ += spent; }

private:
    /// Waits, and returns the time of the work that it waited for.
    virtual Timings drain() = 0;
    virtual void copyIn(const Buffer& to, const void* from, std::size_t bytes) = 0;
    virtual void copyOut(void* to, const Buffer& from, std::size_t bytes) = 0;
    virtual void run(const CompiledKernel& kernel, std::int64_t begin, std::int64_t end,
                     std::span<const kernel::Word> words) = 0;

    Timings spent_;
};

/// Something that runs kernel IR. Safe to use from several threads; failures throw DeviceError.
class Device : public std::enable_shared_from_this<Device> {
public:
    explicit Device(DeviceInfo info) : info_(std::move(info)) {}
    virtual ~Device() = default;

    const DeviceInfo& info() const { return info_; }

    virtual Buffer allocate(std::size_t bytes) = 0;

    /// Host memory that the device copies to and from at full speed, while it computes.
    virtual std::shared_ptr<void> allocateStaging(std::size_t bytes);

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
    std::shared_ptr<const DiskCache> disk_;
    std::string build_;
    std::mutex mutex_;
    std::list<std::pair<std::string, std::shared_ptr<Program>>> recent_; // most recently used first
};

} // namespace tessera
