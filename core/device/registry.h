#pragma once

#include "core/device/device.h"
#include "core/kernel/source_emitter.h"

#include <filesystem>
#include <map>

namespace tessera {

struct Backend;
class DiskCache;
class LineRoutines;

/// What `auto` needs to know about a job.
struct Demand {
    Type precision = Type::F64;
    bool repaysTransfer = true;
};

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

    /// Takes auto, cpu, cuda[:N], opencl[:N] or reference. Throws DeviceError if that device is absent.
    std::shared_ptr<Device> open(std::string_view name, Demand demand = {});

    /// Throws InputError unless open() understands the name.
    static void checkName(std::string_view name);

    /// The kernel as a source file that compiles alone. The dialect is cuda, opencl or llvm.
    std::string source(const kernel::Kernel& kernel, std::string_view dialect);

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
    std::shared_ptr<Device> choose(Demand demand);

    std::shared_ptr<const DiskCache> cache_;
    std::filesystem::path moduleFolder_;
    std::mutex mutex_;
    std::map<std::string, Family> families_;
};

} // namespace tessera
