#include "gpu/cuda/driver.h"

#include "core/base/error.h"
#include "core/device/shared_library.h"
#include "gpu/cuda/toolkit.h"

#include <fmt/format.h>

// cuda.h renames many functions to their current versions, as cuMemAlloc to cuMemAlloc_v2.
#define TESSERA_TEXT(name) #name
#define TESSERA_SYMBOL(name) TESSERA_TEXT(name)

namespace tessera::cuda {
namespace {

const char* remedyFor(CUresult status)
{
    switch (status) {
    case CUDA_ERROR_OUT_OF_MEMORY: return "Free some GPU memory, make the job smaller, or use `device=cpu`.";
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
        return "Another process holds the GPU. Wait for it, or use `device=auto`.";
    // After these, says cuda.h, all further calls fail until the process ends.
    case CUDA_ERROR_LAUNCH_TIMEOUT:
        return "A GPU that drives a display limits a kernel's time. It is lost until Tessera is started "
               "again, "
               "so use `device=cpu`.";
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
        return "The GPU is lost until Tessera is started again. Check it with nvidia-smi, or use "
               "`device=cpu`.";
    default: return "Check the GPU with nvidia-smi, or use `device=cpu`.";
    }
}

} // namespace

Driver::Driver()
{
    const char* remedy = "Install an NVIDIA driver for CUDA 12 or later.";
    const SharedLibrary library({"libcuda.so.1"}, remedy);
    library.bind(init, TESSERA_SYMBOL(cuInit));
    library.bind(errorString, TESSERA_SYMBOL(cuGetErrorString));
    library.bind(version, TESSERA_SYMBOL(cuDriverGetVersion));
    check(init(0), "starting");
    int number = 0;
    check(version(&number), "starting");
    if (number < 12'000)
        throw DeviceError(fmt::format("the NVIDIA driver is for CUDA {}", number / 1000), remedy);
    useToolkitOf(number / 1000);

    library.bind(deviceCount, TESSERA_SYMBOL(cuDeviceGetCount));
    library.bind(device, TESSERA_SYMBOL(cuDeviceGet));
    library.bind(deviceName, TESSERA_SYMBOL(cuDeviceGetName));
    library.bind(deviceAttribute, TESSERA_SYMBOL(cuDeviceGetAttribute));
    library.bind(deviceMemory, TESSERA_SYMBOL(cuDeviceTotalMem));
    library.bind(canAccessPeer, TESSERA_SYMBOL(cuDeviceCanAccessPeer));
    library.bind(retainContext, TESSERA_SYMBOL(cuDevicePrimaryCtxRetain));
    library.bind(releaseContext, TESSERA_SYMBOL(cuDevicePrimaryCtxRelease));
    library.bind(pushContext, TESSERA_SYMBOL(cuCtxPushCurrent));
    library.bind(popContext, TESSERA_SYMBOL(cuCtxPopCurrent));
    library.bind(synchronizeContext, TESSERA_SYMBOL(cuCtxSynchronize));
    library.bind(allocate, TESSERA_SYMBOL(cuMemAlloc));
    library.bind(free, TESSERA_SYMBOL(cuMemFree));
    library.bind(allocatePinned, TESSERA_SYMBOL(cuMemHostAlloc));
    library.bind(freePinned, TESSERA_SYMBOL(cuMemFreeHost));
    library.bind(upload, TESSERA_SYMBOL(cuMemcpyHtoDAsync));
    library.bind(download, TESSERA_SYMBOL(cuMemcpyDtoHAsync));
    library.bind(copy, TESSERA_SYMBOL(cuMemcpyDtoDAsync));
    library.bind(fill, TESSERA_SYMBOL(cuMemsetD32Async));
    library.bind(createStream, TESSERA_SYMBOL(cuStreamCreate));
    library.bind(destroyStream, TESSERA_SYMBOL(cuStreamDestroy));
    library.bind(synchronize, TESSERA_SYMBOL(cuStreamSynchronize));
    library.bind(createEvent, TESSERA_SYMBOL(cuEventCreate));
    library.bind(destroyEvent, TESSERA_SYMBOL(cuEventDestroy));
    library.bind(recordEvent, TESSERA_SYMBOL(cuEventRecord));
    // CUDA 12.8 renamed it, and kept its parameters.
    const char* renamed = "cuEventElapsedTime_v2";
    library.bind(elapsedTime, library.find(renamed) ? renamed : "cuEventElapsedTime");
    library.bind(loadModule, TESSERA_SYMBOL(cuModuleLoadData));
    library.bind(unloadModule, TESSERA_SYMBOL(cuModuleUnload));
    library.bind(function, TESSERA_SYMBOL(cuModuleGetFunction));
    library.bind(functionAttribute, TESSERA_SYMBOL(cuFuncGetAttribute));
    library.bind(launch, TESSERA_SYMBOL(cuLaunchKernel));
    library.bind(setFunctionAttribute, TESSERA_SYMBOL(cuFuncSetAttribute));
    library.bind(createGraph, TESSERA_SYMBOL(cuGraphCreate));
    library.bind(destroyGraph, TESSERA_SYMBOL(cuGraphDestroy));
    library.bind(addKernelNode, TESSERA_SYMBOL(cuGraphAddKernelNode));
    library.bind(instantiateGraph, TESSERA_SYMBOL(cuGraphInstantiateWithFlags));
    library.bind(destroyInstance, TESSERA_SYMBOL(cuGraphExecDestroy));
    library.bind(launchGraph, TESSERA_SYMBOL(cuGraphLaunch));
    parameterInfo = reinterpret_cast<decltype(parameterInfo)>(library.find("cuFuncGetParamInfo"));
}

void Driver::check(CUresult status, const char* doing) const
{
    if (status == CUDA_SUCCESS)
        return;
    const char* text = nullptr;
    if (errorString(status, &text) != CUDA_SUCCESS || !text)
        text = "unknown error";
    throw DeviceError(
        fmt::format("CUDA failed while {}: {} (error {})", doing, text, static_cast<int>(status)),
        remedyFor(status));
}

Context::Context(std::shared_ptr<const Driver> driver, CUdevice device)
    : driver_(std::move(driver)), device_(device)
{
    driver_->check(driver_->retainContext(&handle_, device), "opening the device");
}

Context::~Context()
{
    driver_->releaseContext(device_);
}

Context::Scope::Scope(const Context& context, std::nothrow_t) noexcept
    : driver_(*context.driver_), status_(driver_.pushContext(context.handle_))
{
}

Context::Scope::Scope(const Context& context) : Scope(context, std::nothrow)
{
    driver_.check(status_, "entering the context");
}

Context::Scope::~Scope()
{
    CUcontext popped = nullptr;
    if (status_ == CUDA_SUCCESS)
        driver_.popContext(&popped);
}

} // namespace tessera::cuda
