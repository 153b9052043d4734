// The cuda back end: NVRTC compiles the emitted source, and the driver runs it on streams.

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/backend.h"
#include "core/device/interop.h"
#include "core/kernel/source_emitter.h"
#include "gpu/cuda/compiler.h"
#include "gpu/cuda/driver.h"
#include "gpu/cuda/facts.h"
#include "gpu/cuda/queue.h"
#include "gpu/cuda/signature.h"
#include "gpu/cuda/sparse.h"

#include <fmt/format.h>

namespace tessera::cuda {
namespace {

struct Hardware {
    CUdevice handle = 0;
    int architecture = 0;
    std::size_t memory = 0;
    kernel::Grouping grouping{};
    DeviceInfo info;
};

Hardware probe(const Driver& driver, const Compiler& compiler, int index)
{
    constexpr const char* doing = "describing the device";
    Hardware hardware;
    driver.check(driver.device(&hardware.handle, index), doing);
    const auto attribute = [&](CUdevice_attribute which) {
        int value = 0;
        driver.check(driver.deviceAttribute(&value, which, hardware.handle), doing);
        return value;
    };
    char name[256] = {};
    driver.check(driver.deviceName(name, sizeof name - 1, hardware.handle), doing);
    driver.check(driver.deviceMemory(&hardware.memory, hardware.handle), doing);
    const int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    const int minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    hardware.architecture = 10 * major + minor;
    hardware.grouping.sharedBytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);

    const int multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    const int lanes = hardware.architecture <= 80 ? 64 : 128;
    const double rate = 1e3 * attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) * multiprocessors * lanes;
    DeviceInfo& info = hardware.info;
    info = {.id = fmt::format("cuda:{}", index),
            .name = name,
            .gpu = true,
            .budget = gpuBudget(attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE)),
            .dialect = kernel::Dialect::Cuda,
            .memory = hardware.memory,
            .capacity = {multiprocessors, rate,
                         rate / attribute(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO),
                         attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0}};
    if (hardware.architecture < compiler.oldestArchitecture())
        info.reason = fmt::format(
            "compute capability {}.{} is too old for this CUDA Toolkit. Use the card through OpenCL.", major,
            minor);
    else if (attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED)
        info.reason = "its compute mode prohibits all work. Change that with nvidia-smi -c.";
    info.usable = info.reason.empty();
    return hardware;
}

// A card that has failed leaves the others usable.
Hardware probeOrExcuse(const Driver& driver, const Compiler& compiler, int index)
{
    try {
        return probe(driver, compiler, index);
    } catch (const DeviceError& error) {
        return {.handle = -1,
                .info = {.id = fmt::format("cuda:{}", index),
                         .name = "unknown",
                         .usable = false,
                         .reason = error.what(),
                         .gpu = true}};
    }
}

class CudaDevice : public Device, public Described, public Interoperable, public sparse::Accelerator {
public:
    CudaDevice(std::shared_ptr<const Driver> driver, std::shared_ptr<const Compiler> compiler,
               const Hardware& hardware)
        : Device(hardware.info), driver_(std::move(driver)), compiler_(std::move(compiler)),
          hardware_(hardware)
    {
    }

    std::vector<Fact> facts() const override
    {
        return factsOf(*driver_, hardware_.handle, compiler_->version());
    }

    int ordinal() const override { return std::stoi(info().id.substr(info().id.find(':') + 1)); }
    void waitForOthers() override
    {
        context()->call("waiting for another library", &Driver::synchronizeContext);
    }

    Buffer allocate(std::size_t bytes) override
    {
        CUdeviceptr address = 0;
        context()->call("allocating memory", &Driver::allocate, &address, std::max<std::size_t>(bytes, 1));
        const auto release = [owner = context()](void* memory) {
            owner->tryCall(&Driver::free, addressOf(memory));
        };
        return {std::shared_ptr<void>(reinterpret_cast<void*>(address), release), bytes};
    }

