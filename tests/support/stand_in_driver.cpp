// A stand-in for libcuda. It is no GPU: it exists to execute the cuda module's calls and to check them.
//
// Device addresses point at pages that the host cannot touch, and the memory behind them ends at such a
// page. Work on a stream runs only when the stream is synchronised, so a missing wait gives stale data.

#include "tests/support/host_kernel.h"
#include "tests/support/stand_in.h"

#include <cuda.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

using tessera::test::HostKernel;

extern "C" {
tessera::test::StandIn tesseraStandIn{.corrupt = std::getenv("TESSERA_STAND_IN_CORRUPT") != nullptr};
}

namespace {

using Clock = std::chrono::steady_clock;
using Stream = std::vector<std::function<void()>>;
using Event = std::optional<Clock::time_point>;

constexpr std::size_t page = 4096;
constexpr std::size_t deviceMemory = 256 << 20;
tessera::test::StandIn& state = tesseraStandIn;

void require(bool rule, const char* text)
{
    if (!rule)
        throw std::runtime_error(text);
}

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

template <class T>
class Objects {
public:
    template <class Handle, class... Arguments>
    void create(Handle* handle, Arguments... arguments)
    {
        auto object = std::make_unique<T>(arguments...);
        *handle = reinterpret_cast<Handle>(object.get());
        add(*handle, std::move(object));
    }

    void add(const void* handle, std::unique_ptr<T> object)
    {
        all[handle] = std::move(object);
        ++state.liveObjects;
    }

    T& operator[](const void* handle)
    {
        require(all.contains(handle), "a handle or an address that is not live");
        return *all[handle];
    }

    void destroy(const void* handle)
    {
        require(all.erase(handle) == 1, "destroying what is not live");
        --state.liveObjects;
    }

    std::map<const void*, std::unique_ptr<T>> all;
};

struct Machine {
    std::mutex mutex;
    bool initialised = false;
    int retained = 0;
    Objects<Allocation> allocations;
    Objects<std::vector<char>> pinned;
    Objects<Stream> streams;
    Objects<Event> events;
    Objects<HostKernel> modules;
};

// Never destroyed, because a program's static objects may call the driver as it exits.
Machine& machine = *new Machine;
thread_local int currentContexts = 0;

enum class Needs { Init, Context, ContextAndCannotFail };

CUresult call(Needs needs, const std::function<void()>& body)
{
    const std::scoped_lock lock(machine.mutex);
    try {
        require(machine.initialised, "a call before cuInit");
        require(needs == Needs::Init || currentContexts > 0, "a call without a current context");
        if (needs == Needs::Context && state.failAfter >= 0 && state.failAfter-- == 0)
            return CUDA_ERROR_OUT_OF_MEMORY;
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
    const Allocation& allocation = machine.allocations[reinterpret_cast<const void*>(address)];
    require(bytes <= allocation.bytes(), "a copy past the end of an allocation");
    return allocation.memory();
}

void enqueue(CUstream stream, std::function<void()> work)
{
    machine.streams[stream].push_back(std::move(work));
    const auto busy = std::count_if(machine.streams.all.begin(), machine.streams.all.end(),
                                    [](const auto& s) { return !s.second->empty(); });
    state.mostBusyStreams = std::max(state.mostBusyStreams, static_cast<int>(busy));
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

CUresult cuInit(unsigned flags)
{
    machine.initialised = flags == 0;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char** text)
{
    *text = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "invalid argument";
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version)
{
    return call(Needs::Init, [&] { *version = CUDA_VERSION; });
}

// Device 1 is too old to use.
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

CUresult cuDeviceGetName(char* name, int length, CUdevice)
{
    return call(Needs::Init, [&] { std::snprintf(name, length, "Stand-in, not a GPU"); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device)
{
    return call(Needs::Init, [&] {
        *value = attribute != CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 0 : device == 100 ? 9 : 6;
    });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device)
{
    return call(Needs::Init, [&] {
        require(device == 100, "not the usable device");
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
        require(currentContexts++ == 0, "a context was left current");
    });
}

CUresult cuCtxPopCurrent(CUcontext*)
{
    return call(Needs::ContextAndCannotFail, [&] { --currentContexts; });
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes)
{
    return call(Needs::Context, [&] {
        require(bytes > 0 && bytes <= deviceMemory,
                "an allocation of nothing, or of more than the device has");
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
        enqueueCopy(stream, to, bytes, [=] {
            std::memcpy(to, behind(from, bytes), bytes);
            if (state.corrupt && bytes > 1024)
                static_cast<char*>(to)[6] ^= 1;
        });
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
        for (const auto& work : std::exchange(machine.streams[stream], {})) {
            hadWork = true;
            work();
        }
    });
    return status == CUDA_SUCCESS && hadWork ? call(Needs::Context, [] {}) : status;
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
    return call(Needs::Context, [&] { machine.modules.create(module, static_cast<const char*>(image)); });
}

CUresult cuModuleUnload(CUmodule module)
{
    return call(Needs::ContextAndCannotFail, [&] { machine.modules.destroy(module); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name)
{
    return call(Needs::Context, [&] {
        require(std::strcmp(name, "tessera_kernel") == 0, "no such function");
        *function = reinterpret_cast<CUfunction>(&machine.modules[module]);
    });
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream,
                        void** arguments, void** extra)
{
    return call(Needs::Context, [&] {
        require(gridX > 0 && gridX < 1U << 31 && blockX > 0 && blockX <= 1024,
                "a grid or a block out of range");
        require(gridY * gridZ * blockY * blockZ == 1 && sharedBytes == 0 && !extra,
                "a kind of launch that the stand-in lacks");
        // The driver copies the arguments before it returns.
        std::vector<CUdeviceptr> values;
        for (const HostKernel::Parameter& parameter : machine.modules[function].parameters())
            std::memcpy(&values.emplace_back(), *arguments++, parameter.size);
        ++state.launches;
        enqueue(stream, [=]() mutable {
            const HostKernel& kernel = machine.modules[function];
            std::vector<void*> pointers(values.size());
            for (std::size_t k = 0; k < values.size(); ++k) {
                if (kernel.parameters()[k].pointer && values[k] != 0)
                    values[k] = reinterpret_cast<CUdeviceptr>(behind(values[k], 0));
                pointers[k] = &values[k];
            }
            kernel.launch(gridX, blockX, pointers.data());
        });
    });
}
