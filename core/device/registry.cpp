#include "core/device/registry.h"

#include "core/base/error.h"
#include "core/base/host.h"
#include "core/base/text.h"
#include "core/device/backend.h"
#include "core/device/backend_kinds.h"
#include "core/device/disk_cache.h"
#include "core/device/host_device.h"
#include "core/device/routines.h"
#include "core/device/shared_library.h"
#include "core/kernel/source_emitter.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera {
namespace fs = std::filesystem;
namespace {

// A module that is no family of devices, such as Thrust for the host, gets a plain entry.
BackendKind backendKindOf(std::string_view name)
{
    const BackendKind* found = std::ranges::find(backendKinds, name, &BackendKind::name);
    return found != std::end(backendKinds) ? *found : BackendKind{{}, false};
}

struct DeviceName {
    std::string family;
    std::optional<std::size_t> index;
};

DeviceName parseName(std::string_view name)
{
    const std::size_t colon = name.find(':');
    DeviceName parsed{std::string(name.substr(0, colon)), std::nullopt};
    const BackendKind kind = backendKindOf(parsed.family);
    if (kind.accelerator && colon != std::string_view::npos)
        parsed.index = parseCount(name.substr(colon + 1));
    if (name == "auto" || parsed.index || (!name.empty() && name == kind.name))
        return parsed;
    throw InputError("unknown device " + quote(name), "Use " + deviceChoices() + ".");
}

fs::path libraryFile()
{
    static const char ownByte = 0;
    return SharedLibrary::fileOf(&ownByte);
}

// Changes whenever the file is rebuilt, so that no build runs another's kernels.
std::string stampOf(const fs::path& file)
{
    std::error_code ignored;
    return fmt::format("{} {} ", fs::file_size(file, ignored),
                       fs::last_write_time(file, ignored).time_since_epoch().count());
}

} // namespace

std::string deviceChoices()
{
    std::string text = "auto";
    for (const BackendKind& kind : backendKinds) {
        const bool last = &kind + 1 == std::end(backendKinds);
        text += fmt::format("{}{}{}", last ? " or " : ", ", kind.name, kind.accelerator ? "[:N]" : "");
    }
    return text;
}

DeviceRegistry::DeviceRegistry() : DeviceRegistry(DiskCache::defaultFolder()) {}

DeviceRegistry::DeviceRegistry(const fs::path& cacheFolder, fs::path moduleFolder)
    : cache_(cacheFolder.empty() ? nullptr : std::make_shared<DiskCache>(cacheFolder)),
      moduleFolder_(moduleFolder.empty() ? libraryFile().parent_path() / "tessera" : std::move(moduleFolder))
{
}

DeviceRegistry::Family DeviceRegistry::load(const std::string& name) const
{
    Family loaded;
    if (name == "reference") {
        loaded.devices = {createReferenceDevice()};
        return loaded;
    }
    try {
        const fs::path file = moduleFolder_ / (name + ".so");
        if (std::error_code ignored; !fs::exists(file, ignored))
            throw DeviceError("this copy of Tessera has no " + name + " module", backendKindOf(name).toBuild);
        decltype(&tesseraBackend) entry = nullptr;
        SharedLibrary({file.string()}, "Install what is missing, or run ./run build.")
            .bind(entry, "tesseraBackend");
        loaded.backend = entry();
        if (loaded.backend->findDevices)
            loaded.devices = loaded.backend->findDevices();
        for (const auto& device : loaded.devices)
            device->useDiskCache(cache_, stampOf(file) + stampOf(libraryFile()) + std::string(version()));
    } catch (const DeviceError& error) {
        loaded.reason = error.what();
    }
    return loaded;
}

const DeviceRegistry::Family& DeviceRegistry::family(const std::string& name)
{
    const std::scoped_lock lock(mutex_);
    const auto found = families_.find(name);
    return found != families_.end() ? found->second : families_.emplace(name, load(name)).first->second;
}

std::vector<DeviceInfo> DeviceRegistry::list()
{
    std::vector<DeviceInfo> infos;
    for (const BackendKind& kind : backendKinds) {
        const std::string name(kind.name);
        const Family& found = family(name);
        for (const auto& device : found.devices)
            infos.push_back(device->info());
        if (found.devices.empty())
            infos.push_back({.id = name, .name = "none", .usable = false, .reason = found.reason});
    }
    return infos;
}

void DeviceRegistry::checkName(std::string_view name)
{
    parseName(name);
}

std::shared_ptr<Device> DeviceRegistry::gpu(std::size_t index)
{
    for (const BackendKind& kind : backendKinds) {
        if (!kind.accelerator)
            continue;
        for (const auto& device : family(std::string(kind.name)).devices)
            if (device->info().usable && device->info().gpu && index-- == 0)
                return device;
    }
    return nullptr;
}

bool DeviceRegistry::hasStartedGpu()
{
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(families_, [](const auto& entry) {
        return std::ranges::any_of(entry.second.devices, &Device::hasStarted);
    });
}

std::shared_ptr<Device> DeviceRegistry::choose()
{
    for (std::size_t index = 0; std::shared_ptr<Device> device = gpu(index); ++index) {
        if (!device->info().supportsF64)
            continue;
        try {
            device->start();
            return device;
        } catch (const DeviceError&) { // it is busy or full, and the next may not be
        }
    }
    return open("cpu");
}

std::shared_ptr<Device> DeviceRegistry::open(std::string_view name)
{
    const DeviceName parsed = parseName(name);
    if (parsed.family == "auto")
        return choose();

    const Family& found = family(parsed.family);
    const std::size_t index = parsed.index.value_or(0);
    if (index < found.devices.size() && found.devices[index]->info().usable)
        return found.devices[index];
    std::string reason =
        found.devices.empty() ? found.reason
        : index < found.devices.size()
            ? found.devices[index]->info().reason
            : "this machine has " + counted(found.devices.size(), parsed.family + " device") + ".";
    reason.pop_back(); // the full stop
    throw DeviceError(fmt::format("device {} is not available: {}", name, reason),
                      "'tessera devices' lists the devices.");
}

std::string DeviceRegistry::source(const kernel::Kernel& kernel, std::string_view dialect)
{
    return source(std::array{&kernel}, dialect);
}

std::string DeviceRegistry::source(std::span<const kernel::Kernel* const> kernels, std::string_view dialect)
{
    if (dialect == "llvm") {
        open("cpu");
        return family("cpu").backend->emitLlvm(kernels);
    }
    if (dialect != "cuda" && dialect != "opencl")
        throw InputError("unknown dialect " + quote(dialect), "Use cuda, opencl or llvm.");
    const auto chosen = dialect == "cuda" ? kernel::Dialect::Cuda : kernel::Dialect::OpenCl;
    kernel::Grouping grouping;
    if (chosen == kernel::Dialect::Cuda)
        grouping.sharedBytes = 227 << 10; // as sm_90 has
    std::string text;
    for (std::size_t k = 0; k < kernels.size(); ++k)
        text +=
            (k ? "\n" : "") + emitSource(*kernels[k], chosen, grouping, k) + emitTables(*kernels[k], chosen);
    return text;
}

std::unique_ptr<LineRoutines> DeviceRegistry::hostThrust(int threads)
{
    const Backend* backend = family("thrust").backend;
    return backend ? backend->createLineRoutines(threads) : nullptr;
}

} // namespace tessera