    std::shared_ptr<void> allocateStaging(std::size_t bytes) override
    {
        void* memory = nullptr;
        context()->call("pinning host memory", &Driver::allocatePinned, &memory,
                        std::max<std::size_t>(bytes, 1), 0);
        return own(context(), memory, &Driver::freePinned);
    }

    std::unique_ptr<Queue> createQueue(int threads) override
    {
        return std::make_unique<CudaQueue>(shared_from_this(), context(),
                                           std::min<std::size_t>(hardware_.memory / 16, 1 << 30), threads);
    }

    std::unique_ptr<sparse::DeviceSolver> createRefactorer(const sparse::Matrix& a,
                                                           const sparse::Factors& factors) override
    {
        return cuda::createRefactorer(*this, context(), a, factors);
    }

    std::unique_ptr<sparse::DeviceSolver> createQrSolver(const sparse::Pattern& pattern) override
    {
        return cuda::createQrSolver(*this, context(), pattern);
    }

private:
    // Made on first use, since it costs time and memory that listing devices should not.
    SharedContext context()
    {
        const std::scoped_lock lock(contextMutex_);
        if (!context_)
            context_ = std::make_shared<Context>(driver_, hardware_.handle);
        return context_;
    }

    std::string target() const override
    {
        return fmt::format("sm_{} nvrtc {}", hardware_.architecture, compiler_->version());
    }

    std::string translate(const kernel::Kernel& kernel) override
    {
        return compiler_->compile(emitSource(kernel, kernel::Dialect::Cuda, hardware_.grouping),
                                  hardware_.architecture);
    }

    std::string translateSource(const SourceKernel& source) override
    {
        return compiler_->compile(source.text, hardware_.architecture, Compiler::Author::User);
    }

    std::shared_ptr<Program> load(const kernel::Kernel& kernel, const std::string& code) override
    {
        auto program = loadFunction(code, kernel::entryPointName);
        program->footprint = kernel::footprintOf(kernel, hardware_.grouping);
        if (const auto bytes = static_cast<int>(program->footprint.sharedBytes); bytes > 0)
            context()->call("loading a kernel", &Driver::setFunctionAttribute, program->function,
                            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
        return program;
    }

    std::shared_ptr<Program> loadSource(const SourceKernel& source, const std::string& code) override
    {
        auto program = loadFunction(code, source.entryPoint);
        checkSignature(*context(), program->function, source);
        return program;
    }

    std::shared_ptr<CudaProgram> loadFunction(const std::string& code, const std::string& name)
    {
        auto program = std::make_shared<CudaProgram>();
        CUmodule module = nullptr;
        context()->call("loading a kernel", &Driver::loadModule, &module, code.c_str());
        program->module = own(context(), module, &Driver::unloadModule);
        const CUresult status =
            context()->tryCall(&Driver::function, &program->function, module, name.c_str());
        if (status == CUDA_ERROR_NOT_FOUND)
            throw DeviceError("the source has no kernel " + quote(name),
                              "Name a function that is declared extern \"C\" __global__.");
        driver_->check(status, "loading a kernel");
        return program;
    }

    std::shared_ptr<const Driver> driver_;
    std::shared_ptr<const Compiler> compiler_;
    Hardware hardware_;
    std::mutex contextMutex_;
    SharedContext context_;
};

std::vector<std::shared_ptr<Device>> findDevices()
{
    const auto driver = std::make_shared<const Driver>();
    int count = 0;
    driver->check(driver->deviceCount(&count), "counting devices");
    if (count == 0)
        throw DeviceError("the NVIDIA driver finds no GPU", "Check nvidia-smi and CUDA_VISIBLE_DEVICES.");
    const auto compiler = std::make_shared<const Compiler>();
    std::vector<std::shared_ptr<Device>> devices(count);
    for (int index = 0; index < count; ++index)
        devices[index] =
            std::make_shared<CudaDevice>(driver, compiler, probeOrExcuse(*driver, *compiler, index));
    return devices;
}

} // namespace
} // namespace tessera::cuda

const tessera::Backend* tesseraBackend()
{
    static constexpr tessera::Backend backend{tessera::cuda::findDevices};
    return &backend;
}
