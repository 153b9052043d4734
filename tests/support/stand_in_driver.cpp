// A stand-in for libcuda. It is no GPU: it exists to execute the cuda module's calls and to check them.
//
// Device addresses point at pages that the host cannot touch, and the memory behind them ends at such a
// page. Work on a stream runs only when the stream is synchronised, so a missing wait gives stale data.

#include "tests/support/host_kernel.h"
#include "tests/support/stand_in_machine.h"

#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <list>
#include <mutex>
#include <optional>
#include <utility>

using tessera::test::HostKernel;
using namespace tessera::test::stand_in;

static int countIn(const char* variable)
{
    const char* text = std::getenv(variable);
    return text ? std::atoi(text) : -1;
}

extern "C" {
tessera::test::StandIn tesseraStandIn{.failAfter = countIn("TESSERA_STAND_IN_FAIL_AFTER"),
                                      .corrupt = std::getenv("TESSERA_STAND_IN_CORRUPT") != nullptr,
                                      .loseAfter = countIn("TESSERA_STAND_IN_LOSE_AFTER")};
}

namespace {

using Clock = std::chrono::steady_clock;
using Stream = std::vector<std::function<void()>>;
using Event = std::optional<Clock::time_point>;

constexpr std::size_t page = 4096;
constexpr std::size_t deviceMemory = 256 << 20;
constexpr int sharedMemory = 64 << 10;
tessera::test::StandIn& state = tesseraStandIn;

// One mapping: the unreadable addresses handed out, the real memory, and an unreadable page.
class Allocation {
public:
    explicit Allocation(std::size_t bytes) : bytes_(bytes), rounded_((bytes + page - 1) / page * page)
    {
        base_ = static_cast<char*>(
            mmap(nullptr, 2 * rounded_ + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        mprotect(base_ + rounded_, rounded_, PROT_READ | PROT_WRITE);
        std::memset(base_ + rounded_, 0xFF, rounded_); // NaN
    }
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation() { munmap(base_, 2 * rounded_ + page); }

    CUdeviceptr address() const { return reinterpret_cast<CUdeviceptr>(base_); }
    std::size_t bytes() const { return bytes_; }
    char* memory() const { return base_ + 2 * rounded_ - (bytes_ + 7) / 8 * 8; }

private:
    std::size_t bytes_;
    std::size_t rounded_;
    char* base_;
};

struct Module {
    explicit Module(const void* image) : library(HostKernel::load(image)) {}

    std::shared_ptr<void> library;
    std::list<HostKernel> functions;
};

struct Machine {
    std::mutex mutex;
    bool initialised = false;
    int retained = 0;
    Objects<Allocation> allocations;
    Objects<std::vector<char>> pinned;
    Objects<Stream> streams;
    Stream defaultStream; // no other stream waits for it
    Objects<Event> events;
    Objects<Module> modules;
    Objects<Stream> graphs;
    std::map<CUfunction, unsigned> sharedBytes; // that each may have
};

// Never destroyed, because a program's static objects may call the driver as it exits.
Machine& machine = *new Machine;
thread_local int currentContexts = 0;

const HostKernel& kernelOf(CUfunction function)
{
    for (const auto& [handle, module] : machine.modules.all)
        for (const HostKernel& kernel : module->functions)
            if (&kernel == static_cast<void*>(function))
                return kernel;
    throw std::runtime_error("a function that is not live");
}

std::function<void()> workOf(const CUDA_KERNEL_NODE_PARAMS& launch)
{
    require(launch.gridDimX > 0 && launch.gridDimX < 1U << 31 && launch.blockDimX > 0 &&
                launch.blockDimX <= 1024,
            "a grid or a block out of range");
    require(launch.gridDimY * launch.gridDimZ * launch.blockDimY * launch.blockDimZ == 1 && !launch.extra,
            "a kind of launch that the stand-in lacks");
    require(launch.sharedMemBytes == kernelOf(launch.func).sharedBytes() &&
                launch.sharedMemBytes <= machine.sharedBytes[launch.func],
            "other shared memory than the kernel uses, or more than it may have");
    state.mostBlocks = std::max(state.mostBlocks, launch.gridDimX);
    state.mostThreads = std::max(state.mostThreads, launch.blockDimX);
    state.mostSharedBytes = std::max(state.mostSharedBytes, launch.sharedMemBytes);
    // The driver copies the arguments before it returns.
    std::vector<CUdeviceptr> given;
    for (void** next = launch.kernelParams;
         const HostKernel::Parameter& parameter : kernelOf(launch.func).parameters())
        std::memcpy(&given.emplace_back(), *next++, parameter.size);
    return [launch, given] {
        const HostKernel& kernel = kernelOf(launch.func);
        std::vector<CUdeviceptr> values = given;
        std::vector<void*> pointers(values.size());
        for (std::size_t k = 0; k < values.size(); ++k) {
            if (kernel.parameters()[k].pointer && values[k] != 0)
                values[k] = reinterpret_cast<CUdeviceptr>(behind(values[k], 0));
            pointers[k] = &values[k];
        }
        kernel.launch(launch.gridDimX, launch.blockDimX, pointers.data());
    };
}

void enqueueCopy(CUstream stream, const void* host, std::size_t bytes, const std::function<void()>& copy)
{
    const bool pinned = machine.pinned.all.contains(host);
    (pinned ? state.pinnedBytes : state.pageableBytes) += bytes;
    enqueue(stream, [=] {
        require(!pinned || bytes <= machine.pinned[host].size(), "a copy past the end of pinned memory");
        copy();
    });
}

} // namespace

namespace tessera::test::stand_in {

void require(bool rule, const char* text)
{
    if (!rule)
        throw std::runtime_error(text);
}

CUresult call(Needs needs, const std::function<void()>& body)
{
    const std::scoped_lock lock(machine.mutex);
    try {
        require(machine.initialised, "a call before cuInit");
        require(needs == Needs::Init || currentContexts > 0, "a call without a current context");
        if (needs == Needs::Context && state.failAfter >= 0) {
            if (state.failAfter-- == 0)
                return CUDA_ERROR_OUT_OF_MEMORY;
        }
        if (needs == Needs::Context && state.loseAfter == 0)
            return CUDA_ERROR_LAUNCH_FAILED;
        state.loseAfter -= needs == Needs::Context && state.loseAfter > 0;
        body();
        return CUDA_SUCCESS;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "stand-in CUDA driver: %s\n", error.what());
        ++state.violations;
        return CUDA_ERROR_INVALID_VALUE;
    }
}

char* behind(CUdeviceptr address, std::size_t bytes)
{
    const auto after = machine.allocations.all.upper_bound(reinterpret_cast<const void*>(address));
    require(after != machine.allocations.all.begin(), "an address that is not live");
    const Allocation& allocation = *std::prev(after)->second;
    const std::size_t offset = address - allocation.address();
    require(offset + bytes <= allocation.bytes(),
            "an address that is not live, or past the end of an allocation");
    return allocation.memory() + offset;
}

void enqueue(CUstream stream, std::function<void()> work)
{
    (stream ? machine.streams[stream] : machine.defaultStream).push_back(std::move(work));
    const auto busy = std::count_if(machine.streams.all.begin(), machine.streams.all.end(),
                                    [](const auto& s) { return !s.second->empty(); });
    state.mostBusyStreams = std::max(state.mostBusyStreams, static_cast<int>(busy));
}

} // namespace tessera::test::stand_in

CUresult cuInit(unsigned flags)
{
    machine.initialised = flags == 0;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char** text)
{
    *text = error == CUDA_ERROR_OUT_OF_MEMORY        ? "out of memory"
            : error == CUDA_ERROR_LAUNCH_FAILED      ? "unspecified launch failure"
            : error == CUDA_ERROR_DEVICE_UNAVAILABLE ? "the device is busy"
                                                     : "invalid argument";
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version)
{
    return call(Needs::Init, [&] {
        *version = std::max(countIn("TESSERA_STAND_IN_VERSION"), 0);
        if (*version == 0)
            *version = CUDA_VERSION - 10 * state.olderDriver;
    });
}

// Device 1 is too old to use, unless a test asks for two cards. They then share their memory.
CUresult cuDeviceGetCount(int* count)
{
    return call(Needs::Init, [&] { *count = 2; });
}
CUresult cuDeviceGet(CUdevice* device, int index)
{
    return call(Needs::Init, [&] { *device = 100 + index; });
}
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice)
{
    return call(Needs::Init, [&] { *bytes = deviceMemory; });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device)
{
    if (state.secondCardFails && device == 101)
        return CUDA_ERROR_UNKNOWN;
    return call(Needs::Init, [&] { std::snprintf(name, length, "Stand-in, not a GPU"); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device)
{
    if (attribute == CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY) // as a driver that does not know it
        return CUDA_ERROR_INVALID_VALUE;
    return call(Needs::Init, [&] {
        switch (attribute) {
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
            *value = device == 100 || state.twoCards ? state.architecture / 10 : 6;
            break;
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
            *value = device == 100 ? state.architecture % 10 : 0;
            break;
        case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
            *value = state.prohibited ? CU_COMPUTEMODE_PROHIBITED : CU_COMPUTEMODE_DEFAULT;
            break;
        case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: *value = device == 100 ? 0x3b : 0x17; break;
        case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 132; break;
        case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: *value = 2'500'000; break;
        case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: *value = 5120; break;
        case CU_DEVICE_ATTRIBUTE_ECC_ENABLED: *value = 1; break;
        case CU_DEVICE_ATTRIBUTE_WARP_SIZE: *value = 2; break; // threads take turns here, so teams are small
        case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = sharedMemory; break;
        case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: *value = state.clock; break;
        case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO:
            *value = state.watchdog ? 64 : 2;
            break;
        case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT: *value = state.watchdog; break;
        default: *value = 0;
        }
    });
}

CUresult cuDeviceCanAccessPeer(int* reachable, CUdevice device, CUdevice peer)
{
    return call(Needs::Init, [&] {
        require(device + peer == 201, "not two devices");
        *reachable = device == 100;
    });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device)
{
    if (device == 100 && state.firstCardBusy)
        return CUDA_ERROR_DEVICE_UNAVAILABLE;
    return call(Needs::Init, [&] {
        require(device == 100 || state.twoCards, "not a usable device");
        ++machine.retained;
        *context = reinterpret_cast<CUcontext>(&machine);
    });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice)
{
    return call(Needs::Init, [&] {
        require(--machine.retained > 0 || state.liveObjects == 0, "objects outlive their context");
    });
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    return call(Needs::Init, [&] {
        require(machine.retained > 0 && context == reinterpret_cast<CUcontext>(&machine),
                "not a live context");
        require(currentContexts < 2, "a context was left current"); // Thrust allocates while one is
        ++currentContexts;
        ++state.currentContexts;
    });
}

CUresult cuCtxPopCurrent(CUcontext*)
{
    return call(Needs::ContextAndCannotFail, [&] {
        --currentContexts;
        --state.currentContexts;
    });
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes)
{
    if (bytes > std::min(deviceMemory, state.freeBytes))
        return CUDA_ERROR_OUT_OF_MEMORY;
    return call(Needs::Context, [&] {
        require(bytes > 0, "an allocation of nothing");
        ++state.allocations;
        auto allocation = std::make_unique<Allocation>(bytes);
        *address = allocation->address();
        machine.allocations.add(reinterpret_cast<const void*>(*address), std::move(allocation));
    });
}

CUresult cuMemFree(CUdeviceptr address)
{
    return call(Needs::ContextAndCannotFail,
                [&] { machine.allocations.destroy(reinterpret_cast<const void*>(address)); });
}

CUresult cuMemHostAlloc(void** address, std::size_t bytes, unsigned)
{
    return call(Needs::Context, [&] {
        ++state.allocations;
        auto memory = std::make_unique<std::vector<char>>(bytes);
        *address = memory->data();
        machine.pinned.add(*address, std::move(memory));
    });
}

CUresult cuMemFreeHost(void* address)
{
    return call(Needs::ContextAndCannotFail, [&] { machine.pinned.destroy(address); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream)
{
    return call(Needs::Context, [&] {
        enqueueCopy(stream, from, bytes, [=] { std::memcpy(behind(to, bytes), from, bytes); });
    });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream)
{
    return call(Needs::Context, [&] {
        state.downloadedBytes += bytes;
        enqueueCopy(stream, to, bytes, [=] {
            std::memcpy(to, behind(from, bytes), bytes);
            if (state.corrupt && bytes > 1024)
                static_cast<char*>(to)[6] ^= 1;
        });
    });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream)
{
    return call(Needs::Context, [&] {
        enqueue(stream, [=] { std::memcpy(behind(to, bytes), behind(from, bytes), bytes); });
    });
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, std::size_t count, CUstream stream)
{
    return call(Needs::Context, [&] {
        enqueue(stream, [=] { std::fill_n(behind(reinterpret_cast<unsigned*>(to), count), count, value); });
    });
}

CUresult cuStreamCreate(CUstream* stream, unsigned)
{
    return call(Needs::Context, [&] { machine.streams.create(stream); });
}

CUresult cuStreamDestroy(CUstream stream)
{
    return call(Needs::ContextAndCannotFail, [&] {
        require(machine.streams[stream].empty(),
                "a stream is destroyed while its work may still touch memory");
        machine.streams.destroy(stream);
    });
}

// As on a GPU, a failure is reported only after the work has stopped.
CUresult cuStreamSynchronize(CUstream stream)
{
    bool hadWork = false;
    const CUresult status = call(Needs::ContextAndCannotFail, [&] {
        ++state.waits;
        for (const auto& work : std::exchange(machine.streams[stream], {})) {
            hadWork = true;
            work();
        }
    });
    return status == CUDA_SUCCESS && hadWork ? call(Needs::Context, [] {}) : status;
}

// The other streams are left waiting, so that no test leans on this call for them.
CUresult cuCtxSynchronize()
{
    const CUresult status = call(Needs::ContextAndCannotFail, [&] {
        for (const auto& work : std::exchange(machine.defaultStream, {}))
            work();
    });
    return status == CUDA_SUCCESS ? call(Needs::Context, [] {}) : status;
}

CUresult cuEventCreate(CUevent* event, unsigned)
{
    return call(Needs::Context, [&] { machine.events.create(event); });
}
CUresult cuEventDestroy(CUevent event)
{
    return call(Needs::ContextAndCannotFail, [&] { machine.events.destroy(event); });
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    return call(Needs::Context, [&] {
        machine.events[event].reset();
        enqueue(stream, [=] { machine.events[event] = Clock::now(); });
    });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end)
{
    return call(Needs::Context, [&] {
        *milliseconds = std::chrono::duration<float, std::milli>(machine.events[end].value() -
                                                                 machine.events[start].value())
                            .count();
    });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image)
{
    return call(Needs::Context, [&] { machine.modules.create(module, image); });
}

CUresult cuModuleUnload(CUmodule module)
{
    return call(Needs::ContextAndCannotFail, [&] { machine.modules.destroy(module); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name)
{
    *function = nullptr;
    const CUresult status = call(Needs::Context, [&] {
        Module& module = machine.modules[handle];
        if (const auto kernel = HostKernel::find(module.library, name))
            *function = reinterpret_cast<CUfunction>(&module.functions.emplace_back(*kernel));
    });
    return status == CUDA_SUCCESS && !*function ? CUDA_ERROR_NOT_FOUND : status;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function)
{
    return call(Needs::Context, [&] {
        require(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, "an attribute that the stand-in lacks");
        kernelOf(function);
        *value = 512; // as for a kernel that needs many registers
    });
}

extern "C" CUresult cuFuncGetParamInfo(CUfunction function, std::size_t index, std::size_t* offset,
                                       std::size_t* size)
{
    *size = 0;
    const CUresult status = call(Needs::Context, [&] {
        const auto& parameters = kernelOf(function).parameters();
        *offset = 8 * index;
        *size = index < parameters.size() ? parameters[index].size : 0;
    });
    return status == CUDA_SUCCESS && *size == 0 ? CUDA_ERROR_INVALID_VALUE : status;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    return call(Needs::Context, [&] {
        require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value <= sharedMemory,
                "an attribute that cannot be set");
        kernelOf(function);
        machine.sharedBytes[function] = value;
    });
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream,
                        void** arguments, void** extra)
{
    return call(Needs::Context, [&] {
        enqueue(stream, workOf({function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, arguments,
                                extra, nullptr, nullptr}));
        ++state.launches;
    });
}

CUresult cuGraphCreate(CUgraph* graph, unsigned)
{
    return call(Needs::Context, [&] { machine.graphs.create(graph); });
}

CUresult cuGraphDestroy(CUgraph graph)
{
    return call(Needs::ContextAndCannotFail, [&] { machine.graphs.destroy(graph); });
}

// A node is known by its number, from 1 on.
CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* before, std::size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* launch)
{
    return call(Needs::Context, [&] {
        Stream& nodes = machine.graphs[graph];
        require(nodes.empty() ? count == 0
                              : count == 1 && reinterpret_cast<std::size_t>(*before) == nodes.size(),
                "a node that does not follow the last");
        nodes.push_back(workOf(*launch));
        *node = reinterpret_cast<CUgraphNode>(nodes.size());
    });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* instance, CUgraph graph, unsigned long long)
{
    return call(Needs::Context, [&] { machine.graphs.create(instance, machine.graphs[graph]); });
}

CUresult cuGraphExecDestroy(CUgraphExec instance)
{
    return call(Needs::ContextAndCannotFail, [&] { machine.graphs.destroy(instance); });
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream stream)
{
    return call(Needs::Context, [&] {
        for (const auto& work : machine.graphs[instance])
            enqueue(stream, work);
        ++state.graphLaunches;
    });
}
