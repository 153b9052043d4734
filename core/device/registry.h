#pragma once

#include "core/device/device.h"
#include "core/kernel/source_emitter.h"

#include <filesystem>
#include <map>

namespace tessera {

struct Backend;
class DiskCache;
class LineRoutines;

/// The machine's devices. A back end is loaded when it is first needed. Safe to use from several threads.
class DeviceRegistry {
public:
    /// Keeps compiled kernels in the user's cache folder.
    DeviceRegistry();
    /// An empty cache folder turns the disk cache off. Modules lie beside the library unless a folder is
    /// given.
    explicit DeviceRegistry(const std::filesystem::path& cacheFolder,
                            std::filesystem::path moduleFolder = {});

    /// Every device, and for each back end without one, the reason.
    std::vector<DeviceInfo> list();

    /// Takes cpu, cuda[:N], opencl[:N] or reference, and throws DeviceError if that device is absent. `auto`
    /// gives the first GPU with f64 that starts, or else cpu. A job on `auto` uses an Offload instead.
    std::shared_ptr<Device> open(std::string_view name);

    /// The usable GPUs in the order in which `auto` tries them, and null past the last.
    std::shared_ptr<Device> gpu(std::size_t index);

    /// Whether one of them has started. This loads no back end.
    bool hasStartedGpu();

    /// Makes `auto` move to a GPU at the first chance and stay there, whatever that costs. It is for tests.
    void setEager(bool eager) { eager_ = eager; }
    bool isEager() const { return eager_; }

    /// Throws InputError unless open() understands the name.
    static void checkName(std::string_view name);

    /// The kernel as a source file that compiles alone. The dialect is cuda, opencl or llvm.
    std::string source(const kernel::Kernel& kernel, std::string_view dialect);

    /// The budget for kernels that are to be shown in that dialect.
    static CodeBudget budgetOf(std::string_view dialect)
    {
        return dialect == "llvm" ? CodeBudget{} : gpuBudget(usualWarp);
    }

    /// Several kernels in one file, under the names that kernel::entryPoint() gives. Only one may have
    /// tables.
    std::string source(std::span<const kernel::Kernel* const> kernels, std::string_view dialect);

    /// The cuda back end's sorts and scans as Thrust builds them for the host's threads, for buffers in host
    /// memory. Null if this copy of Tessera was built without Thrust. `threads` is as for a queue.
    std::unique_ptr<LineRoutines> hostThrust(int threads = 0);

private:
    struct Family {
        const Backend* backend = nullptr;
        std::vector<std::shared_ptr<Device>> devices;
        std::string reason; // why there are none
    };

    const Family& family(const std::string& name);
    Family load(const std::string& name) const;
    std::shared_ptr<Device> choose();

    std::shared_ptr<const DiskCache> cache_;
    std::filesystem::path moduleFolder_;
    std::atomic<bool> eager_ = false;
    std::mutex mutex_;
    std::map<std::string, Family> families_;
};

} // namespace tessera
