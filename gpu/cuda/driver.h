#pragma once

#include <cuda.h>

#include <memory>
#include <new>

namespace tessera::cuda {

/// Every call that the module makes into the CUDA driver, which is loaded at run time.
struct Driver {
    /// Throws DeviceError if there is no working driver for CUDA 12.0 or later.
    Driver();

    /// Throws DeviceError unless the call succeeded.
    void check(CUresult status, const char* doing) const;

    decltype(&cuInit) init;
    decltype(&cuGetErrorString) errorString;
    decltype(&cuDriverGetVersion) version;
    decltype(&cuDeviceGetCount) deviceCount;
    decltype(&cuDeviceGet) device;
    decltype(&cuDeviceGetName) deviceName;
    decltype(&cuDeviceGetAttribute) deviceAttribute;
    decltype(&cuDeviceTotalMem) deviceMemory;
    decltype(&cuDeviceCanAccessPeer) canAccessPeer;
    decltype(&cuDevicePrimaryCtxRetain) retainContext;
    decltype(&cuDevicePrimaryCtxRelease) releaseContext;
    decltype(&cuCtxPushCurrent) pushContext;
    decltype(&cuCtxPopCurrent) popContext;
    decltype(&cuCtxSynchronize) synchronizeContext;
    decltype(&cuMemAlloc) allocate;
    decltype(&cuMemFree) free;
    decltype(&cuMemHostAlloc) allocatePinned;
    decltype(&cuMemFreeHost) freePinned;
    decltype(&cuMemcpyHtoDAsync) upload;
    decltype(&cuMemcpyDtoHAsync) download;
    decltype(&cuMemcpyDtoDAsync) copy;
    decltype(&cuMemsetD32Async) fill;
    decltype(&cuStreamCreate) createStream;
    decltype(&cuStreamDestroy) destroyStream;
    decltype(&cuStreamSynchronize) synchronize;
    decltype(&cuEventCreate) createEvent;
    decltype(&cuEventDestroy) destroyEvent;
    decltype(&cuEventRecord) recordEvent;
    decltype(&cuEventElapsedTime) elapsedTime;
    decltype(&cuModuleLoadData) loadModule;
    decltype(&cuModuleUnload) unloadModule;
    decltype(&cuModuleGetFunction) function;
    decltype(&cuFuncGetAttribute) functionAttribute;
    decltype(&cuFuncSetAttribute) setFunctionAttribute;
    decltype(&cuLaunchKernel) launch;
    decltype(&cuGraphCreate) createGraph;
    decltype(&cuGraphDestroy) destroyGraph;
    decltype(&cuGraphAddKernelNode) addKernelNode;
    decltype(&cuGraphInstantiateWithFlags) instantiateGraph;
    decltype(&cuGraphExecDestroy) destroyInstance;
    decltype(&cuGraphLaunch) launchGraph;

    /// cuFuncGetParamInfo, or null in a driver older than CUDA 12.4.
    CUresult (*parameterInfo)(CUfunction, std::size_t index, std::size_t* offset, std::size_t* size);
};

/// A device's primary context. Whatever lives in it holds a share of it.
class Context {
public:
    Context(std::shared_ptr<const Driver> driver, CUdevice device);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    const Driver& driver() const { return *driver_; }
    CUdevice device() const { return device_; }

    /// Makes the context current for its lifetime, as NVIDIA's libraries need.
    class Scope {
    public:
        /// Throws DeviceError if that fails.
        explicit Scope(const Context& context);
        Scope(const Context& context, std::nothrow_t) noexcept;
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope();

        CUresult status() const { return status_; }

    private:
        const Driver& driver_;
        CUresult status_;
    };

    /// Makes one driver call with this context current, and leaves the thread's own as it was.
    template <class Function, class... Arguments>
    CUresult tryCall(Function Driver::*function, Arguments... arguments) const noexcept
    {
        const Scope scope(*this, std::nothrow);
        return scope.status() == CUDA_SUCCESS ? (*driver_.*function)(arguments...) : scope.status();
    }

    /// The same, throwing DeviceError on failure. `doing` reads as in "while allocating memory".
    template <class Function, class... Arguments>
    void call(const char* doing, Function Driver::*function, Arguments... arguments) const
    {
        driver_->check(tryCall(function, arguments...), doing);
    }

private:
    std::shared_ptr<const Driver> driver_;
    CUdevice device_;
    CUcontext handle_ = nullptr;
};

using SharedContext = std::shared_ptr<const Context>;

/// A handle that `destroy` ends, and that keeps its context until then.
template <class T, class Destroy>
std::shared_ptr<T> own(const SharedContext& context, T* handle, Destroy Driver::*destroy)
{
    return {handle, [context, destroy](T* ending) { context->tryCall(destroy, ending); }};
}

inline CUdeviceptr addressOf(const void* memory)
{
    return reinterpret_cast<CUdeviceptr>(memory);
}

} // namespace tessera::cuda
