#include "core/device/nvml.h"

#include "core/base/error.h"
#include "core/device/shared_library.h"

#include <fmt/format.h>

#include <algorithm>

namespace tessera {
namespace {

// The toolkit may lack nvml.h, so its few types are declared here by their layouts.
using NvmlStatus = int;
using NvmlCard = void*;
constexpr NvmlStatus nvmlSuccess = 0;
constexpr NvmlStatus nvmlInsufficientSize = 7;
constexpr int nvmlDieSensor = 0;
constexpr const char* nvmlRemedy = "For live readings of an NVIDIA GPU, install its driver's NVML library.";

struct NvmlUtilization {
    unsigned gpu; // per cent
    unsigned memory;
};

struct NvmlMemory {
    unsigned long long total;
    unsigned long long free;
    unsigned long long used;
};

struct NvmlTemperature {
    unsigned version = sizeof(NvmlTemperature) | 1U << 24;
    int sensor = nvmlDieSensor;
    int degrees = 0;
};

struct NvmlProcess {
    unsigned id;
    unsigned long long memory; // all ones if unknown
    unsigned gpuInstance;
    unsigned computeInstance;
};

using NvmlProcessList = NvmlStatus (*)(NvmlCard, unsigned* count, NvmlProcess*);

template <class Function>
void bindIfPresent(const SharedLibrary& library, Function*& function, const char* name)
{
    if (!function)
        function = reinterpret_cast<Function*>(library.find(name));
}

template <class Function, class... Arguments>
bool answers(Function* function, Arguments... arguments)
{
    return function && function(arguments...) == nvmlSuccess;
}

} // namespace

// A query that the installed driver lacks stays null.
struct Nvml::Calls {
    explicit Calls(const SharedLibrary& library)
    {
        library.bind(init, "nvmlInit_v2");
        library.bind(shutdown, "nvmlShutdown");
        library.bind(errorString, "nvmlErrorString");
        library.bind(cardAt, "nvmlDeviceGetHandleByPciBusId_v2");
        bindIfPresent(library, driverVersion, "nvmlSystemGetDriverVersion");
        bindIfPresent(library, processName, "nvmlSystemGetProcessName");
        bindIfPresent(library, utilization, "nvmlDeviceGetUtilizationRates");
        bindIfPresent(library, memory, "nvmlDeviceGetMemoryInfo");
        bindIfPresent(library, temperature, "nvmlDeviceGetTemperatureV");
        bindIfPresent(library, olderTemperature, "nvmlDeviceGetTemperature");
        bindIfPresent(library, milliwatts, "nvmlDeviceGetPowerUsage");
        bindIfPresent(library, mostMilliwatts, "nvmlDeviceGetEnforcedPowerLimit");
        bindIfPresent(library, computing, "nvmlDeviceGetComputeRunningProcesses_v3");
        bindIfPresent(library, computing, "nvmlDeviceGetComputeRunningProcesses_v2");
        bindIfPresent(library, drawing, "nvmlDeviceGetGraphicsRunningProcesses_v3");
        bindIfPresent(library, drawing, "nvmlDeviceGetGraphicsRunningProcesses_v2");
    }

    // Processes can start between the call that counts them and the one that lists them.
    static std::optional<std::vector<NvmlProcess>> list(NvmlProcessList function, NvmlCard card)
    {
        constexpr unsigned spare = 32;
        constexpr int attempts = 3;
        unsigned count = 0;
        for (int attempt = 0; function && attempt < attempts; ++attempt) {
            count += spare;
            std::vector<NvmlProcess> found(count);
            const NvmlStatus status = function(card, &count, found.data());
            if (status == nvmlSuccess) {
                found.resize(std::min<std::size_t>(count, found.size()));
                return found;
            }
            if (status != nvmlInsufficientSize)
                break;
        }
        return std::nullopt;
    }

    void addProcesses(const std::vector<NvmlProcess>& found, std::vector<GpuProcess>& all) const
    {
        for (const NvmlProcess& process : found) {
            if (std::ranges::count(all, process.id, &GpuProcess::id) > 0)
                continue;
            char name[256] = {};
            const bool named = answers(processName, process.id, name, sizeof name - 1);
            all.push_back({process.id, named ? name : ""});
            if (process.memory != ~0ULL)
                all.back().memory = static_cast<double>(process.memory);
        }
    }

    NvmlStatus (*init)() = nullptr;
    NvmlStatus (*shutdown)() = nullptr;
    const char* (*errorString)(NvmlStatus) = nullptr;
    NvmlStatus (*cardAt)(const char*, NvmlCard*) = nullptr;
    NvmlStatus (*driverVersion)(char*, unsigned) = nullptr;
    NvmlStatus (*processName)(unsigned, char*, unsigned) = nullptr;
    NvmlStatus (*utilization)(NvmlCard, NvmlUtilization*) = nullptr;
    NvmlStatus (*memory)(NvmlCard, NvmlMemory*) = nullptr;
    NvmlStatus (*temperature)(NvmlCard, NvmlTemperature*) = nullptr;
    NvmlStatus (*olderTemperature)(NvmlCard, int, unsigned*) = nullptr;
    NvmlStatus (*milliwatts)(NvmlCard, unsigned*) = nullptr;
    NvmlStatus (*mostMilliwatts)(NvmlCard, unsigned*) = nullptr;
    NvmlProcessList computing = nullptr;
    NvmlProcessList drawing = nullptr;
};

Nvml::Nvml() : calls_(std::make_unique<Calls>(SharedLibrary({"libnvidia-ml.so.1"}, nvmlRemedy)))
{
    if (const NvmlStatus status = calls_->init(); status != nvmlSuccess)
        throw DeviceError(fmt::format("NVML does not start: {}", calls_->errorString(status)),
                          "Check the driver with nvidia-smi.");
}

Nvml::~Nvml()
{
    calls_->shutdown();
}

std::string Nvml::driverRelease()
{
    try {
        char text[81] = {};
        return answers(Nvml().calls_->driverVersion, text, sizeof text - 1) ? text : "";
    } catch (const DeviceError&) {
        return {};
    }
}

Reading Nvml::read(const std::string& pciAddress) const
{
    const Calls& calls = *calls_;
    NvmlCard card = nullptr;
    if (const NvmlStatus status = calls.cardAt(pciAddress.c_str(), &card); status != nvmlSuccess)
        return {.note = fmt::format("NVML has no card at {}: {}.", pciAddress, calls.errorString(status))};

    Reading reading{.note = "NVML gives what the card and its driver support, for the whole card."};
    if (NvmlUtilization rates{}; answers(calls.utilization, card, &rates))
        reading.load = rates.gpu;
    if (NvmlMemory memory{}; answers(calls.memory, card, &memory)) {
        reading.memoryUsed = static_cast<double>(memory.used);
        reading.memoryTotal = static_cast<double>(memory.total);
    }
    unsigned number = 0;
    if (NvmlTemperature temperature; answers(calls.temperature, card, &temperature))
        reading.temperature = temperature.degrees;
    else if (answers(calls.olderTemperature, card, nvmlDieSensor, &number))
        reading.temperature = number;
    if (answers(calls.milliwatts, card, &number))
        reading.power = number / 1000.0;
    if (answers(calls.mostMilliwatts, card, &number))
        reading.powerLimit = number / 1000.0;
    for (const NvmlProcessList function : {calls.computing, calls.drawing})
        if (const auto found = Calls::list(function, card))
            calls.addProcesses(*found, reading.processes ? *reading.processes : reading.processes.emplace());
    return reading;
}

} // namespace tessera
